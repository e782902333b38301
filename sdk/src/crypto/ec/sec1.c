/* Public keys in the encodings of SEC 1, section 2.3. */
#include "crypto/ec/curve.h"

enum { EVEN = 2, ODD = 3, UNCOMPRESSED = 4 };

static bool load_coordinate_var(const sigmote_curve *curve, num *out, const num *value) {
    if (!sigmote_num_is_below(value, &curve->constants->p.value)) {
        return false;
    }
    sigmote_field_load(curve, out, value);
    return true;
}

/* x^3 + a x + b */
static void y_squared(const sigmote_curve *curve, num *out, const num *x) {
    curve->sqr(out, x);
    curve->mul(out, out, x);
    for (int i = 0; i < 3 && !curve->constants->a_is_zero; i++) {
        curve->sub(out, out, x);
    }
    curve->add(out, out, &curve->constants->b);
}

static bool is_on_curve_var(const sigmote_curve *curve, const affine *point) {
    num left, right;
    curve->sqr(&left, &point->y);
    y_squared(curve, &right, &point->x);
    return memcmp(&left, &right, sizeof left) == 0;
}

bool sigmote_point_from_x_var(const sigmote_curve *curve, affine *out, const num *x, bool odd) {
    if (!load_coordinate_var(curve, &out->x, x)) {
        return false;
    }
    num square, y;
    y_squared(curve, &square, &out->x);
    sigmote_field_sqrt(curve, &out->y, &square);
    sigmote_field_store(curve, &y, &out->y);
    if (num_bit(&y, 0) != odd) {
        sigmote_field_negate(curve, &out->y, &out->y);
    }
    return is_on_curve_var(curve, out);
}

bool sigmote_point_parse_var(const sigmote_curve *curve, affine *out, const uint8_t *in,
                             size_t size) {
    num x, y;
    if (size == 33 && (in[0] == EVEN || in[0] == ODD)) {
        sigmote_num_load(&x, in + 1);
        return sigmote_point_from_x_var(curve, out, &x, in[0] == ODD);
    }
    if (size != 65 || in[0] != UNCOMPRESSED) {
        return false;
    }
    sigmote_num_load(&x, in + 1);
    sigmote_num_load(&y, in + 33);
    return load_coordinate_var(curve, &out->x, &x) && load_coordinate_var(curve, &out->y, &y) &&
           is_on_curve_var(curve, out);
}

void sigmote_point_store(const sigmote_curve *curve, uint8_t out[65], const affine *point) {
    num plain;
    out[0] = UNCOMPRESSED;
    sigmote_field_store(curve, &plain, &point->x);
    sigmote_num_store(out + 1, &plain);
    sigmote_field_store(curve, &plain, &point->y);
    sigmote_num_store(out + 33, &plain);
}

sigmote_status sigmote_public_key_parse(const sigmote_curve *curve, uint8_t out[65],
                                        const uint8_t *public_key, size_t size) {
    affine point;
    if (!sigmote_point_parse_var(curve, &point, public_key, size)) {
        memset(out, 0, 65);
        return SIGMOTE_ERR_KEY;
    }
    sigmote_point_store(curve, out, &point);
    return SIGMOTE_OK;
}

void sigmote_public_key_compress(uint8_t out[33], const uint8_t public_key[65]) {
    out[0] = EVEN | (public_key[64] & 1);
    memmove(out + 1, public_key + 1, 32);
}
