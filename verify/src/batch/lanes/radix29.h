/* Montgomery's multiplication in nine signed limbs of 29 bits. Each row adds one limb's products
 * and clears one column, so only nine columns are alive at a time: they fit AVX2's registers. */

INLINE void multiply(shape kind, bool square, const field *f, fe *out, const fe *a, const fe *b,
                     const fe *less) {
    CHECK_FACTORS(a, b);
    lanes t[2 * PLACES], carry = splat(NO_CARRY);
    UNROLL for (int i = 0; i < 2 * PLACES; i++) {
        t[i] = splat(0);
    }
    UNROLL for (int i = 0; i < PLACES; i++) {
        lanes row = b->v[i];
        if (square) {
            t[2 * i] += mul32(row, row);
            row += row;
        }
        UNROLL for (int j = 0; j < PLACES; j++) {
            if (!square || j > i) {
                t[i + j] += mul32(row, a->v[j]);
                PIN(t[i + j]);
            }
        }
        t[i] = with_carry(t[i], carry);
        /* Adding q m clears column i. P-256's prime ends in -1, so there the shift alone does. */
        lanes q = (kind == P256_PRIME ? t[i] : mul32(t[i], f->factor)) & LIMB_MASK;
        if (kind == ANY_MODULUS) {
            UNROLL for (int j = 0; j < PLACES; j++) {
                t[i + j] += mul32(q, f->m.v[j]);
                PIN(t[i + j]);
            }
            RELOAD(f);
        } else {
            add_prime_times(kind, t + i, q);
            UNROLL for (int j = 1; j < PLACES; j++) {
                PIN(t[i + j]);
            }
        }
        carry = SHIFT_BIASED(t[i], RADIX);
        RELOAD(a);
    }
    if (kind != ANY_MODULUS && less != NULL) {
        settle(kind, t + PLACES, less);
    }
    carry_into(out, t + PLACES, carry);
}
