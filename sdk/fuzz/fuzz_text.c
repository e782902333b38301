/* Whatever decodes as a body with words gives the same words after being written and read again,
 * whether the writer remembers few words or many, and as many rows when it is read in columns. */
#include "support/text_batch.h"
#include <sigmote/columns.h>

enum { MAX_BODY = 2048, ROOM = 3, CELLS = ROOM * SIGMOTE_MAX_CHANNELS };

static text_batch first, again;
static uint8_t batch[SIGMOTE_BATCH_HEADER_SIZE + MAX_BODY], copy[1 << 20];

/* Returns the number of rows that were read, and sets `*size` to that of their copy. */
static uint32_t write_again(size_t *size, size_t remembered) {
    static sigmote_value last[SIGMOTE_MAX_CHANNELS];
    static sigmote_word memory[TEXT_BATCH_WORDS];
    size_t channels = first.reader.coder.channels;
    sigmote_row_coder rows;
    sigmote_text_coder coder;
    sigmote_sink out = sigmote_sink_buffer(copy, sizeof copy);
    sigmote_sink_write(&out, batch, first.reader.offset);
    sigmote_row_coder_init(&rows, last, channels);
    sigmote_text_coder_init(&coder, &rows, memory, 4 * channels + remembered, MAX_BODY);
    uint32_t count = 0;
    for (; text_batch_next(&first) == SIGMOTE_OK; count++) {
        sigmote_text_write(&coder, &out, &first.row, &first.words);
    }
    CHECK_OK(out.status);
    *size = out.size;
    return count;
}

static void read_in_columns(size_t size, uint32_t count) {
    static int64_t times[ROOM], mantissas[CELLS];
    static int8_t exponents[CELLS];
    static int32_t codes[2 * CELLS], ends[MAX_BODY];
    static uint8_t present[CELLS], attached[ROOM], bytes[MAX_BODY];
    sigmote_table table = {
        ROOM,    times, mantissas, exponents,
        present, codes, attached,  .attachments = sigmote_sink_buffer(bytes, sizeof bytes)};
    CHECK_OK(text_batch_open(&first, batch, size));
    sigmote_status status;
    while ((status = sigmote_table_read(&table, &first.reader, &first.coder)) == SIGMOTE_OK) {
        count -= table.rows > 0 ? (uint32_t)table.rows : 1;
        for (size_t i = 0; table.rows > 0 && i < 2 * first.reader.coder.channels; i++) {
            sigmote_sink out = sigmote_sink_buffer(bytes, sizeof bytes);
            CHECK((size_t)codes[i * ROOM] <= sigmote_text_dictionary(&first.coder, &out, ends, i));
            CHECK_OK(out.status);
        }
    }
    CHECK(status != SIGMOTE_END || count == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 4 || size > MAX_BODY) {
        return 0;
    }
    sigmote_batch_header header = {.kind = SIGMOTE_BATCH_TEXT, .count = 1U + data[0]};
    size_t whole = SIGMOTE_BATCH_HEADER_SIZE + size - 2, copied;
    sigmote_batch_header_write(batch, &header);
    memcpy(batch + SIGMOTE_BATCH_HEADER_SIZE, data + 2, size - 2);
    batch[SIGMOTE_BATCH_HEADER_SIZE + 1] |= SIGMOTE_BODY_TEXT;
    if (text_batch_open(&first, batch, whole) != SIGMOTE_OK) {
        return 0;
    }
    uint32_t count = write_again(&copied, data[1]);
    CHECK_OK(text_batch_open(&first, batch, whole));
    CHECK_OK(text_batch_open(&again, copy, copied));
    for (uint32_t i = 0; i < count; i++) {
        CHECK_OK(text_batch_next(&first));
        CHECK_OK(text_batch_next(&again));
        CHECK(first.row.time_ns == again.row.time_ns);
        CHECK(same_words(&first.words, &again.words, first.reader.coder.channels));
    }
    CHECK(again.reader.offset == copied);
    read_in_columns(whole, count);
    return 0;
}
