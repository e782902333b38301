/* The checks that a Fabric peer makes on each block and transaction. What happens once for a
 * configuration or a kind of certificate is left to the caller's `sigmote_block_rules`, and the
 * disk to its `sigmote_block_store`.
 *
 * Blocks are gathered into a run, so that small ones share a batch:
 *
 *     sigmote_block_run_add(&run, ...);                       for each block
 *     sigmote_block_run_hash(&run, cpu);                      needs no rules: any thread may do it
 *     sigmote_block_identify(judge, &run, first, end);        these three for each stretch that
 *     sigmote_block_verify(verifier, &run, first, end);       ends with the run, or with a block
 *     sigmote_block_decide(judge, state, &run, first, end);   that has `changes_rules`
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
#define SIGMOTE_BLOCK_MAX_KEYS 2000000    /* Read or written in one block */
#define SIGMOTE_BLOCK_MAX_SIGNERS 64      /* Of a block, or endorsers of a transaction */
#define SIGMOTE_BLOCK_MAX_SCOPES 256      /* Of a transaction */
#define SIGMOTE_BLOCK_MAX_RULE_DEPTH 32

typedef sigmote_hash_message sigmote_block_bytes;

typedef enum sigmote_block_format {
    SIGMOTE_BLOCK_MESSAGE, /* common.Block */
    SIGMOTE_BLOCK_STORED   /* As in a peer's block file, after the length */
} sigmote_block_format;

/* Fabric's TxValidationCode, and three of our own. */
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
    SIGMOTE_TX_FLAG_MISMATCH = 257, /* It passes checks that the peer's flag says it failed. */
    SIGMOTE_TX_NO_FLAG = 258        /* An orderer's blocks have none. */
} sigmote_tx_code;

typedef enum sigmote_signer_kind {
    SIGMOTE_SIGNER_UNREADABLE,
    SIGMOTE_SIGNER_P256,
    SIGMOTE_SIGNER_ED25519, /* Its key takes 32 bytes. The rules verify for this and the next. */
    SIGMOTE_SIGNER_OTHER,
    SIGMOTE_SIGNER_UNCHECKED /* Its signatures may or may not hold. */
} sigmote_signer_kind;

typedef struct sigmote_block_signer {
    sigmote_signer_kind kind;
    bool is_member;
    uint8_t public_key[65];
    uint8_t name[32]; /* The same for every encoding of one certificate */
    uint32_t family;  /* The number of the family that vouched for it, or 0 */
} sigmote_block_signer;

/* Certificates of one MSP that differ only in what is each member's own: key, serial number, dates,
 * names other than organisational units, and Fabric CA's attributes. Once the rules have accepted
 * one of them, the others need only these checks. */
typedef struct sigmote_block_family {
    uint32_t number; /* 0 until the rules have accepted one */
    sigmote_block_signer issuer;
    int64_t first_start, last_start; /* When a certificate may begin, in Unix seconds */
    sigmote_block_bytes revoked;     /* Serial numbers of 32 bytes each, big-endian, in order */
} sigmote_block_family;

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
    sigmote_block_bytes value;      /* The signature as it was written */
    struct sigmote_block_member *member;
    sigmote_signature_state state;
    bool by_consenter; /* BFT: `consenter` stands for the identity. */
    uint32_t consenter;
    sigmote_verify_item item;
} sigmote_block_signature;

/* A chaincode's public state, or one of its collections: each has an endorsement policy. */
typedef struct sigmote_block_scope {
    sigmote_block_bytes chaincode, collection;
    sigmote_block_bytes set; /* kvrwset.KVRWSet, or else HashedRWSet */
    bool is_hashed, sets_key_policy;
} sigmote_block_scope;

typedef enum sigmote_block_verdict {
    SIGMOTE_BLOCK_UNMET,
    SIGMOTE_BLOCK_UNSURE,
    SIGMOTE_BLOCK_MET
} sigmote_block_verdict;

typedef struct sigmote_block_transaction {
    sigmote_tx_code code; /* Final after `sigmote_block_decide` */
    sigmote_tx_code peer_flag;
    const char *why;
    const sigmote_block_scope *culprit; /* Whose policy `why` speaks of, if any */
    bool blames_creator;
    bool is_endorsed; /* Its creator and all its policies are proven. */
    bool is_in_doubt; /* A check before the one that gave `code` could not be made. */
    sigmote_block_verdict took_effect;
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
    bool sets_key_policy; /* In any of its blocks */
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
    uint64_t lifetime; /* A collection's `block_to_live` */
} sigmote_block_policy;

/* A signature, with the parts of what it covers. */
typedef struct sigmote_block_signed {
    sigmote_block_bytes identity, message[3], value;
} sigmote_block_signed;

/* The channel as it stands. Answers are remembered, and what they point to must last as long as the
 * judge. A callback that fails should answer as for a stranger. */
