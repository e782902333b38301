#include "base/bytes.h"
#include <sigmote/batch.h>
#include <sigmote/sha2.h>

enum { AT_KIND = 1, AT_STREAM = 2, AT_FIRST = 18, AT_COUNT = 26, AT_PREVIOUS = 30 };

void sigmote_batch_header_write(uint8_t out[SIGMOTE_BATCH_HEADER_SIZE],
                                const sigmote_batch_header *header) {
    out[0] = SIGMOTE_BATCH_VERSION;
    out[AT_KIND] = header->kind;
    memcpy(out + AT_STREAM, header->stream, sizeof header->stream);
    store_be64(out + AT_FIRST, header->previous.next);
    store_be32(out + AT_COUNT, header->count);
    memcpy(out + AT_PREVIOUS, header->previous.hash, sizeof header->previous.hash);
}

sigmote_status sigmote_batch_header_read(sigmote_batch_header *header, const uint8_t *batch,
                                         size_t size) {
    *header = (sigmote_batch_header){0};
    if (size > 0 && batch[0] != SIGMOTE_BATCH_VERSION) {
        return SIGMOTE_ERR_VERSION;
    }
    if (size < SIGMOTE_BATCH_HEADER_SIZE) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    uint64_t first = load_be64(batch + AT_FIRST);
    uint32_t count = load_be32(batch + AT_COUNT);
    if (count == 0 || first > UINT64_MAX - count) {
        return SIGMOTE_ERR_MALFORMED;
    }
    header->kind = batch[AT_KIND];
    header->previous.next = first;
    header->count = count;
    memcpy(header->stream, batch + AT_STREAM, sizeof header->stream);
    memcpy(header->previous.hash, batch + AT_PREVIOUS, sizeof header->previous.hash);
    return SIGMOTE_OK;
}

sigmote_status sigmote_batch_head(sigmote_head *head, const uint8_t *batch, size_t size) {
    sigmote_batch_header header;
    uint8_t digest[32];
    *head = (sigmote_head){0};
    TRY(sigmote_batch_header_read(&header, batch, size));
    sigmote_sha256(digest, batch, size);
    head->next = header.previous.next + header.count;
    memcpy(head->hash, digest, sizeof head->hash);
    return SIGMOTE_OK;
}

bool sigmote_head_equal(const sigmote_head *a, const sigmote_head *b) {
    return a->next == b->next && memcmp(a->hash, b->hash, sizeof a->hash) == 0;
}

uint8_t sigmote_body_kind(const uint8_t *body, size_t size) {
    return size > 1 && body[1] & SIGMOTE_BODY_TEXT ? SIGMOTE_BATCH_TEXT : SIGMOTE_BATCH_ROWS;
}

static sigmote_status skip_names(size_t *offset, const uint8_t *batch, size_t size,
                                 size_t channels) {
    for (size_t i = 0; i < channels; i++) {
        if (*offset >= size || batch[*offset] >= size - *offset) {
            return SIGMOTE_ERR_TRUNCATED;
        }
        if (batch[*offset] == 0) {
            return SIGMOTE_ERR_MALFORMED;
        }
        *offset += 1U + batch[*offset];
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_batch_open(sigmote_batch_reader *reader, sigmote_value *values,
                                  size_t capacity, const uint8_t *batch, size_t size) {
    const size_t names_at = SIGMOTE_BATCH_HEADER_SIZE + 2;
    sigmote_batch_header header;
    *reader = (sigmote_batch_reader){0};
    TRY(sigmote_batch_header_read(&header, batch, size));
    if (header.kind != SIGMOTE_BATCH_ROWS && header.kind != SIGMOTE_BATCH_TEXT) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    if (size < names_at) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    size_t channels = batch[names_at - 2];
    bool has_names = batch[names_at - 1] & SIGMOTE_BODY_NAMES;
    if (batch[names_at - 1] > (SIGMOTE_BODY_NAMES | SIGMOTE_BODY_TEXT) ||
        header.kind != sigmote_body_kind(batch + SIGMOTE_BATCH_HEADER_SIZE, 2)) {
        return SIGMOTE_ERR_MALFORMED;
    }
    if (channels > capacity) {
        return SIGMOTE_ERR_SPACE;
    }
    size_t offset = names_at;
    TRY(skip_names(&offset, batch, size, has_names ? channels : 0));

    reader->header = header;
    reader->names = has_names ? batch + names_at : NULL;
    reader->names_size = offset - names_at;
    reader->source = sigmote_source_buffer(batch, size);
    reader->offset = offset;
    reader->left = header.count;
    sigmote_row_coder_init(&reader->coder, values, channels);
    return SIGMOTE_OK;
}

sigmote_status sigmote_batch_next(sigmote_batch_reader *reader, sigmote_row *row) {
    if (reader->left == 0) {
        *row = (sigmote_row){0};
        return reader->offset == reader->source.size ? SIGMOTE_END : SIGMOTE_ERR_MALFORMED;
    }
    sigmote_status status =
        sigmote_row_read(&reader->coder, row, reader->attachment, &reader->offset, &reader->source);
    bool plain = reader->header.kind == SIGMOTE_BATCH_ROWS;
    TRY(plain && status == SIGMOTE_ERR_UNSUPPORTED ? SIGMOTE_ERR_MALFORMED : status);
    reader->left--;
    return SIGMOTE_OK;
}
