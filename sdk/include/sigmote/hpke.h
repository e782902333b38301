/* Encryption to a public key: RFC 9180 in base mode, with DHKEM(P-256, HKDF-SHA256), HKDF-SHA256
 * and AES-128-GCM. See docs/operate/privacy.md. */
#ifndef SIGMOTE_HPKE_H
#define SIGMOTE_HPKE_H

#include <sigmote/aes.h>
#include <sigmote/ecdsa.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_HPKE_ENC_SIZE 65
#define SIGMOTE_HPKE_TAG_SIZE 16

/* One direction of one exchange. Never copy one; `sigmote_wipe` it when done. */
typedef struct sigmote_hpke {
    sigmote_aes aes;
    uint8_t base_nonce[12];
    uint64_t sequence;
    bool sending;
} sigmote_hpke;

/* `enc` goes to the recipient with the ciphertext. `seed` makes the ephemeral key: it must be
 * random, secret and used once. SIGMOTE_ERR_KEY unless `recipient` is a point of P-256. */
sigmote_status sigmote_hpke_sender(sigmote_hpke *hpke, uint8_t enc[65], const uint8_t recipient[65],
                                   const uint8_t seed[32], const uint8_t *info, size_t info_size);

/* `key` is on P-256, and has its public key. */
sigmote_status sigmote_hpke_recipient(sigmote_hpke *hpke, const sigmote_software_key *key,
                                      const uint8_t enc[65], const uint8_t *info, size_t info_size);

/* The same in two steps. The secret opens one exchange, and tells nothing of `key`. */
sigmote_status sigmote_hpke_shared_secret(uint8_t secret[32], const sigmote_software_key *key,
                                          const uint8_t enc[65]);
sigmote_status sigmote_hpke_from_secret(sigmote_hpke *hpke, const uint8_t secret[32],
                                        const uint8_t *info, size_t info_size);

/* Messages are opened in the order of sealing. Buffers and failures are as for GCM in aes.h. */
sigmote_status sigmote_hpke_seal(sigmote_hpke *hpke, uint8_t *out, const uint8_t *in, size_t size,
                                 const uint8_t *associated, size_t associated_size);
sigmote_status sigmote_hpke_open(sigmote_hpke *hpke, uint8_t *out, const uint8_t *in, size_t size,
                                 const uint8_t *associated, size_t associated_size);

#ifdef __cplusplus
}
#endif
#endif
