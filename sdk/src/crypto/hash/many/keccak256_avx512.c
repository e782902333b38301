#include "base/config.h"

#if SIGMOTE_X86_64
#define VECTOR_BYTES 64
#define VECTOR_TARGET __attribute__((target("avx512f,avx512bw")))
#define LANES_IN_REGISTERS
#define ENGINE sigmote_keccak256_many_avx512
#include "crypto/hash/many/keccak256_lanes.h"
#endif
