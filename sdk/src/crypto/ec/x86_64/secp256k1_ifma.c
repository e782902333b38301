/* The comb of secp256k1 with its additions spread over eight lanes of AVX-512 IFMA.
 *
 * Each lane sums its own blocks, and the lanes are then summed in pairs. Any two such sums hold
 * different terms and lack that of 2^0, so comb.h shows that the fast formulas are right. */
#include "crypto/ec/x86_64/adx.h"

#if SIGMOTE_EC_IFMA
#include "crypto/ec/comb.h"
#include <immintrin.h>

#define IFMA __attribute__((target("avx512f,avx512ifma")))
#ifndef __has_feature
#define __has_feature(name) 0
#endif
/* Unrolled and instrumented, it would take minutes to compile. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define INLINE static IFMA
#define EACH(i, count) for (size_t i = 0; (i) < (count); (i)++)
#else
#define INLINE static inline __attribute__((always_inline)) IFMA
#define EACH(i, count) _Pragma("GCC unroll 16") for (size_t i = 0; (i) < (count); (i)++)
#endif

enum { LANES = 8, PLACES = 5, TEETH = 6, ENTRIES = 1 << (TEETH - 1), BLOCKS = 256 / TEETH + 1 };

typedef __v8du lanes;
static const uint64_t digit_mask = (1ULL << 52) - 1, top_mask = (1ULL << 48) - 1;
static const uint64_t excess = 0x1000003d1; /* 2^256 modulo p */

/* In radix 2^52. Each digit fits that, and the last is at most 2^48 + 2^12. */
typedef struct element {
    lanes d[PLACES];
} element;

typedef struct points {
    element x, y, zz, zzz; /* As in `extended` */
} points;

INLINE lanes all(uint64_t value) {
    return (lanes)_mm512_set1_epi64((long long)value);
}

