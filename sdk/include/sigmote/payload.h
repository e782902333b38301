/* A payload that a device signs and anyone may carry to a Payloads contract. See
 * docs/device/ethereum.md.
 */
#ifndef SIGMOTE_PAYLOAD_H
#define SIGMOTE_PAYLOAD_H

#include <sigmote/key.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sigmote_payload {
    uint64_t chain_id;
    uint8_t contract[20];
    sigmote_source data;
    uint64_t nonce;    /* The contract takes each once, in any order. */
    uint64_t deadline; /* The last second, since 1970 UTC, in which it may be accepted. */
} sigmote_payload;

/* The EIP-712 hash that each signer signs. */
sigmote_status sigmote_payload_digest(uint8_t out[32], const sigmote_payload *payload);

/* r, s and v, as the contract takes them. May answer SIGMOTE_PENDING. */
SIGMOTE_MUST_USE
sigmote_status sigmote_payload_sign(sigmote_key *key, uint8_t out[65],
                                    const sigmote_payload *payload);

#ifdef __cplusplus
}
#endif
#endif
