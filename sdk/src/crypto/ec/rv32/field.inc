/* The parts of field arithmetic that are the same for both primes, on eight 32-bit limbs. RISC-V
 * has no flags: a sum carried if it is below an addend, which `sltu` tells. */
#include "base/rv32.inc"

#define OUT a0
#define LOW a3
#define HIGH a4
#define CARRY a5
#define FACTOR a2

/* Two numbers. Addition and subtraction need only W, which is free to use. */
#define W0 a6
#define W1 a7
#define W2 t0
#define W3 t1
#define W4 t2
#define W5 t3
#define W6 t4
#define W7 t5
#define W W0, W1, W2, W3, W4, W5, W6, W7
#define T0 t6
#define T1 s0
#define T2 s1
#define T3 s2
#define T4 s3
#define T5 s4
#define T6 s5
#define T7 s6
#define T T0, T1, T2, T3, T4, T5, T6, T7

/* A multiplication's frame: these registers, then the low half of the product. */
#define SAVED s0, s1, s2, s3, s4, s5, s6, s7
#define PRODUCT 32
#define FRAME 64

/* These keep a carry or borrow of 0 or 1 in CARRY, and overwrite LOW. */
.macro ADD_FIRST limb, addend
    add \limb, \limb, \addend
    sltu CARRY, \limb, \addend
.endm

.macro ADD_CARRY limbs:vararg
    .irp limb, \limbs
        ADD_FIRST \limb, CARRY
    .endr
.endm

.macro ADD_NEXT limb, addend
    ADD_CARRY \limb
    add \limb, \limb, \addend
    sltu LOW, \limb, \addend
    add CARRY, CARRY, LOW
.endm

.macro SUB_FIRST limb, subtrahend
    sltu CARRY, \limb, \subtrahend
    sub \limb, \limb, \subtrahend
.endm

.macro SUB_BORROW limbs:vararg
    .irp limb, \limbs
        sub LOW, \limb, CARRY
        sltu CARRY, \limb, LOW
        mv \limb, LOW
    .endr
.endm

.macro SUB_NEXT limb, subtrahend
    sub LOW, \limb, CARRY
    sltu CARRY, \limb, LOW
    sub \limb, LOW, \subtrahend
    sltu LOW, LOW, \limb
    add CARRY, CARRY, LOW
.endm

/* The same borrow, for the last limbs: stores them from limb `index` on. */
.macro STORE_LESS_BORROW index, limb, rest:vararg
    sub LOW, \limb, CARRY
    sw LOW, 4 * (\index)(OUT)
    .ifnb \rest
        sltu CARRY, \limb, LOW
        STORE_LESS_BORROW (\index + 1), \rest
    .endif
.endm

/* W and CARRY = a + b or a - b, of the function's arguments. */
.macro COMBINE first, next
    WORDS lw, 0, a1, W
    lw HIGH, 0(a2)
    \first W0, HIGH
    .set .Lfrom, 4
    .irp limb, W1, W2, W3, W4, W5, W6, W7
        lw HIGH, .Lfrom(a2)
        \next \limb, HIGH
        .set .Lfrom, .Lfrom + 4
    .endr
.endm

/* (top, to) = x y + addend + carry, where the last two are optional. It cannot overflow. */
.macro MAC top, to, x, y, addend, carry
    .ifb \addend\carry
        mulhu \top, \x, \y
        mul \to, \x, \y
    .else
        mul LOW, \x, \y
        mulhu HIGH, \x, \y
        .ifb \carry
            MAC_ADD \top, \to, \addend
        .else
            .ifb \addend
                MAC_ADD \top, \to, \carry
            .else
                add LOW, LOW, \carry
                sltu \carry, LOW, \carry
                add HIGH, HIGH, \carry
                MAC_ADD \top, \to, \addend
            .endif
        .endif
    .endif
.endm

.macro MAC_ADD top, to, addend
    add \to, LOW, \addend
    sltu LOW, \to, LOW
    add \top, HIGH, LOW
.endm

/* T = (FACTOR W + the given limbs) / 2^32, and the limb that drops out is stored at s7. */
.macro ROW u0, u1, u2, u3, u4, u5, u6, u7
    MAC CARRY, T0, FACTOR, W0, \u0
    sw T0, 0(s7)
    MAC CARRY, T0, FACTOR, W1, \u1, CARRY
    MAC CARRY, T1, FACTOR, W2, \u2, CARRY
    MAC CARRY, T2, FACTOR, W3, \u3, CARRY
    MAC CARRY, T3, FACTOR, W4, \u4, CARRY
    MAC CARRY, T4, FACTOR, W5, \u5, CARRY
    MAC CARRY, T5, FACTOR, W6, \u6, CARRY
    MAC T7, T6, FACTOR, W7, \u7, CARRY
.endm

/* (T, the frame's PRODUCT) = a b, of the function's arguments. */
.macro MULTIPLY
    WORDS lw, 0, a2, W
    addi s7, sp, PRODUCT
    lw FACTOR, 0(a1)
    ROW
