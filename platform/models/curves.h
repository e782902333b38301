// Elliptic-curve arithmetic for the models, from OpenSSL. Integers are 32 big-endian bytes.
#ifndef PLATFORM_CURVES_H
#define PLATFORM_CURVES_H

#include <cstdint>
#include <memory>
#include <openssl/ec.h>
#include <openssl/obj_mac.h>

namespace sigmote::curves {

constexpr int BYTES = 32;

struct Release {
    void operator()(BIGNUM *number) const {
        BN_free(number);
    }
    void operator()(BN_CTX *context) const {
        BN_CTX_free(context);
    }
    void operator()(EC_GROUP *group) const {
        EC_GROUP_free(group);
    }
    void operator()(EC_POINT *point) const {
        EC_POINT_free(point);
    }
};

// Passes for the pointer that OpenSSL's functions take.
template <typename T> struct Owned : std::unique_ptr<T, Release> {
    using std::unique_ptr<T, Release>::unique_ptr;
    operator T *() const {
        return this->get();
    }
};

using Number = Owned<BIGNUM>;
using Group = Owned<EC_GROUP>;
using Point = Owned<EC_POINT>;

inline Number number(const uint8_t *bytes) {
    return Number(BN_bin2bn(bytes, BYTES, nullptr));
}

// From p, a and b. Empty if they make no curve.
inline Group group(const uint8_t *curve) {
    return Group(EC_GROUP_new_curve_GFp(number(curve), number(curve + BYTES),
                                        number(curve + 2 * BYTES), nullptr));
}

inline void describe(uint8_t *curve, const EC_GROUP *group) {
    Number p(BN_new()), a(BN_new()), b(BN_new());
    EC_GROUP_get_curve(group, p, a, b, nullptr);
    BN_bn2binpad(p, curve, BYTES);
    BN_bn2binpad(a, curve + BYTES, BYTES);
    BN_bn2binpad(b, curve + 2 * BYTES, BYTES);
}

// From x and y. Empty if they are not on the curve.
inline Point point(const EC_GROUP *group, const uint8_t *xy) {
    Point result(EC_POINT_new(group));
    Number x = number(xy), y = number(xy + BYTES), p(BN_new());
    EC_GROUP_get_curve(group, p, nullptr, nullptr, nullptr);
    bool good = BN_cmp(x, p) < 0 && BN_cmp(y, p) < 0 &&
                EC_POINT_set_affine_coordinates(group, result, x, y, nullptr);
    return good ? std::move(result) : Point();
}

// Writes x and y of `of_base` G + `of_point` `point`; either term may be null. False at infinity.
inline bool multiply(uint8_t *xy, const EC_GROUP *group, const BIGNUM *of_base,
                     const EC_POINT *point, const BIGNUM *of_point) {
    Point product(EC_POINT_new(group));
    Number x(BN_new()), y(BN_new());
    return EC_POINT_mul(group, product, of_base, point, of_point, nullptr) &&
           EC_POINT_get_affine_coordinates(group, product, x, y, nullptr) &&
           BN_bn2binpad(x, xy, BYTES) > 0 && BN_bn2binpad(y, xy + BYTES, BYTES) > 0;
}

} // namespace sigmote::curves

#endif
