/* Two blocks of SHA-512. The rounds run in general registers (BMI). The message schedule runs in
 * vectors, one block in each half, between the rounds of the first block; the second block then
 * needs only its rounds. sha512_avx2.c has the prototype. */
#include "base/config.h"

#if SIGMOTE_X86_64 && defined(__ELF__)
#include <cet.h>

/* The working variables stay in these while their names move. */
#define V0 %rax
#define V1 %rbx
#define V2 %rcx
#define V3 %rdx
#define V4 %r8
#define V5 %r9
#define V6 %r10
#define V7 %r11
/* These two take turns at holding b ^ c. */
#define EVEN %r12
#define ODD %r13
#define T0 %r14
#define T1 %r15
#define T2 %rbp
/* Each 32 bytes of the table hold two words of the first block, then two of the second, with their
 * round constants added. */
#define TABLE %rsi
#define CONSTANTS %rdi
#define STATE 0(%rsp)
#define SECOND 8(%rsp)
#define TABLE_END 16(%rsp)
#define SCHEDULE_END 24(%rsp)

/* A round is bound both by its chain through e and by the integer units, so order matters: a search
 * found this one fastest on Zen 3. The first half makes the new e. */
.macro first_half a, d, e, f, g, h, x, addend
    rorx $34, \a, T0
    rorx $14, \e, \x
    rorx $18, \e, T1
    rorx $41, \e, T2
    xor T1, \x
    mov \f, T1
    xor T2, \x              /* E1(e) */
    andn \g, \e, T2
    add \addend(TABLE), \h
    add T2, \h
    and \e, T1
    add T1, \h              /* Both halves of Ch(e, f, g) are in. */
    add \x, \h
    add \h, \d
.endm

/* The second half makes the new a in h, and leaves the next round's b ^ c in x. */
.macro second_half a, b, h, x, bc
    mov \a, \x
    rorx $39, \a, T1
    rorx $28, \a, T2
    xor \b, \x
    xor T0, T2
    and \x, \bc
    xor \b, \bc             /* Maj(a, b, c) */
    xor T1, T2              /* E0(a) */
    add \bc, \h
    add T2, \h
.endm

/* Two rounds on entry i of the table. Given the schedule's vectors (wN starts at word N of the last
 * sixteen), it also makes two more words in w0, and from them entry i + 8. */
.macro two_rounds i, a, b, c, d, e, f, g, h, w0, w2, w8, w10, w14
.ifnb \w0
    vpalignr $8, \w0, \w2, %ymm8
    vpalignr $8, \w8, \w10, %ymm9
    vpaddq %ymm9, \w0, \w0
    vpshufb %ymm15, %ymm8, %ymm9
    vpsrlq $1, %ymm8, %ymm10
    vpxor %ymm10, %ymm9, %ymm9
.endif
    first_half \a, \d, \e, \f, \g, \h, ODD, 32*\i
.ifnb \w0
    vpsllq $63, %ymm8, %ymm10
    vpxor %ymm10, %ymm9, %ymm9
    vpsrlq $7, %ymm8, %ymm10
    vpxor %ymm10, %ymm9, %ymm9  /* S0 */
    vpaddq %ymm9, \w0, \w0
    vpsrlq $6, \w14, %ymm9
.endif
    second_half \a, \b, \h, ODD, EVEN
.ifnb \w0
    vpsrlq $19, \w14, %ymm10
    vpxor %ymm10, %ymm9, %ymm9
    vpsllq $45, \w14, %ymm10
    vpxor %ymm10, %ymm9, %ymm9
    vpsrlq $61, \w14, %ymm10
    vpxor %ymm10, %ymm9, %ymm9
.endif
    first_half \h, \c, \d, \e, \f, \g, EVEN, 32*\i+8
.ifnb \w0
    vpsllq $3, \w14, %ymm10
    vpxor %ymm10, %ymm9, %ymm9  /* S1 */
    vpaddq %ymm9, \w0, \w0
    put_entry \i+8, \w0
.endif
    second_half \h, \a, \g, EVEN, ODD
.endm

.macro put_entry i, w
    vbroadcasti128 16*(\i)(CONSTANTS), %ymm8
    vpaddq \w, %ymm8, %ymm8
    vmovdqu %ymm8, 32*(\i)(TABLE)
.endm

