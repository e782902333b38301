/* SHA-256's compression without the SHA-2 instructions, with every word in a register. */
#include "base/config.h"

#if SIGMOTE_AARCH64
#include "base/aarch64.inc"

#define STATE w19, w20, w21, w22, w23, w24, w25, w26
#define WORDS w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15, w16, w17, w27
#define CONSTANTS x2
#define SCRATCH w28
#define NEXT_CONSTANT w30

/* to += x rotated right by i and by j, and by k as `last` does it. */
.macro sigma to, x, i, j, last, k
    ror SCRATCH, \x, #\i
    eor SCRATCH, SCRATCH, \x, ror #\j
    eor SCRATCH, SCRATCH, \x, \last #\k
    add \to, \to, SCRATCH
.endm

/* A round for each word. `old` comes with b ^ c, and `new` leaves with a ^ b, which is that for the
 * next round. */
.macro rounds is_even, old, new, a, b, c, d, e, f, g, h, word, rest:vararg
    add \h, \h, \word
    .if \is_even
    ldp SCRATCH, NEXT_CONSTANT, [CONSTANTS], #8
    add \h, \h, SCRATCH
    .else
    add \h, \h, NEXT_CONSTANT
    .endif
    eor \new, \f, \g
    and \new, \new, \e
    eor \new, \new, \g
    add \h, \h, \new
    sigma \h, \e, 6, 11, ror, 25
    add \d, \d, \h
    eor \new, \a, \b
    and \old, \old, \new
    eor \old, \old, \b
    add \h, \h, \old
    sigma \h, \a, 2, 13, ror, 22
    .ifnb \rest
    rounds (1 - \is_even), \new, \old, \h, \a, \b, \c, \d, \e, \f, \g, \rest
    .endif
.endm

.macro schedule count, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p
    add \a, \a, \j
    sigma \a, \b, 7, 18, lsr, 3
    sigma \a, \o, 17, 19, lsr, 10
    .if \count > 1
    schedule (\count - 1), \b, \c, \d, \e, \f, \g, \h, \i, \j, \k, \l, \m, \n, \o, \p, \a
    .endif
.endm

.macro pairs operation, base, at, first, second, rest:vararg
    \operation \first, \second, [\base, #\at]
    .ifnb \rest
    pairs \operation, \base, (\at + 8), \rest
    .endif
.endm

/* Arguments: state, block, constants. */
function sigmote_sha256_compress_arm
    add x3, CONSTANTS, #256
    stp x0, x3, [sp, #LOCALS]
    pairs ldp, x0, 0, STATE
    pairs ldp, x1, 0, WORDS
    .irp word, WORDS
    rev \word, \word
    .endr
    eor w0, w20, w21
    b 2f
1:  schedule 16, WORDS
2:  rounds 1, w0, w1, STATE, WORDS
    ldr x1, [sp, #LOCALS + 8]
    cmp CONSTANTS, x1
    b.ne 1b

    ldr x0, [sp, #LOCALS]
    pairs ldp, x0, 0, w9, w10, w11, w12, w13, w14, w15, w16
    add w19, w19, w9
    .irp i, 0, 1, 2, 3, 4, 5, 6
    add w2\i, w2\i, w1\i
    .endr
    pairs stp, x0, 0, STATE
    leave
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
