#include "base/bytes.h"
#include <sigmote/merkle.h>
#include <sigmote/sha2.h>

enum { LEAF = 0, NODE = 1, ROOT = 2, LEVELS = 16, HASH_SIZE = 32 };

/* The header's stream, first sequence number and count stand together. */
enum { AT_KIND = 1, AT_RANGE = 2, RANGE_SIZE = SIGMOTE_STREAM_ID_SIZE + 8 + 4 };

/* The tops of the full subtrees so far, largest first: one for each set bit of the row count. */
typedef struct forest {
    uint8_t tops[LEVELS][HASH_SIZE];
    size_t size;
} forest;

static void begin(sigmote_sha256_context *hash, uint8_t prefix) {
    sigmote_sha256_init(hash);
    sigmote_sha256_update(hash, &prefix, 1);
}

static void plant(forest *trees, const sigmote_row *row, size_t channels) {
    sigmote_sha256_context hash;
    sigmote_row_coder coder;
    begin(&hash, LEAF);
    sigmote_sink sink = sigmote_sha256_sink(&hash);
    sigmote_row_coder_init(&coder, NULL, channels);
    sigmote_row_write(&coder, &sink, row);
    sigmote_sha256_final(&hash, trees->tops[trees->size++]);
}

static void join_last_two(forest *trees) {
    sigmote_sha256_context hash;
    trees->size--;
    begin(&hash, NODE);
    sigmote_sha256_update(&hash, trees->tops[trees->size - 1], HASH_SIZE);
    sigmote_sha256_update(&hash, trees->tops[trees->size], HASH_SIZE);
    sigmote_sha256_final(&hash, trees->tops[trees->size - 1]);
}

static sigmote_status grow(forest *trees, sigmote_batch_reader *reader) {
    sigmote_row row;
    sigmote_status status;
    uint32_t rows = 0;
    while ((status = sigmote_batch_next(reader, &row)) == SIGMOTE_OK) {
        plant(trees, &row, reader->coder.channels);
        for (uint32_t carry = ++rows; carry % 2 == 0; carry /= 2) {
            join_last_two(trees);
        }
    }
    while (trees->size > 1) {
        join_last_two(trees);
    }
    return status == SIGMOTE_END ? SIGMOTE_OK : status;
}

sigmote_status sigmote_merkle_root(uint8_t out[32], sigmote_value *values, size_t capacity,
                                   const uint8_t *batch, size_t size) {
    sigmote_batch_reader reader;
    memset(out, 0, HASH_SIZE);
    TRY(sigmote_batch_open(&reader, values, capacity, batch, size));
    if (reader.header.count > SIGMOTE_MERKLE_MAX_ROWS) {
        return SIGMOTE_ERR_LIMIT;
    }
    size_t names_size = reader.offset - SIGMOTE_BATCH_HEADER_SIZE;
    forest trees = {0};
    TRY(grow(&trees, &reader));

    sigmote_sha256_context hash;
    begin(&hash, ROOT);
    sigmote_sha256_update(&hash, batch + AT_RANGE, RANGE_SIZE);
    sigmote_sha256_update(&hash, trees.tops[0], HASH_SIZE);
    sigmote_sha256_update(&hash, batch + SIGMOTE_BATCH_HEADER_SIZE, names_size);
    sigmote_sha256_final(&hash, out);
    return SIGMOTE_OK;
}

static sigmote_status wrap(void *context, uint8_t *batch, size_t *size, size_t *committed) {
    const sigmote_merkle *merkle = context;
    uint8_t root[HASH_SIZE];
    TRY(sigmote_merkle_root(root, merkle->values, merkle->capacity, batch, *size));
    uint8_t *body = batch + SIGMOTE_BATCH_HEADER_SIZE;
    memmove(body + sizeof root, body, *size - SIGMOTE_BATCH_HEADER_SIZE);
    memcpy(body, root, sizeof root);
    batch[AT_KIND] = SIGMOTE_BATCH_ROOT;
    *size += sizeof root;
    *committed = SIGMOTE_ROOT_BATCH_SIZE;
    return SIGMOTE_OK;
}

void sigmote_merkle_init(sigmote_merkle *merkle, sigmote_value *values, size_t capacity) {
    *merkle = (sigmote_merkle){
        .wrapper = {.context = merkle, .overhead = HASH_SIZE, .wrap = wrap, .repeat_names = true},
        .values = values,
        .capacity = capacity};
}
