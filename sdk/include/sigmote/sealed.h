/* Batches that only the holder of one key can read. See docs/operate/privacy.md.
 *
 *     sigmote_sealer_init(&sealer, recipient, &entropy);
 *     config.wrapper = &sealer.wrapper;
 */
#ifndef SIGMOTE_SEALED_H
#define SIGMOTE_SEALED_H

#include <sigmote/client.h>
#include <sigmote/ecdsa.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_SEALED_OVERHEAD 86
#define SIGMOTE_RECIPIENT_ID_SIZE 4

/* It points to itself, so it must stay where it was made. */
typedef struct sigmote_sealer {
    sigmote_wrapper wrapper;
    sigmote_entropy entropy;
    uint8_t recipient[65];
} sigmote_sealer;

/* SIGMOTE_ERR_KEY unless `recipient` is a point of P-256. `entropy` is copied. It must be fit for
 * keys, as `sigmote_random_entropy` is; while it fails, nothing is sent. */
sigmote_status sigmote_sealer_init(sigmote_sealer *sealer, const uint8_t recipient[65],
                                   const sigmote_entropy *entropy);

/* Seals a batch of rows in place. It needs room for SIGMOTE_SEALED_OVERHEAD more bytes, and is left
 * as it was on failure. */
sigmote_status sigmote_batch_seal(const sigmote_sealer *sealer, uint8_t *batch, size_t *size);

/* Turns a sealed batch back into its batch of rows, in place. SIGMOTE_ERR_KEY, with the batch as it
 * was, if it names another key. SIGMOTE_ERR_TAG if it does not decrypt. */
sigmote_status sigmote_batch_unseal(const sigmote_software_key *key, uint8_t *batch, size_t *size);

/* The same in two steps. The secret opens this batch alone, so a proof may carry it. */
sigmote_status sigmote_batch_secret(uint8_t secret[32], const sigmote_software_key *key,
                                    const uint8_t *batch, size_t size);
sigmote_status sigmote_batch_unseal_with(const uint8_t secret[32], uint8_t *batch, size_t *size);

/* The id of the key that a sealed batch names, and that of a key. */
sigmote_status sigmote_batch_recipient(uint8_t id[4], const uint8_t *batch, size_t size);
void sigmote_recipient_id(uint8_t id[4], const uint8_t public_key[65]);

#ifdef __cplusplus
}
#endif
#endif
