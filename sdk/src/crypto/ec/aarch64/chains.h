/* Sums and products of four limbs on AArch64. Only the chains of carries are assembly, since a
 * compiler does not keep a carry in the flags. It does the rest, so no system's conventions for
 * symbols, registers or branch protection come into this. */
#ifndef SIGMOTE_CRYPTO_EC_AARCH64_CHAINS_H
#define SIGMOTE_CRYPTO_EC_AARCH64_CHAINS_H

#include "crypto/ec/num.h"
#include "crypto/hash/bits.h"

/* out = a `first`, `next` b. Then `last` may set operand 4 from the flags and operand 13. */
#define CHAIN(first, next, last, out, top, a, b, extra)                                           \
    __asm__(first " %0, %x5, %x9\n" next " %1, %x6, %x10\n" next " %2, %x7, %x11\n" next          \
                  " %3, %x8, %x12\n" last                                                         \
            : "=&r"((out)[0]), "=&r"((out)[1]), "=&r"((out)[2]), "=&r"((out)[3]), "=r"(top)       \
            : "rZ"((a)[0]), "rZ"((a)[1]), "rZ"((a)[2]), "rZ"((a)[3]), "rZ"((b)[0]), "rZ"((b)[1]), \
              "rZ"((b)[2]), "rZ"((b)[3]), "rZ"(extra)                                             \
            : "cc")

#define EACH_LIMB UNROLLED for (size_t j = 0; j < LIMBS; j++)
#define FOUR(...) ((const limb[LIMBS]){__VA_ARGS__})

/* Each of these changes `t`. The first returns `top` plus the carry, and the second a mask of the
 * borrow. */
ALWAYS_INLINE limb add_carrying(limb t[LIMBS], const limb b[LIMBS], limb top) {
    CHAIN("adds", "adcs", "adc %4, %x13, xzr", t, top, t, b, top);
    return top;
}

ALWAYS_INLINE limb sub_borrowing(limb t[LIMBS], const limb b[LIMBS]) {
    limb mask;
    CHAIN("subs", "sbcs", "csetm %4, cc", t, mask, t, b, (limb)0);
    return mask;
}

ALWAYS_INLINE void add_wrapping(limb t[LIMBS], const limb b[LIMBS]) {
    limb unused;
    CHAIN("adds", "adcs", "", t, unused, t, b, (limb)0);
}

ALWAYS_INLINE void add_masked(limb t[LIMBS], const limb b[LIMBS], limb mask) {
    add_wrapping(t, FOUR(b[0] & mask, b[1] & mask, b[2] & mask, b[3] & mask));
}

ALWAYS_INLINE void copy_limbs(limb to[LIMBS], const limb from[LIMBS]) {
    EACH_LIMB {
        to[j] = from[j];
    }
}

ALWAYS_INLINE limb multiply_high(limb a, limb b) {
    return (limb)((wide)a * b >> LIMB_BITS);
}

/* Adds one word of each product of `factor` and b to four limbs. The products are made within the
 * chain: a compiler would make them all first, and run out of registers. */
#define PRODUCT_CHAIN(multiply, last, t, top, factor, b)                                     \
    __asm__(multiply " %4, %5, %6\n adds %0, %0, %4\n" multiply " %4, %5, %7\n"              \
                     "adcs %1, %1, %4\n" multiply " %4, %5, %8\n adcs %2, %2, %4\n" multiply \
                     " %4, %5, %9\n adcs %3, %3, %4\n" last                                  \
            : "+&r"((t)[0]), "+&r"((t)[1]), "+&r"((t)[2]), "+&r"((t)[3]), "=&r"(top)         \
            : "r"(factor), "r"((b)[0]), "r"((b)[1]), "r"((b)[2]), "r"((b)[3])                \
            : "cc")

/* The five limbs of `t` = `factor` b, plus the four that it held if `adds`. */
ALWAYS_INLINE void multiply_row(limb t[LIMBS + 1], limb factor, const limb b[LIMBS], bool adds) {
    limb unused;
    if (adds) {
        PRODUCT_CHAIN("mul", "cset %4, cs", t, t[LIMBS], factor, b);
    } else {
        copy_limbs(t, FOUR(factor * b[0], factor * b[1], factor * b[2], factor * b[3]));
        t[LIMBS] = 0;
    }
    PRODUCT_CHAIN("umulh", "", t + 1, unused, factor, b);
}

ALWAYS_INLINE void multiply_limbs(limb t[2 * LIMBS], const limb a[LIMBS], const limb b[LIMBS]) {
    UNROLLED for (size_t i = 0; i < LIMBS; i++) {
        multiply_row(t + i, a[i], b, i > 0);
    }
}

#define BOTH_HALVES(i, j) a[i] * a[j], multiply_high(a[i], a[j])

/* The products of different limbs are summed and doubled, and then the squares come in. `t` has a
 * limb to spare. */
ALWAYS_INLINE void square_limbs(limb t[2 * LIMBS + 1], const limb a[LIMBS]) {
    limb cross[] = {0, BOTH_HALVES(0, 1), BOTH_HALVES(0, 3), BOTH_HALVES(2, 3), 0};
    cross[6] = add_carrying(cross + 2, FOUR(BOTH_HALVES(0, 2), BOTH_HALVES(1, 3)), cross[6]);
    add_wrapping(cross + 3, FOUR(BOTH_HALVES(1, 2), 0, 0));
    UNROLLED for (size_t i = 1; i < 2 * LIMBS; i++) {
        t[i] = cross[i] << 1 | cross[i - 1] >> (LIMB_BITS - 1);
    }
    const limb squares[] = {BOTH_HALVES(0, 0), BOTH_HALVES(1, 1), BOTH_HALVES(2, 2),
                            BOTH_HALVES(3, 3)};
    t[0] = squares[0];
    t[8] = 0;
    limb fifth = add_carrying(t + 1, squares + 1, squares[5]);
    add_wrapping(t + 5, FOUR(fifth, squares[6], squares[7], 0));
}

#endif
