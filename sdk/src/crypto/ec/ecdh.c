#include "crypto/ec/curve.h"

sigmote_status sigmote_ecdh(const sigmote_software_key *key, uint8_t shared[32],
                            const uint8_t *peer_key, size_t size) {
    const sigmote_curve *curve = key->curve;
    struct {
        affine point;
        jacobian product;
        num value;
    } s;
    if (curve == NULL || !sigmote_point_parse_var(curve, &s.point, peer_key, size)) {
        memset(shared, 0, 32);
        return SIGMOTE_ERR_KEY;
    }
    sigmote_num_load(&s.value, key->secret);
    sigmote_multiply(curve, &s.product, &s.point, &s.value);
    sigmote_point_to_affine(curve, &s.point, &s.product);
    sigmote_field_store(curve, &s.value, &s.point.x);
    sigmote_num_store(shared, &s.value);
    sigmote_wipe(&s, sizeof s);
    return SIGMOTE_OK;
}
