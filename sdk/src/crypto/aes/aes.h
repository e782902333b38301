/* The leaves of the modes. Each has a portable form, and one for AES-NI. */
#ifndef SIGMOTE_CRYPTO_AES_H
#define SIGMOTE_CRYPTO_AES_H

#include "base/bytes.h"
#include "base/secret.h"
#include <sigmote/aes.h>

enum { BLOCK = SIGMOTE_AES_BLOCK };

/* Where `aes` was made for AES-NI, makes the call and returns from the calling function. */
#if SIGMOTE_X86_64
#define PREFER_AESNI(aes, call)             \
    do {                                    \
        if ((aes)->cpu & SIGMOTE_CPU_AES) { \
            call;                           \
            return;                         \
        }                                   \
    } while (0)
#else
#define PREFER_AESNI(aes, call) (void)(aes)
#endif

static inline void xor_bytes(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = a[i] ^ b[i];
    }
}

/* CBC encryption. `out` may be NULL, which makes it a MAC. */
void sigmote_aes_chain(const sigmote_aes *aes, uint8_t chain[16], uint8_t *out, const uint8_t *in,
                       size_t blocks);

/* CTR in which only the last 32 bits of `counter` count, and wrap. A part block uses a whole one.
 */
void sigmote_aes_ctr32(const sigmote_aes *aes, uint8_t counter[16], uint8_t *out, const uint8_t *in,
                       size_t size);

/* Bit-sliced: `planes[i]` holds bit i of 32 bytes. */
void sigmote_aes_sliced_sbox(uint32_t planes[8]);
void sigmote_aes_sliced_inverse_sbox(uint32_t planes[8]);

uint32_t sigmote_aes_sliced_sub_word(uint32_t word);
/* Turns the round keys from columns into planes. */
void sigmote_aes_sliced_keys(sigmote_aes *aes);
void sigmote_aes_sliced_encrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                size_t blocks);
void sigmote_aes_sliced_decrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                size_t blocks);

#if SIGMOTE_X86_64
uint32_t sigmote_aesni_sub_word(uint32_t word);
void sigmote_aesni_encrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in, size_t blocks);
void sigmote_aesni_decrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in, size_t blocks);
void sigmote_aesni_chain(const sigmote_aes *aes, uint8_t chain[16], uint8_t *out, const uint8_t *in,
                         size_t blocks);
void sigmote_aesni_unchain(const sigmote_aes *aes, uint8_t chain[16], uint8_t *out,
                           const uint8_t *in, size_t blocks);
void sigmote_aesni_ctr32(const sigmote_aes *aes, uint8_t counter[16], uint8_t *out,
                         const uint8_t *in, size_t blocks);
void sigmote_aesni_xex(const sigmote_aes *aes, uint8_t tweak[16], uint8_t *out, const uint8_t *in,
                       size_t blocks, bool decrypt);
void sigmote_clmul_ghash(sigmote_cpu cpu, uint8_t hash[16], const uint8_t key[16],
                         const uint8_t *in, size_t blocks);

/* The terms x^121, x^126 and x^127 of GHASH's modulus, which also has 1 and x^128. */
#define AES_MODULUS_HIGH ((long long)0xc200000000000000U)

/* These take groups of so many blocks, where the CPU has SIGMOTE_CPU_VAES. `hash` and `powers`,
 * of which the highest is first, are in the form of clmul.c. */
enum { AES_WIDE_BLOCKS = 32 };
void sigmote_aes_wide_ctr32(const sigmote_aes *aes, uint8_t counter[16], uint8_t *out,
                            const uint8_t *in, size_t groups);
void sigmote_aes_wide_ghash(void *hash, const void *powers, const uint8_t *in, size_t groups);
#endif

#endif
