/* A back end's field arithmetic against the SDK's, with limbs at the limits that limbs.h allows.
 * Signatures alone would never bring them there. Include it after the back end. */
#include "support/check.h"

/* `sigmote_mod_mul` takes R to be 2^256, which for secp256k1's prime it is not. */
static modulus for_mod_mul(const modulus *m) {
    modulus copy = {m->value, {{1}}, m->inverse};
    for (int i = 0; i < 512; i++) {
        sigmote_mod_add(m, &copy.r_squared, &copy.r_squared, &copy.r_squared);
    }
    return copy;
}

static int64_t limb_at(const fe *a, int place, int lane) {
    return (int64_t)(each_lane){a->v[place]}.of[lane];
}

/* What a lane stands for, modulo m. */
static num value_of(const modulus *m, const fe *a, int lane) {
    num value = {{0}};
    for (int place = TOP; place >= 0; place--) {
        int64_t digit = limb_at(a, place, lane);
        const num size = NUM(0, 0, 0, (uint64_t)(digit < 0 ? -digit : digit));
        sigmote_mod_mul(m, &value, &value, &(num)NUM(0, 0, 0, LIMB_MASK + 1));
        (digit < 0 ? sigmote_mod_sub : sigmote_mod_add)(m, &value, &value, &size);
    }
    return value;
}

/* Limbs of at most `weight`, mostly extreme, in a number of at most `size` times the modulus. */
static fe extreme(uint64_t *seed, const field *f, uint64_t weight, uint64_t size, bool is_signed) {
    fe a;
    uint64_t style = random_u64(seed);
    for (int place = 0; place < PLACES; place++) {
        uint64_t most = place < TOP ? weight * LIMB_MASK : size * limb_at(&f->m, TOP, 0) - 4;
        each_lane limbs;
        for (int lane = 0; lane < LANES; lane++) {
            uint64_t choice = style >> 8 * lane & 1 ? style >> (8 * lane + 1) : random_u64(seed);
            const uint64_t choices[] = {most, most, 0, random_u64(seed) % most};
            limbs.of[lane] =
                is_signed && choice & 4 ? 0 - choices[choice & 3] : choices[choice & 3];
        }
        a.v[place] = limbs.all;
    }
    return a;
}

/* Packing gives the wrong number for a result that is not reduced. */
static void check_result(const field *f, const fe *result, int lane, const num *expected) {
    lanes words[4];
    fe_pack(f, words, result);
    for (int i = 0; i < 4; i++) {
        CHECK_BYTES(&(each_lane){words[i]}.of[lane], (const uint8_t *)expected + 8 * i, 8);
    }
    for (int place = 0; place < TOP; place++) {
        CHECK((uint64_t)limb_at(result, place, lane) <= LIMB_MASK);
    }
}

static void check_products(const field *f, uint64_t *seed) {
    const modulus copy = for_mod_mul(f->modulus), *m = &copy;
    bool is_order = f->sqr == NULL, is_signed = RADIX == 29 && !is_order;
    num r_inverse = power_of_r(m, 1);
    sigmote_invert(&(invert_job){m, &r_inverse}, 1);
    for (int round = 0; round < 256 / LANES; round++) {
        bool square = !is_order && round & 1, subtract = !is_order && round & 2;
        uint64_t size = subtract ? 8 : 4;
        fe a = extreme(seed, f, 1, size, is_signed), less = extreme(seed, f, 16, 32, is_signed);
        fe b = square ? a : extreme(seed, f, is_signed ? 3 : 1, size, is_signed), result;
        if (square) {
            f->sqr(f, &result, &a, subtract ? &less : NULL);
        } else {
            f->mul(f, &result, &a, &b, subtract ? &less : NULL);
        }
        for (int lane = 0; lane < LANES; lane++) {
            num expected = value_of(m, &a, lane), other = value_of(m, &b, lane);
            sigmote_mod_mul(m, &expected, &expected, &other);
            sigmote_mod_mul(m, &expected, &expected, &r_inverse);
            other = subtract ? value_of(m, &less, lane) : (num){{0}};
            sigmote_mod_sub(m, &expected, &expected, &other);
            check_result(f, &result, lane, &expected);
        }
    }
}

/* A reduced number may be 0 or m, and both are zero. */
static void check_zeros(const field *f) {
    for (int times = 0; times < 2; times++) {
        for (int offset = RADIX == 29 || times ? -1 : 0; offset <= 1; offset++) {
            fe a = times ? f->m : (fe){{splat(0)}};
            a.v[0] += (uint64_t)offset;
            fe_carry(&a, &a);
            CHECK((each_lane){fe_where_zero(f, &a)}.of[LANES - 1] == (offset ? 0 : UINT64_MAX));
            CHECK(invert_lanes(f, &a) == (offset != 0));
        }
    }
}

void CHECK_FIELDS(void) {
    const sigmote_curve *curves[] = {sigmote_p256(), sigmote_secp256k1()};
    uint64_t seed = RADIX * LANES;
    for (int i = 0; i < 2; i++) {
        curve_lanes c;
        prepare(&c, curves[i]);
        check_products(&c.p, &seed);
        check_products(&c.n, &seed);
        check_zeros(&c.p);
    }
}
