#include "base/bytes.h"
#include <sigmote/hmac.h>
#include <sigmote/merkle.h>
#include <sigmote/sha2.h>

enum { LEAF = 0, NODE = 1, ROOT = 2, SALT = 3, LEVELS = 16, HASH_SIZE = 32 };
enum { SALT_SIZE = SIGMOTE_MERKLE_SALT_SIZE };

/* The header's stream, first sequence number and count stand together. */
enum { AT_KIND = 1, AT_RANGE = 2, RANGE_SIZE = SIGMOTE_STREAM_ID_SIZE + 8 + 4 };

static const uint8_t purpose[] = "sigmote Merkle salt";

/* The tops of the full subtrees so far, largest first: one for each set bit of the row count. */
typedef struct forest {
    uint8_t tops[LEVELS][HASH_SIZE];
    size_t size;
} forest;

static void begin(sigmote_sha256_context *hash, uint8_t prefix) {
    sigmote_sha256_init(hash);
    sigmote_sha256_update(hash, &prefix, 1);
}

/* Writes the next row as if it were the only one of a batch. */
typedef sigmote_status leaf_writer(sigmote_sink *out, sigmote_batch_reader *reader,
                                   sigmote_text_coder *coder);

static sigmote_status numbers_leaf(sigmote_sink *out, sigmote_batch_reader *reader,
                                   sigmote_text_coder *coder) {
    sigmote_row row;
    sigmote_row_coder alone;
    (void)coder;
    TRY(sigmote_batch_next(reader, &row));
    sigmote_row_coder_init(&alone, NULL, reader->coder.channels);
    sigmote_row_write(&alone, out, &row);
    return out->status;
}

static sigmote_status text_leaf(sigmote_sink *out, sigmote_batch_reader *reader,
                                sigmote_text_coder *coder) {
    sigmote_row row;
    sigmote_words words;
    sigmote_row_coder rows;
    sigmote_text_coder alone;
    TRY(sigmote_batch_next_text(reader, coder, &row, &words));
    sigmote_row_coder_init(&rows, NULL, reader->coder.channels);
    sigmote_text_coder_init(&alone, &rows, NULL, 0, 0);
    sigmote_text_write(&alone, out, &row, &words);
    return out->status;
}

sigmote_status sigmote_merkle_leaves(sigmote_batch_reader *reader, sigmote_text_coder *coder,
                                     sigmote_sink *out, uint32_t *ends, size_t *count) {
    size_t room = *count;
    for (*count = 0; *count < room && out->capacity - out->size >= SIGMOTE_MERKLE_MAX_LEAF;) {
        TRY(text_leaf(out, reader, coder));
        ends[(*count)++] = (uint32_t)out->size;
    }
    return SIGMOTE_OK;
}

static void join_last_two(forest *trees) {
    sigmote_sha256_context hash;
    trees->size--;
    begin(&hash, NODE);
    sigmote_sha256_update(&hash, trees->tops[trees->size - 1], HASH_SIZE);
    sigmote_sha256_update(&hash, trees->tops[trees->size], HASH_SIZE);
    sigmote_sha256_final(&hash, trees->tops[trees->size - 1]);
}

static void begin_leaf(sigmote_sha256_context *hash, const uint8_t *seed, uint32_t index) {
    uint8_t salt[HASH_SIZE];
    if (seed != NULL) {
        store_be32(salt, index);
        begin(hash, SALT);
        sigmote_sha256_update(hash, seed, SALT_SIZE);
        sigmote_sha256_update(hash, salt, 4);
        sigmote_sha256_final(hash, salt);
    }
    begin(hash, LEAF);
    sigmote_sha256_update(hash, salt, seed != NULL ? SALT_SIZE : 0);
}

static sigmote_status grow(forest *trees, sigmote_batch_reader *reader, sigmote_text_coder *coder,
                           leaf_writer *write_leaf, const uint8_t *seed) {
    sigmote_status status;
    for (uint32_t rows = 0;;) {
        sigmote_sha256_context hash;
        begin_leaf(&hash, seed, rows);
        sigmote_sink sink = sigmote_sha256_sink(&hash);
        status = write_leaf(&sink, reader, coder);
        if (status != SIGMOTE_OK) {
            break;
        }
        sigmote_sha256_final(&hash, trees->tops[trees->size++]);
        for (uint32_t carry = ++rows; carry % 2 == 0; carry /= 2) {
            join_last_two(trees);
        }
    }
    while (trees->size > 1) {
        join_last_two(trees);
    }
    return status == SIGMOTE_END ? SIGMOTE_OK : status;
}