typedef struct sigmote_block_rules {
    sigmote_block_bytes channel;
    sigmote_block_policy ordering;
    void *context;
    /* `family` may be NULL. Fill it in only if this identity is a member. */
    void (*signer)(void *context, sigmote_block_signer *out, sigmote_block_family *family,
                   const sigmote_block_bytes *identity);
    void (*consenter)(void *context, sigmote_block_bytes *identity, uint32_t number);
    sigmote_signature_state (*verify)(void *context, const sigmote_block_signer *signer,
                                      const sigmote_block_signed *what);
    bool (*is_principal)(void *context, const sigmote_block_signer *signer,
                         const sigmote_block_bytes *identity, uint32_t principal);
    void (*policy)(void *context, sigmote_block_policy *out, const sigmote_block_scope *scope);
    /* `number` is one that the store gave. */
    void (*key_policy)(void *context, sigmote_block_policy *out, uint32_t number);
} sigmote_block_rules;

#define SIGMOTE_BLOCK_KEY_EXISTS 1
#define SIGMOTE_BLOCK_KEY_UNSURE 2        /* An unchecked transaction may have written it. */
#define SIGMOTE_BLOCK_KEY_POLICY_UNSURE 4 /* Or changed its policy */

/* What is kept of a key of the world state. Its value is not needed. */
typedef struct sigmote_block_key {
    uint64_t block;
    uint32_t transaction, policy; /* 0 for no policy of its own */
    uint32_t flags, name_size;    /* Without flags, there is no such key. */
} sigmote_block_key;

/* What the blocks so far have left behind. A key's name starts with bytes that stand for its scope,
 * so the keys of a scope lie together in their order. */
typedef struct sigmote_block_store {
    size_t cache_bytes; /* Between blocks, no more than this is kept in memory. */
    bool is_resumed;    /* It held something before the state was made. */
    /* The next four are kept up to date by `sigmote_block_decide`. */
    bool is_whole; /* Every block from block 0 on has been seen. */
    bool has_key_policies;
    uint64_t height;
    uint8_t last_hash[32];
    void *context;
    bool (*has_id)(void *context, const uint8_t *id);
    void (*add_ids)(void *context, const uint8_t *ids, size_t count); /* 32 bytes each, in order */
    void (*get_key)(void *context, sigmote_block_key *out, const sigmote_block_bytes *name);
    /* The names follow one another. */
    void (*put_keys)(void *context, const sigmote_block_key *keys, const uint8_t *names,
                     size_t count);
    /* Whether a kvrwset.RangeQueryInfo would have the same result now */
    sigmote_block_verdict (*range_holds)(void *context, const sigmote_block_bytes *prefix,
                                         const sigmote_block_bytes *query);
    /* Above 0, and the same for the same bytes */
    uint32_t (*number_policy)(void *context, const sigmote_block_bytes *policy);
} sigmote_block_store;

typedef struct sigmote_block_state sigmote_block_state;

/* A cache in front of the store. NULL without memory. */
sigmote_block_state *sigmote_block_state_new(sigmote_block_store *store);
/* Hands the store all that it lacks. */
sigmote_status sigmote_block_state_flush(sigmote_block_state *state);
void sigmote_block_state_free(sigmote_block_state *state);

typedef struct sigmote_block_judge sigmote_block_judge;

/* NULL without memory. `rules` is read at each use. The verifier is for P-256. */
sigmote_block_judge *sigmote_block_judge_new(const sigmote_block_rules *rules,
                                             sigmote_verifier *verifier);
/* Forgets the chaincodes' policies. */
void sigmote_block_judge_forget(sigmote_block_judge *judge);
void sigmote_block_judge_free(sigmote_block_judge *judge);

/* Each works on the blocks from `first` up to `end`, and fails only without memory. */
sigmote_status sigmote_block_identify(sigmote_block_judge *judge, sigmote_block_run *run,
                                      size_t first, size_t end);
/* Settles each pending signature. Another engine may do that instead. */
sigmote_status sigmote_block_verify(sigmote_verifier *verifier, sigmote_block_run *run,
                                    size_t first, size_t end);
sigmote_status sigmote_block_decide(sigmote_block_judge *judge, sigmote_block_state *state,
                                    sigmote_block_run *run, size_t first, size_t end);

/* After `sigmote_block_identify`: whether the transaction's policies would be met if just the
 * endorsements in the mask `good` held. Unsure wherever keys may have policies of their own. */
sigmote_block_verdict sigmote_block_would_do(sigmote_block_judge *judge, sigmote_block_state *state,
                                             const sigmote_block_run *run, size_t transaction,
                                             uint64_t good);

/* Whether signatures from outside a block, such as the admins' on a change of configuration, meet a
 * policy. Not between `sigmote_block_identify` and `sigmote_block_decide`. */
sigmote_status sigmote_block_approves(sigmote_block_judge *judge, sigmote_block_verdict *out,
                                      const sigmote_block_policy *policy,
                                      const sigmote_block_signed *signatures, size_t count);

#ifdef __cplusplus
}
#endif
#endif
