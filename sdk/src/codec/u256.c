#include "base/bytes.h"
#include <sigmote/u256.h>

sigmote_u256 sigmote_u256_from(uint64_t value) {
    sigmote_u256 word = {{0}};
    store_be64(word.bytes + 24, value);
    return word;
}

sigmote_status sigmote_u256_to_u64(uint64_t *out, const sigmote_u256 *value) {
    uint8_t high = 0;
    for (size_t i = 0; i < 24; i++) {
        high |= value->bytes[i];
    }
    *out = high == 0 ? load_be64(value->bytes + 24) : 0;
    return high == 0 ? SIGMOTE_OK : SIGMOTE_ERR_RANGE;
}
