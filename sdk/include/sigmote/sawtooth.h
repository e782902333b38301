/* Hyperledger Sawtooth transactions and batches, of any family. See docs/operate/ledgers.md. */
#ifndef SIGMOTE_SAWTOOTH_H
#define SIGMOTE_SAWTOOTH_H

#include <sigmote/key.h>
#include <sigmote/window.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both are lower-case hex; the sizes count a terminator. */
#define SIGMOTE_SAWTOOTH_ADDRESS_SIZE 71
#define SIGMOTE_SAWTOOTH_ID_SIZE 129

/* The usual address: 6 digits of the family's SHA-512, then the last 64 of the name's. */
void sigmote_sawtooth_address(char out[SIGMOTE_SAWTOOTH_ADDRESS_SIZE], const char *family,
                              const void *name, size_t size);

typedef struct sigmote_sawtooth_list {
    const char *const *items;
    size_t count;
} sigmote_sawtooth_list;

/* Start it zeroed. All that it points to is kept by reference until the batch has been sent. */
typedef struct sigmote_sawtooth_tx {
    sigmote_key *signer; /* On secp256k1, and able to sign a digest. */
    const char *family;
    const char *version;
    sigmote_sawtooth_list inputs;       /* Addresses that it may read, or their beginnings. */
    sigmote_sawtooth_list outputs;      /* Those that it may write. */
    sigmote_sawtooth_list dependencies; /* Ids; an earlier transaction's `id` may be unset yet. */
    const char *nonce; /* Or NULL. A validator runs equal transactions only once. */
    sigmote_source payload;

    /* Set by signing. To sign it again after a change, empty `id`. */
    char id[SIGMOTE_SAWTOOTH_ID_SIZE];
    uint8_t batcher[33];
    uint8_t payload_hash[64];
    sigmote_source encoded; /* Set by `adopt`, in place of all that comes before `id`. */
} sigmote_sawtooth_tx;

/* A validator commits all of a batch's transactions, in order, or none. */
typedef struct sigmote_sawtooth_batch {
    sigmote_key *batcher;
    sigmote_sawtooth_tx *transactions;
    size_t count;
    char id[SIGMOTE_SAWTOOTH_ID_SIZE]; /* Set by signing. */
} sigmote_sawtooth_batch;

/* Signs each transaction that has no id yet, in order, and then the batch. After SIGMOTE_PENDING,
 * call again. SIGMOTE_ERR_ARGUMENT for what a validator would refuse: no transaction, one twice,
 * one meant for another batcher, or an address or a dependency that is not one. */
SIGMOTE_MUST_USE
sigmote_status sigmote_sawtooth_batch_sign(sigmote_sawtooth_batch *batch);

/* A BatchList of one signed batch, as the REST API takes it. Several in a row are one list. */
void sigmote_sawtooth_batch_write(sigmote_sink *sink, const sigmote_sawtooth_batch *batch);

/* The same, reading only those parts of the payloads that the window shows. */
void sigmote_sawtooth_batch_show(sigmote_window *window, const sigmote_sawtooth_batch *batch);

/* Where the batcher is another machine: the device signs and writes a transaction for the batcher's
 * compressed public key, and the batcher adopts those bytes, which it keeps by reference. */
SIGMOTE_MUST_USE
sigmote_status sigmote_sawtooth_tx_sign(sigmote_sawtooth_tx *tx, const uint8_t batcher[33]);
void sigmote_sawtooth_tx_write(sigmote_sink *sink, const sigmote_sawtooth_tx *tx);
sigmote_status sigmote_sawtooth_tx_adopt(sigmote_sawtooth_tx *tx, const uint8_t *data, size_t size);

/* The IntKey family: named counters from 0 to 2^32 - 1. */

#define SIGMOTE_INTKEY_NAME_MAX 20

/* What an IntKey transaction points to. It must stay where it is. */
typedef struct sigmote_intkey {
    char address[SIGMOTE_SAWTOOTH_ADDRESS_SIZE];
    const char *addresses[1];
    uint8_t payload[48];
} sigmote_intkey;

/* Starts `tx` afresh, leaving `signer`, `nonce` and `dependencies` to the caller. `verb` is "set",
 * "inc" or "dec"; `name` is up to SIGMOTE_INTKEY_NAME_MAX bytes of UTF-8. */
sigmote_status sigmote_intkey_prepare(sigmote_intkey *intkey, sigmote_sawtooth_tx *tx,
                                      const char *verb, const char *name, uint32_t value);

/* The value of `name` in the state at its address. */
sigmote_status sigmote_intkey_value(uint32_t *value, const uint8_t *state, size_t size,
                                    const char *name);

#ifdef __cplusplus
}
#endif
#endif