INLINE lanes add_low(lanes sum, lanes a, lanes b) {
    return (lanes)_mm512_madd52lo_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

INLINE lanes add_high(lanes sum, lanes a, lanes b) {
    return (lanes)_mm512_madd52hi_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

/* Not a masked move, which the compiler may turn into a masked load. */
INLINE lanes choose(lanes mask, lanes if_set, lanes if_clear) {
    return (lanes)_mm512_ternarylogic_epi64((__m512i)if_clear, (__m512i)mask, (__m512i)if_set,
                                            0xb8);
}

/* `t` has digits below 2^63, and `above` is what lies at 2^260, below 2^47. */
INLINE element settle(lanes t[PLACES], lanes above) {
    lanes over = (t[4] >> 48) + (above << 4);
    t[4] &= top_mask;
    t[0] = add_low(t[0], over, all(excess));
    t[1] = add_high(t[1], over, all(excess));
    EACH(i, PLACES - 1) {
        t[i + 1] += t[i] >> 52;
        t[i] &= digit_mask;
    }
    return (element){{t[0], t[1], t[2], t[3], t[4]}};
}

INLINE element reduce(lanes t[2 * PLACES]) {
    const lanes factor = all(excess << 4);
    lanes above = all(0);
    EACH(i, PLACES) {
        lanes *next = i + 1 < PLACES ? &t[i + 1] : &above;
        t[i] = add_low(t[i], t[PLACES + i], factor);
        *next = add_high(*next, t[PLACES + i], factor);
        *next = add_low(*next, t[PLACES + i] >> 52, factor);
    }
    return settle(t, above);
}

INLINE element multiply(const element *a, const element *b) {
    lanes t[2 * PLACES] = {0};
    EACH(i, PLACES) {
        EACH(j, PLACES) {
            t[i + j] = add_low(t[i + j], a->d[i], b->d[j]);
            t[i + j + 1] = add_high(t[i + j + 1], a->d[i], b->d[j]);
        }
    }
    return reduce(t);
}

INLINE element square(const element *a) {
    lanes t[2 * PLACES] = {0};
    EACH(i, PLACES) {
        EACH(j, i) {
            t[i + j] = add_low(t[i + j], a->d[i], a->d[j]);
            t[i + j + 1] = add_high(t[i + j + 1], a->d[i], a->d[j]);
        }
    }
    EACH(i, PLACES) {
        t[2 * i] = add_low(t[2 * i] + t[2 * i], a->d[i], a->d[i]);
        t[2 * i + 1] = add_high(t[2 * i + 1] + t[2 * i + 1], a->d[i], a->d[i]);
    }
    return reduce(t);
}

/* a - b, where `b` may be the plain sum of three elements. 4p keeps each digit from borrowing. */
INLINE element subtract(const element *a, const element *b) {
    lanes t[PLACES];
    EACH(i, PLACES) {
        uint64_t of_p = i == 0 ? digit_mask + 1 - excess : i == PLACES - 1 ? top_mask : digit_mask;
        t[i] = a->d[i] + 4 * of_p - b->d[i];
    }
    return settle(t, all(0));
}

/* With the x and y of both points over the common `sum->zz` and `sum->zzz`. */
INLINE void add_scaled(points *sum, const element *x, const element *y, bool is_affine) {
    element p = subtract(x, &sum->x), r = subtract(y, &sum->y);
    element pp = square(&p), rr = square(&r);
    element ppp = multiply(&p, &pp), q = multiply(&sum->x, &pp), taken;
    sum->zz = is_affine ? pp : multiply(&sum->zz, &pp);
    EACH(i, PLACES) {
        taken.d[i] = ppp.d[i] + 2 * q.d[i];
    }
    element lost = multiply(&sum->y, &ppp);
    sum->x = subtract(&rr, &taken);
    q = subtract(&q, &sum->x);
    sum->zzz = is_affine ? ppp : multiply(&sum->zzz, &ppp);
    q = multiply(&r, &q);
    sum->y = subtract(&q, &lost);
}

INLINE element partners(const element *a, lanes order) {
    element out;
    EACH(i, PLACES) {
        out.d[i] = (lanes)_mm512_permutexvar_epi64((__m512i)order, (__m512i)a->d[i]);
    }
    return out;
}

/* Each lane gets its sum with the lane that is `distance` away. */
IFMA static void add_pairs(points *sum, uint64_t distance) {
    lanes order = (lanes){0, 1, 2, 3, 4, 5, 6, 7} ^ distance;
    element zz = partners(&sum->zz, order), zzz = partners(&sum->zzz, order);
    sum->x = multiply(&sum->x, &zz);
    sum->y = multiply(&sum->y, &zzz);
    sum->zz = multiply(&sum->zz, &zz);
    sum->zzz = multiply(&sum->zzz, &zzz);
    element x = partners(&sum->x, order), y = partners(&sum->y, order);
    add_scaled(sum, &x, &y, false);
}

/* table[index], by halving all of the entries once for each bit. */
INLINE lanes scan(const affine *table, limb index, size_t bits) {
    lanes kept[ENTRIES];
    EACH(i, (size_t)1 << (bits - 1)) {
        kept[i] = choose(all(mask_of(index & 1)), (lanes)_mm512_loadu_si512(&table[2 * i + 1]),
                         (lanes)_mm512_loadu_si512(&table[2 * i]));
    }
    EACH(bit, bits - 1) {
        EACH(i, (size_t)1 << (bits - 2 - bit)) {
            kept[i] = choose(all(mask_of(index >> (bit + 1) & 1)), kept[2 * i + 1], kept[2 * i]);
        }
    }
    return kept[0];
}

INLINE void transpose(lanes rows[LANES]) {
    const lanes place = {0, 1, 2, 3, 4, 5, 6, 7};
    EACH(level, 3) {
        uint64_t step = 1U << level;
        lanes first = (place & ~step) | (place & step) << (3 - level);
        EACH(i, LANES) {
            if ((i & step) == 0) {
                __m512i a = (__m512i)rows[i], b = (__m512i)rows[i + step];
                rows[i] = (lanes)_mm512_permutex2var_epi64(a, (__m512i)first, b);
                rows[i + step] = (lanes)_mm512_permutex2var_epi64(a, (__m512i)(first | step), b);
            }
        }
    }
}

INLINE element from_limbs(const lanes w[LIMBS]) {
    return (element){{w[0] & digit_mask, (w[0] >> 52 | w[1] << 12) & digit_mask,
                      (w[1] >> 40 | w[2] << 24) & digit_mask,
                      (w[2] >> 28 | w[3] << 36) & digit_mask, w[3] >> 16}};
}

/* The terms of the blocks from `first` on, one a lane. Lanes past the last block get zeros. */
INLINE void pick_lanes(element *x, element *y, const affine *table, const num *signs, size_t first,
                       size_t count) {
    lanes rows[LANES] = {0};
    __mmask8 negative = 0;
    EACH(lane, count) {
        size_t block = first + lane, at = block * TEETH / LIMB_BITS,
               shift = block * TEETH % LIMB_BITS;
        size_t bits = count < LANES && lane == count - 1 ? 256 % TEETH - 1 : TEETH - 1;
        limb next = signs->v[at + (at + 1 < LIMBS)];
        limb own = signs->v[at] >> shift | next << 1 << (LIMB_BITS - 1 - shift);
        limb minus = ~own >> bits & 1;
        rows[lane] = scan(table + block * ENTRIES, own ^ mask_of(minus), bits);
        negative |= (__mmask8)(minus << lane);
    }
    transpose(rows);
    *x = from_limbs(rows);
    *y = from_limbs(rows + LIMBS);
    element negated = subtract(&(element){0}, y);
    lanes mask = (lanes)_mm512_maskz_set1_epi64(negative, -1);
    EACH(i, PLACES) {
        y->d[i] = choose(mask, negated.d[i], y->d[i]);
    }
}

IFMA static void add_terms(points *sum, const element *x, const element *y) {
    element u = multiply(x, &sum->zz), s = multiply(y, &sum->zzz);
    add_scaled(sum, &u, &s, false);
}

/* Of lane 0. Half of an element is below p, so the curve's own sums reduce it. */
IFMA static void to_num(const sigmote_curve *curve, num *out, const element *a) {
    uint64_t d[PLACES];
    EACH(i, PLACES) {
        d[i] = a->d[i][0];
    }
    *out = (num){{d[0] >> 1 | d[1] << 51, d[1] >> 13 | d[2] << 39, d[2] >> 25 | d[3] << 27,
                  d[3] >> 37 | d[4] << 15}};
    curve->add(out, out, out);
    curve->add(out, out, &(num){{d[0] & 1}});
}

IFMA void sigmote_secp256k1_sum_blocks_ifma(const sigmote_curve *curve, extended *out,
                                            const num *signs) {
    enum { SPARE = (BLOCKS - 1) % LANES };
    const affine *table = curve->constants->generator.table;
    struct {
        points sum, before;
        element x, y;
    } work;
    for (size_t first = 1; first + LANES <= BLOCKS; first += LANES) {
        pick_lanes(&work.x, &work.y, table, signs, first, LANES);
        if (first == 1) {
            work.sum.x = work.x;
            work.sum.y = work.y;
        } else if (first == 1 + LANES) {
            add_scaled(&work.sum, &work.x, &work.y, true);
        } else {
            add_terms(&work.sum, &work.x, &work.y);
        }
    }
    work.before = work.sum;
    pick_lanes(&work.x, &work.y, table, signs, BLOCKS - SPARE, SPARE);
    add_terms(&work.sum, &work.x, &work.y);
    lanes used = (lanes)((lanes){0, 1, 2, 3, 4, 5, 6, 7} < SPARE);
    EACH(i, PLACES) {
        work.sum.x.d[i] = choose(used, work.sum.x.d[i], work.before.x.d[i]);
        work.sum.y.d[i] = choose(used, work.sum.y.d[i], work.before.y.d[i]);
        work.sum.zz.d[i] = choose(used, work.sum.zz.d[i], work.before.zz.d[i]);
        work.sum.zzz.d[i] = choose(used, work.sum.zzz.d[i], work.before.zzz.d[i]);
    }
    for (uint64_t distance = 1; distance < LANES; distance *= 2) {
        add_pairs(&work.sum, distance);
    }
    to_num(curve, &out->x, &work.sum.x);
    to_num(curve, &out->y, &work.sum.y);
    to_num(curve, &out->zz, &work.sum.zz);
    to_num(curve, &out->zzz, &work.sum.zzz);
    sigmote_wipe(&work, sizeof work);
}
#endif
