/* RLP and transactions have one encoding each: whatever is read must be written back the same. */
#include "support/check.h"
#include <sigmote/eth_tx.h>

enum { MAX_SIZE = 4096 };

static uint8_t again[MAX_SIZE];

/* Flattens the lists: the items of each follow its header. */
static void check_rlp(const uint8_t *data, size_t size) {
    sigmote_sink sink = sigmote_sink_buffer(again, sizeof again);
    sigmote_rlp_item rest = {data, size, true};
    sigmote_rlp_item item;
    while (sigmote_rlp_next(&rest, &item) == SIGMOTE_OK) {
        if (item.is_list) {
            sigmote_rlp_write_list(&sink, item.size);
            rest = (sigmote_rlp_item){item.data, item.size + rest.size, true};
        } else {
            sigmote_rlp_write_bytes(&sink, item.data, item.size);
        }
    }
    CHECK(sink.size == size - rest.size);
    CHECK_BYTES(again, data, sink.size);
}

static void check_transaction(const uint8_t *data, size_t size) {
    sigmote_eth_tx tx;
    sigmote_signature signature;
    if (sigmote_eth_tx_decode(&tx, &signature, data, size) == SIGMOTE_OK) {
        sigmote_sink sink = sigmote_sink_buffer(again, sizeof again);
        CHECK_OK(sigmote_eth_tx_write(&sink, &tx, &signature));
        CHECK(sink.size == size);
        CHECK_BYTES(again, data, size);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 0 && size <= MAX_SIZE) {
        check_rlp(data, size);
        check_transaction(data, size);
    }
    return 0;
}
