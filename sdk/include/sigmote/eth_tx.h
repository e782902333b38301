/* Ethereum transactions: legacy, EIP-155, EIP-2930, EIP-1559 and EIP-7702.
 *
 * Signing and writing are apart, and both stream the call data, so a device keeps only the 65 bytes
 * of a signature between the two and can write the same transaction as often as it needs. */
#ifndef SIGMOTE_ETH_TX_H
#define SIGMOTE_ETH_TX_H

#include <sigmote/eth_account.h>
#include <sigmote/rlp.h>
#include <sigmote/u256.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sigmote_eth_tx_type {
    SIGMOTE_ETH_TX_LEGACY = 0,
    SIGMOTE_ETH_TX_ACCESS_LIST = 1, /* EIP-2930 */
    SIGMOTE_ETH_TX_DYNAMIC_FEE = 2, /* EIP-1559 */
    SIGMOTE_ETH_TX_SET_CODE = 4     /* EIP-7702 */
} sigmote_eth_tx_type;

/* Zero what is not used. Data in a field that the type lacks gives SIGMOTE_ERR_ARGUMENT, except for
 * `priority_fee`, which the first two types ignore. */
typedef struct sigmote_eth_tx {
    uint64_t chain_id;
    uint64_t nonce;
    uint64_t gas;
    sigmote_u256 max_fee; /* In wei for each unit of gas; the gas price of the first two types. */
    sigmote_u256 priority_fee;
    sigmote_u256 value;
    uint8_t to[20];
    sigmote_eth_tx_type type;
    bool create; /* `data` creates a contract, and `to` is not used. */
    bool
        unprotected; /* Legacy without a chain id, so valid on every chain. Most nodes refuse it. */
    sigmote_source data;
    sigmote_source access_list;    /* what sigmote_eth_access_write wrote, once for each entry */
    sigmote_source authorizations; /* likewise, from sigmote_eth_authorization_write */
} sigmote_eth_tx;

/* The hash that the sender signs. */
sigmote_status sigmote_eth_tx_digest(uint8_t out[32], const sigmote_eth_tx *tx);

/* May answer SIGMOTE_PENDING. */
SIGMOTE_MUST_USE
sigmote_status sigmote_eth_tx_sign(sigmote_key *key, sigmote_signature *signature,
                                   const sigmote_eth_tx *tx);

/* Writes what eth_sendRawTransaction takes or, for a NULL signature, what the digest is taken of.
 * Returns the sink's status. */
sigmote_status sigmote_eth_tx_write(sigmote_sink *sink, const sigmote_eth_tx *tx,
                                    const sigmote_signature *signature);

/* Signs and writes in one step, where the whole transaction fits in RAM. `*size` is the room in
 * `out` before, and the size of the transaction after SIGMOTE_OK. May answer SIGMOTE_PENDING. */
SIGMOTE_MUST_USE
sigmote_status sigmote_eth_tx_sign_into(sigmote_key *key, uint8_t *out, size_t *size,
                                        const sigmote_eth_tx *tx);

/* The hash by which nodes know the signed transaction. */
sigmote_status sigmote_eth_tx_hash(uint8_t out[32], const sigmote_eth_tx *tx,
                                   const sigmote_signature *signature);

/* Reads a signed transaction, in its canonical form only. The sources of `tx` point into `raw`.
 * Other types, such as blobs, give SIGMOTE_ERR_UNSUPPORTED. */
sigmote_status sigmote_eth_tx_decode(sigmote_eth_tx *tx, sigmote_signature *signature,
                                     const uint8_t *raw, size_t size);

sigmote_status sigmote_eth_tx_sender(uint8_t out[20], const sigmote_eth_tx *tx,
                                     const sigmote_signature *signature);

/* One entry of an access list: an address and `count` storage keys of 32 bytes each. */
void sigmote_eth_access_write(sigmote_sink *sink, const uint8_t address[20], const uint8_t *keys,
                              size_t count);

/* EIP-7702: lets the code at `address` act for the signer. Chain id 0 means every chain. */
typedef struct sigmote_eth_authorization {
    uint64_t chain_id;
    uint64_t nonce;
    uint8_t address[20];
    sigmote_signature signature;
} sigmote_eth_authorization;

void sigmote_eth_authorization_digest(uint8_t out[32],
                                      const sigmote_eth_authorization *authorization);

/* Fills in the signature. May answer SIGMOTE_PENDING. */
SIGMOTE_MUST_USE
sigmote_status sigmote_eth_authorization_sign(sigmote_key *key,
                                              sigmote_eth_authorization *authorization);

void sigmote_eth_authorization_write(sigmote_sink *sink,
                                     const sigmote_eth_authorization *authorization);

#ifdef __cplusplus
}
#endif
#endif
