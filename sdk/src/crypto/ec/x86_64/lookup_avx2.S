/* lookup_function: rdi the curve, rsi out, rdx the table, ecx the count, r8 the index, r9 negate. */
#include "crypto/ec/x86_64/adx.h"

#if SIGMOTE_EC_ADX
#include "crypto/ec/x86_64/field.inc"

/* One limb of p - y goes out if r9 is set, and of y otherwise. */
.macro STORE_Y offset, negated
    cmovz   \offset(%rsi), \negated
    mov     \negated, \offset(%rsi)
.endm

FUNCTION sigmote_point_lookup_avx2
    START_SCAN %r8d
1:  SCAN_FOUR %rdx
    sub     $4, %ecx
    jnz     1b
    vmovdqu %ymm0, 0(%rsi)
    vmovdqu %ymm1, 32(%rsi)
    vzeroupper

    mov     (%rdi), %rdi            /* The constants, which begin with p */
    mov     0(%rdi), %rax
    mov     8(%rdi), %rcx
    mov     16(%rdi), %rdx
    mov     24(%rdi), %r8
    sub     32(%rsi), %rax
    sbb     40(%rsi), %rcx
    sbb     48(%rsi), %rdx
    sbb     56(%rsi), %r8
    test    %r9, %r9
    STORE_Y 32, %rax
    STORE_Y 40, %rcx
    STORE_Y 48, %rdx
    STORE_Y 56, %r8
END sigmote_point_lookup_avx2
#endif

#if defined(__ELF__) && defined(__linux__)
    .section .note.GNU-stack, "", %progbits
#endif
