    .syntax unified
    .thumb

    .section .vectors, "a"
    .word stack_top
    .word reset
    .rept 13
    .word fault
    .endr
    .word on_systick
    .weak on_systick

    .macro function name
    .section .text.\name, "ax"
    .global \name
    .type \name, %function
\name:
    .endm

function reset
    bl start

function cpu_wait
    wfi
    bx lr

function cpu_semihost
    bkpt 0xab
    bx lr
