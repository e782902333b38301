/* Keccak-f[1600] with each lane in a vector register of its own. AVX-512 has enough of them, a
 * rotation, and logic of three inputs; the compiler finds all three in the common round. */
#include "base/config.h"

#if SIGMOTE_X86_64
#include "crypto/hash/keccak.h"

typedef uint64_t vector __attribute__((vector_size(16)));

#define LANE vector
#define LANE_BITS 64
#define LANES_IN_REGISTERS
#ifndef LANE_TARGET /* A test builds this for any CPU. */
#define LANE_TARGET __attribute__((target("avx512f,avx512vl")))
#endif
#include "crypto/hash/keccak_round.h"

LANE_TARGET void sigmote_keccak_f1600_avx512(uint64_t lanes[25]) {
    vector state[25], spare[25];
    UNROLLED for (size_t i = 0; i < 25; i++) {
        state[i] = (vector){lanes[i], 0};
    }
    for (size_t round = 0; round < 24; round += 2) {
        keccak_round(spare, state, sigmote_keccak_constants[round]);
        keccak_round(state, spare, sigmote_keccak_constants[round + 1]);
    }
    UNROLLED for (size_t i = 0; i < 25; i++) {
        lanes[i] = state[i][0];
    }
}
#endif
