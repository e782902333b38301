/* A coder's memory holds each column's present word, then each column's count of words, and then a
 * hash table of the words so far: by their bytes for writing, and by their codes for reading. */
#include "base/bytes.h"
#include "codec/reader.h"
#include "codec/row.h"
#include <sigmote/text.h>

enum { TAG_CODES = 64, TAG_MORE = 128 };
enum { MORE_LIST = 1, MORE_NOTE = 2, MORE_NO_ROW = 4, MORE_ALL = 7 };
enum { CODE_NONE = 0, CODE_LONG = 254, CODE_NEW = 255 };

/* In the table, a word's `code` has its column above these bits. */
enum { CODE_BITS = 23, MAX_CODE = (1 << CODE_BITS) - 1 };

sigmote_word sigmote_word_of(const char *text) {
    size_t size = text != NULL ? min_size(strlen(text), SIGMOTE_MAX_TEXT + 1) : 0;
    return (sigmote_word){.data = text, .size = (uint32_t)size};
}

void sigmote_text_coder_init(sigmote_text_coder *coder, sigmote_row_coder *rows,
                             sigmote_word *memory, size_t capacity, size_t size) {
    *coder =
        (sigmote_text_coder){.rows = rows, .memory = memory, .capacity = capacity, .size = size};
}

bool sigmote_text_coder_used(const sigmote_text_coder *coder) {
    return coder->started;
}

static size_t columns_of(const sigmote_text_coder *coder) {
    return 2 * coder->rows->channels;
}

/* Rows of plain numbers never get here, and leave the memory alone. A new word takes three bytes,
 * so the table need not be larger than this. */
static sigmote_status start(sigmote_text_coder *coder) {
    size_t fixed = 2 * columns_of(coder);
    if (!coder->started && coder->memory != NULL) {
        if (coder->capacity < fixed) {
            return SIGMOTE_ERR_SPACE;
        }
        coder->capacity = min_size(coder->capacity, fixed + coder->size / 2 + 8);
        memset(coder->memory, 0, coder->capacity * sizeof *coder->memory);
    }
    coder->started = true;
    return SIGMOTE_OK;
}

