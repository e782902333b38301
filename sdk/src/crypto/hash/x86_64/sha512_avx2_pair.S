/* SHA-512's own part of sha2_avx2_pair.inc. */
#include "base/config.h"

#if SIGMOTE_X86_64 && defined(__ELF__)
#define WORD 8
#define ROUNDS 80
#define ROTATE_A0 28
#define ROTATE_A1 34
#define ROTATE_A2 39
#define ROTATE_E0 14
#define ROTATE_E1 18
#define ROTATE_E2 41
#define V0 %rax
#define V1 %rbx
#define V2 %rcx
#define V3 %rdx
#define V4 %r8
#define V5 %r9
#define V6 %r10
#define V7 %r11
#define EVEN %r12
#define ODD %r13
#define T0 %r14
#define T1 %r15
#define T2 %rbp
#include "crypto/hash/x86_64/sha2_avx2_pair.inc"

/* Makes two more words in w0, and from them entry i. wN starts at word N of the last sixteen. */
.macro two_words part, i, w0, w2, w8, w10, w14
.if \part == 0
    vpalignr $8, \w0, \w2, %ymm8
    vpalignr $8, \w8, \w10, %ymm9
    vpaddq %ymm9, \w0, \w0
    vpshufb %ymm14, %ymm8, %ymm9
    mix_in vpsrlq, 1, %ymm8
.elseif \part == 1
    mix_in vpsllq, 63, %ymm8
    mix_in vpsrlq, 7, %ymm8
    vpaddq %ymm9, \w0, \w0      /* S0 */
    vpsrlq $6, \w14, %ymm9
.elseif \part == 2
    mix_in vpsrlq, 19, \w14
    mix_in vpsllq, 45, \w14
    mix_in vpsrlq, 61, \w14
.else
    mix_in vpsllq, 3, \w14
    vpaddq %ymm9, \w0, \w0      /* S1 */
    put_entry \i, \w0
.endif
.endm

.macro sixteen_rounds_with_schedule
    two_rounds 0, V0, V1, V2, V3, V4, V5, V6, V7, two_words, 8, %ymm0, %ymm1, %ymm4, %ymm5, %ymm7
    two_rounds 32, V6, V7, V0, V1, V2, V3, V4, V5, two_words, 9, %ymm1, %ymm2, %ymm5, %ymm6, %ymm0
    two_rounds 64, V4, V5, V6, V7, V0, V1, V2, V3, two_words, 10, %ymm2, %ymm3, %ymm6, %ymm7, %ymm1
    two_rounds 96, V2, V3, V4, V5, V6, V7, V0, V1, two_words, 11, %ymm3, %ymm4, %ymm7, %ymm0, %ymm2
    two_rounds 128, V0, V1, V2, V3, V4, V5, V6, V7, two_words, 12, %ymm4, %ymm5, %ymm0, %ymm1, %ymm3
    two_rounds 160, V6, V7, V0, V1, V2, V3, V4, V5, two_words, 13, %ymm5, %ymm6, %ymm1, %ymm2, %ymm4
    two_rounds 192, V4, V5, V6, V7, V0, V1, V2, V3, two_words, 14, %ymm6, %ymm7, %ymm2, %ymm3, %ymm5
    two_rounds 224, V2, V3, V4, V5, V6, V7, V0, V1, two_words, 15, %ymm7, %ymm0, %ymm3, %ymm4, %ymm6
.endm

.macro eight_rounds
    two_rounds 0, V0, V1, V2, V3, V4, V5, V6, V7
    two_rounds 32, V6, V7, V0, V1, V2, V3, V4, V5
    two_rounds 64, V4, V5, V6, V7, V0, V1, V2, V3
    two_rounds 96, V2, V3, V4, V5, V6, V7, V0, V1
.endm

.macro load_shuffles
    vbroadcasti128 .Lbig_endian(%rip), %ymm15
    vbroadcasti128 .Lrotate_by_8(%rip), %ymm14
.endm

    pair_function sigmote_sha512_avx2_pair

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
