/* The inner loops of invert.c. Each function takes its `inversion` in a2. */
#include "base/config.h"

#if SIGMOTE_XTENSA
#include "crypto/ec/xtensa/columns.inc"

.set NUMBER, 36 /* The size of nine digits: g follows f, and e follows d. */
.set F, 36
.set D, 108
.set DELTA, 184
.set BATCH, 188

/* A batch is two runs of 15 steps. After one, each entry of the matrix is above -2^15 and at most
 * 2^15, so a row fits one register, as u + 2^16 v. */
#define ZETA a3 /* ~(delta / 2), which is negative when a swap is due */
#define LOW_F a4
#define LOW_G a5
#define F_ROW a6
#define G_ROW a7
#define ONE a11

/* a8 is the factor of f in what is added to g: 0, 1, or -1 for a swap. */
.macro divstep
    srai a8, ZETA, 31
    or a8, a8, ONE
    and a9, LOW_G, ONE
    moveqz a8, a9, a9
    mull a9, LOW_F, a8
    mull a10, F_ROW, a8
    movltz LOW_F, LOW_G, a8
    movltz F_ROW, G_ROW, a8
    add LOW_G, LOW_G, a9
    add G_ROW, G_ROW, a10
    slli F_ROW, F_ROW, 1
    srli LOW_G, LOW_G, 1
    srai a8, a8, 31
    xor ZETA, ZETA, a8
    addi ZETA, ZETA, -1
.endm

/* Takes a row apart. Negated, its entries are signed 16-bit numbers. */
.macro unpack left, right, row
    neg \row, \row
    slli \left, \row, 16
    srai \left, \left, 16
    sub \right, \row, \left
    srai \right, \right, 16
.endm

/* A row of the second run times the first run's matrix. The two negations cancel. */
.macro store_row at, row
    unpack a8, a9, \row
    mull a4, a8, a12
    mull a5, a8, a13
    mull a8, a9, a14
    mull a9, a9, a15
    add a4, a4, a8
    add a5, a5, a9
    words s32i, a2, \at, a4, a5
.endm

.set STEPS_A_TURN, SIGMOTE_TINY_OR(1, 5)
.macro run count
    movi F_ROW, 1
    slli G_ROW, ONE, 16
    movi \count, 15 / STEPS_A_TURN
1:  .rept STEPS_A_TURN
    divstep
    .endr
    addi \count, \count, -1
    bnez \count, 1b
.endm

function sigmote_divsteps, 16
    l32i LOW_F, a2, F
    l32i LOW_G, a2, F + NUMBER
    l32i ZETA, a2, DELTA
    s32i a2, a1, 0
    movi ONE, 1
    srai ZETA, ZETA, 1
    neg ZETA, ZETA
    addi ZETA, ZETA, -1
    run a2
    unpack a12, a13, F_ROW
    unpack a14, a15, G_ROW
    run a2
    l32i a2, a1, 0
    store_row BATCH, F_ROW
    store_row (BATCH + 8), G_ROW
    addx2 ZETA, ZETA, ONE
    neg ZETA, ZETA
    s32i ZETA, a2, DELTA
    leave

/* The transform: the matrix, two sums of two words, and a digit of each number. */
#define AT a2 /* The state, moved on by a digit at each turn */
#define DIGIT_A a3
#define DIGIT_B a4
#define MATRIX a12, a13, a14, a15
.set END, 8 /* In the frame, after the multiples of the modulus */

/* Adds a signed product to high:low, but for the carries between the two. */
.macro signed_term low, high, x, y
    mulsh TERM, \x, \y
    add \high, \high, TERM
    mull TERM, \x, \y
    term \low, TERM
.endm

/* With a `multiple`, the modulus's digit is in FACTOR. */
.macro row low, high, left, right, multiple
    .ifnb \multiple
    l32i ROUGH, a1, \multiple
    mulsh TERM, ROUGH, FACTOR
    add \high, \high, TERM
    mull TERM, ROUGH, FACTOR
    rough \low
    term \low, TERM
    .else
    rough \low
    .endif
    signed_term \low, \high, \left, DIGIT_A
    signed_term \low, \high, \right, DIGIT_B
    carry_out ROUGH, \low
    sub \high, \high, ROUGH
.endm

/* SAR is 30. */
.macro drop_digit low, high
    src \low, \high, \low
    srai \high, \high, 30
.endm

.macro both_rows first, modulus
    l32i DIGIT_A, AT, \first
    l32i DIGIT_B, AT, \first + NUMBER
    .if \modulus
    l32i FACTOR, AT, 0
    row a8, a9, a12, a13, 0
    row a10, a11, a14, a15, 4
    .else
    row a8, a9, a12, a13
    row a10, a11, a14, a15
    .endif
.endm

/* The first digit of each sum is 0, and is dropped. */
.macro transform name, first, modulus
function \name, 16
    addi a5, AT, NUMBER - 4
    words s32i, a1, 0, a3, a4, a5
    words l32i, AT, BATCH, MATRIX
    ssai 30
    .irp half, a8, a9, a10, a11
    movi \half, 0
    .endr
    both_rows \first, \modulus
1:  drop_digit a8, a9
    drop_digit a10, a11
    addi AT, AT, 4
    both_rows \first, \modulus
    l32i a5, a1, END
    movi a6, -1
    srli a6, a6, 2
    and a3, a8, a6
    and a4, a10, a6
    s32i a3, AT, \first - 4
    s32i a4, AT, \first + NUMBER - 4
    bne AT, a5, 1b
    src a8, a9, a8
    src a10, a11, a10
    s32i a8, AT, \first
    s32i a10, AT, \first + NUMBER
    leave
.endm

transform sigmote_transform_fg, F, 0
transform sigmote_transform_de, D, 1
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
