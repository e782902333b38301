/* What the Xtensa assembly shares. Its functions call no others, leave a0 alone, hold no literal
 * and branch only on loop counts. So the two calling conventions differ only here. */

/* Each function has a section of its own, so that the linker can drop it. The frame's first `size`
 * bytes, a multiple of 16, are the function's. It may use a2 to a11, and a12 to a15 if `all`. */
.macro function name, size=0, all=1
    .section .text.\name, "ax", @progbits
    .balign 4
    .global \name
    .hidden \name
    .type \name, @function
\name:
    .set .Lsize, \size
    .set .Lall, \all
#ifdef __XTENSA_WINDOWED_ABI__
    entry a1, \size + 32
#else
    move_stack (-.Lsize - 16 * .Lall)
    callers_registers s32i
#endif
.endm

.macro leave
#ifdef __XTENSA_WINDOWED_ABI__
    retw
#else
    callers_registers l32i
    move_stack (.Lsize + 16 * .Lall)
    ret
#endif
.endm

/* In one step: the assembler would split a long ADDI, and might overshoot with the first half. */
.macro move_stack bytes
    .if \bytes < -128 || \bytes > 127
    movi a11, \bytes
    add a1, a1, a11
    .elseif \bytes
    addi a1, a1, \bytes
    .endif
.endm

.macro callers_registers operation
    .if .Lall
    words \operation, a1, .Lsize, a12, a13, a14, a15
    .endif
.endm

/* Loads or stores registers at consecutive words. */
.macro words operation, base, offset, registers:vararg
    .set .Lword, \offset
    .irp register, \registers
    \operation \register, \base, .Lword
    .set .Lword, .Lword + 4
    .endr
.endm

/* Clears the function's part of the frame. */
.macro wipe_frame
    movi a4, 0
    movi a5, .Lsize
    add a5, a5, a1
9:  addi a5, a5, -16
    words s32i, a5, 0, a4, a4, a4, a4
    bne a5, a1, 9b
.endm

/* Eight registers that hold a number, or SHA-256's state. */
#define EIGHT a8, a9, a10, a11, a12, a13, a14, a15
