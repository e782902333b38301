/* The fields of a curve: its coordinates' and its scalars'. limbs.h has the bounds. */

#define PRIME_FUNCTIONS(name, prime)                                                              \
    FUNCTION void mul_##name(const field *f, fe *out, const fe *a, const fe *b, const fe *less) { \
        multiply(prime, false, f, out, a, b, less);                                               \
    }                                                                                             \
    FUNCTION void sqr_##name(const field *f, fe *out, const fe *a, const fe *less) {              \
        multiply(prime, true, f, out, a, a, less);                                                \
    }

PRIME_FUNCTIONS(p256, P256_PRIME)
PRIME_FUNCTIONS(secp256k1, SECP256K1_PRIME)

FUNCTION void mul_any(const field *f, fe *out, const fe *a, const fe *b, const fe *less) {
    multiply(ANY_MODULUS, false, f, out, a, b, less);
}

INLINE void fe_mul(const field *f, fe *out, const fe *a, const fe *b) {
    f->mul(f, out, a, b, NULL);
}

INLINE void fe_sqr(const field *f, fe *out, const fe *a) {
    f->sqr(f, out, a, NULL);
}

INLINE void fe_carry(fe *out, const fe *a) {
    carry_into(out, a->v, splat(NO_CARRY));
}

/* Makes the result of a sum fit to be a factor. */
INLINE void fe_finish(fe *out, const fe *a) {
    if (RADIX == 52) {
        fe_carry(out, a);
    } else {
        UNROLL for (int i = 0; i < PLACES; i++) {
            out->v[i] = a->v[i];
        }
    }
}

/* a + b 2^shift, not carried: for a product's `less`, or for `fe_carry`. */
INLINE void fe_sum(fe *out, const fe *a, const fe *b, int shift) {
    UNROLL for (int i = 0; i < PLACES; i++) {
        out->v[i] = a->v[i] + (b->v[i] << shift);
    }
}

/* a 2^shift, not carried. */
INLINE void fe_shift(fe *out, const fe *a, int shift) {
    UNROLL for (int i = 0; i < PLACES; i++) {
        out->v[i] = a->v[i] << shift;
    }
}

INLINE void fe_add(fe *out, const fe *a, const fe *b) {
    fe sum;
    fe_sum(&sum, a, b, 0);
    fe_finish(out, &sum);
}

/* `a` need not be carried. */
INLINE void fe_sub(const field *f, fe *out, const fe *a, const fe *b) {
    fe difference;
    UNROLL for (int i = 0; i < PLACES; i++) {
        difference.v[i] = (RADIX == 52 ? a->v[i] + f->twice_m.v[i] : a->v[i]) - b->v[i];
    }
    fe_finish(out, &difference);
}

/* For `a` from 0 to m - 1. With 29 bits its limbs turn negative, so a difference with it has a
 * weight of 2. */
INLINE void fe_negate_where(const field *f, fe *out, const fe *a, lanes mask) {
    fe result;
    UNROLL for (int i = 0; i < PLACES; i++) {
        result.v[i] =
            RADIX == 52 ? choose(mask, f->m.v[i] - a->v[i], a->v[i]) : (a->v[i] ^ mask) - mask;
    }
    fe_finish(out, &result);
}

INLINE void fe_copy_where(fe *out, const fe *a, lanes mask) {
    UNROLL for (int i = 0; i < PLACES; i++) {
        out->v[i] = choose(mask, a->v[i], out->v[i]);
    }
}

/* Lane i gets lane i ^ distance. `out` may not be `a`. */
FUNCTION void fe_swap_lanes(fe *out, const fe *a, int distance) {
    for (int i = 0; i < PLACES; i++) {
        out->v[i] = swap_lanes(a->v[i], distance);
    }
}