1:  addi a1, a1, 4
    addi s7, s7, 4
    lw FACTOR, 0(a1)
    ROW T
    addi LOW, sp, PRODUCT + 28
    bne s7, LOW, 1b
.endm

/* Adds x y to one limb of a running sum, whose limb i is in T(i mod 8). */
.macro CROSS x, y, sum, top=CARRY
    MAC \top, \sum, \x, \y, \sum, CARRY
.endm

/* (high, low) = 2 (high, low) + x^2 + CARRY. FACTOR holds the bit that the doubling carries. The
 * low limb of a square is 0 or 1 modulo 4, so a carry fits in it. */
.macro DIAGONAL high, low, x
    srli LOW, \low, 31
    slli \low, \low, 1
    add \low, \low, FACTOR
    srli FACTOR, \high, 31
    slli \high, \high, 1
    add \high, \high, LOW
    mul LOW, \x, \x
    mulhu HIGH, \x, \x
    add LOW, LOW, CARRY
    MAC_ADD HIGH, \low, \low
    ADD_FIRST \high, HIGH
.endm

.macro DIAGONAL_IN_FRAME index, x
    WORDS lw, PRODUCT + 4 * \index, sp, a1, s7
    DIAGONAL s7, a1, \x
    WORDS sw, PRODUCT + 4 * \index, sp, a1, s7
.endm

/* As MULTIPLY, with each product of two different limbs made once and doubled. */
.macro SQUARE
    WORDS lw, 0, a1, W
    MAC CARRY, T1, W0, W1
    MAC CARRY, T2, W0, W2, , CARRY
    MAC CARRY, T3, W0, W3, , CARRY
    MAC CARRY, T4, W0, W4, , CARRY
    MAC CARRY, T5, W0, W5, , CARRY
    MAC CARRY, T6, W0, W6, , CARRY
    MAC T0, T7, W0, W7, , CARRY
    WORDS sw, PRODUCT, sp, zero, T1, T2

    MAC CARRY, T3, W1, W2, T3
    CROSS W1, W3, T4
    CROSS W1, W4, T5
    CROSS W1, W5, T6
    CROSS W1, W6, T7
    CROSS W1, W7, T0, T1

    MAC CARRY, T5, W2, W3, T5
    CROSS W2, W4, T6
    CROSS W2, W5, T7
    CROSS W2, W6, T0
    CROSS W2, W7, T1, T2
    WORDS sw, PRODUCT + 12, sp, T3, T4, T5, T6

    MAC CARRY, T7, W3, W4, T7
    CROSS W3, W5, T0
    CROSS W3, W6, T1
    CROSS W3, W7, T2, T3
    sw T7, PRODUCT + 28(sp)

    MAC CARRY, T1, W4, W5, T1
    CROSS W4, W6, T2
    CROSS W4, W7, T3, T4

    MAC CARRY, T3, W5, W6, T3
    CROSS W5, W7, T4, T5

    MAC T6, T5, W6, W7, T5

    li T7, 0
    li CARRY, 0
    li FACTOR, 0
    DIAGONAL_IN_FRAME 0, W0
    DIAGONAL_IN_FRAME 2, W1
    DIAGONAL_IN_FRAME 4, W2
    DIAGONAL_IN_FRAME 6, W3
    DIAGONAL T1, T0, W4
    DIAGONAL T3, T2, W5
    DIAGONAL T5, T4, W6
    DIAGONAL T7, T6, W7
.endm

/* A curve's four leaves. Its file defines three macros, each of which stores the result at OUT:
 *   REDUCE, of a product in T and W;
 *   REDUCE_SUM, of W + 2^256 CARRY, which is below 2p;
 *   REDUCE_DIFFERENCE, of W - 2^256 CARRY, which is above -p. */
.macro FIELD curve
FUNCTION sigmote_\curve\()_mul_rv32
    ENTER FRAME, SAVED
    MULTIPLY
.Lreduce:
    WORDS lw, PRODUCT, sp, W
    REDUCE
    LEAVE FRAME, SAVED
END sigmote_\curve\()_mul_rv32

FUNCTION sigmote_\curve\()_sqr_rv32
#if SIGMOTE_TINY
    mv a2, a1
    tail sigmote_\curve\()_mul_rv32
#else
    ENTER FRAME, SAVED
    SQUARE
    tail .Lreduce /* This may overwrite t1, which is of W and free by now. */
#endif
    .size sigmote_\curve\()_sqr_rv32, . - sigmote_\curve\()_sqr_rv32

FUNCTION sigmote_\curve\()_add_rv32
    COMBINE ADD_FIRST, ADD_NEXT
    REDUCE_SUM
END sigmote_\curve\()_add_rv32

FUNCTION sigmote_\curve\()_sub_rv32
    COMBINE SUB_FIRST, SUB_NEXT
    REDUCE_DIFFERENCE
END sigmote_\curve\()_sub_rv32
.endm
