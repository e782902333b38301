/* None of QEMU's Xtensa cores has MULUH or MULSH. After `trap_high_multiplies`, the signal that
 * each raises does its work. The plugin leaves this section out, so each counts once. */
.set SIGILL, 4
.set SA_SIGINFO, 4
.set SA_ONSTACK, 0x08000000
.set SIGALTSTACK, 224
.set EXIT, 118
.set RT_SIGRETURN, 225
.set RT_SIGACTION, 226
.set SAVED_PC, 148 /* In the signal's frame */
.set SAVED_REGISTERS, 180

    .section .uncounted.stack, "aw", @nobits
    .balign 16
stack:
    .space 8192 /* Its own, so that a signal's frame is not taken for the work's */

    .section .uncounted, "ax", @progbits
    .balign 4
action:
    .word on_illegal, SA_SIGINFO | SA_ONSTACK, 0, 0, 0
    .word stack, 0, 8192
    .literal_position
    .literal .Laction, action

    .balign 4
    .global trap_high_multiplies
trap_high_multiplies:
    movi a6, SIGILL
    l32r a3, .Laction
    movi a4, 0
    movi a5, 8
    movi a2, RT_SIGACTION
    syscall
    addi a6, a3, 20
    movi a3, 0
    movi a2, SIGALTSTACK
    syscall
    ret

/* a8 + SAVED_REGISTERS is the address of the register that four bits name. */
.macro operand byte, shift
    l8ui a8, a2, \byte
    extui a8, a8, \shift, 4
    addx4 a8, a8, a1
.endm

    .balign 4
on_illegal:
    l32i a2, a1, SAVED_PC
    l8ui a9, a2, 2
    l8ui a8, a2, 0
    extui a8, a8, 0, 4
    bnez a8, 2f
    operand 0, 4
    l32i a3, a8, SAVED_REGISTERS
    operand 1, 0
    l32i a4, a8, SAVED_REGISTERS

    extui a5, a3, 16, 16
    extui a6, a4, 16, 16
    mul16u a7, a3, a4
    mul16u a8, a5, a4
    extui a7, a7, 16, 16
    add a8, a8, a7
    mul16u a7, a3, a6
    mul16u a5, a5, a6
    extui a6, a8, 0, 16
    add a7, a7, a6
    extui a8, a8, 16, 16
    extui a7, a7, 16, 16
    add a5, a5, a8
    add a5, a5, a7

    movi a8, 0xa2
    beq a9, a8, 1f
    movi a8, 0xb2
    bne a9, a8, 2f
    srai a6, a3, 31 /* Read as unsigned, a negative factor is too large by 2^32. */
    srai a7, a4, 31
    and a6, a6, a4
    and a7, a7, a3
    sub a5, a5, a6
    sub a5, a5, a7
1:  operand 1, 4
    s32i a5, a8, SAVED_REGISTERS
    addi a2, a2, 3
    s32i a2, a1, SAVED_PC
    movi a2, RT_SIGRETURN
    syscall
2:  movi a6, 128 + SIGILL
    movi a2, EXIT
    syscall
