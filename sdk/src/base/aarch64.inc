/* What the AArch64 assembly shares, for ELF and for Apple's Mach-O. It leaves x18 alone, keeps x29
 * a frame pointer, and holds no address. */

#ifdef __ELF__
/* Says that this object keeps to BTI and signs its return address. One object without such a note
 * would turn BTI off for the whole program. */
    .section .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0
#endif

.set LOCALS, 96 /* Where the function's own 48 bytes start in the frame */

.macro callers_registers operation
    \operation x19, x20, [sp, #16]
    \operation x21, x22, [sp, #32]
    \operation x23, x24, [sp, #48]
    \operation x25, x26, [sp, #64]
    \operation x27, x28, [sp, #80]
.endm

.macro function name
#ifdef __ELF__
    .section .text.\name, "ax", %progbits
    .balign 16
    .global \name
    .hidden \name
    .type \name, %function
\name:
#else
    .text
    .balign 16
    .globl _\name
    .private_extern _\name
_\name:
#endif
    hint #25 /* PACIASP, which is also a landing pad, and nothing on an older core */
    stp x29, x30, [sp, #-(LOCALS + 48)]!
    mov x29, sp
    callers_registers stp
.endm

.macro leave
    callers_registers ldp
    ldp x29, x30, [sp], #LOCALS + 48
    hint #29 /* AUTIASP */
    ret
.endm
