/* For two Cortex-A9 cores: the first counts, and waits for the second to repeat each number. */
    .global _start
_start:
    ldr r4, =0x60100000
    mrc p15, 0, r0, c0, c0, 5
    ands r0, r0, #3
    bne second
    ldr r5, =0x1f000000
    str r0, [r5, #0x0c] /* BEGIN */
1:  add r0, r0, #1
    str r0, [r4]
2:  ldr r1, [r4, #4]
    cmp r1, r0
    bne 2b
    cmp r0, #200
    bne 1b
    mov r0, #0
    str r0, [r5, #0x14] /* END */
    str r0, [r5, #0x20] /* EXIT */
second:
    ldr r1, [r4]
    str r1, [r4, #4]
    b second
