/* The AVX-512 permutation's source, compiled for any x86-64. */
#define LANE_TARGET
#define sigmote_keccak_f1600_avx512 wide_f1600
#include "crypto/hash/x86_64/keccak_f1600_avx512.c" /* NOLINT(bugprone-suspicious-include) */
