/* secp256k1's field. With c = 2^32 + 977, p is 2^256 - c: modulo 2^256, to add p is to take off c. */
#include "crypto/ec/x86_64/adx.h"

#if SIGMOTE_EC_ADX
#include "crypto/ec/x86_64/field.inc"

#define C $0x1000003d1

/* Takes rax from r12..r15. */
.macro TAKE_OFF
    sub     %rax, %r12
    sbb     $0, %r13
    sbb     $0, %r14
    sbb     $0, %r15
.endm

.macro ADD_P_IF_BORROW
    movabs  C, %rax
    cmovnc  %rbp, %rax
    TAKE_OFF
.endm

/* Adds c, which carries out of 256 bits just when the number was p or more; if not, undoes it. */
.macro REDUCE_ONCE
    movabs  C, %rdx
    add     %rdx, %r12
    adc     $0, %r13
    adc     $0, %r14
    adc     $0, %r15
    adc     $-1, %rax
    and     %rdx, %rax
    TAKE_OFF
.endm

.macro REDUCE
    movabs  C, %rdx                 /* low + high * c, in r12..r15 and rbx (below 2^34) */
    xor     %eax, %eax
    mulx    %r12, %r12, %rax
    adox    %r8, %r12
    mulx    %r13, %r13, %rbx
    adcx    %r9, %r13
    adox    %rax, %r13
    mulx    %r14, %r14, %rax
    adcx    %r10, %r14
    adox    %rbx, %r14
    mulx    %r15, %r15, %rbx
    adcx    %r11, %r15
    adox    %rax, %r15
    adox    %rbp, %rbx
#ifdef VARIABLE_TIME
    adc     $0, %rbx
    mulx    %rbx, %rax, %rbx
    add     %rax, %r12
    adc     %rbx, %r13
    adc     $0, %r14
    adc     $0, %r15
    jc      1f                      /* Only a carry or a top limb of all ones can need more. */
    cmp     $-1, %r15
    jne     2f
1:  sbb     %eax, %eax
    neg     %eax
    REDUCE_ONCE
2:
#else
    adc     $1, %rbx                /* One c more, as REDUCE_ONCE would add */
    mulx    %rbx, %rax, %rbx
    add     %rax, %r12
    adc     %rbx, %r13
    adc     $0, %r14
    adc     $0, %r15
    cmovc   %rbp, %rdx
    mov     %rdx, %rax
    TAKE_OFF
#endif
.endm

.macro ADD_P_IF_ODD
    movabs  C, %rax
    test    $1, %r12b
    cmovz   %rbp, %rax
    mov     %rax, %rdx
    TAKE_OFF
    sbb     %rax, %rax              /* A borrow takes away the 2^256 that p would carry. */
    not     %rax
    and     %rdx, %rax
    neg     %rax
.endm

.macro THIRD_OF_SLOPE
    FE_SQR  X
.endm

CURVE_FUNCTIONS secp256k1
#endif

#if defined(__ELF__) && defined(__linux__)
    .section .note.GNU-stack, "", %progbits
#endif
