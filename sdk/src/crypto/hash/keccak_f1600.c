#include "base/config.h"
#include "crypto/hash/arm/arm.h"
#include "crypto/hash/keccak.h"

#define LANE uint64_t
#define LANE_BITS 64
#include "crypto/hash/keccak_round.h"

const uint64_t sigmote_keccak_constants[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

#if SIGMOTE_ARM && SIGMOTE_TINY
/* For lane x of row y after pi: where the word that becomes its low half lies in the state, where
 * that column's theta does, and what is left of rho. A rotation by 32 is a swap of the halves. */
#define HALF(x, y, rho) (8 * (((x) + 3 * (y)) % 5) + 4 * ((rho) / 32))
#define MOVE(x, y, rho) HALF(x, y, rho) + 40 * (x), HALF(x, y, rho), (rho) % 32
#define ROW(y, a, b, c, d, e) \
    MOVE(0, y, a), MOVE(1, y, b), MOVE(2, y, c), MOVE(3, y, d), MOVE(4, y, e)
static const uint8_t moves[25 * 3] = {ROW(0, 0, 44, 43, 21, 14), ROW(1, 28, 20, 3, 45, 61),
                                      ROW(2, 1, 6, 25, 8, 18), ROW(3, 27, 36, 10, 15, 56),
                                      ROW(4, 62, 55, 39, 41, 2)};
#endif

#if !SIGMOTE_ARM && !SIGMOTE_THUMB1 && !SIGMOTE_RV32 && !SIGMOTE_AARCH64 && !SIGMOTE_XTENSA
/* One copy of the round keeps the code small: the two states swap roles instead. */
static void permute_portable(uint64_t lanes[25]) {
    uint64_t spare[25];
    uint64_t *from = lanes, *to = spare;
    for (size_t round = 0; round < 24; round++) {
        keccak_round(to, from, sigmote_keccak_constants[round]);
        uint64_t *filled = to;
        to = from;
        from = filled;
    }
    sigmote_wipe(spare, sizeof spare);
}
#endif

#if SIGMOTE_X86_64
#ifndef __clang__ /* A wide core is quicker in the source's order than in gcc's. */
__attribute__((optimize("no-schedule-insns2")))
#endif
__attribute__((target("bmi,bmi2"))) static void permute_bmi(uint64_t lanes[25]) {
    uint64_t spare[25];
    for (size_t round = 0; round < 24; round += 2) {
        keccak_round(spare, lanes, sigmote_keccak_constants[round]);
        keccak_round(lanes, spare, sigmote_keccak_constants[round + 1]);
    }
}
#endif

void sigmote_keccak_f1600(sigmote_cpu cpu, uint64_t lanes[25]) {
#if SIGMOTE_X86_64
    /* AMD's newest cores have more general units than vector ones, and quicker too. */
    if (cpu & SIGMOTE_CPU_AVX512 && (!__builtin_cpu_is("amd") || !(cpu & SIGMOTE_CPU_ADX))) {
        sigmote_keccak_f1600_avx512(lanes);
        return;
    }
    if (cpu & SIGMOTE_CPU_ADX) {
        permute_bmi(lanes);
        return;
    }
#endif
    (void)cpu;
#if SIGMOTE_ARM
    sigmote_keccak_f1600_arm(lanes, sigmote_keccak_constants, SIGMOTE_TINY_OR(moves, NULL));
#elif SIGMOTE_THUMB1 || SIGMOTE_AARCH64
    sigmote_keccak_f1600_arm(lanes, sigmote_keccak_constants, NULL);
#elif SIGMOTE_XTENSA
    sigmote_keccak_f1600_xtensa(lanes, sigmote_keccak_constants);
#elif SIGMOTE_RV32
    sigmote_keccak_f1600_rv32(lanes);
#else
    permute_portable(lanes);
#endif
}
