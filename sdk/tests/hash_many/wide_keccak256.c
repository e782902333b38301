/* The AVX-512 engine's source, compiled for any CPU. */
#define VECTOR_BYTES 64
#define VECTOR_TARGET
#define ENGINE wide_keccak256
#include "crypto/hash/many/keccak256_lanes.h"
