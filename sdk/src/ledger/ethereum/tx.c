#include "ledger/ethereum/digest.h"
#include <sigmote/eth_tx.h>

static sigmote_status check_fields(const sigmote_eth_tx *tx) {
    bool legacy = tx->type == SIGMOTE_ETH_TX_LEGACY;
    bool set_code = tx->type == SIGMOTE_ETH_TX_SET_CODE;
    if ((unsigned)tx->type > SIGMOTE_ETH_TX_DYNAMIC_FEE && !set_code) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    bool wrong = (legacy ? tx->access_list.size != 0 : tx->unprotected) ||
                 (tx->unprotected && tx->chain_id != 0) ||
                 set_code != (tx->authorizations.size != 0) || (set_code && tx->create);
    return wrong ? SIGMOTE_ERR_ARGUMENT : SIGMOTE_OK;
}

static void write_word(sigmote_sink *sink, const uint8_t word[32]) {
    sigmote_rlp_write_number(sink, word, 32);
}

static void write_entries(sigmote_sink *sink, const sigmote_source *entries) {
    sigmote_rlp_write_list(sink, entries->size);
    sigmote_sink_copy(sink, entries);
}

/* EIP-155's 35 + 2 * chain id + parity, which can take 66 bits. */
static void write_protected_v(sigmote_sink *sink, uint64_t chain_id, uint8_t parity) {
    uint8_t v[9];
    uint64_t low = (chain_id << 1) + 35 + parity;
    v[0] = (uint8_t)((chain_id >> 63) + (low < chain_id << 1));
    store_be64(v + 1, low);
    sigmote_rlp_write_number(sink, v, sizeof v);
}

static void write_signature(sigmote_sink *sink, const sigmote_eth_tx *tx,
                            const sigmote_signature *signature) {
    if (signature->recovery_id > 1) {
        sigmote_sink_fail(sink, SIGMOTE_ERR_SIGNATURE);
    } else if (tx->type == SIGMOTE_ETH_TX_LEGACY && !tx->unprotected) {
        write_protected_v(sink, tx->chain_id, signature->recovery_id);
    } else {
        sigmote_rlp_write_u64(sink, (tx->unprotected ? 27U : 0U) + signature->recovery_id);
    }
    write_word(sink, signature->r);
    write_word(sink, signature->s);
}

static void write_fields(sigmote_sink *sink, const sigmote_eth_tx *tx,
                         const sigmote_signature *signature) {
    bool typed = tx->type != SIGMOTE_ETH_TX_LEGACY;
    if (typed) {
        sigmote_rlp_write_u64(sink, tx->chain_id);
    }
    sigmote_rlp_write_u64(sink, tx->nonce);
    if (tx->type >= SIGMOTE_ETH_TX_DYNAMIC_FEE) {
        write_word(sink, tx->priority_fee.bytes);
    }
    write_word(sink, tx->max_fee.bytes);
    sigmote_rlp_write_u64(sink, tx->gas);
    sigmote_rlp_write_bytes(sink, tx->to, tx->create ? 0 : sizeof tx->to);
    write_word(sink, tx->value.bytes);
    sigmote_rlp_write_source(sink, &tx->data);
    if (typed) {
        write_entries(sink, &tx->access_list);
    }
    if (tx->type == SIGMOTE_ETH_TX_SET_CODE) {
        write_entries(sink, &tx->authorizations);
    }
    if (signature != NULL) {
        write_signature(sink, tx, signature);
    } else if (!typed && !tx->unprotected) {
        sigmote_rlp_write_u64(sink, tx->chain_id);
        sigmote_rlp_write_u64(sink, 0);
        sigmote_rlp_write_u64(sink, 0);
    }
}

sigmote_status sigmote_eth_tx_write(sigmote_sink *sink, const sigmote_eth_tx *tx,
                                    const sigmote_signature *signature) {
    sigmote_sink counter = {.status = check_fields(tx)};
    write_fields(&counter, tx, signature);
    sigmote_sink_fail(sink, counter.status);
    if (tx->type != SIGMOTE_ETH_TX_LEGACY) {
        sigmote_sink_byte(sink, (uint8_t)tx->type);
    }
    sigmote_rlp_write_list(sink, counter.size);
    write_fields(sink, tx, signature);
    return sink->status;
}

sigmote_status sigmote_eth_tx_hash(uint8_t out[32], const sigmote_eth_tx *tx,
                                   const sigmote_signature *signature) {
    sigmote_keccak_context keccak;
    sigmote_keccak256_init(&keccak);
    sigmote_sink sink = sigmote_keccak256_sink(&keccak);
    sigmote_eth_tx_write(&sink, tx, signature);
    return finish_digest(out, &sink);
}

sigmote_status sigmote_eth_tx_digest(uint8_t out[32], const sigmote_eth_tx *tx) {
    return sigmote_eth_tx_hash(out, tx, NULL);
}

sigmote_status sigmote_eth_tx_sign(sigmote_key *key, sigmote_signature *signature,
                                   const sigmote_eth_tx *tx) {
    uint8_t digest[32];
    *signature = (sigmote_signature){0};
    if (key->room != NULL && key->sign_message != NULL && key->curve == SIGMOTE_SECP256K1) {
        sigmote_sink sink = sigmote_sink_buffer(key->room, key->room_size);
        if (sigmote_eth_tx_write(&sink, tx, NULL) == SIGMOTE_OK) {
            sigmote_source message = sigmote_source_buffer(key->room, sink.size);
            sigmote_status status =
                key->sign_message(key, signature, SIGMOTE_MESSAGE_KECCAK256, &message);
            if (status != SIGMOTE_ERR_UNSUPPORTED) {
                return status;
            }
        }
    }
    TRY(sigmote_eth_tx_digest(digest, tx));
    return sigmote_eth_sign_digest(key, signature, digest);
}

sigmote_status sigmote_eth_tx_sign_into(sigmote_key *key, uint8_t *out, size_t *size,
                                        const sigmote_eth_tx *tx) {
    sigmote_signature signature;
    sigmote_sink sink = sigmote_sink_buffer(out, *size);
    sigmote_status status = sigmote_eth_tx_sign(key, &signature, tx);
    if (status == SIGMOTE_OK) {
        status = sigmote_eth_tx_write(&sink, tx, &signature);
    }
    if (status != SIGMOTE_PENDING) {
        *size = status == SIGMOTE_OK ? sink.size : 0;
    }
    return status;
}

sigmote_status sigmote_eth_tx_sender(uint8_t out[20], const sigmote_eth_tx *tx,
                                     const sigmote_signature *signature) {
    uint8_t digest[32];
    memset(out, 0, 20);
    TRY(sigmote_eth_tx_digest(digest, tx));
    return sigmote_eth_recover(out, signature, digest);
}
