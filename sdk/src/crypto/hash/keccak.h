/* The Keccak-f[1600] permutation, and its sponge at any rate. */
#ifndef SIGMOTE_CRYPTO_HASH_KECCAK_H
#define SIGMOTE_CRYPTO_HASH_KECCAK_H

#include <sigmote/keccak.h>

enum { PADDING_KECCAK = 0x01, PADDING_SHA3 = 0x06, PADDING_SHAKE = 0x1f, KECCAK256_RATE = 136 };

/* Narrower permutations take the low bits of these. */
extern const uint64_t sigmote_keccak_constants[24];

void sigmote_keccak_f1600(sigmote_cpu cpu, uint64_t lanes[25]);
void sigmote_keccak_f1600_avx512(uint64_t lanes[25]);
void sigmote_keccak_f1600_xtensa(uint64_t lanes[25], const uint64_t constants[24]);
void sigmote_keccak_f1600_rv32(uint64_t lanes[25]);
/* The narrow states are bytes, each lane lowest byte first. */
void sigmote_keccak_f400(uint8_t *bytes);
void sigmote_keccak_f200(uint8_t *bytes);

/* `rate` is a multiple of 8 below 200. */
void sigmote_keccak_init(sigmote_keccak_context *context, uint8_t rate, uint8_t padding);
void sigmote_keccak_update(sigmote_keccak_context *context, const void *data, size_t size);
/* Pads, writes any number of bytes, and wipes the context. */
void sigmote_keccak_final(sigmote_keccak_context *context, uint8_t *out, size_t size);

#endif
