/* The checks that a Fabric peer makes on each block and transaction. What happens once for a
 * configuration or a certificate is left to the caller's `sigmote_block_rules`.
 *
 * Blocks are gathered into a run, so that small ones share a batch:
 *
 *     sigmote_block_run_add(&run, ...);                       for each block
 *     sigmote_block_run_hash(&run, cpu);                      needs no rules: any thread may do it
 *     sigmote_block_identify(judge, &run, first, end);        these three for each stretch that
 *     sigmote_block_verify(verifier, &run, first, end);       ends with the run, or with a block
 *     sigmote_block_decide(judge, &run, first, end);          that has `changes_rules`
 */
#ifndef SIGMOTE_BLOCKS_H
#define SIGMOTE_BLOCKS_H

#include <sigmote/verifier.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_BLOCK_MAX_BYTES 104857600 /* Fabric's own limit for a message */
#define SIGMOTE_BLOCK_MAX_PARTS 500000    /* Transactions, signatures and scopes together */
#define SIGMOTE_BLOCK_MAX_SIGNERS 64      /* Of a block, or endorsers of a transaction */
#define SIGMOTE_BLOCK_MAX_SCOPES 256      /* Of a transaction */
#define SIGMOTE_BLOCK_MAX_RULE_DEPTH 32

typedef sigmote_hash_message sigmote_block_bytes;

typedef enum sigmote_block_format {
    SIGMOTE_BLOCK_MESSAGE, /* common.Block */
    SIGMOTE_BLOCK_STORED   /* As in a peer's block file, after the length */
} sigmote_block_format;

/* Fabric's TxValidationCode, and two of our own. */
typedef enum sigmote_tx_code {
    SIGMOTE_TX_VALID = 0,
    SIGMOTE_TX_BAD_PAYLOAD = 2,
    SIGMOTE_TX_BAD_COMMON_HEADER = 3,
    SIGMOTE_TX_BAD_CREATOR_SIGNATURE = 4,
    SIGMOTE_TX_INVALID_ENDORSER_TRANSACTION = 5,
    SIGMOTE_TX_INVALID_CONFIG_TRANSACTION = 6,
    SIGMOTE_TX_UNSUPPORTED_TX_PAYLOAD = 7,
    SIGMOTE_TX_BAD_PROPOSAL_TXID = 8,
    SIGMOTE_TX_DUPLICATE_TXID = 9,
    SIGMOTE_TX_ENDORSEMENT_POLICY_FAILURE = 10,
    SIGMOTE_TX_MVCC_READ_CONFLICT = 11,
    SIGMOTE_TX_PHANTOM_READ_CONFLICT = 12,
    SIGMOTE_TX_TARGET_CHAIN_NOT_FOUND = 14,
    SIGMOTE_TX_BAD_HEADER_EXTENSION = 19,
    SIGMOTE_TX_BAD_RESPONSE_PAYLOAD = 21,
    SIGMOTE_TX_BAD_RWSET = 22,
    SIGMOTE_TX_ILLEGAL_WRITESET = 23,
    SIGMOTE_TX_INVALID_WRITESET = 24,
    SIGMOTE_TX_INVALID_CHAINCODE = 25,
    SIGMOTE_TX_NOT_VALIDATED = 254,
    SIGMOTE_TX_INVALID_OTHER_REASON = 255,
    SIGMOTE_TX_UNCHECKED = 256,
    SIGMOTE_TX_FLAG_MISMATCH = 257 /* It passes checks that the peer's flag says it failed. */
} sigmote_tx_code;

typedef enum sigmote_signer_kind {
    SIGMOTE_SIGNER_UNREADABLE,
    SIGMOTE_SIGNER_P256,
    SIGMOTE_SIGNER_UNCHECKED /* Its signatures may or may not hold. */
} sigmote_signer_kind;

typedef struct sigmote_block_signer {
    sigmote_signer_kind kind;
    bool is_member;
    uint8_t public_key[65];
    uint8_t name[32]; /* The same for every encoding of one certificate */
} sigmote_block_signer;

typedef enum sigmote_signature_state {
    SIGMOTE_SIGNATURE_PENDING,
    SIGMOTE_SIGNATURE_GOOD,
    SIGMOTE_SIGNATURE_WRONG,
    SIGMOTE_SIGNATURE_HIGH_S,
    SIGMOTE_SIGNATURE_MALFORMED,
    SIGMOTE_SIGNATURE_NO_KEY,
    SIGMOTE_SIGNATURE_UNCHECKED
} sigmote_signature_state;

typedef struct sigmote_block_signature {
    sigmote_block_bytes identity;   /* msp.SerializedIdentity */
    sigmote_block_bytes message[2]; /* For an orderer's, the block's `header` follows these. */
    struct sigmote_block_entry *signer;
    sigmote_signature_state state;
    bool by_consenter; /* BFT: `consenter` stands for the identity. */
    uint32_t consenter;
    sigmote_verify_item item;
} sigmote_block_signature;

/* A chaincode's public state, or one of its collections: each has an endorsement policy. */
typedef struct sigmote_block_scope {
    sigmote_block_bytes chaincode, collection;
    bool sets_key_policy;
} sigmote_block_scope;

