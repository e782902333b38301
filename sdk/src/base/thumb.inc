/* What every Arm assembly file starts with. */
    .syntax unified
    .thumb

/* Each function has a section, so that the linker drops those that are not called. */
.macro local_function name
    .section .text.\name, "ax", %progbits
    .balign 4
    .type \name, %function
    .thumb_func
\name:
.endm

.macro function name
    .global \name
    .hidden \name
    local_function \name
.endm
