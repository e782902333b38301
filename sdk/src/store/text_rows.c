/* Rows with words, and runs of rows: into the outbox, and out of it into a batch. The first half of
 * a space's words serves whoever has the lock; the second is the client's. */
#include "base/bytes.h"
#include "codec/columns.h"
#include "store/draft.h"
#include "store/lock.h"
#include "store/pending.h"

/* A run ends with the row that passes this size, or an eighth of a sector. Up to 11 KB, the
 * checksum still tells one flipped bit from two. */
enum { RUN_SIZE = 4096 };

enum { AT_FLAGS = SIGMOTE_BATCH_HEADER_SIZE + 1 };

static sigmote_status add_row(sigmote_text_space *space, sigmote_draft *draft,
                              const sigmote_row *row, const sigmote_words *words) {
    size_t start = draft->out.size;
    if (draft->header.count == draft->limit) {
        return SIGMOTE_END;
    }
    sigmote_text_write(&space->writer, &draft->out, row, words);
    TRY(sigmote_draft_keep(draft, start));
    if (sigmote_text_coder_used(&space->writer)) {
        draft->header.kind = SIGMOTE_BATCH_TEXT;
        ((uint8_t *)draft->out.context)[AT_FLAGS] |= SIGMOTE_BODY_TEXT;
    }
    return SIGMOTE_OK;
}

/* Anything but SIGMOTE_OK may come after some of the entry's rows were added. */
static sigmote_status add(sigmote_text_space *space, sigmote_draft *draft,
                          const sigmote_entry *entry) {
    size_t half = space->word_count / 2, size = entry->values.size, offset = 0;
    if (draft->header.count == 0) {
        sigmote_text_coder_init(&space->writer, &draft->coder, space->words + half, half,
                                draft->out.capacity);
    }
    if (size > space->buffer_size) {
        return SIGMOTE_ERR_SPACE;
    }
    TRY(sigmote_source_read(&entry->values, space->buffer, 0, size));
    sigmote_source source = sigmote_source_buffer(space->buffer, size);
    sigmote_row_coder rows;
    sigmote_text_coder reader;
    sigmote_row_coder_init(&rows, draft->values, entry->channels);
    sigmote_text_coder_init(&reader, &rows, space->words, half, size);
    for (uint32_t i = 0; i < entry->skip + sigmote_entry_rows(entry); i++) {
        uint8_t attachment[SIGMOTE_MAX_ATTACHMENT];
        sigmote_row row;
        sigmote_words words;
        TRY(sigmote_text_read(&reader, &row, &words, attachment, &offset, &source));
        if (entry->run == 0) {
            row.has_time = entry->has_time;
            row.time_ns = entry->time_ns;
        }
        TRY(i < entry->skip ? SIGMOTE_OK : add_row(space, draft, &row, &words));
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_outbox_allow_text(sigmote_outbox *outbox, sigmote_text_space *space) {
    if (space == NULL || space->buffer == NULL || space->words == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    TRY(sigmote_outbox_lock(outbox));
    space->add = add;
    outbox->text = space;
    return sigmote_outbox_unlock(outbox, SIGMOTE_OK);
}

static sigmote_status check_space(const sigmote_outbox *outbox) {
    if (outbox->text == NULL) {
        return SIGMOTE_ERR_NOT_STARTED;
    }
    return outbox->text->word_count < SIGMOTE_TEXT_WORDS(outbox->channels, 0) ? SIGMOTE_ERR_SPACE
                                                                              : SIGMOTE_OK;
}

/* With a clock, the row was measured now. */
static sigmote_status store_row(sigmote_outbox *outbox, const sigmote_clock *clock, sigmote_row row,
                                const sigmote_words *words, bool sync) {
    TRY(check_space(outbox));
    if (words == NULL || (row.values == NULL && outbox->channels > 0)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    log_row stored = {.time_kind = row.has_time ? TIME_UNIX_NS : TIME_NONE,
                      .time = (uint64_t)row.time_ns};
    sigmote_sink out = sigmote_sink_buffer(outbox->text->buffer, outbox->text->buffer_size);
    sigmote_row_coder rows;
    sigmote_text_coder coder;
    sigmote_row_coder_init(&rows, NULL, outbox->channels);
    sigmote_text_coder_init(&coder, &rows, NULL, 0, 0);
    row.has_time = false;
    sigmote_text_write(&coder, &out, &row, words);
    TRY(out.status);
    stored.values = sigmote_source_buffer(outbox->text->buffer, out.size);
    return clock != NULL ? sigmote_pending_measured(outbox, clock, &stored, 0)
                         : sigmote_pending_new(outbox, &stored, sync);
}

sigmote_status sigmote_outbox_append_text(sigmote_outbox *outbox, const sigmote_row *row,
                                          const sigmote_words *words) {
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(outbox, store_row(outbox, NULL, *row, words, true));
}

sigmote_status sigmote_outbox_append_text_now(sigmote_outbox *outbox, const sigmote_clock *clock,
                                              const sigmote_value *values,
                                              const sigmote_words *words) {
    TRY(clock != NULL ? sigmote_outbox_lock(outbox) : SIGMOTE_ERR_CLOCK);
    return sigmote_outbox_unlock(
        outbox, store_row(outbox, clock, (sigmote_row){.values = values}, words, true));
}

static sigmote_status store_run(sigmote_outbox *outbox, size_t *done, const sigmote_columns *block,
                                block_row *each) {
    sigmote_text_space *space = outbox->text;
    sigmote_sink out = sigmote_sink_buffer(space->buffer, space->buffer_size);
    sigmote_value last[SIGMOTE_MAX_CHANNELS];
    sigmote_row_coder rows;
    sigmote_text_coder coder;
    sigmote_row_coder_init(&rows, last, block->channels);
    sigmote_text_coder_init(&coder, &rows, space->words, space->word_count / 2, RUN_SIZE);
    size_t count = 0, size = 0, enough = min_size(RUN_SIZE, outbox->flash->sector_size / 8);
    for (; *done + count < block->rows && size < enough; count++, size = out.size) {
        sigmote_sink_fail(&out, sigmote_columns_row(each, block, *done + count));
        sigmote_text_write(&coder, &out, &each->row, &each->words);
        if (out.status != SIGMOTE_OK) {
            break; /* The next run meets it again, as its first row. */
        }
    }
    TRY(count > 0 ? SIGMOTE_OK : out.status);
    log_row stored = {
        .time_kind = TIME_RUN, .time = count, .values = sigmote_source_buffer(space->buffer, size)};
    TRY(sigmote_pending_new(outbox, &stored, false));
    *done += count;
    return SIGMOTE_OK;
}

static sigmote_status store_block(sigmote_outbox *outbox, size_t *done,
                                  const sigmote_columns *block, bool pack) {
    block_row each;
    TRY(check_space(outbox));
    TRY(block->channels == outbox->channels ? sigmote_columns_start(&each, block)
                                            : SIGMOTE_ERR_ARGUMENT);
    while (*done < block->rows) {
        if (SIGMOTE_HOSTED && pack) {
            TRY(store_run(outbox, done, block, &each));
        } else {
            TRY(sigmote_columns_row(&each, block, *done));
            TRY(store_row(outbox, NULL, each.row, &each.words, false));
            ++*done;
        }
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_outbox_stage_columns(sigmote_outbox *outbox, size_t *done,
                                            const sigmote_columns *block, bool pack) {
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(outbox, store_block(outbox, done, block, pack));
}
