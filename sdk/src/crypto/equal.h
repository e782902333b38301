/* Comparison of secrets, of which only the verdict becomes public. */
#ifndef SIGMOTE_CRYPTO_EQUAL_H
#define SIGMOTE_CRYPTO_EQUAL_H

#include "base/secret.h"
#include "crypto/declassify.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool secrets_equal(const uint8_t *a, const uint8_t *b, size_t size) {
    uint32_t differences = 0;
    for (size_t i = 0; i < size; i++) {
        differences |= a[i] ^ b[i];
    }
    CONCEAL(uint32_t, differences); /* Or each byte might get a comparison of its own. */
    uint32_t equal = (differences - 1) >> 31;
    DECLASSIFY(equal);
    return equal != 0;
}

#endif
