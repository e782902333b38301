/* SHA-256's compression, with the state and all 16 words of the schedule in registers. */
#include "base/config.h"

#if SIGMOTE_RV32 && !SIGMOTE_TINY
#include "base/rv32.inc"

#define STATE a4, a5, a6, a7, t0, t1, t2, t3
#define WORDS_LOW s0, s1, s2, s3, s4, s5, s6, s7
#define WORDS_HIGH s8, s9, s10, s11, t4, t5, t6, ra
#define CONSTANTS a0
#define SCRATCH a3

#define SAVED s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, ra
#define STATE_AT 52

.macro XOR_SHIFTED sum, shift, x, bits
    \shift SCRATCH, \x, \bits
    xor \sum, \sum, SCRATCH
.endm

/* to += x rotated right by i and by j, and shifted right by k; rotated by k too if `wraps`. */
.macro SIGMA to, sum, x, i, j, k, wraps
    srli \sum, \x, \i
    XOR_SHIFTED \sum, slli, \x, (32 - \i)
    XOR_SHIFTED \sum, srli, \x, \j
    XOR_SHIFTED \sum, slli, \x, (32 - \j)
    XOR_SHIFTED \sum, srli, \x, \k
    .if \wraps
        XOR_SHIFTED \sum, slli, \x, (32 - \k)
    .endif
    add \to, \to, \sum
.endm

/* `old` comes with b ^ c, and `new` leaves with a ^ b, which is that for the next round. */
.macro ROUND index, word, old, new, a, b, c, d, e, f, g, h
    lw SCRATCH, 4 * (\index)(CONSTANTS)
    add \h, \h, SCRATCH
    add \h, \h, \word
    SIGMA \h, \new, \e, 6, 11, 25, 1
    xor SCRATCH, \f, \g
    and SCRATCH, SCRATCH, \e
    xor SCRATCH, SCRATCH, \g
    add \h, \h, SCRATCH
    add \d, \d, \h
    SIGMA \h, \new, \a, 2, 13, 22, 1
    xor \new, \a, \b
    and \old, \old, \new
    xor \old, \old, \b
    add \h, \h, \old
.endm

/* A round for each word. The names move along, so that the values need not. */
.macro ROUNDS index, old, new, a, b, c, d, e, f, g, h, word, rest:vararg
    ROUND \index, \word, \old, \new, \a, \b, \c, \d, \e, \f, \g, \h
    .ifnb \rest
        ROUNDS (\index + 1), \new, \old, \h, \a, \b, \c, \d, \e, \f, \g, \rest
    .endif
.endm

.macro SCHEDULE count, w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15
    SIGMA \w0, a2, \w1, 7, 18, 3, 0
    SIGMA \w0, a2, \w14, 17, 19, 10, 0
    add \w0, \w0, \w9
    .if \count > 1
        SCHEDULE (\count - 1), \w1, \w2, \w3, \w4, \w5, \w6, \w7, \w8, \w9, \w10, \w11, \w12, \
            \w13, \w14, \w15, \w0
    .endif
.endm

/* Arguments: state, block. The block need not be aligned. */
FUNCTION sigmote_sha256_compress_rv32
    ENTER 64, SAVED, a0
    WORDS lw, 0, a0, STATE
    .set .Lfrom, 0
    .irp word, WORDS_LOW, WORDS_HIGH
        lbu \word, .Lfrom(a1)
        .irp byte, 1, 2, 3
            lbu SCRATCH, .Lfrom + \byte(a1)
            slli \word, \word, 8
            add \word, \word, SCRATCH
        .endr
        .set .Lfrom, .Lfrom + 4
    .endr
    la CONSTANTS, sigmote_sha256_constants
    xor a1, a5, a6
    j .Lrounds
.Lschedule:
    SCHEDULE 16, WORDS_LOW, WORDS_HIGH
    addi CONSTANTS, CONSTANTS, 64
.Lrounds:
    ROUNDS 0, a1, a2, STATE, WORDS_LOW, WORDS_HIGH
    la a2, sigmote_sha256_constants + 192
    bne CONSTANTS, a2, .Lschedule

    lw a0, STATE_AT(sp)
    .set .Lfrom, 0
    .irp word, STATE
        lw SCRATCH, .Lfrom(a0)
        add \word, \word, SCRATCH
        .set .Lfrom, .Lfrom + 4
    .endr
    WORDS sw, 0, a0, STATE
    LEAVE 64, SAVED
END sigmote_sha256_compress_rv32
#endif

#if defined(__linux__) && defined(__ELF__)
.section .note.GNU-stack, "", %progbits
#endif