/* `seed` is NULL for leaves without salt. */
static sigmote_status root_of(uint8_t out[32], const sigmote_merkle *merkle,
                              leaf_writer *write_leaf, const uint8_t *seed, const uint8_t *batch,
                              size_t size) {
    sigmote_batch_reader reader;
    memset(out, 0, HASH_SIZE);
    TRY(sigmote_batch_open(&reader, merkle->values, merkle->capacity, batch, size));
    if (reader.header.count > SIGMOTE_MERKLE_MAX_ROWS) {
        return SIGMOTE_ERR_LIMIT;
    }
    size_t names_size = reader.offset - SIGMOTE_BATCH_HEADER_SIZE;
    forest trees = {0};
    sigmote_text_coder coder;
    sigmote_text_coder_init(&coder, &reader.coder, merkle->words, merkle->word_count, size);
    TRY(grow(&trees, &reader, &coder, write_leaf, seed));

    sigmote_sha256_context hash;
    begin(&hash, ROOT);
    sigmote_sha256_update(&hash, batch + AT_RANGE, RANGE_SIZE);
    sigmote_sha256_update(&hash, trees.tops[0], HASH_SIZE);
    const uint8_t *body = batch + SIGMOTE_BATCH_HEADER_SIZE;
    uint8_t start[] = {body[0], seed != NULL ? body[1] | SIGMOTE_BODY_SALTED : body[1]};
    sigmote_sha256_update(&hash, start, sizeof start);
    sigmote_sha256_update(&hash, body + sizeof start, names_size - sizeof start);
    sigmote_sha256_final(&hash, out);
    return SIGMOTE_OK;
}

sigmote_status sigmote_merkle_root(uint8_t out[32], sigmote_value *values, size_t capacity,
                                   const uint8_t *batch, size_t size) {
    return root_of(out, &(sigmote_merkle){.values = values, .capacity = capacity}, numbers_leaf,
                   NULL, batch, size);
}

sigmote_status sigmote_merkle_text_root(uint8_t out[32], const sigmote_merkle *merkle,
                                        const uint8_t *batch, size_t size) {
    return root_of(out, merkle, text_leaf, NULL, batch, size);
}

/* Every key can sign, also one whose secret is out of reach. No ledger takes this message. */
static sigmote_status find_secret(sigmote_merkle *merkle) {
    if (merkle->has_secret || merkle->key == NULL) {
        return merkle->has_secret ? SIGMOTE_OK : SIGMOTE_ERR_KEY;
    }
    const sigmote_source message = sigmote_source_buffer(purpose, sizeof purpose - 1);
    sigmote_signature signature;
    TRY(sigmote_sign_sha256(merkle->key, &signature, &message));
    sigmote_merkle_set_secret(merkle, signature.s);
    sigmote_wipe(&signature, sizeof signature);
    return SIGMOTE_OK;
}

static sigmote_status wrap(sigmote_merkle *merkle, leaf_writer *write_leaf, uint8_t *batch,
                           size_t *size, size_t *committed) {
    uint8_t root[HASH_SIZE];
    /* Not drawn at random, so that a batch that is made again has the root that it had. */
    uint8_t seed[HASH_SIZE];
    TRY(find_secret(merkle));
    sigmote_hmac_sha256(seed, merkle->secret, sizeof merkle->secret, batch, *size);
    TRY(root_of(root, merkle, write_leaf, seed, batch, *size));
    uint8_t *body = batch + SIGMOTE_BATCH_HEADER_SIZE;
    memmove(body + sizeof root, body, *size - SIGMOTE_BATCH_HEADER_SIZE);
    memcpy(body, root, sizeof root);
    batch[AT_KIND] = SIGMOTE_BATCH_ROOT;
    body[sizeof root + 1] |= SIGMOTE_BODY_SALTED;
    memcpy(batch + *size + sizeof root, seed, SALT_SIZE);
    *size += sizeof root + SALT_SIZE;
    *committed = SIGMOTE_ROOT_BATCH_SIZE;
    return SIGMOTE_OK;
}

static sigmote_status wrap_numbers(void *merkle, uint8_t *batch, size_t *size, size_t *committed) {
    return wrap(merkle, numbers_leaf, batch, size, committed);
}

static sigmote_status wrap_text(void *merkle, uint8_t *batch, size_t *size, size_t *committed) {
    return wrap(merkle, text_leaf, batch, size, committed);
}

void sigmote_merkle_allow_text(sigmote_merkle *merkle, const sigmote_text_space *space) {
    /* The half in which the client has just made the batch. */
    merkle->word_count = space->word_count / 2;
    merkle->words = space->words + merkle->word_count;
    merkle->wrapper.wrap = wrap_text;
}

void sigmote_merkle_set_secret(sigmote_merkle *merkle, const uint8_t secret[32]) {
    sigmote_hmac_sha256(merkle->secret, secret, 32, purpose, sizeof purpose - 1);
    merkle->has_secret = true;
}

static void use_key(void *merkle, sigmote_key *key) {
    ((sigmote_merkle *)merkle)->key = key;
}

void sigmote_merkle_init(sigmote_merkle *merkle, sigmote_value *values, size_t capacity) {
    *merkle = (sigmote_merkle){.wrapper = {.context = merkle,
                                           .overhead = HASH_SIZE + SALT_SIZE,
                                           .wrap = wrap_numbers,
                                           .repeat_names = true,
                                           .use_key = use_key},
                               .values = values,
                               .capacity = capacity};
}
