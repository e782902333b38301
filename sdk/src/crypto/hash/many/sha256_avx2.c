#include "base/config.h"

#if SIGMOTE_X86_64
#define VECTOR_BYTES 32
#define VECTOR_TARGET __attribute__((target("avx2")))
#define ENGINE sigmote_sha256_many_avx2
#include "crypto/hash/many/sha256_lanes.h"
#endif
