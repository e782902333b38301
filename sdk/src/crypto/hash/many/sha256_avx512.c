#include "base/config.h"

#if SIGMOTE_X86_64
#define VECTOR_BYTES 64
#define VECTOR_TARGET __attribute__((target("avx512f,avx512bw")))
#define ENGINE sigmote_sha256_many_avx512
#include "crypto/hash/many/sha256_lanes.h"
#endif
