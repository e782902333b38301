    .option arch, +zicsr

    .macro function name, section=.text
    .section \section, "ax"
    .global \name
    .type \name, @function
\name:
    .endm

function reset, .vectors
    la sp, stack_top
    la t0, trap
    csrw mtvec, t0
    /* The timer ends a wfi, and never traps: mstatus keeps interrupts off. */
    li t0, 1 << 7
    csrw mie, t0
    tail start

    .balign 4
trap:
    tail fault

function cpu_wait
    wfi
    ret

/* The host knows a call by these three uncompressed instructions, within one page. */
    .balign 16
    .option norvc
function cpu_semihost
    slli zero, zero, 0x1f
    ebreak
    srai zero, zero, 7
    ret