/* Adds the working variables to the state; both then hold the sum. */
.macro add_state
    mov STATE, T0
    .set at, 0
    .irp v, V0, V1, V2, V3, V4, V5, V6, V7
    add at(T0), \v
    mov \v, at(T0)
    .set at, at + 8
    .endr
.endm

    .section .text.sigmote_sha512_avx2_pair, "ax", @progbits
    .globl sigmote_sha512_avx2_pair
    .hidden sigmote_sha512_avx2_pair
    .type sigmote_sha512_avx2_pair, @function
    .p2align 6
sigmote_sha512_avx2_pair:
    _CET_ENDBR
    .irp saved, %rbx, %rbp, %r12, %r13, %r14, %r15
    push \saved
    .endr
    sub $40, %rsp
    mov %r8, STATE
    mov %rcx, SECOND
    lea 32*40(TABLE), T0
    mov T0, TABLE_END
    lea 32*32(TABLE), T0
    mov T0, SCHEDULE_END

    test %rcx, %rcx
    cmovz %rdx, %rcx            /* A lone block is paired with itself. */
    vbroadcasti128 .Lbig_endian(%rip), %ymm14
    vbroadcasti128 .Lrotate_by_8(%rip), %ymm15
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    vmovdqu 16*\i(%rdx), %xmm\i
    vinserti128 $1, 16*\i(%rcx), %ymm\i, %ymm\i
    vpshufb %ymm14, %ymm\i, %ymm\i
    put_entry \i, %ymm\i
    .endr

    mov %r8, T0
    .set at, 0
    .irp v, V0, V1, V2, V3, V4, V5, V6, V7
    mov at(T0), \v
    .set at, at + 8
    .endr
    mov V1, EVEN
    xor V2, EVEN

    .p2align 4
.Lsixteen_rounds_with_schedule:
    two_rounds 0, V0, V1, V2, V3, V4, V5, V6, V7, %ymm0, %ymm1, %ymm4, %ymm5, %ymm7
    two_rounds 1, V6, V7, V0, V1, V2, V3, V4, V5, %ymm1, %ymm2, %ymm5, %ymm6, %ymm0
    two_rounds 2, V4, V5, V6, V7, V0, V1, V2, V3, %ymm2, %ymm3, %ymm6, %ymm7, %ymm1
    two_rounds 3, V2, V3, V4, V5, V6, V7, V0, V1, %ymm3, %ymm4, %ymm7, %ymm0, %ymm2
    two_rounds 4, V0, V1, V2, V3, V4, V5, V6, V7, %ymm4, %ymm5, %ymm0, %ymm1, %ymm3
    two_rounds 5, V6, V7, V0, V1, V2, V3, V4, V5, %ymm5, %ymm6, %ymm1, %ymm2, %ymm4
    two_rounds 6, V4, V5, V6, V7, V0, V1, V2, V3, %ymm6, %ymm7, %ymm2, %ymm3, %ymm5
    two_rounds 7, V2, V3, V4, V5, V6, V7, V0, V1, %ymm7, %ymm0, %ymm3, %ymm4, %ymm6
    add $32*8, TABLE
    add $16*8, CONSTANTS
    cmp SCHEDULE_END, TABLE
    jb .Lsixteen_rounds_with_schedule

    .p2align 4
.Leight_rounds:
    two_rounds 0, V0, V1, V2, V3, V4, V5, V6, V7
    two_rounds 1, V6, V7, V0, V1, V2, V3, V4, V5
    two_rounds 2, V4, V5, V6, V7, V0, V1, V2, V3
    two_rounds 3, V2, V3, V4, V5, V6, V7, V0, V1
    add $32*4, TABLE
    cmp TABLE_END, TABLE
    jb .Leight_rounds

    add_state
    cmpq $0, SECOND
    je .Ldone
    movq $0, SECOND
    sub $32*40-16, TABLE        /* Back to the start, at the second block's words */
    mov V1, EVEN
    xor V2, EVEN
    jmp .Leight_rounds

.Ldone:
    vzeroupper
    add $40, %rsp
    .irp saved, %r15, %r14, %r13, %r12, %rbp, %rbx
    pop \saved
    .endr
    ret
    .size sigmote_sha512_avx2_pair, . - sigmote_sha512_avx2_pair

    .section .rodata.sigmote_sha512_avx2_pair, "a", @progbits
    .p2align 4
.Lbig_endian:
    .byte 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8
.Lrotate_by_8:
    .byte 1, 2, 3, 4, 5, 6, 7, 0, 9, 10, 11, 12, 13, 14, 15, 8
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
