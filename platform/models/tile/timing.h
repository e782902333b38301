// The fast tile's cycles. They come from the units' documentation, and have not yet been compared
// with the RTL.
#ifndef PLATFORM_TILE_TIMING_H
#define PLATFORM_TILE_TIMING_H

#include "../hashing.h"
#include "check.h"

namespace sigmote::tile {

// In the order of their cycle counters.
enum Unit { HASH, AES, RNG, ECC, VAULT, UNITS };

namespace timing {

constexpr double REGISTER_ACCESS = 4;
constexpr double BEFORE_JOB = 8; // From the doorbell to the first counted cycle
constexpr double DESCRIPTOR = 30, STATUS = 10;
constexpr double READ = 8, WRITE = 8; // Each transfer, beside the memory's latency
constexpr double READ_KEY = 25, READ_ROOT = 20, STORE_KEY = 20, ERASE_KEY = 15;
constexpr double STATE_KEY = 170, NONCE = 1800, SEED_RNG = 2000;

// For secp256k1, P-256 and the caller's curve.
constexpr double SIGN[] = {4500, 4500}, PUBLIC_KEY[] = {4300, 4300}, VERIFY[] = {18000, 18000};
constexpr double MULTIPLY[] = {18000, 18000, 32000};

inline double hash_block(unsigned algorithm) {
    return algorithm < hashing::FIRST_WIDE ? 65 : algorithm < hashing::FIRST_SPONGE ? 81 : 25;
}

inline double digest(unsigned algorithm, size_t size) {
    size_t block = hashing::BLOCK_BYTES[algorithm];
    size_t padding = algorithm < hashing::FIRST_SPONGE ? 1 + block / 8 : 1;
    return 20 + (size + padding + block - 1) / block * hash_block(algorithm);
}

inline double hash(const Descriptor &job, size_t key_size) {
    unsigned algorithm = job.algorithm - 1;
    size_t block = hashing::BLOCK_BYTES[algorithm];
    bool saving = job.flags & FLAG(SAVE);
    double cycles =
        saving ? 20 + job.size / block * hash_block(algorithm) : digest(algorithm, job.size);
    if (job.op == OP(HMAC)) {
        cycles += key_size > block ? digest(algorithm, key_size) : 0;
        cycles += (!(job.flags & FLAG(RESTORE)) + 2 * !saving) * hash_block(algorithm);
    }
    return cycles;
}

inline double aes(const Descriptor &job, size_t key_size) {
    size_t blocks = (job.size + 15) / 16 * (job.algorithm == MODE(CCM) ? 2 : 1);
    return 70 + (blocks + (job.aad_size + 15) / 16) * (key_size == 16 ? 11 : 15);
}

inline double wrap(size_t size) {
    return 120 + (size + 15) / 16 * 15;
}

inline double random(size_t size) {
    return 70 + (size + 15) / 16 * 15;
}

} // namespace timing
} // namespace sigmote::tile

#endif
