#include "ledger/sawtooth/transaction.h"
#include "base/bytes.h"
#include <sigmote/ecdsa.h>
#include <sigmote/hex.h>
#include <sigmote/protobuf.h>
#include <sigmote/sha2.h>

/* Field numbers. Transaction and Batch have the same shape. */
enum { HEADER = 1, SIGNATURE = 2, CONTENT = 3 };
enum { BATCHER = 1, DEPENDENCY, FAMILY, VERSION, INPUT, NONCE, OUTPUT, PAYLOAD_HASH = 9, SIGNER };
enum { BATCH_SIGNER = 1, TRANSACTION_ID = 2 };
enum { LISTED_BATCH = 1 };

enum { KEY_SIZE = 33, KEY_DIGITS = 2 * KEY_SIZE };

bool sigmote_sawtooth_is_hex(const char *text, size_t least, size_t most) {
    size_t size = text != NULL ? strlen(text) : 1;
    unsigned bad = size % 2 != 0 || size < least || size > most;
    for (size_t i = 0; i < size && text != NULL; i++) {
        bad |= ((uint8_t)(text[i] - '0') > 9) & ((uint8_t)(text[i] - 'a') > 5);
    }
    return bad == 0;
}

static bool all_hex(const sigmote_sawtooth_list *list, size_t least, size_t most) {
    for (size_t i = 0; i < list->count; i++) {
        if (!sigmote_sawtooth_is_hex(list->items[i], least, most)) {
            return false;
        }
    }
    return true;
}

/* proto3 leaves an empty field out, unless it is repeated. */
static size_t optional_size(uint32_t number, size_t size) {
    return size > 0 ? sigmote_pb_bytes_size(number, size) : 0;
}

static void write_optional(sigmote_sink *sink, uint32_t number, const char *text) {
    if (text != NULL && text[0] != '\0') {
        sigmote_pb_write_text(sink, number, text);
    }
}

static void write_list(sigmote_sink *sink, uint32_t number, const sigmote_sawtooth_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        sigmote_pb_write_text(sink, number, list->items[i]);
    }
}

static void write_hex(sigmote_sink *sink, uint32_t number, const uint8_t *data, size_t size) {
    sigmote_pb_write_head(sink, number, 2 * size);
    if (sink->write == NULL) {
        sink->size += 2 * size;
    } else {
        sigmote_hex_write(sink, data, size);
    }
}

static void write_key(sigmote_sink *sink, uint32_t number, const sigmote_key *key) {
    uint8_t compressed[KEY_SIZE];
    sigmote_public_key_compress(compressed, key->public_key);
    write_hex(sink, number, compressed, sizeof compressed);
}

static void write_tx_header(sigmote_sink *sink, const sigmote_sawtooth_tx *tx) {
    write_hex(sink, BATCHER, tx->batcher, sizeof tx->batcher);
    write_list(sink, DEPENDENCY, &tx->dependencies);
    write_optional(sink, FAMILY, tx->family);
    write_optional(sink, VERSION, tx->version);
    write_list(sink, INPUT, &tx->inputs);
    write_optional(sink, NONCE, tx->nonce);
    write_list(sink, OUTPUT, &tx->outputs);
    write_hex(sink, PAYLOAD_HASH, tx->payload_hash, sizeof tx->payload_hash);
    write_key(sink, SIGNER, tx->signer);
}

static size_t tx_header_size(const sigmote_sawtooth_tx *tx) {
    sigmote_sink counter = {0};
    write_tx_header(&counter, tx);
    return counter.size;
}

static size_t signed_size(size_t header_size) {
    return sigmote_pb_bytes_size(HEADER, header_size) + sigmote_pb_bytes_size(SIGNATURE, ID_DIGITS);
}

static size_t tx_size(const sigmote_sawtooth_tx *tx) {
    return tx->encoded.size > 0
               ? tx->encoded.size
               : signed_size(tx_header_size(tx)) + optional_size(CONTENT, tx->payload.size);
}

