/* Skipping agrees with reading, and whatever is read can be written and read again. */
#include "support/check.h"
#include <sigmote/cbor.h>
#include <sigmote/sawtooth.h>

static void check_head(const sigmote_cbor_item *item) {
    uint8_t head[9];
    sigmote_sink sink = sigmote_sink_buffer(head, sizeof head);
    sigmote_cbor_item again;
    sigmote_cbor_write_head(&sink, item->type, item->value);
    CHECK_OK(sink.status);
    CHECK_OK(sigmote_cbor_next(&(sigmote_cbor_input){head, sink.size}, &again));
    CHECK(again.type == item->type && again.value == item->value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sigmote_cbor_input skipped = {data, size};
    sigmote_cbor_input input = {data, size};
    sigmote_cbor_item item;
    uint64_t due = 1;
    while (due > 0 && sigmote_cbor_next(&input, &item) == SIGMOTE_OK) {
        due--;
        due += item.type == SIGMOTE_CBOR_ARRAY ? item.value : 0;
        due += item.type == SIGMOTE_CBOR_MAP ? 2 * item.value : 0;
        due += item.type == SIGMOTE_CBOR_TAG;
        CHECK(item.data == NULL || item.data + item.size == input.data);
        if (item.type < SIGMOTE_CBOR_BYTES || item.type == SIGMOTE_CBOR_TAG ||
            item.type == SIGMOTE_CBOR_SIMPLE) {
            check_head(&item);
        }
    }
    CHECK((sigmote_cbor_skip(&skipped) == SIGMOTE_OK) == (due == 0));
    CHECK(due > 0 || skipped.size == input.size);

    uint32_t value;
    CHECK(sigmote_intkey_value(&value, data, size, "a") == SIGMOTE_OK || value == 0);
    return 0;
}
