/* Keys for a device that an attacker can hold. Each wraps another key, which must outlive it; they
 * stack, with the checked one outermost. docs/device/signing.md says what they do and do not stop.
 */
#ifndef SIGMOTE_HARDENED_H
#define SIGMOTE_HARDENED_H

#include <sigmote/ecdsa.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As `sigmote_sign_hedged` with 32 fresh bytes, but the nonce and the key are masked before they
 * are multiplied or inverted. Takes about twice as long. SIGMOTE_ERR_ENTROPY, and no signature,
 * when the source fails or is plainly stuck; SIGMOTE_PENDING when the source says so. */
SIGMOTE_MUST_USE
sigmote_status sigmote_sign_blinded(const sigmote_software_key *key, sigmote_signature *out,
                                    const uint8_t digest[32], const sigmote_entropy *entropy);

/* Signs by `sigmote_sign_blinded`. */
typedef struct sigmote_blinded_key {
    sigmote_key key;
    const sigmote_software_key *software;
    const sigmote_entropy *entropy;
} sigmote_blinded_key;

void sigmote_blinded_key_init(sigmote_blinded_key *key, const sigmote_software_key *software,
                              const sigmote_entropy *entropy);

/* Verifies each signature, with its recovery id, before it lets it out: a faulty one can give the
 * key away. One that fails is zeroed, and the answer is SIGMOTE_ERR_PROVIDER. */
typedef struct sigmote_checked_key {
    sigmote_key key;
    sigmote_key *signer;
    const sigmote_curve *curve;
} sigmote_checked_key;

/* SIGMOTE_ERR_KEY unless `signer` is on `curve` and has its public key. */
sigmote_status sigmote_checked_key_init(sigmote_checked_key *key, sigmote_key *signer,
                                        const sigmote_curve *curve);

#ifdef __cplusplus
}
#endif
#endif