/* Writes a transaction up to its bulk, and returns that. */
static const sigmote_source *write_tx_front(sigmote_sink *sink, const sigmote_sawtooth_tx *tx) {
    if (tx->id[0] == '\0') {
        sigmote_sink_fail(sink, SIGMOTE_ERR_ARGUMENT);
        return &tx->payload;
    }
    if (tx->encoded.size > 0) {
        return &tx->encoded;
    }
    sigmote_pb_write_head(sink, HEADER, tx_header_size(tx));
    write_tx_header(sink, tx);
    sigmote_pb_write_bytes(sink, SIGNATURE, tx->id, ID_DIGITS);
    if (tx->payload.size > 0) {
        sigmote_pb_write_head(sink, CONTENT, tx->payload.size);
    }
    return &tx->payload;
}

void sigmote_sawtooth_tx_write(sigmote_sink *sink, const sigmote_sawtooth_tx *tx) {
    sigmote_sink_copy(sink, write_tx_front(sink, tx));
}

static sigmote_status check_key(const sigmote_key *key) {
    if (key == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    return key->curve == SIGMOTE_SECP256K1 && key->public_key[0] == 4 ? SIGMOTE_OK
                                                                      : SIGMOTE_ERR_KEY;
}

/* An id is the header's signature, with r and s at full width. */
static sigmote_status sign_header(char id[SIGMOTE_SAWTOOTH_ID_SIZE], sigmote_key *key,
                                  sigmote_sha256_context *header) {
    uint8_t digest[32];
    sigmote_signature signature;
    sigmote_sha256_final(header, digest);
    TRY(sigmote_sign_digest(key, &signature, digest));
    sigmote_hex_encode(id, signature.r, sizeof signature.r);
    sigmote_hex_encode(id + ID_DIGITS / 2, signature.s, sizeof signature.s);
    id[ID_DIGITS] = '\0';
    return SIGMOTE_OK;
}

sigmote_status sigmote_sawtooth_tx_prepare(sigmote_sawtooth_tx *tx, const uint8_t batcher[33]) {
    memmove(tx->batcher, batcher, sizeof tx->batcher);
    if (tx->signer != NULL && tx->signer->sha512 != NULL) {
        sigmote_status status = tx->signer->sha512(tx->signer, tx->payload_hash, &tx->payload);
        if (status != SIGMOTE_ERR_UNSUPPORTED) {
            return status;
        }
    }
    sigmote_sha512_context hash;
    sigmote_sha512_init(&hash);
    sigmote_sink sink = sigmote_sha512_sink(&hash);
    sigmote_sink_copy(&sink, &tx->payload);
    sigmote_sha512_final(&hash, tx->payload_hash);
    return sink.status;
}

sigmote_status sigmote_sawtooth_tx_sign(sigmote_sawtooth_tx *tx, const uint8_t batcher[33]) {
    tx->id[0] = '\0';
    TRY(check_key(tx->signer));
    if (tx->family == NULL || tx->version == NULL || tx->encoded.size > 0 ||
        !all_hex(&tx->inputs, 0, ADDRESS_DIGITS) || !all_hex(&tx->outputs, 0, ADDRESS_DIGITS) ||
        !all_hex(&tx->dependencies, ID_DIGITS, ID_DIGITS)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    TRY(sigmote_sawtooth_tx_prepare(tx, batcher));
    sigmote_sha256_context hash;
    sigmote_sha256_init(&hash);
    sigmote_sink sink = sigmote_sha256_sink(&hash);
    write_tx_header(&sink, tx);
    return sign_header(tx->id, tx->signer, &hash);
}

static bool find_bytes(sigmote_pb_field *field, const uint8_t *data, size_t size, uint32_t number) {
    return sigmote_pb_find(field, data, size, number, SIGMOTE_PB_BYTES) == SIGMOTE_OK;
}

static bool read_tx(sigmote_sawtooth_tx *tx, const uint8_t *data, size_t size) {
    sigmote_pb_field header;
    sigmote_pb_field id;
    sigmote_pb_field batcher;
    if (!find_bytes(&header, data, size, HEADER) || !find_bytes(&id, data, size, SIGNATURE) ||
        !find_bytes(&batcher, header.data, header.size, BATCHER) || id.size != ID_DIGITS ||
        batcher.size != KEY_DIGITS) {
        return false;
    }
    memcpy(tx->id, id.data, ID_DIGITS);
    return sigmote_sawtooth_is_hex(tx->id, ID_DIGITS, ID_DIGITS) &&
           sigmote_hex_decode(tx->batcher, KEY_SIZE, (const char *)batcher.data, KEY_DIGITS) ==
               SIGMOTE_OK;
}

sigmote_status sigmote_sawtooth_tx_adopt(sigmote_sawtooth_tx *tx, const uint8_t *data,
                                         size_t size) {
    *tx = (sigmote_sawtooth_tx){.encoded = sigmote_source_buffer(data, size)};
    if (!read_tx(tx, data, size)) {
        *tx = (sigmote_sawtooth_tx){0};
        return SIGMOTE_ERR_MALFORMED;
    }
    return SIGMOTE_OK;
}

static void write_batch_header(sigmote_sink *sink, const sigmote_sawtooth_batch *batch) {
    write_key(sink, BATCH_SIGNER, batch->batcher);
    for (size_t i = 0; i < batch->count; i++) {
        sigmote_pb_write_bytes(sink, TRANSACTION_ID, batch->transactions[i].id, ID_DIGITS);
    }
}

static bool repeats_earlier(const sigmote_sawtooth_batch *batch, const sigmote_sawtooth_tx *tx) {
    for (const sigmote_sawtooth_tx *other = batch->transactions; other < tx; other++) {
        if (memcmp(other->id, tx->id, ID_DIGITS) == 0) {
            return true;
        }
    }
    return false;
}

sigmote_status sigmote_sawtooth_batch_sign(sigmote_sawtooth_batch *batch) {
    uint8_t batcher[KEY_SIZE];
    batch->id[0] = '\0';
    TRY(batch->count > 0 ? check_key(batch->batcher) : SIGMOTE_ERR_ARGUMENT);
    sigmote_public_key_compress(batcher, batch->batcher->public_key);
    for (size_t i = 0; i < batch->count; i++) {
        sigmote_sawtooth_tx *tx = &batch->transactions[i];
        if (tx->id[0] == '\0') {
            TRY(sigmote_sawtooth_tx_sign(tx, batcher));
        }
        if (memcmp(tx->batcher, batcher, sizeof batcher) != 0 || repeats_earlier(batch, tx)) {
            return SIGMOTE_ERR_ARGUMENT;
        }
    }
    sigmote_sha256_context hash;
    sigmote_sha256_init(&hash);
    sigmote_sink sink = sigmote_sha256_sink(&hash);
    write_batch_header(&sink, batch);
    return sign_header(batch->id, batch->batcher, &hash);
}

static bool write_batch_front(sigmote_sink *sink, const sigmote_sawtooth_batch *batch) {
    if (batch->id[0] == '\0') {
        sigmote_sink_fail(sink, SIGMOTE_ERR_ARGUMENT);
        return false;
    }
    size_t header_size = sigmote_pb_bytes_size(BATCH_SIGNER, KEY_DIGITS) +
                         batch->count * sigmote_pb_bytes_size(TRANSACTION_ID, ID_DIGITS);
    size_t size = signed_size(header_size);
    for (size_t i = 0; i < batch->count; i++) {
        size += sigmote_pb_bytes_size(CONTENT, tx_size(&batch->transactions[i]));
    }
    sigmote_pb_write_head(sink, LISTED_BATCH, size);
    sigmote_pb_write_head(sink, HEADER, header_size);
    write_batch_header(sink, batch);
    sigmote_pb_write_bytes(sink, SIGNATURE, batch->id, ID_DIGITS);
    return true;
}

void sigmote_sawtooth_batch_write(sigmote_sink *sink, const sigmote_sawtooth_batch *batch) {
    size_t count = write_batch_front(sink, batch) ? batch->count : 0;
    for (size_t i = 0; i < count; i++) {
        sigmote_pb_write_head(sink, CONTENT, tx_size(&batch->transactions[i]));
        sigmote_sawtooth_tx_write(sink, &batch->transactions[i]);
    }
}

void sigmote_sawtooth_batch_show(sigmote_window *window, const sigmote_sawtooth_batch *batch) {
    size_t count = write_batch_front(&window->sink, batch) ? batch->count : 0;
    for (size_t i = 0; i < count; i++) {
        sigmote_pb_write_head(&window->sink, CONTENT, tx_size(&batch->transactions[i]));
        sigmote_window_copy(window, write_tx_front(&window->sink, &batch->transactions[i]));
    }
}
