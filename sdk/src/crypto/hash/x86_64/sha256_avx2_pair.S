/* SHA-256's own part of sha2_avx2_pair.inc. */
#include "base/config.h"

#if SIGMOTE_X86_64 && defined(__ELF__)
#define WORD 4
#define ROUNDS 64
#define ROTATE_A0 2
#define ROTATE_A1 13
#define ROTATE_A2 22
#define ROTATE_E0 6
#define ROTATE_E1 11
#define ROTATE_E2 25
#define V0 %eax
#define V1 %ebx
#define V2 %ecx
#define V3 %edx
#define V4 %r8d
#define V5 %r9d
#define V6 %r10d
#define V7 %r11d
#define EVEN %r12d
#define ODD %r13d
#define T0 %r14d
#define T1 %r15d
#define T2 %ebp
#include "crypto/hash/x86_64/sha2_avx2_pair.inc"

/* Starts four more words in w0: all but their S1. wN starts at word N of the last sixteen. */
.macro start_words part, w0, w4, w8, w12
.if \part == 0
    vpalignr $4, \w0, \w4, %ymm8
    vpalignr $4, \w8, \w12, %ymm9
    vpaddd %ymm9, \w0, \w0
    vpsrld $3, %ymm8, %ymm9
.elseif \part == 1
    mix_in vpsrld, 7, %ymm8
    mix_in vpslld, 25, %ymm8
.elseif \part == 2
    mix_in vpsrld, 18, %ymm8
    mix_in vpslld, 14, %ymm8
.else
    vpaddd %ymm9, \w0, \w0      /* S0 */
    start_s1 0xfa, \w12
.endif
.endm

/* The last two words need the S1 of the first two. Then w0 makes entry i. */
.macro finish_words part, i, w0
.if \part == 0
    add_s1 %ymm14, \w0
.elseif \part == 1
    start_s1 0x50, \w0
.elseif \part == 2
    add_s1 %ymm13, \w0
.else
    put_entry \i, \w0
.endif
.endm

/* With each of two words doubled to 64 bits, a shift is a rotation. */
.macro start_s1 pick, w
    vpshufd $(\pick), \w, %ymm8
    vpsrld $10, %ymm8, %ymm9
    mix_in vpsrlq, 17, %ymm8
.endm

.macro add_s1 place, w
    mix_in vpsrlq, 19, %ymm8
    vpshufb \place, %ymm9, %ymm9
    vpaddd %ymm9, \w, \w
.endm

.macro sixteen_rounds_with_schedule
    two_rounds 0, V0, V1, V2, V3, V4, V5, V6, V7, start_words, %ymm0, %ymm1, %ymm2, %ymm3
    two_rounds 8, V6, V7, V0, V1, V2, V3, V4, V5, finish_words, 4, %ymm0
    two_rounds 32, V4, V5, V6, V7, V0, V1, V2, V3, start_words, %ymm1, %ymm2, %ymm3, %ymm0
    two_rounds 40, V2, V3, V4, V5, V6, V7, V0, V1, finish_words, 5, %ymm1
    two_rounds 64, V0, V1, V2, V3, V4, V5, V6, V7, start_words, %ymm2, %ymm3, %ymm0, %ymm1
    two_rounds 72, V6, V7, V0, V1, V2, V3, V4, V5, finish_words, 6, %ymm2
    two_rounds 96, V4, V5, V6, V7, V0, V1, V2, V3, start_words, %ymm3, %ymm0, %ymm1, %ymm2
    two_rounds 104, V2, V3, V4, V5, V6, V7, V0, V1, finish_words, 7, %ymm3
.endm

.macro eight_rounds
    two_rounds 0, V0, V1, V2, V3, V4, V5, V6, V7
    two_rounds 8, V6, V7, V0, V1, V2, V3, V4, V5
    two_rounds 32, V4, V5, V6, V7, V0, V1, V2, V3
    two_rounds 40, V2, V3, V4, V5, V6, V7, V0, V1
.endm

.macro load_shuffles
    vbroadcasti128 .Lbig_endian(%rip), %ymm15
    vbroadcasti128 .Lto_low_words(%rip), %ymm14
    vbroadcasti128 .Lto_high_words(%rip), %ymm13
.endm

    pair_function sigmote_sha256_avx2_pair

    .section .rodata.sigmote_sha256_avx2_pair, "a", @progbits
    .p2align 4
.Lbig_endian:
    .byte 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12
.Lto_low_words:
    .byte 0, 1, 2, 3, 8, 9, 10, 11, -1, -1, -1, -1, -1, -1, -1, -1
.Lto_high_words:
    .byte -1, -1, -1, -1, -1, -1, -1, -1, 0, 1, 2, 3, 8, 9, 10, 11
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
