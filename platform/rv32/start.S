/* QEMU loads the whole image into zeroed RAM, so there is nothing to copy or to clear. */
    .option arch, +zicsr
    .section .vectors, "ax"
    .global reset
reset:
    la sp, stack_top
    la tp, thread_storage
    la t0, trap
    csrw mtvec, t0
    li t0, 1 << 11 /* External interrupts */
    csrw mie, t0
    tail board_start

    .balign 4
trap:
    la sp, stack_top
    csrr a0, mcause
    csrr a1, mepc
    tail board_trap