static bool same(sigmote_word a, sigmote_word b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* The table's entry for a word of `column`, found by its bytes if it has any, and else by its code.
 * An empty entry is where it belongs. NULL if there is no table. */
static sigmote_word *find(const sigmote_text_coder *coder, size_t column, sigmote_word word) {
    sigmote_word *table = coder->memory + 2 * columns_of(coder);
    size_t room = coder->capacity - 2 * columns_of(coder);
    uint32_t key = (uint32_t)column << CODE_BITS | (word.size > 0 ? 0 : word.code);
    uint32_t hash = key;
    for (size_t i = 0; i < word.size; i++) {
        hash = (hash ^ (uint8_t)word.data[i]) * 16777619U;
    }
    if (room == 0) {
        return NULL;
    }
    size_t at = (size_t)((uint64_t)(hash * 2654435761U) * room >> 32);
    while (table[at].size > 0 &&
           !(word.size > 0 ? table[at].code >> CODE_BITS == column && same(table[at], word)
                           : table[at].code == key)) {
        at = at + 1 < room ? at + 1 : 0;
    }
    return &table[at];
}

/* Gives a new word its code, and keeps it at `entry` while the table has room. */
static sigmote_word enter(sigmote_text_coder *coder, sigmote_word *entry, size_t column,
                          sigmote_word word) {
    size_t columns = columns_of(coder);
    word.code = ++coder->memory[columns + column].code;
    if (entry != NULL && 4 * (coder->known + 1) <= 3 * (coder->capacity - 2 * columns)) {
        coder->known++;
        *entry = word;
        entry->code |= (uint32_t)column << CODE_BITS;
    }
    return word;
}

static sigmote_word word_at(const sigmote_words *words, size_t column, size_t channels) {
    const sigmote_word *list = column < channels ? words->text : words->units;
    return list != NULL ? list[column < channels ? column : column - channels] : (sigmote_word){0};
}

static void write_sized(sigmote_sink *out, sigmote_word word) {
    sigmote_sink_varint(out, word.size);
    sigmote_sink_write(out, word.data, word.size);
}

static void write_word(sigmote_text_coder *coder, sigmote_sink *out, size_t column,
                       sigmote_word word) {
    sigmote_word *entry = word.size > 0 && coder->memory != NULL ? find(coder, column, word) : NULL;
    if (word.size == 0) {
        sigmote_sink_byte(out, CODE_NONE);
    } else if (entry != NULL && entry->size > 0) {
        uint32_t code = entry->code & MAX_CODE;
        sigmote_sink_byte(out, (uint8_t)min_size(code, CODE_LONG));
        if (code >= CODE_LONG) {
            sigmote_sink_varint(out, code - CODE_LONG);
        }
        word = *entry;
    } else {
        sigmote_sink_byte(out, CODE_NEW);
        write_sized(out, word);
        if (coder->memory == NULL || out->status != SIGMOTE_OK) {
            return;
        }
        word.data = (const char *)out->context + out->size - word.size;
        word = enter(coder, entry, column, word);
    }
    if (coder->memory != NULL) {
        coder->memory[column] = word;
    }
}

/* The list is of the columns that get a code whenever any changes. The first has all that are set
 * at the start, so it is not kept; later ones grow, until a new one would be shorter. */
static bool relist(sigmote_text_coder *coder, const uint8_t *changed) {
    size_t columns = columns_of(coder), size = (columns + 7) / 8, idle = 0;
    bool missing = false;
    for (size_t i = 0; i < columns; i++) {
        idle += bit(coder->listed, i) && !bit(changed, i);
        missing |= bit(changed, i) && !bit(coder->listed, i);
    }
    bool afresh = idle > (coder->lists == 1 ? 0 : size + 1);
    for (size_t i = 0; i < size; i++) {
        coder->listed[i] = changed[i] | (afresh ? 0 : coder->listed[i]);
    }
    coder->lists += coder->lists < 2;
    return afresh || missing;
}

void sigmote_text_write(sigmote_text_coder *coder, sigmote_sink *out, const sigmote_row *row,
                        const sigmote_words *words) {
    size_t channels = coder->rows->channels;
    bool remembers = coder->started && coder->memory != NULL;
    bool looks = channels <= SIGMOTE_MAX_CHANNELS && (remembers || words->text || words->units);
    uint8_t changed[sizeof coder->listed] = {0};
    uint64_t total = 0;
    unsigned tag = 0;
    for (size_t i = 0; looks && i < 2 * channels; i++) {
        sigmote_word word = word_at(words, i, channels);
        total += word.size;
        if (remembers ? !same(word, coder->memory[i]) : word.size > 0) {
            changed[i / 8] |= (uint8_t)(1U << i % 8);
            tag = TAG_CODES;
        }
    }
    unsigned more = (tag != 0 && relist(coder, changed) ? MORE_LIST : 0) |
                    (words->note.size > 0 ? MORE_NOTE | (words->no_row ? MORE_NO_ROW : 0) : 0);
    tag |= more != 0 ? TAG_MORE : 0;
    if (total > SIGMOTE_MAX_TEXT || words->note.size > SIGMOTE_MAX_NOTE) {
        sigmote_sink_fail(out, SIGMOTE_ERR_LIMIT);
    }
    if (words->no_row && words->note.size == 0) {
        sigmote_sink_fail(out, SIGMOTE_ERR_ARGUMENT);
    }
    coder->rows->more = (uint8_t)tag;
    sigmote_row_write(coder->rows, out, row);
    coder->rows->more = 0;
    if (tag == 0) {
        return;
    }
    sigmote_sink_fail(out, start(coder));
    sigmote_sink_write(out, &(uint8_t){(uint8_t)more}, more != 0);
    sigmote_sink_write(out, coder->listed, more & MORE_LIST ? (2 * channels + 7) / 8 : 0);
    for (size_t i = 0; tag & TAG_CODES && i < 2 * channels && out->status == SIGMOTE_OK; i++) {
        if (bit(coder->listed, i)) {
            write_word(coder, out, i, word_at(words, i, channels));
        }
    }
    if (more & MORE_NOTE) {
        write_sized(out, words->note);
    }
}

static const char *bytes_of(const sigmote_source *source) {
    return (const char *)source->context + source->base;
}

static sigmote_word read_sized(sigmote_reader *in, size_t limit) {
    uint64_t size = sigmote_reader_varint(in);
    if (size == 0 || size > limit) {
        sigmote_reader_fail(in, SIGMOTE_ERR_MALFORMED);
    } else if (size > in->source->size - in->offset) {
        sigmote_reader_fail(in, SIGMOTE_ERR_TRUNCATED);
    }
    if (in->status != SIGMOTE_OK) {
        return (sigmote_word){0};
    }
    sigmote_word word = {.data = bytes_of(in->source) + in->offset, .size = (uint32_t)size};
    in->offset += word.size;
    in->next = in->cached;
    return word;
}

static sigmote_word read_word(sigmote_text_coder *coder, sigmote_reader *in, size_t column) {
    uint32_t count = coder->memory[columns_of(coder) + column].code;
    uint64_t code = sigmote_reader_byte(in);
    if (code == CODE_NEW && count < MAX_CODE) {
        sigmote_word word = read_sized(in, SIGMOTE_MAX_TEXT);
        sigmote_word *entry = find(coder, column, (sigmote_word){.code = count + 1});
        return word.size > 0 ? enter(coder, entry, column, word) : word;
    }
    if (code >= CODE_LONG) {
        code = code == CODE_NEW ? UINT64_MAX : code + min_u64(sigmote_reader_varint(in), MAX_CODE);
    }
    if (code > count) {
        sigmote_reader_fail(in, SIGMOTE_ERR_MALFORMED);
    } else if (code != CODE_NONE) {
        const sigmote_word *entry = find(coder, column, (sigmote_word){.code = (uint32_t)code});
        if (entry != NULL && entry->size > 0) {
            return (sigmote_word){entry->data, entry->size, (uint32_t)code};
        }
        sigmote_reader_fail(in, SIGMOTE_ERR_SPACE);
    }
    return (sigmote_word){0};
}

static void read_words(sigmote_text_coder *coder, sigmote_reader *in, sigmote_words *words,
                       unsigned tag) {
    size_t columns = columns_of(coder), total = 0;
    unsigned more = tag & TAG_MORE ? sigmote_reader_byte(in) : 0;
    if ((tag & TAG_MORE && more == 0) || more > MORE_ALL ||
        (more & (MORE_NOTE | MORE_NO_ROW)) == MORE_NO_ROW) {
        sigmote_reader_fail(in, SIGMOTE_ERR_MALFORMED);
    }
    sigmote_read_bitmap(in, coder->listed, more & MORE_LIST ? columns : 0);
    for (size_t i = 0; tag & TAG_CODES && i < columns; i++) {
        if (bit(coder->listed, i)) {
            coder->memory[i] = read_word(coder, in, i);
        }
        total += coder->memory[i].size;
    }
    if (total > SIGMOTE_MAX_TEXT) {
        sigmote_reader_fail(in, SIGMOTE_ERR_MALFORMED);
    }
    if (more & MORE_NOTE) {
        words->note = read_sized(in, SIGMOTE_MAX_NOTE);
        words->no_row = more & MORE_NO_ROW;
    }
}

sigmote_status sigmote_text_read(sigmote_text_coder *coder, sigmote_row *row, sigmote_words *words,
                                 uint8_t attachment[SIGMOTE_MAX_ATTACHMENT], size_t *offset,
                                 const sigmote_source *in) {
    size_t at = *offset;
    *words = (sigmote_words){0};
    coder->rows->more = TAG_CODES | TAG_MORE;
    TRY(sigmote_row_read(coder->rows, row, attachment, offset, in));
    unsigned tag = (uint8_t)bytes_of(in)[at];
    if (tag & (TAG_CODES | TAG_MORE)) {
        sigmote_reader reader = {.source = in, .offset = *offset};
        TRY(coder->memory != NULL ? start(coder) : SIGMOTE_ERR_SPACE);
        read_words(coder, &reader, words, tag);
        TRY(reader.status);
        *offset = reader.offset;
    }
    if (coder->started) {
        words->text = coder->memory;
        words->units = coder->memory + coder->rows->channels;
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_batch_next_text(sigmote_batch_reader *reader, sigmote_text_coder *coder,
                                       sigmote_row *row, sigmote_words *words) {
    if (reader->left == 0 || reader->header.kind == SIGMOTE_BATCH_ROWS) {
        *words = (sigmote_words){0};
        return sigmote_batch_next(reader, row);
    }
    TRY(sigmote_text_read(coder, row, words, reader->attachment, &reader->offset, &reader->source));
    reader->left--;
    return SIGMOTE_OK;
}

size_t sigmote_text_dictionary(const sigmote_text_coder *coder, sigmote_sink *out, int32_t *ends,
                               size_t column) {
    size_t columns = columns_of(coder);
    uint32_t count = coder->started && column < columns ? coder->memory[columns + column].code : 0;
    for (uint32_t i = 0; ends != NULL && i < count; i++) {
        const sigmote_word *entry = find(coder, column, (sigmote_word){.code = i + 1});
        if (entry == NULL || entry->size == 0) {
            sigmote_sink_fail(out, SIGMOTE_ERR_SPACE);
        } else {
            sigmote_sink_write(out, entry->data, entry->size);
        }
        ends[i] = (int32_t)out->size;
    }
    return count;
}
