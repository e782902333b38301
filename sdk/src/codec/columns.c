#include "codec/columns.h"
#include "base/bytes.h"
#include "codec/reader.h"

sigmote_status sigmote_columns_start(block_row *out, const sigmote_columns *block) {
    if (block->channels > SIGMOTE_MAX_CHANNELS) {
        return SIGMOTE_ERR_LIMIT;
    }
    out->row = (sigmote_row){.values = out->values};
    out->words = (sigmote_words){0};
    for (size_t i = 0; i < block->channels; i++) {
        out->text[i] = out->units[i] = (sigmote_word){0};
        out->words.text = block->columns[i].text.codes != NULL ? out->text : out->words.text;
        out->words.units = block->columns[i].units.codes != NULL ? out->units : out->words.units;
    }
    return SIGMOTE_OK;
}

static bool look_up(sigmote_word *word, const sigmote_dictionary *words, size_t index) {
    if (words->codes == NULL) {
        return true;
    }
    size_t code = (size_t)words->codes[index];
    if (code >= words->count) {
        return false;
    }
    size_t start = (size_t)words->offsets[code], end = (size_t)words->offsets[code + 1];
    if (start > end || end > words->size) {
        return false;
    }
    *word =
        (sigmote_word){.data = (const char *)words->data + start, .size = (uint32_t)(end - start)};
    return true;
}

sigmote_status sigmote_columns_row(block_row *out, const sigmote_columns *block, size_t index) {
    sigmote_word cid = {0};
    bool sound = look_up(&cid, &block->attachments, index);
    out->row.attachment = (const uint8_t *)cid.data;
    out->row.attachment_size = cid.size;
    out->row.time_ns = block->times[index];
    out->row.has_time = out->row.time_ns != INT64_MIN;
    out->words.note = index == 0 ? block->note : (sigmote_word){0};
    out->words.no_row = index == 0 && block->no_row;
    for (size_t i = 0; i < block->channels; i++) {
        const sigmote_column *column = &block->columns[i];
        out->values[i] =
            column->present != NULL && column->present[index]
                ? (sigmote_value){column->mantissas[index], column->exponents[index], false}
                : (sigmote_value){.empty = true};
        sound &= look_up(&out->text[i], &column->text, index);
        sound &= look_up(&out->units[i], &column->units, index);
    }
    return sound ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT;
}

void sigmote_columns_write(sigmote_text_coder *coder, sigmote_sink *out,
                           const sigmote_columns *block) {
    block_row each;
    sigmote_sink_fail(out, block->channels == coder->rows->channels
                               ? sigmote_columns_start(&each, block)
                               : SIGMOTE_ERR_ARGUMENT);
    for (size_t i = 0; i < block->rows && out->status == SIGMOTE_OK; i++) {
        sigmote_sink_fail(out, sigmote_columns_row(&each, block, i));
        sigmote_text_write(coder, out, &each.row, &each.words);
    }
}

/* Gathers small fields, since each call of the hash costs more than its bytes. */
typedef struct digest {
    sigmote_sha256_context *hash;
    size_t size;
    uint8_t bytes[1024];
} digest;

enum { FIELD_TIME, FIELD_ATTACHMENT, FIELD_VALUE, FIELD_TEXT, FIELD_UNIT, MAX_FIELD = 16 };

static void flush(digest *to) {
    sigmote_sha256_update(to->hash, to->bytes, to->size);
    to->size = 0;
}

/* Its kind, its label, and a number in as many bytes as the kind's upper bits say. */
static void put_field(digest *to, unsigned kind, uint32_t label, uint64_t number) {
    if (to->size + MAX_FIELD > sizeof to->bytes) {
        flush(to);
    }
    unsigned size = number >> 32 != 0 ? 8 : number >> 16 != 0 ? 4 : 2;
    uint8_t *at = to->bytes + to->size;
    at[0] = (uint8_t)(size << 4 | kind);
    store_le32(at + 1, label);
    store_le64(at + 5, number);
    to->size += 5 + size;
}

static void put_word(digest *to, unsigned kind, uint32_t label, const void *data, size_t size) {
    if (size == 0) {
        return;
    }
    put_field(to, kind, label, size);
    if (size > sizeof to->bytes - to->size) {
        flush(to);
        sigmote_sha256_update(to->hash, data, size);
    } else {
        memcpy(to->bytes + to->size, data, size);
        to->size += size;
    }
}

sigmote_status sigmote_columns_digest(sigmote_sha256_context *hash, const sigmote_columns *block,
                                      const uint32_t *labels) {
    block_row each;
    digest to = {.hash = hash};
    TRY(sigmote_columns_start(&each, block));
    for (size_t at = 0; at < block->rows; at++) {
        TRY(sigmote_columns_row(&each, block, at));
        put_field(&to, FIELD_TIME, 0, (uint64_t)each.row.time_ns);
        put_word(&to, FIELD_ATTACHMENT, 0, each.row.attachment, each.row.attachment_size);
        for (size_t i = 0; i < block->channels; i++) {
            sigmote_value value = each.values[i];
            if (!value.empty) {
                put_field(&to, FIELD_VALUE, labels[i] + (uint8_t)value.exponent,
                          zigzag((uint64_t)value.mantissa));
            }
            put_word(&to, FIELD_TEXT, labels[i], each.text[i].data, each.text[i].size);
            if (!value.empty || each.text[i].size > 0) {
                put_word(&to, FIELD_UNIT, labels[i], each.units[i].data, each.units[i].size);
            }
        }
    }
    flush(&to);
    return SIGMOTE_OK;
}

static void put_row(sigmote_table *table, size_t channels) {
    const sigmote_row *row = &table->row;
    size_t index = table->rows++;
    table->times[index] = row->has_time ? row->time_ns : INT64_MIN;
    table->attached[index] = (uint8_t)row->attachment_size;
    sigmote_sink_write(&table->attachments, row->attachment, row->attachment_size);
    for (size_t i = 0, at = index; i < channels; i++, at += table->room) {
        sigmote_value value =
            row->values[i].empty ? (sigmote_value){.empty = true} : row->values[i];
        table->mantissas[at] = value.mantissa;
        table->exponents[at] = value.exponent;
        table->present[at] = !value.empty;
    }
    /* A coder's units follow its text. */
    for (size_t i = 0, at = index; table->codes != NULL && i < 2 * channels;
         i++, at += table->room) {
        table->codes[at] = table->words.text != NULL ? (int32_t)table->words.text[i].code : 0;
    }
}

sigmote_status sigmote_table_read(sigmote_table *table, sigmote_batch_reader *reader,
                                  sigmote_text_coder *coder) {
    table->rows = table->attachments.size = 0;
    table->note = (sigmote_word){0};
    for (;;) {
        sigmote_status status =
            table->held ? SIGMOTE_OK
            : table->open_ended && reader->left == 0
                ? SIGMOTE_END
                : sigmote_batch_next_text(reader, coder, &table->row, &table->words);
        if (status != SIGMOTE_OK) {
            return status == SIGMOTE_END && table->rows > 0 ? table->attachments.status : status;
        }
        table->held = table->rows == table->room || (table->rows > 0 && table->words.note.size > 0);
        if (table->held) {
            return table->rows > 0 ? table->attachments.status : SIGMOTE_ERR_SPACE;
        }
        table->note = table->rows == 0 ? table->words.note : table->note;
        if (table->words.no_row) {
            return SIGMOTE_OK;
        }
        put_row(table, reader->coder.channels);
    }
}
