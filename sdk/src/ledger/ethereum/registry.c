#include "ledger/ethereum/registry.h"
#include "base/bytes.h"

enum { SELECTOR = 4, WORD = 32, SUBMIT_PREFIX = SELECTOR + 2 * WORD };

/* The two calls have a fixed shape, so a device need not link the general ABI codec for them. */
#define SUBMIT 0xef7fa71bU         /* submit(bytes) */
#define STANDING 0x61ae4eb8U       /* standing(address,bytes16) */
#define NOT_REGISTERED 0xaba47339U /* NotRegistered() */
#define REVOKED 0x44825a4bU        /* Revoked() */
#define OUT_OF_ORDER 0x506c73bdU   /* OutOfOrder(uint64,bytes24) */

static sigmote_status read_submit(const sigmote_source *source, uint8_t *out, size_t offset,
                                  size_t size) {
    const sigmote_source *batch = source->context;
    memset(out, 0, size);
    if (offset < SUBMIT_PREFIX) {
        uint8_t prefix[SUBMIT_PREFIX] = {0};
        store_be32(prefix, SUBMIT);
        prefix[SELECTOR + WORD - 1] = WORD;
        store_be64(prefix + SUBMIT_PREFIX - 8, batch->size);
        size_t part = min_size(size, SUBMIT_PREFIX - offset);
        memcpy(out, prefix + offset, part);
        out += part;
        size -= part;
        offset = SUBMIT_PREFIX;
    }
    offset = min_size(offset - SUBMIT_PREFIX, batch->size);
    return sigmote_source_read(batch, out, offset, min_size(size, batch->size - offset));
}

sigmote_source sigmote_registry_submit(const sigmote_source *batch) {
    size_t words = (batch->size + WORD - 1) / WORD;
    return (sigmote_source){
        .read = read_submit, .context = batch, .size = SUBMIT_PREFIX + words * WORD};
}

uint64_t sigmote_registry_gas(size_t batch_size) {
    return 180000 + 66 * (uint64_t)batch_size;
}

void sigmote_registry_standing_call(uint8_t out[REGISTRY_STANDING_CALL_SIZE],
                                    const uint8_t address[20],
                                    const uint8_t stream[SIGMOTE_STREAM_ID_SIZE]) {
    memset(out, 0, REGISTRY_STANDING_CALL_SIZE);
    store_be32(out, STANDING);
    memcpy(out + SELECTOR + WORD - 20, address, 20);
    memcpy(out + SELECTOR + WORD, stream, SIGMOTE_STREAM_ID_SIZE);
}

sigmote_status sigmote_registry_standing(sigmote_status *standing, sigmote_head *head,
                                         const uint8_t *result, size_t size) {
    static const sigmote_status by_state[] = {SIGMOTE_ERR_NOT_REGISTERED, SIGMOTE_OK,
                                              SIGMOTE_ERR_REVOKED};
    *standing = SIGMOTE_ERR_NOT_REGISTERED;
    *head = (sigmote_head){0};
    if (size != REGISTRY_STANDING_SIZE || result[2 * WORD - 1] > 2) {
        return SIGMOTE_ERR_NO_CONTRACT;
    }
    *standing = by_state[result[2 * WORD - 1]];
    head->next = load_be64(result + 3 * WORD - 8);
    memcpy(head->hash, result + 3 * WORD, sizeof head->hash);
    return SIGMOTE_OK;
}

sigmote_status sigmote_registry_refusal(const uint8_t *data, size_t size) {
    uint32_t error = size >= SELECTOR ? load_be32(data) : 0;
    if (error == NOT_REGISTERED) {
        return SIGMOTE_ERR_NOT_REGISTERED;
    }
    if (error == REVOKED) {
        return SIGMOTE_ERR_REVOKED;
    }
    /* A node that leaves the data out gives no ground for setting a row aside. */
    if (size == 0 || error == OUT_OF_ORDER) {
        return SIGMOTE_ERR_STALE;
    }
    return SIGMOTE_ERR_REVERTED;
}
