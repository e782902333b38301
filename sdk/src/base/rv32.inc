/* What the RV32 assembly shares. It leaves gp and tp alone, and branches only on loop counts. */

/* Each function has a section of its own, so that the linker can drop it. */
.macro FUNCTION name
    .section .text.\name, "ax", @progbits
    .balign 4
    .global \name
    .type \name, @function
\name:
.endm

.macro END name
    ret
    .size \name, . - \name
.endm

/* Loads or stores registers at consecutive words. */
.macro WORDS operation, offset, base, registers:vararg
    .set .Lat, \offset
    .irp register, \registers
        \operation \register, .Lat(\base)
        .set .Lat, .Lat + 4
    .endr
.endm

.macro ENTER frame, saved:vararg
    addi sp, sp, -(\frame)
    WORDS sw, 0, sp, \saved
.endm

.macro LEAVE frame, saved:vararg
    WORDS lw, 0, sp, \saved
    addi sp, sp, \frame
.endm
