/* AES-128 and AES-256 in seven modes, in constant time. See docs/device/primitives.md.
 *
 * Everywhere, `out` may be `in`; they must not overlap otherwise. `sigmote_wipe` a key when done.
 */
#ifndef SIGMOTE_AES_H
#define SIGMOTE_AES_H

#include <sigmote/cpu.h>
#include <sigmote/io.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_AES_BLOCK 16

/* An expanded key, in the form of its back end. No mode changes it. */
typedef struct sigmote_aes {
    uint32_t round_keys[60];
    uint32_t rounds;
    sigmote_cpu cpu;
} sigmote_aes;

/* SIGMOTE_ERR_KEY unless `size` is 16 or 32. */
sigmote_status sigmote_aes_init(sigmote_aes *aes, const uint8_t *key, size_t size);
/* The same, on the best back end that `cpu` allows. */
sigmote_status sigmote_aes_init_on(sigmote_aes *aes, sigmote_cpu cpu, const uint8_t *key,
                                   size_t size);

/* ECB and CBC (SP 800-38A) take whole blocks. CBC moves `iv` on, so a message may come in parts. */
void sigmote_aes_ecb_encrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                             size_t blocks);
void sigmote_aes_ecb_decrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                             size_t blocks);
void sigmote_aes_cbc_encrypt(const sigmote_aes *aes, uint8_t iv[16], uint8_t *out,
                             const uint8_t *in, size_t blocks);
void sigmote_aes_cbc_decrypt(const sigmote_aes *aes, uint8_t iv[16], uint8_t *out,
                             const uint8_t *in, size_t blocks);

/* CTR (SP 800-38A) with a 128-bit big-endian counter, in either direction. The counter is public,
 * and `aes` must outlive the context. */
typedef struct sigmote_aes_ctr {
    const sigmote_aes *aes;
    uint8_t counter[16];
    uint8_t stream[16];
    size_t unused; /* At the end of `stream`. */
} sigmote_aes_ctr;

void sigmote_aes_ctr_init(sigmote_aes_ctr *ctr, const sigmote_aes *aes, const uint8_t counter[16]);
void sigmote_aes_ctr_update(sigmote_aes_ctr *ctr, uint8_t *out, const uint8_t *in, size_t size);

/* CMAC (SP 800-38B). `aes` must outlive the context, which `final` and `verify` wipe. */
typedef struct sigmote_aes_cmac {
    const sigmote_aes *aes;
    uint8_t chain[16];
    uint8_t block[16];
    size_t filled;
} sigmote_aes_cmac;

void sigmote_aes_cmac_init(sigmote_aes_cmac *cmac, const sigmote_aes *aes);
void sigmote_aes_cmac_update(sigmote_aes_cmac *cmac, const uint8_t *data, size_t size);
void sigmote_aes_cmac_final(sigmote_aes_cmac *cmac, uint8_t tag[16]);
/* SIGMOTE_OK or SIGMOTE_ERR_TAG. The tag is cut to `size`, from 4 to 16. */
sigmote_status sigmote_aes_cmac_verify(sigmote_aes_cmac *cmac, const uint8_t *tag, size_t size);

/* What both ends of an authenticated message must agree on. A nonce serves a key only once. */
typedef struct sigmote_aead {
    const uint8_t *nonce;
    size_t nonce_size; /* GCM: 12, or any but 0. CCM: 7 to 13. */
    const uint8_t *associated;
    size_t associated_size;
    size_t tag_size; /* GCM: 4, 8 or 12 to 16. CCM: 4 to 16, even. */
} sigmote_aead;

/* GCM (SP 800-38D) and CCM (SP 800-38C). `size` is the plaintext's; the ciphertext is followed by
 * its tag. Opening answers SIGMOTE_ERR_TAG for a forgery. A failure leaves `size` zeros in `out`.
 */
sigmote_status sigmote_aes_gcm_seal(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                    size_t size, const sigmote_aead *aead);
sigmote_status sigmote_aes_gcm_open(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                    size_t size, const sigmote_aead *aead);
sigmote_status sigmote_aes_ccm_seal(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                    size_t size, const sigmote_aead *aead);
sigmote_status sigmote_aes_ccm_open(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                    size_t size, const sigmote_aead *aead);

/* XTS (SP 800-38E), with ciphertext stealing. */
typedef struct sigmote_aes_xts {
    sigmote_aes data, tweak;
} sigmote_aes_xts;

/* SIGMOTE_ERR_KEY unless `size` is 32 or 64 and the key's halves differ. */
sigmote_status sigmote_aes_xts_init(sigmote_aes_xts *xts, const uint8_t *key, size_t size);
sigmote_status sigmote_aes_xts_init_on(sigmote_aes_xts *xts, sigmote_cpu cpu, const uint8_t *key,
                                       size_t size);

/* One data unit, of 16 bytes to 16 MiB. `tweak` is usually its number, little-endian. */
sigmote_status sigmote_aes_xts_encrypt(const sigmote_aes_xts *xts, uint8_t *out, const uint8_t *in,
                                       size_t size, const uint8_t tweak[16]);
sigmote_status sigmote_aes_xts_decrypt(const sigmote_aes_xts *xts, uint8_t *out, const uint8_t *in,
                                       size_t size, const uint8_t tweak[16]);
/* The same for a unit that ends inside a byte, whose high bits count. */
sigmote_status sigmote_aes_xts_bits(const sigmote_aes_xts *xts, uint8_t *out, const uint8_t *in,
                                    size_t bits, const uint8_t tweak[16], bool decrypt);

#ifdef __cplusplus
}
#endif
#endif
