/* Montgomery's multiplication in five limbs of 52 bits. The low and the high halves of the products
 * are summed apart, since each multiply-add waits for the one before it on the same sum. */

INLINE void product(bool square, lanes t[2 * PLACES], const fe *a, const fe *b) {
    lanes high[2 * PLACES];
    UNROLL for (int i = 0; i < 2 * PLACES; i++) {
        t[i] = high[i] = splat(0);
    }
    UNROLL for (int i = 0; i < PLACES; i++) {
        UNROLL for (int j = 0; j < PLACES; j++) {
            if (!square || j > i) {
                t[i + j] = add_low52(t[i + j], a->v[i], b->v[j]);
                high[i + j + 1] = add_high52(high[i + j + 1], a->v[i], b->v[j]);
            }
        }
    }
    UNROLL for (int i = 0; i < 2 * PLACES; i++) {
        t[i] += high[i];
        if (square) {
            lanes twice = t[i] + t[i], half = a->v[i / 2];
            t[i] = i % 2 ? add_high52(twice, half, half) : add_low52(twice, half, half);
        }
    }
}

/* t += q m, for the q that clears t[0], and the carry out of t[0]. */
INLINE void clear_column(shape kind, const field *f, lanes *t) {
    if (kind == P256_PRIME) {
        /* q is the low 52 bits of t[0]. Limbs 0 and 2 of p + 1 are zero, and these are the rest. */
        const uint64_t above[] = {0, (uint64_t)1 << 44, 0, (uint64_t)1 << 36, 0xffffffff0000};
        UNROLL for (int j = 0; j < PLACES; j++) {
            if (above[j] != 0) {
                t[j] = add_low52(t[j], t[0], splat(above[j]));
                t[j + 1] = add_high52(t[j + 1], t[0], splat(above[j]));
            }
        }
    } else {
        lanes q = add_low52(splat(0), t[0], f->factor);
        UNROLL for (int j = 0; j < PLACES; j++) {
            t[j] = add_low52(t[j], q, f->m.v[j]);
            t[j + 1] = add_high52(t[j + 1], q, f->m.v[j]);
        }
    }
    t[1] += t[0] >> RADIX;
}

INLINE void multiply(shape kind, bool square, const field *f, fe *out, const fe *a, const fe *b,
                     const fe *less) {
    CHECK_FACTORS(a, b);
    lanes t[2 * PLACES];
    product(square, t, a, b);
    UNROLL for (int i = 0; i < PLACES; i++) {
        clear_column(kind, f, t + i);
    }
    if (kind != ANY_MODULUS && less != NULL) {
        settle(kind, t + PLACES, less);
    }
    carry_into(out, t + PLACES, splat(NO_CARRY));
}