typedef struct sigmote_block_transaction {
    sigmote_tx_code code; /* Final after `sigmote_block_decide` */
    sigmote_tx_code peer_flag;
    const char *why;
    const sigmote_block_scope *culprit; /* Whose policy `why` speaks of, if any */
    bool blames_creator;
    bool is_config, is_call, writes_lifecycle;
    sigmote_block_bytes id, channel, nonce;
    sigmote_block_bytes data;    /* Of the payload */
    sigmote_block_bytes results; /* rwset.TxReadWriteSet */
    sigmote_block_bytes proposal[3], proposal_hash;
    size_t first_signature, signature_count; /* The creator's, then the endorsers' */
    size_t first_scope, scope_count;
    sigmote_block_bytes envelope;
    uint8_t id_digest[32], proposal_digest[32];
} sigmote_block_transaction;

typedef enum sigmote_block_verdict {
    SIGMOTE_BLOCK_UNMET,
    SIGMOTE_BLOCK_UNSURE,
    SIGMOTE_BLOCK_MET
} sigmote_block_verdict;

typedef struct sigmote_block {
    uint64_t number;
    sigmote_block_bytes previous_hash, data_hash;
    uint8_t header[81]; /* In ASN.1, as it is hashed and signed */
    size_t header_size;
    uint8_t hash[32], data_digest[32];
    const char *fault; /* What is wrong with it, orderers and neighbours aside; or NULL */
    bool is_config, changes_rules;
    size_t first_transaction, transaction_count;
    size_t first_signature, signature_count; /* The orderers'; the transactions' follow. */
    size_t end_signature;
    /* From `sigmote_block_decide` */
    sigmote_block_verdict ordered;
    bool signatures_hold; /* Of the orderers', none is bad or a stranger's. */
    size_t valid_count, checked_signatures;
} sigmote_block;

/* Start it zeroed. It points into the blocks' bytes, which the caller keeps. */
typedef struct sigmote_block_run {
    sigmote_block *blocks;
    sigmote_block_transaction *transactions;
    sigmote_block_signature *signatures;
    sigmote_block_scope *scopes;
    size_t block_count, transaction_count, signature_count, scope_count;
    size_t block_room, transaction_room, signature_room, scope_room;
    void *scratch;
    size_t scratch_size;
} sigmote_block_run;

/* SIGMOTE_ERR_MALFORMED if this is no block, SIGMOTE_ERR_LIMIT, or SIGMOTE_ERR_SPACE without
 * memory; the run is then as it was. A bad transaction is no error. */
sigmote_status sigmote_block_run_add(sigmote_block_run *run, const uint8_t *data, size_t size,
                                     sigmote_block_format format);
sigmote_status sigmote_block_run_hash(sigmote_block_run *run, sigmote_cpu cpu);
/* Empties it, and keeps its memory for the next blocks. */
void sigmote_block_run_clear(sigmote_block_run *run);
void sigmote_block_run_free(sigmote_block_run *run);

typedef enum sigmote_rule_kind {
    SIGMOTE_RULE_SIGNED_BY, /* Takes the first free signer who is principal number `value`. */
    SIGMOTE_RULE_OUT_OF,    /* `value` of the rules below, each with signers of its own */
    SIGMOTE_RULE_IMPLICIT   /* `value` of the rules below, which may share signers */
} sigmote_rule_kind;

/* A policy is a tree of these, each rule before those below it. */
typedef struct sigmote_block_rule {
    sigmote_rule_kind kind;
    uint32_t value, below;
} sigmote_block_rule;

typedef struct sigmote_block_policy {
    sigmote_tx_code code; /* VALID if it has rules; else INVALID_CHAINCODE or UNCHECKED */
    const sigmote_block_rule *rules;
    size_t rule_count;
} sigmote_block_policy;

/* The channel as it stands. Answers are remembered, and what they point to must last, until
 * `sigmote_block_judge_forget`. A callback that fails should answer as for a stranger. */
typedef struct sigmote_block_rules {
    sigmote_block_bytes channel;
    sigmote_block_policy ordering;
    void *context;
    void (*signer)(void *context, sigmote_block_signer *out, const sigmote_block_bytes *identity);
    void (*consenter)(void *context, sigmote_block_bytes *identity, uint32_t number);
    bool (*is_principal)(void *context, const sigmote_block_bytes *identity, uint32_t principal);
    void (*policy)(void *context, sigmote_block_policy *out, const sigmote_block_scope *scope);
    /* From here on, keys of this chaincode may have policies of their own. */
    void (*key_policy_set)(void *context, const sigmote_block_scope *scope);
} sigmote_block_rules;

typedef struct sigmote_block_judge sigmote_block_judge;

/* NULL without memory. `rules` is read at each use. */
sigmote_block_judge *sigmote_block_judge_new(const sigmote_block_rules *rules);
void sigmote_block_judge_forget(sigmote_block_judge *judge, bool signers_too);
void sigmote_block_judge_free(sigmote_block_judge *judge);

/* Each works on the blocks from `first` up to `end`, and fails only without memory. */
sigmote_status sigmote_block_identify(sigmote_block_judge *judge, sigmote_block_run *run,
                                      size_t first, size_t end);
/* Settles each pending signature. Another engine may do that instead. */
sigmote_status sigmote_block_verify(sigmote_verifier *verifier, sigmote_block_run *run,
                                    size_t first, size_t end);
sigmote_status sigmote_block_decide(sigmote_block_judge *judge, sigmote_block_run *run,
                                    size_t first, size_t end);

/* After `sigmote_block_identify`: whether the transaction's policies would be met if just the
 * endorsements in the mask `good` held. */
sigmote_block_verdict sigmote_block_would_do(sigmote_block_judge *judge,
                                             const sigmote_block_run *run, size_t transaction,
                                             uint64_t good);

#ifdef __cplusplus
}
#endif
#endif
