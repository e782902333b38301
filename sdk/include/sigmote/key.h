/* A key is a handle. Its provider may be software, a library or a secure element; code that signs
 * does not know which. */
#ifndef SIGMOTE_KEY_H
#define SIGMOTE_KEY_H

#include <sigmote/io.h>
#include <sigmote/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers may be stored: never renumber. */
typedef enum sigmote_curve_id { SIGMOTE_SECP256K1 = 1, SIGMOTE_P256 = 2 } sigmote_curve_id;

typedef enum sigmote_message_hash {
    SIGMOTE_MESSAGE_SHA256 = 1,
    SIGMOTE_MESSAGE_KECCAK256 = 2
} sigmote_message_hash;

/* Big-endian. Every provider gives a low `s`, and the recovery id that goes with it. */
typedef struct sigmote_signature {
    uint8_t r[32];
    uint8_t s[32];
    uint8_t recovery_id; /* Bit 0: the nonce point's y is odd. Bit 1: its x is `r` + the order. */
} sigmote_signature;

/* The first member of each provider's own key type, such as `sigmote_software_key`. */
typedef struct sigmote_key sigmote_key;
struct sigmote_key {
    sigmote_curve_id curve;
    uint8_t public_key[65]; /* SEC 1, uncompressed: 4, x, y */
    /* For the provider to fill; either may be NULL. Where `sign_message` is NULL or answers
     * SIGMOTE_ERR_UNSUPPORTED, the SDK hashes the message and calls `sign_digest`. */
    sigmote_status (*sign_digest)(sigmote_key *key, sigmote_signature *out,
                                  const uint8_t digest[32]);
    sigmote_status (*sign_message)(sigmote_key *key, sigmote_signature *out,
                                   sigmote_message_hash hash, const sigmote_source *message);
    /* Optional, for hardware that hashes. An Ethereum transaction that fits `room` is laid out
     * there and goes to `sign_message`; a Sawtooth payload goes to `sha512`. Neither is used
     * where it answers SIGMOTE_ERR_UNSUPPORTED, and `sha512` is never pending. */
    uint8_t *room;
    size_t room_size;
    sigmote_status (*sha512)(sigmote_key *key, uint8_t out[64], const sigmote_source *message);
};

/* Each may answer SIGMOTE_PENDING: call again with the same arguments. `out` is zeroed unless the
 * answer is SIGMOTE_OK. */
SIGMOTE_MUST_USE
sigmote_status sigmote_sign_digest(sigmote_key *key, sigmote_signature *out,
                                   const uint8_t digest[32]);
SIGMOTE_MUST_USE
sigmote_status sigmote_sign_sha256(sigmote_key *key, sigmote_signature *out,
                                   const sigmote_source *message);
SIGMOTE_MUST_USE
sigmote_status sigmote_sign_keccak256(sigmote_key *key, sigmote_signature *out,
                                      const sigmote_source *message);

#ifdef __cplusplus
}
#endif
#endif
