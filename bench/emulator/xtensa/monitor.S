/* Calls functions for __init__.py under qemu-user. Memory is a file that the two share, open as
 * standard error. A request is a function's address and six arguments, and the answer its value. */
.set READ, 12
.set WRITE, 13
.set MMAP2, 80
.set EXIT, 118
.set ANY_ACCESS, 7
.set SHARED_AND_FIXED, 0x11

.macro map address, page
    movi a6, \address
    movi a3, REGION
    movi a4, ANY_ACCESS
    movi a5, SHARED_AND_FIXED
    movi a8, 2
    movi a9, \page
    movi a2, MMAP2
    syscall
.endm

.macro transfer number, file, size
    movi a6, \file
    mov a3, a1
    movi a4, \size
    movi a2, \number
    syscall
.endm

    .section .uncounted, "ax", @progbits
    .literal_position
    .balign 4
    .global _start
_start:
    call0 trap_high_multiplies
    map FLASH, 0
    map RAM, (REGION / 4096)
    movi a1, STACK_TOP
1:  transfer READ, 0, 28
    bnei a2, 0, 2f
    movi a6, 0
    movi a2, EXIT
    syscall
2:  l32i a8, a1, 0
#ifdef __XTENSA_WINDOWED_ABI__
    addi a9, a1, 64 /* When this frame is spilled, it is found through its caller's. */
    addi a7, a1, -16
    s32i a9, a7, 4
    .irp r, 10, 11, 12, 13, 14, 15
    l32i a\r, a1, 4 * (\r - 9)
    .endr
    callx8 a8
    s32i a10, a1, 0
#else
    .irp r, 2, 3, 4, 5, 6, 7
    l32i a\r, a1, 4 * (\r - 1)
    .endr
    .irp r, 12, 13, 14, 15
    movi a\r, \r
    .endr
    callx0 a8
    s32i a2, a1, 0
    .irp r, 12, 13, 14, 15 /* The callee must have kept these. */
    addi a\r, a\r, -\r
    bnez a\r, 3f
    .endr
#endif
    transfer WRITE, 1, 4
    j 1b
3:  ill
