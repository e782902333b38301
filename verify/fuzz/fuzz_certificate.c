/* Any bytes as an identity, and as the DER within one. What is read must lie within the
 * certificate, and a change to it must be refused or show in what is signed or in the signature. */
#include "fabric/certificate.h"
#include "support/check.h"

static bool is_within(span part, span whole) {
    return part.data >= whole.data && part.size <= whole.size - (size_t)(part.data - whole.data);
}

static uint8_t *put_text(uint8_t *at, const char *text) {
    return span_copy(at, (span){(const uint8_t *)text, strlen(text)});
}

static span wrap(uint8_t *out, span der) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t *at = put_text(out, "\x0a\x01M\x12##-----BEGIN CERTIFICATE-----\n");
    for (size_t bit = 0; bit < 8 * der.size || bit % 24 != 0; bit += 6) {
        size_t i = bit / 8;
        unsigned pair =
            i < der.size ? der.data[i] << 8 | (i + 1 < der.size ? der.data[i + 1] : 0) : 0;
        *at++ = i < der.size ? (uint8_t)digits[pair >> (10 - bit % 8) & 63] : '=';
    }
    size_t size = (size_t)(put_text(at, "\n-----END CERTIFICATE-----\n") - out);
    out[4] = (uint8_t)((size - 6) | 0x80), out[5] = (uint8_t)((size - 6) >> 7);
    return (span){out, size};
}

static bool reads(certificate *own, span identity) {
    if (!sigmote_certificate_read(own, identity)) {
        return false;
    }
    span der = {own->der, sizeof own->der};
    CHECK(is_within(own->signed_part, der) && is_within(own->signature, der));
    CHECK(is_within(own->key, own->signed_part) && (own->key.size == 65 || own->key.size == 32));
    CHECK(own->shape_size <= sizeof own->shape);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static certificate own, changed;
    static uint8_t identity[4 * MAX_CERTIFICATE], der[2 * MAX_CERTIFICATE];
    reads(&own, (span){data, size});
    if (size <= sizeof der && reads(&own, wrap(identity, (span){data, size}))) {
        CHECK(memcmp(own.der, data, size) == 0);
        memcpy(der, data, size);
        der[(data[size - 1] << 8 | data[size - 2]) % size] ^= 1 << data[size - 3] % 8;
        CHECK(!reads(&changed, wrap(identity, (span){der, size})) ||
              !span_equals(own.signed_part, changed.signed_part) ||
              !span_equals(own.signature, changed.signature));
    }
    return 0;
}
