/* One number in each lane, as limbs of RADIX bits, least significant first. A field element x is
 * held as x R modulo m, where R = 2^(RADIX PLACES): 2^261 or 2^260.
 *
 * A number is *reduced* when its limbs, but for the top one, are from 0 to 2^RADIX - 1, and it lies
 * between -m and 2 m. A product is reduced. Sums and differences are not, and so have limits:
 *
 * - With 29 bits, limbs are signed and nothing is carried. The *weight* is the largest limb in
 *   units of 2^29: 1 for a reduced number or the difference of two, 2 for a sum. The weights of
 *   two factors may multiply to 3, which keeps a column of eight full products below 2^63.
 * - With 52 bits, the multiplier reads only 52 bits, so every result is carried and none is ever
 *   negative. A difference has 2 m added, so what is subtracted must be reduced.
 * - With both, a product a b is reduced while |a b| <= 16 m^2. One that has something subtracted in
 *   the same call is brought near 2^256 whatever its size, up to 64 m^2. */

enum { PLACES = 256 / RADIX + 1, TOP = PLACES - 1 };
#define LIMB_MASK (((uint64_t)1 << RADIX) - 1)

typedef struct fe {
    lanes v[PLACES];
} fe;

/* `out` may be any of the inputs, here and in all that follows. `less` is subtracted unless it is
 * NULL; it may be any sum of up to 16 reduced numbers, not carried. The order takes no `less`. */
typedef struct field field;
struct field {
    fe m, twice_m;
    fe inverse_scale; /* What `invert_lanes` multiplies a plain inverse by */
    lanes factor;     /* -1/m modulo 2^RADIX */
    const modulus *modulus;
    void (*mul)(const field *f, fe *out, const fe *a, const fe *b, const fe *less);
    void (*sqr)(const field *f, fe *out, const fe *a, const fe *less);
};

/* What the compiler knows of the modulus in one copy of the multiplication. */
typedef enum shape { P256_PRIME, SECP256K1_PRIME, ANY_MODULUS } shape;

/* t += k p, for one of the two primes, and without the -k that P-256's ends in. */
INLINE void add_prime_times(shape prime, lanes *t, lanes k) {
    if (prime == P256_PRIME) {
        t[96 / RADIX] += k << 96 % RADIX;
        t[192 / RADIX] += k << 192 % RADIX;
        t[224 / RADIX] -= k << 224 % RADIX;
    } else {
        t[0] -= mul32(k, splat(977));
        t[32 / RADIX] -= k << 32 % RADIX;
    }
    t[256 / RADIX] += k << 256 % RADIX;
}

/* A carry between limbs holds this much more than its value. */
#define NO_CARRY (BIAS >> RADIX)

/* A limb plus the carry into it, ready for SHIFT_BIASED. Its low RADIX bits are exact. */
INLINE lanes with_carry(lanes sum, lanes carry) {
    if (BIAS != 0) {
        sum += BIAS - NO_CARRY;
        PIN(sum);
    }
    return sum + carry;
}

INLINE void carry_into(fe *out, const lanes *t, lanes carry) {
    UNROLL for (int i = 0; i < TOP; i++) {
        lanes sum = with_carry(t[i], carry);
        carry = SHIFT_BIASED(sum, RADIX);
        out->v[i] = sum & LIMB_MASK;
    }
    out->v[TOP] = t[TOP] - NO_CARRY + carry;
}

/* Subtracts `less`, and then the multiple of the prime that leaves about 1/2 to 3/2 of 2^256. */
INLINE void settle(shape prime, lanes *t, const fe *less) {
    UNROLL for (int i = 0; i < PLACES; i++) {
        t[i] -= less->v[i];
    }
    /* The limbs below these are worth less than 2^240 together. */
    enum { UNIT = RADIX == 29 ? 256 - RADIX * (TOP - 1) : 256 - RADIX * TOP };
    lanes high = RADIX == 29 ? t[TOP - 1] + (t[TOP] << RADIX) : t[TOP];
    lanes k = (BIAS >> UNIT) - SHIFT_BIASED(high + (BIAS - ((uint64_t)1 << (UNIT - 1))), UNIT);
    add_prime_times(prime, t, k);
    if (prime == P256_PRIME) {
        t[0] -= k;
    }
}

INLINE void from_words(fe *out, const lanes words[4]) {
    UNROLL for (int i = 0; i < PLACES; i++) {
        int at = i * RADIX / 64, shift = i * RADIX % 64;
        lanes bits = words[at] >> shift;
        if (shift + RADIX > 64 && at < 3) {
            bits |= words[at + 1] << (64 - shift);
        }
        out->v[i] = i < TOP ? bits & LIMB_MASK : bits;
    }
}

/* For a carried number from 0 to 2^256 - 1. */
INLINE void to_words(lanes words[4], const fe *a) {
    words[0] = words[1] = words[2] = words[3] = splat(0);
    UNROLL for (int i = 0; i < PLACES; i++) {
        int at = i * RADIX / 64, shift = i * RADIX % 64;
        words[at] |= a->v[i] << shift;
        if (shift + RADIX > 64 && at < 3) {
            words[at + 1] |= a->v[i] >> (64 - shift);
        }
    }
}