/* A reduced number, from 0 to m - 1 and in words. */
FUNCTION void fe_pack(const field *f, lanes words[4], const fe *a) {
    lanes negative = where_negative(a->v[TOP]);
    fe moved;
    UNROLL for (int i = 0; i < PLACES; i++) {
        moved.v[i] = a->v[i] + (f->twice_m.v[i] & negative) - f->m.v[i];
    }
    fe_carry(&moved, &moved);
    fe_copy_where(&moved, a, where_negative(moved.v[TOP]));
    to_words(words, &moved);
}

/* A mask, for a reduced number. */
INLINE lanes fe_where_zero(const field *f, const fe *a) {
    lanes words[4];
    fe_pack(f, words, a);
    lanes any = words[0] | words[1] | words[2] | words[3];
    return where_negative(~any & (any - 1));
}

FUNCTION void fe_splat(fe *out, const num *a) {
    uint64_t plain[4];
    memcpy(plain, a, sizeof plain);
    const lanes words[] = {splat(plain[0]), splat(plain[1]), splat(plain[2]), splat(plain[3])};
    from_words(out, words);
}

/* Inverts every lane of a reduced number with one inversion, of their product. False if one is 0.
 */
FUNCTION bool invert_lanes(const field *f, fe *value) {
    fe others[3], all = *value;
    int steps = 0;
    for (; 1 << steps < LANES; steps++) {
        fe_swap_lanes(&others[steps], &all, 1 << steps);
        fe_mul(f, &all, &all, &others[steps]);
    }
    lanes words[4];
    uint64_t plain[4];
    num inverse;
    fe_pack(f, words, &all);
    for (int i = 0; i < 4; i++) {
        plain[i] = (each_lane){words[i]}.of[0];
    }
    memcpy(&inverse, plain, sizeof inverse);
    if (sigmote_num_is_zero(&inverse)) {
        return false;
    }
    sigmote_invert_var(f->modulus, &inverse);
    fe_splat(value, &inverse);
    fe_mul(f, value, value, &f->inverse_scale);
    for (int i = 0; i < steps; i++) {
        fe_mul(f, value, value, &others[i]);
    }
    return true;
}

typedef struct curve_lanes {
    field p, n;
    fe one;
    fe from_plain, from_sdk; /* Multiply by these to bring a number into the field's form. */
    const sigmote_curve *sdk;
} curve_lanes;

/* R^power modulo m. */
static num power_of_r(const modulus *m, int power) {
    num result = {{1}};
    for (int i = 0; i < power * RADIX * PLACES; i++) {
        sigmote_mod_add(m, &result, &result, &result);
    }
    return result;
}

FUNCTION void prepare_field(field *f, const modulus *m, int scale) {
    num inverse_scale = power_of_r(m, scale);
    uint64_t lowest, factor = m->inverse;
    memcpy(&lowest, &m->value, sizeof lowest);
    f->factor = splat(factor * (2 + factor * lowest) & LIMB_MASK); /* The SDK's may have 32 bits. */
    f->modulus = m;
    fe_splat(&f->inverse_scale, &inverse_scale);
    fe_splat(&f->m, &m->value);
    fe_shift(&f->twice_m, &f->m, 1);
}

FUNCTION void prepare(void *constants, const sigmote_curve *curve) {
    curve_lanes *c = constants;
    const modulus *p = &curve->constants->p;
    bool is_p256 = curve->constants->id == SIGMOTE_P256;
    c->sdk = curve;
    prepare_field(&c->p, p, 3);
    c->p.mul = is_p256 ? mul_p256 : mul_secp256k1;
    c->p.sqr = is_p256 ? sqr_p256 : sqr_secp256k1;
    /* One R less, so that a plain s inverts to R / s, and a plain number times that is plain. */
    prepare_field(&c->n, &curve->constants->n, 2);
    c->n.mul = mul_any;
    c->n.sqr = NULL;

    num one = power_of_r(p, 1), square = power_of_r(p, 2);
    fe_splat(&c->one, &one);
    fe_splat(&c->from_plain, &square);
    sigmote_field_store(curve, &square, &square);
    fe_splat(&c->from_sdk, &square);
}
