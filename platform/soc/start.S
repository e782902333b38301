/* The first instructions of both the boot ROM and an image. */
    .section .vectors, "ax"
    .global reset
reset:
    la sp, stack_top
    la tp, thread_storage
    la t0, zeroed_start
    la t1, zeroed_end
1:  beq t0, t1, 2f
    sw zero, (t0)
    addi t0, t0, 4
    j 1b
2:  tail chip_start
