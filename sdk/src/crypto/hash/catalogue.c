/* The list of every hash. It has a file of its own so that only its callers link them all. */
#include "base/bytes.h"
#include <sigmote/hash.h>

static const sigmote_hash_algorithm *const algorithms[] = {
    &sigmote_hash_sha224,
    &sigmote_hash_sha256,
    &sigmote_hash_sha384,
    &sigmote_hash_sha512,
    &sigmote_hash_sha3_224,
    &sigmote_hash_sha3_256,
    &sigmote_hash_sha3_384,
    &sigmote_hash_sha3_512,
    &sigmote_hash_shake128,
    &sigmote_hash_shake256,
    &sigmote_hash_keccak224,
    &sigmote_hash_keccak256,
    &sigmote_hash_keccak384,
    &sigmote_hash_keccak512,
    &sigmote_hash_keccak_r72c128_64,
    &sigmote_hash_keccak_r40c160_80,
    &sigmote_hash_keccak_r40c160_160,
    &sigmote_hash_keccak_r144c256_128,
    &sigmote_hash_keccak_r240c160_160,
    &sigmote_hash_photon_80,
    &sigmote_hash_photon_128,
    &sigmote_hash_photon_160,
    &sigmote_hash_photon_224,
    &sigmote_hash_photon_256,
};

const sigmote_hash_algorithm *sigmote_hash_at(size_t index) {
    return index < sizeof algorithms / sizeof algorithms[0] ? algorithms[index] : NULL;
}

const sigmote_hash_algorithm *sigmote_hash_find(const char *name) {
    size_t size = strlen(name);
    for (size_t i = 0;; i++) {
        const sigmote_hash_algorithm *found = sigmote_hash_at(i);
        if (found == NULL ||
            (strlen(found->name) == size && memcmp(found->name, name, size) == 0)) {
            return found;
        }
    }
}
