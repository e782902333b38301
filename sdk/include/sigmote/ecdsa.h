/* The built-in curves: software keys, verification, recovery and key agreement.
 *
 *     sigmote_software_key device;
 *     sigmote_software_key_init(&device, sigmote_secp256k1(), secret);
 *     sigmote_sign_digest(&device.key, &signature, digest);
 */
#ifndef SIGMOTE_ECDSA_H
#define SIGMOTE_ECDSA_H

#include <sigmote/cpu.h>
#include <sigmote/key.h>
#include <sigmote/port.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A curve on one back end. A firmware links only the curves that it names. */
typedef struct sigmote_curve sigmote_curve;

/* On the best back end for this CPU. */
const sigmote_curve *sigmote_secp256k1(void);
const sigmote_curve *sigmote_p256(void);

/* The same curve on the best back end that `cpu` allows. */
const sigmote_curve *sigmote_curve_on(const sigmote_curve *curve, sigmote_cpu cpu);

sigmote_curve_id sigmote_curve_id_of(const sigmote_curve *curve);

/* Such as "portable", "adx-avx2" or "arm-umaal". */
const char *sigmote_curve_backend(const sigmote_curve *curve);

/* A key held in RAM. It signs by RFC 6979 with SHA-256, in constant time, and is never pending.
 * It may be copied; `sigmote_wipe` it when done. */
typedef struct sigmote_software_key {
    sigmote_key key;
    const sigmote_curve *curve;
    sigmote_cpu cpu; /* For the nonce's hash. `init` detects it; clear bits to force a back end. */
    uint8_t secret[32];
} sigmote_software_key;

/* SIGMOTE_ERR_KEY unless `secret` is from 1 to the curve's order less one. */
sigmote_status sigmote_software_key_init(sigmote_software_key *key, const sigmote_curve *curve,
                                         const uint8_t secret[32]);

/* The same, but leaves `public_key` zeroed: deriving it costs most of a signature. */
sigmote_status sigmote_software_key_init_sign_only(sigmote_software_key *key,
                                                   const sigmote_curve *curve,
                                                   const uint8_t secret[32]);

/* A public key, and a tag that ties it to its secret. It is no secret itself: keep it in flash, or
 * in RAM that lasts through sleep. */
typedef struct sigmote_key_cache {
    uint8_t bytes[84];
} sigmote_key_cache;

/* As `sigmote_software_key_init`, but takes the public key from `cache`, for two blocks of SHA-256.
 * A cache that is blank, damaged, forged or another key's is never used: it is made anew, and
 * `*renewed` says to store it. SIGMOTE_ERR_PROVIDER if the processor miscalculated meanwhile. */
sigmote_status sigmote_software_key_init_cached(sigmote_software_key *key, sigmote_key_cache *cache,
                                                bool *renewed, const sigmote_curve *curve,
                                                const uint8_t secret[32]);

/* A new key; store `key->secret` to keep it. It tests and conditions about 1.3 KB of `entropy`:
 * SIGMOTE_ERR_ENTROPY when that fails, is stuck or is badly biased. SIGMOTE_PENDING starts over, so
 * put a slow source behind a `sigmote_random`. */
sigmote_status sigmote_software_key_generate(sigmote_software_key *key, const sigmote_curve *curve,
                                             const sigmote_entropy *entropy);

/* Signs with `extra` mixed into the nonce (RFC 6979, section 3.6). Fresh bytes make each signature
 * differ, which hinders fault attacks; bad ones do no harm. */
SIGMOTE_MUST_USE
sigmote_status sigmote_sign_hedged(const sigmote_software_key *key, sigmote_signature *out,
                                   const uint8_t digest[32], const uint8_t extra[32]);

/* Below, a public key with a size is SEC 1, of 33 or 65 bytes. SIGMOTE_ERR_KEY says that it is not
 * a point of the curve. Only `sigmote_ecdh` takes a secret; the others run in variable time. */

/* SIGMOTE_OK or SIGMOTE_ERR_SIGNATURE. Accepts a high `s`, and ignores the recovery id. */
sigmote_status sigmote_verify(const sigmote_curve *curve, const uint8_t *public_key, size_t size,
                              const uint8_t digest[32], const sigmote_signature *signature);

/* The one key under which `signature`, with its recovery id, is valid. Accepts a high `s`. */
sigmote_status sigmote_recover(const sigmote_curve *curve, uint8_t public_key[65],
                               const uint8_t digest[32], const sigmote_signature *signature);

/* Verifies a signature from elsewhere, then makes its `s` low and sets its recovery id. */
sigmote_status sigmote_signature_complete(const sigmote_curve *curve, sigmote_signature *signature,
                                          const uint8_t public_key[65], const uint8_t digest[32]);

/* Whether `s` is at most half the order, as Ethereum and Fabric require. */
bool sigmote_signature_is_low(const sigmote_curve *curve, const sigmote_signature *signature);

/* Checks a public key, and gives its uncompressed form. `out` may be `public_key`. */
sigmote_status sigmote_public_key_parse(const sigmote_curve *curve, uint8_t out[65],
                                        const uint8_t *public_key, size_t size);
void sigmote_public_key_compress(uint8_t out[33], const uint8_t public_key[65]);

/* The x coordinate of the secret times the peer's key. Pass it through a KDF before use. */
sigmote_status sigmote_ecdh(const sigmote_software_key *key, uint8_t shared[32],
                            const uint8_t *peer_key, size_t size);

#ifdef __cplusplus
}
#endif
#endif
