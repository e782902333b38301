// The fast tile's cycles, read off the RTL. tests/platform/test_tile_cycles.py compares the two.
//
// A job takes the sum of its transfers and its units' work. Where the RTL does a transfer and work
// at once, the work here is shorter by what they share. `latency` is the memory's, in cycles.
#ifndef PLATFORM_TILE_TIMING_H
#define PLATFORM_TILE_TIMING_H

#include "../hashing.h"
#include "check.h"

namespace sigmote::tile {

// In the order of their cycle counters.
enum Unit { HASH, AES, RNG, ECC, VAULT, UNITS };

namespace timing {

constexpr double REGISTER_ACCESS = 4;
constexpr double BEFORE_JOB = 6, AFTER_JOB = 12; // Outside what a descriptor's `cycles` counts
constexpr double DESCRIPTOR = 8, STATUS = 10;
constexpr double READ = 12, WRITE = 8, FIRST_SEGMENT = 15; // Each also waits out the latency.
constexpr unsigned BURST_BYTES = 128;
constexpr double READ_KEY = 20, READ_ROOT = 15, GIVE_HEADER = 17, STORE_KEY = 30, ERASE_KEY = 15;
constexpr double STATE_KEY = 163, NONCE = 1722, SEED_RNG = 1511;
constexpr double SIGN = 4850, PUBLIC_KEY = 4650, VERIFY = 17551;
constexpr double MULTIPLY = 26490, MULTIPLY_ON_ANY_CURVE = 32100;

inline double beats(size_t size) {
    return (size + 15) / 16;
}

inline double hash_block(unsigned algorithm) {
    return algorithm < hashing::FIRST_WIDE ? 65 : algorithm < hashing::FIRST_SPONGE ? 81 : 25;
}

// A sponge takes its first block at 8 bytes a cycle before it starts.
inline double absorb(unsigned algorithm, size_t size, bool padded) {
    size_t block = hashing::BLOCK_BYTES[algorithm];
    bool sponge = algorithm >= hashing::FIRST_SPONGE;
    size_t blocks = (size + (!padded ? 0 : sponge ? 1 : 1 + block / 8) + block - 1) / block;
    return blocks * hash_block(algorithm) + (sponge ? std::min(size, block) / 8 : 6);
}

inline double digest(unsigned algorithm, size_t size) {
    return 3 + absorb(algorithm, size, true);
}

// Of a list's later segments, each stalls a unit that empties its buffers first.
inline double segments(size_t count, double cycles_per_byte, double latency) {
    return (count > 1 ? count - 1 : 0) * std::max(0.0, 2 * latency + 18 - 96 * cycles_per_byte);
}

inline double hash(const Descriptor &job, size_t key_size, size_t state_size, size_t pieces,
                   double latency) {
    unsigned algorithm = job.algorithm - 1;
    size_t block = hashing::BLOCK_BYTES[algorithm];
    bool saving = job.flags & FLAG(SAVE), resuming = job.flags & FLAG(RESTORE);
    bool key_block = job.op == OP(HMAC) && !resuming;
    size_t result_size = saving ? state_size : hashing::DIGEST_BYTES[algorithm];
    bool two_bursts = job.result % BURST_BYTES + result_size > BURST_BYTES;
    double cycles = 20 + absorb(algorithm, job.size + (key_block ? block : 0), !saving) +
                    3 * beats(result_size) + (two_bursts ? 5 : 0) +
                    (resuming ? 2 * beats(state_size) : 0) +
                    segments(pieces, hash_block(algorithm) / block, latency);
    if (job.op == OP(HMAC)) {
        cycles += key_size > block ? digest(algorithm, key_size) : 0;
        cycles += saving ? 0 : 22 + 2 * hash_block(algorithm);
        cycles -= key_block && job.size != 0 ? READ + std::min(latency, hash_block(algorithm)) : 0;
    }
    return cycles;
}

inline double aes(const Descriptor &job, size_t key_size, double latency) {
    double block = key_size == 16 ? 11 : 15, cycles = key_size == 16 ? 25 : 27;
    double tag_read_early = job.flags & FLAG(DECRYPT) ? latency + 16 : 0;
    switch (job.algorithm) {
    case MODE(CCM):
        return cycles + beats(job.size) * (2 * block + 1) + beats(job.aad_size) * block -
               tag_read_early;
    case MODE(GCM):
        return cycles + 12 + beats(job.size) * block + beats(job.aad_size) * 8 - tag_read_early;
    case MODE(XTS):
        return cycles + (key_size == 16 ? 5 : 8) + beats(job.size) * block;
    default:
        return cycles + (job.algorithm == MODE(ECB) ? 0 : 2) + beats(job.size) * block;
    }
}

inline double wrap(size_t size, double latency) {
    return 80 + 15 * beats(size) + 2 * latency;
}

inline double unwrap(size_t size, double latency) {
    return 53 + 15 * beats(size) - 3 * std::min(latency, 15.0);
}

inline double random(size_t size) {
    return 75 + 15 * beats(size);
}

} // namespace timing
} // namespace sigmote::tile

#endif
