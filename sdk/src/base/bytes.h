/* Byte order, and the little of <string.h> that the SDK uses: memcpy, memmove, memset, memcmp and
 * strlen. */
#ifndef SIGMOTE_BASE_BYTES_H
#define SIGMOTE_BASE_BYTES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Returns from the calling function unless `call` gives SIGMOTE_OK. */
#define TRY(call)                       \
    do {                                \
        sigmote_status tried_ = (call); \
        if (tried_ != SIGMOTE_OK) {     \
            return tried_;              \
        }                               \
    } while (0)

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint32_t load_be32(const uint8_t *in) {
    return (uint32_t)in[0] << 24 | (uint32_t)in[1] << 16 | (uint32_t)in[2] << 8 | in[3];
}

static inline uint32_t load_le32(const uint8_t *in) {
    return (uint32_t)in[3] << 24 | (uint32_t)in[2] << 16 | (uint32_t)in[1] << 8 | in[0];
}

static inline uint64_t load_be64(const uint8_t *in) {
    return (uint64_t)load_be32(in) << 32 | load_be32(in + 4);
}

static inline uint64_t load_le64(const uint8_t *in) {
    return (uint64_t)load_le32(in + 4) << 32 | load_le32(in);
}

static inline void store_be32(uint8_t *out, uint32_t value) {
    out[0] = (uint8_t)(value >> 24);
    out[1] = (uint8_t)(value >> 16);
    out[2] = (uint8_t)(value >> 8);
    out[3] = (uint8_t)value;
}

static inline void store_le32(uint8_t *out, uint32_t value) {
    out[0] = (uint8_t)value;
    out[1] = (uint8_t)(value >> 8);
    out[2] = (uint8_t)(value >> 16);
    out[3] = (uint8_t)(value >> 24);
}

static inline void store_be64(uint8_t *out, uint64_t value) {
    store_be32(out, (uint32_t)(value >> 32));
    store_be32(out + 4, (uint32_t)value);
}

static inline void store_le64(uint8_t *out, uint64_t value) {
    store_le32(out, (uint32_t)value);
    store_le32(out + 4, (uint32_t)(value >> 32));
}

#endif
