/* P-256's field, in Montgomery's form. From the lowest, p's limbs are -1, P1, 0 and P3. */
#include "crypto/ec/x86_64/adx.h"

#if SIGMOTE_EC_ADX
#include "crypto/ec/x86_64/field.inc"

    .section .rodata.sigmote_p256_adx, "a", @progbits
    .p2align 3
.Lp1:       .quad 0x00000000ffffffff
.Lp3:       .quad 0xffffffff00000001
.Ltwo_32:   .quad 0x0000000100000000

/* Adds p & rax, where rax is a mask. */
.macro ADD_P_UNDER_MASK
    mov     %eax, %ebx
    xor     %edx, %edx
    sub     %rbx, %rdx              /* P3 is -P1. */
    add     %rax, %r12
    adc     %rbx, %r13
    adc     $0, %r14
    adc     %rdx, %r15
.endm

.macro ADD_P_IF_BORROW
    sbb     %rax, %rax
    ADD_P_UNDER_MASK
.endm

.macro ADD_P_IF_ODD
    bt      $0, %r12d
    ADD_P_IF_BORROW
.endm

.macro REDUCE_ONCE
    mov     %r12, %r8
    mov     %r13, %r9
    mov     %r14, %r10
    mov     %r15, %r11
    sub     $-1, %r8
    sbb     .Lp1(%rip), %r9
    sbb     $0, %r10
    sbb     .Lp3(%rip), %r11
    sbb     $0, %rax
    cmovnc  %r8, %r12
    cmovnc  %r9, %r13
    cmovnc  %r10, %r14
    cmovnc  %r11, %r15
.endm

/* (t0..t3 + t0 * p) / 2^64, in t1, t2, t3, t0. The low two limbs of p come to 2^96 - 1. */
.macro CLEAR_LIMB t0, t1, t2, t3
    mov     \t0, %rdx
    mulx    .Ltwo_32(%rip), %rax, %rbx
    mulx    .Lp3(%rip), %rdx, \t0
    add     %rax, \t1
    adc     %rbx, \t2
    adc     %rdx, \t3
    adc     $0, \t0
.endm

/* The low half reduces to at most p, and the high half is below p. */
.macro REDUCE
    CLEAR_LIMB %r8, %r9, %r10, %r11
    CLEAR_LIMB %r9, %r10, %r11, %r8
    CLEAR_LIMB %r10, %r11, %r8, %r9
    CLEAR_LIMB %r11, %r8, %r9, %r10
    xor     %eax, %eax
    add     %r8, %r12
    adc     %r9, %r13
    adc     %r10, %r14
    adc     %r11, %r15
    adc     $0, %eax
    REDUCE_ONCE
.endm

/* (x + z^2) (x - z^2) */
.macro THIRD_OF_SLOPE
    FE_SQR Z;           STORE S;            FE_ADD X;           STORE SLOPE
    LOAD X;             FE_SUB S;           STORE S
    FE_MUL SLOPE, S
.endm

CURVE_FUNCTIONS p256
#endif

#if defined(__ELF__) && defined(__linux__)
    .section .note.GNU-stack, "", %progbits
#endif
