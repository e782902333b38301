#include "base/bytes.h"
#include <sigmote/eth_tx.h>

static sigmote_status expect_end(const sigmote_rlp_item *list) {
    return list->size == 0 ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED;
}

static sigmote_status read_word(sigmote_rlp_item *list, uint8_t word[32]) {
    return sigmote_rlp_next_number(list, word, 32);
}

static sigmote_status check_access(sigmote_rlp_item *entry) {
    uint8_t unused[32];
    sigmote_rlp_item keys;
    TRY(sigmote_rlp_next_fixed(entry, unused, 20));
    TRY(sigmote_rlp_next_list(entry, &keys));
    while (keys.size > 0) {
        TRY(sigmote_rlp_next_fixed(&keys, unused, 32));
    }
    return expect_end(entry);
}

/* Only the sizes: a node skips an authorization with a bad signature and keeps the transaction. */
static sigmote_status check_authorization(sigmote_rlp_item *entry) {
    uint8_t unused[32];
    TRY(read_word(entry, unused));
    TRY(sigmote_rlp_next_fixed(entry, unused, 20));
    TRY(sigmote_rlp_next_number(entry, unused, 8));
    TRY(sigmote_rlp_next_number(entry, unused, 1));
    TRY(read_word(entry, unused));
    TRY(read_word(entry, unused));
    return expect_end(entry);
}

static sigmote_status read_entries(sigmote_rlp_item *fields, sigmote_source *out,
                                   sigmote_status (*check)(sigmote_rlp_item *entry)) {
    sigmote_rlp_item entries;
    TRY(sigmote_rlp_next_list(fields, &entries));
    *out = sigmote_source_buffer(entries.data, entries.size);
    while (entries.size > 0) {
        sigmote_rlp_item entry;
        TRY(sigmote_rlp_next_list(&entries, &entry));
        TRY(check(&entry));
    }
    return SIGMOTE_OK;
}

/* The fields that every type has, from the nonce to the call data. */
static sigmote_status read_common(sigmote_rlp_item *fields, sigmote_eth_tx *tx) {
    sigmote_rlp_item item;
    TRY(sigmote_rlp_next_u64(fields, &tx->nonce));
    if (tx->type >= SIGMOTE_ETH_TX_DYNAMIC_FEE) {
        TRY(read_word(fields, tx->priority_fee.bytes));
    }
    TRY(read_word(fields, tx->max_fee.bytes));
    TRY(sigmote_rlp_next_u64(fields, &tx->gas));
    TRY(sigmote_rlp_next_bytes(fields, &item));
    tx->create = item.size == 0;
    if (!tx->create && item.size != sizeof tx->to) {
        return SIGMOTE_ERR_MALFORMED;
    }
    memcpy(tx->to, item.data, item.size);
    TRY(read_word(fields, tx->value.bytes));
    TRY(sigmote_rlp_next_bytes(fields, &item));
    tx->data = sigmote_source_buffer(item.data, item.size);
    return SIGMOTE_OK;
}

static sigmote_status read_legacy(sigmote_rlp_item *fields, sigmote_eth_tx *tx, uint8_t *parity) {
    uint8_t v[9];
    TRY(read_common(fields, tx));
    TRY(sigmote_rlp_next_number(fields, v, sizeof v));
    uint64_t low = load_be64(v + 1);
    *parity = (uint8_t)(~low & 1);
    if (v[0] == 0 && low < 35) {
        tx->unprotected = true;
        return low == 27 || low == 28 ? SIGMOTE_OK : SIGMOTE_ERR_SIGNATURE;
    }
    uint64_t high = v[0] - (uint64_t)(low < 35);
    tx->chain_id = high << 63 | (low - 35) >> 1;
    return high <= 1 ? SIGMOTE_OK : SIGMOTE_ERR_RANGE;
}

static sigmote_status read_typed(sigmote_rlp_item *fields, sigmote_eth_tx *tx, uint8_t *parity) {
    TRY(sigmote_rlp_next_u64(fields, &tx->chain_id));
    TRY(read_common(fields, tx));
    TRY(read_entries(fields, &tx->access_list, check_access));
    if (tx->type == SIGMOTE_ETH_TX_SET_CODE) {
        TRY(read_entries(fields, &tx->authorizations, check_authorization));
        if (tx->create || tx->authorizations.size == 0) {
            return SIGMOTE_ERR_MALFORMED;
        }
    }
    TRY(sigmote_rlp_next_number(fields, parity, 1));
    return *parity <= 1 ? SIGMOTE_OK : SIGMOTE_ERR_SIGNATURE;
}

static sigmote_status decode(sigmote_eth_tx *tx, sigmote_signature *signature, const uint8_t *raw,
                             size_t size) {
    sigmote_rlp_item fields;
    if (size > 0 && raw[0] < 0x80) {
        if (raw[0] != SIGMOTE_ETH_TX_ACCESS_LIST && raw[0] != SIGMOTE_ETH_TX_DYNAMIC_FEE &&
            raw[0] != SIGMOTE_ETH_TX_SET_CODE) {
            return SIGMOTE_ERR_UNSUPPORTED;
        }
        tx->type = (sigmote_eth_tx_type)raw[0];
        TRY(sigmote_rlp_open(&fields, raw + 1, size - 1));
        TRY(read_typed(&fields, tx, &signature->recovery_id));
    } else {
        TRY(sigmote_rlp_open(&fields, raw, size));
        TRY(read_legacy(&fields, tx, &signature->recovery_id));
    }
    TRY(read_word(&fields, signature->r));
    TRY(read_word(&fields, signature->s));
    return expect_end(&fields);
}

sigmote_status sigmote_eth_tx_decode(sigmote_eth_tx *tx, sigmote_signature *signature,
                                     const uint8_t *raw, size_t size) {
    *tx = (sigmote_eth_tx){0};
    sigmote_status status = decode(tx, signature, raw, size);
    if (status != SIGMOTE_OK) {
        *tx = (sigmote_eth_tx){0};
        *signature = (sigmote_signature){0};
    }
    return status;
}
