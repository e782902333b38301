/* The AVX-512 engine's source, compiled for any CPU. */
#define VECTOR_BYTES 64
#define VECTOR_TARGET
#define ENGINE wide_sha256
#include "crypto/hash/many/sha256_lanes.h"
