/* SHA-2 behind the general interface. */
#include <sigmote/hash.h>

#define FAMILY(family)                                                                  \
    static void update_##family(sigmote_hash *hash, const uint8_t *data, size_t size) { \
        sigmote_##family##_update(&hash->state.family, data, size);                     \
    }

#define ALGORITHM(id, family, bits)                                         \
    static void init_##id(sigmote_hash *hash, sigmote_cpu cpu) {            \
        sigmote_##id##_init(&hash->state.family);                           \
        hash->state.family.cpu = cpu;                                       \
    }                                                                       \
    static void final_##id(sigmote_hash *hash, uint8_t *out, size_t size) { \
        (void)size;                                                         \
        sigmote_##id##_final(&hash->state.family, out);                     \
    }                                                                       \
    const sigmote_hash_algorithm sigmote_hash_##id = {                      \
        .name = #id,                                                        \
        .digest_size = (bits) / 8,                                          \
        .block_size = (bits) <= 256 ? 64 : 128,                             \
        .state_size = sizeof(sigmote_##family##_context),                   \
        .init = init_##id,                                                  \
        .update = update_##family,                                          \
        .final = final_##id,                                                \
    };

FAMILY(sha256)
FAMILY(sha512)
ALGORITHM(sha224, sha256, 224)
ALGORITHM(sha256, sha256, 256)
ALGORITHM(sha384, sha512, 384)
ALGORITHM(sha512, sha512, 512)
