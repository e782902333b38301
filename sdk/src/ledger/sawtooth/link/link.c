#include "base/bytes.h"
#include "ledger/sawtooth/readings.h"
#include "ledger/sawtooth/transaction.h"
#include <sigmote/ecdsa.h>
#include <sigmote/hex.h>
#include <sigmote/sha2.h>

/* The outbox keeps only what cannot be made again: the nonce, both signatures, and the rows. */
enum { STORED_VERSION = 1, NONCE_SIZE = 4, SIGNATURE_SIZE = 64 };
enum { STORED_FRONT = NONCE_SIZE + 2 * SIGNATURE_SIZE, STREAM_AT = 2 };

enum { IDLE, SIGNING, POSTING, ASKING, READING_KEY, READING_REGISTRY, READING_HEAD };

static sigmote_status read_payload(const sigmote_source *source, uint8_t *out, size_t offset,
                                   size_t size) {
    const sigmote_sawtooth_link *sawtooth = source->context;
    size_t skipped = min_size(offset, sawtooth->front_size);
    size_t front = min_size(size, sawtooth->front_size - skipped);
    memcpy(out, sawtooth->front + skipped, front);
    return sigmote_source_read(sawtooth->rows, out + front, sawtooth->rows_at + offset - skipped,
                               size - front);
}

/* Makes `tx` the unsigned transaction for the batch that starts at `at` in `rows`. */
static sigmote_status describe(sigmote_sawtooth_link *sawtooth, const uint8_t nonce[NONCE_SIZE],
                               const sigmote_source *rows, size_t at) {
    uint8_t stream[SIGMOTE_STREAM_ID_SIZE];
    TRY(sigmote_source_read(rows, stream, at + STREAM_AT, sizeof stream));
    sigmote_readings_head_address(sawtooth->address, sawtooth->registry, stream, NULL);
    sigmote_hex_encode(sawtooth->nonce, nonce, NONCE_SIZE);

    sigmote_sink front = sigmote_sink_buffer(sawtooth->front, sizeof sawtooth->front);
    sigmote_readings_write_submit(&front, sawtooth->registry, rows->size - at);
    sawtooth->front_size = (uint8_t)front.size;
    sawtooth->rows = rows;
    sawtooth->rows_at = at;
    sawtooth->tx.payload = (sigmote_source){
        .read = read_payload, .context = sawtooth, .size = front.size + rows->size - at};
    sawtooth->tx.id[0] = '\0';
    return front.status;
}

static sigmote_status end(sigmote_sawtooth_link *sawtooth, sigmote_status status) {
    if (status != SIGMOTE_PENDING) {
        bool spoke = sawtooth->step > SIGNING && status != SIGMOTE_OK && sawtooth->rest.message[0];
        sawtooth->link.message = spoke ? sawtooth->rest.message : NULL;
        if (sawtooth->step > SIGNING) {
            sawtooth->link.retry_ms = sigmote_http_retry_ms(&sawtooth->http);
        }
        sawtooth->step = IDLE;
    }
    return status;
}

static void store_id(sigmote_sink *out, const char *id) {
    uint8_t signature[SIGNATURE_SIZE];
    sigmote_sink_fail(out, sigmote_hex_decode(signature, sizeof signature, id, ID_DIGITS));
    sigmote_sink_write(out, signature, sizeof signature);
}

static sigmote_status make_stored(sigmote_sawtooth_link *sawtooth, sigmote_sink *out,
                                  const sigmote_terms *terms, const sigmote_source *batch) {
    uint8_t nonce[NONCE_SIZE];
    store_be32(nonce, terms->attempt);
    if (sawtooth->step == IDLE) {
        sawtooth->step = SIGNING;
        TRY(describe(sawtooth, nonce, batch, 0));
    }
    TRY(sigmote_sawtooth_batch_sign(&sawtooth->batch));
    sawtooth->unsent = true;
    sigmote_sink_write(out, nonce, sizeof nonce);
    store_id(out, sawtooth->tx.id);
    store_id(out, sawtooth->batch.id);
    sigmote_sink_copy(out, batch);
    return out->status;
}

static sigmote_status sign(sigmote_link *link, sigmote_sink *out, const sigmote_terms *terms,
                           const sigmote_source *batch) {
    sigmote_sawtooth_link *sawtooth = (sigmote_sawtooth_link *)link;
    return end(sawtooth, make_stored(sawtooth, out, terms, batch));
}

static sigmote_status restore(sigmote_sawtooth_link *sawtooth, const sigmote_source *stored) {
    uint8_t front[STORED_FRONT];
    char id[ID_DIGITS];
    TRY(sigmote_source_read(stored, front, 0, sizeof front));
    TRY(describe(sawtooth, front, stored, STORED_FRONT));
    sigmote_hex_encode(sawtooth->tx.id, front + NONCE_SIZE, SIGNATURE_SIZE);
    sigmote_hex_encode(id, front + NONCE_SIZE + SIGNATURE_SIZE, SIGNATURE_SIZE);
    sawtooth->unsent = sawtooth->unsent && memcmp(sawtooth->batch.id, id, sizeof id) == 0;
    memcpy(sawtooth->batch.id, id, sizeof id);
    return sigmote_sawtooth_tx_prepare(&sawtooth->tx, sawtooth->tx.batcher);
}

static void turn_to(sigmote_sawtooth_link *sawtooth, unsigned node) {
    if (sawtooth->http.endpoint != &sawtooth->endpoints[node]) {
        sigmote_http_set_endpoint(&sawtooth->http, &sawtooth->endpoints[node]);
    }
}

static sigmote_status ask_verdict(sigmote_sawtooth_link *sawtooth) {
    sawtooth->step = ASKING;
    return sigmote_sawtooth_status_start(&sawtooth->rest, &sawtooth->http, sawtooth->batch.id, 0);
}

/* A validator never runs an id twice, even once the cause of its refusal has gone. So whatever was
 * not the rows' fault needs a new id; a key that is not in force shows in the next view. */
static sigmote_status await_verdict(sigmote_sawtooth_link *sawtooth, sigmote_status if_unknown) {
    static const char bad_batch[] = "BadBatch()";
    TRY(sigmote_sawtooth_poll(&sawtooth->rest));
    if (sawtooth->rest.verdict != SIGMOTE_SAWTOOTH_INVALID) {
        return sawtooth->rest.verdict == SIGMOTE_SAWTOOTH_UNKNOWN ? if_unknown : SIGMOTE_OK;
    }
    bool bad = memcmp(sawtooth->rest.message, bad_batch, sizeof bad_batch - 1) == 0;
    return bad ? SIGMOTE_ERR_REVERTED : SIGMOTE_ERR_STALE;
}

/* An id that was refused is answered with 202 as well, so a second sending asks for the verdict.
 * Queueing runs behind the reply, so "unknown" means nothing yet. */
static sigmote_status post(sigmote_sawtooth_link *sawtooth, unsigned node,
                           const sigmote_source *stored) {
    if (sawtooth->step == IDLE) {
        turn_to(sawtooth, node);
        TRY(restore(sawtooth, stored));
        sawtooth->step = POSTING;
        TRY(sigmote_sawtooth_submit_start(&sawtooth->rest, &sawtooth->http, &sawtooth->batch));
    }
    if (sawtooth->step == POSTING) {
        TRY(sigmote_sawtooth_poll(&sawtooth->rest));
        if (sawtooth->unsent) {
            sawtooth->unsent = false;
            return SIGMOTE_OK;
        }
        TRY(ask_verdict(sawtooth));
    }
    return await_verdict(sawtooth, SIGMOTE_OK);
}

static sigmote_status submit(sigmote_link *link, unsigned node, const sigmote_source *transaction) {
    sigmote_sawtooth_link *sawtooth = (sigmote_sawtooth_link *)link;
    return end(sawtooth, post(sawtooth, node, transaction));
}

/* A validator may have forgotten a verdict and still drop that id, so an unknown one is replaced.
 * Should both be run, the stream's head lets only one through. */
static sigmote_status inquire(sigmote_sawtooth_link *sawtooth, unsigned node,
                              const sigmote_source *stored) {
    if (sawtooth->step == IDLE) {
        turn_to(sawtooth, node);
        TRY(restore(sawtooth, stored));
        TRY(ask_verdict(sawtooth));
    }
    return await_verdict(sawtooth, SIGMOTE_ERR_STALE);
}

static sigmote_status explain(sigmote_link *link, unsigned node, const sigmote_terms *terms,
                              const sigmote_source *transaction, const sigmote_source *batch) {
    sigmote_sawtooth_link *sawtooth = (sigmote_sawtooth_link *)link;
    (void)terms;
    (void)batch;
    return end(sawtooth, inquire(sawtooth, node, transaction));
}

static sigmote_status ask_record(sigmote_sawtooth_link *sawtooth, uint8_t step,
                                 const char *address) {
    sawtooth->step = step;
    return sigmote_sawtooth_state_start(&sawtooth->rest, sawtooth->record, sizeof sawtooth->record,
                                        &sawtooth->http, address);
}

/* An empty address reads as a record of no bytes. */
static sigmote_status await_record(sigmote_sawtooth_link *sawtooth, size_t *size) {
    sigmote_status status = sigmote_sawtooth_poll(&sawtooth->rest);
    *size = status == SIGMOTE_OK ? sawtooth->rest.state.size : 0;
    if (status == SIGMOTE_ERR_NOT_FOUND) {
        sawtooth->rest.message[0] = '\0';
        return SIGMOTE_OK;
    }
    return status == SIGMOTE_ERR_SPACE ? SIGMOTE_ERR_NO_CONTRACT : status;
}

static uint32_t owner_of(const sigmote_sawtooth_link *sawtooth,
                         const uint8_t number[DEVICE_NUMBER_SIZE]) {
    uint8_t facts[sizeof sawtooth->registry + DEVICE_NUMBER_SIZE];
    uint8_t digest[32];
    memcpy(facts, sawtooth->registry, sizeof sawtooth->registry);
    memcpy(facts + sizeof sawtooth->registry, number, DEVICE_NUMBER_SIZE);
    sigmote_sha256(digest, facts, sizeof facts);
    return load_le32(digest) | 1;
}

static sigmote_status follow_key(sigmote_sawtooth_link *sawtooth, sigmote_view *view,
                                 const uint8_t *stream, size_t size) {
    uint8_t number[DEVICE_NUMBER_SIZE];
    if (size == 0) {
        view->standing = SIGMOTE_ERR_NOT_REGISTERED;
        sigmote_readings_registry_address(sawtooth->address, sawtooth->registry);
        return ask_record(sawtooth, READING_REGISTRY, sawtooth->address);
    }
    TRY(sigmote_readings_read_key(&view->standing, number, sawtooth->record, size));
    sigmote_readings_head_address(sawtooth->address, sawtooth->registry, stream, number);
    view->owner = owner_of(sawtooth, number);
    return ask_record(sawtooth, READING_HEAD, sawtooth->address);
}

static sigmote_status look(sigmote_sawtooth_link *sawtooth, sigmote_view *view, unsigned node,
                           const uint8_t *stream) {
    size_t size;
    if (sawtooth->step == IDLE) {
        turn_to(sawtooth, node);
        TRY(ask_record(sawtooth, READING_KEY, sawtooth->key_address));
    }
    if (sawtooth->step == READING_KEY) {
        TRY(await_record(sawtooth, &size));
        TRY(follow_key(sawtooth, view, stream, size));
    }
    TRY(await_record(sawtooth, &size));
    if (sawtooth->step == READING_REGISTRY) {
        return size > 0 ? SIGMOTE_OK : SIGMOTE_ERR_NO_CONTRACT;
    }
    if (size > 0) {
        TRY(sigmote_readings_read_head(&view->latest, sawtooth->record, size));
    }
    view->settled = view->latest;
    /* A block's number comes only with the whole block. The stream's own length stands in for it,
     * so a node with a shorter stream counts as one that lags. */
    view->height = view->latest.next + 1;
    return SIGMOTE_OK;
}

static sigmote_status observe(sigmote_link *link, sigmote_view *view, unsigned node,
                              const uint8_t stream[SIGMOTE_STREAM_ID_SIZE],
                              const sigmote_head *confirmed) {
    sigmote_sawtooth_link *sawtooth = (sigmote_sawtooth_link *)link;
    (void)confirmed;
    return end(sawtooth, look(sawtooth, view, node, stream));
}

static void cancel(sigmote_link *link) {
    sigmote_sawtooth_link *sawtooth = (sigmote_sawtooth_link *)link;
    sigmote_http_close(&sawtooth->http);
    sawtooth->step = IDLE;
}

static void set_identity(sigmote_sawtooth_link *sawtooth) {
    uint8_t digest[32];
    sigmote_sha256_context hash;
    sigmote_sha256_init(&hash);
    sigmote_sink sink = sigmote_sha256_sink(&hash);
    sigmote_sink_byte(&sink, STORED_VERSION);
    sigmote_sink_text(&sink, sawtooth->key_address);
    sigmote_sink_write(&sink, sawtooth->tx.batcher, sizeof sawtooth->tx.batcher);
    sigmote_sha256_final(&hash, digest);
    memcpy(sawtooth->link.identity, digest, sizeof sawtooth->link.identity);
}

sigmote_status sigmote_sawtooth_link_init(sigmote_sawtooth_link *sawtooth,
                                          const sigmote_sawtooth_link_config *config) {
    static const sigmote_link_ops ops = {
        .sign = sign, .submit = submit, .observe = observe, .explain = explain, .cancel = cancel};
    if (sawtooth == NULL || config == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    sigmote_key *batcher = config->batcher != NULL ? config->batcher : config->key;
    memset(sawtooth, 0, sizeof *sawtooth);
    if (config->key == NULL || config->buffer == NULL || config->buffer_size == 0) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    TRY(sigmote_endpoints_check(config->endpoints, config->endpoint_count));
    if (config->key->curve != SIGMOTE_SECP256K1 || batcher->curve != SIGMOTE_SECP256K1) {
        return SIGMOTE_ERR_KEY;
    }
    sawtooth->link =
        (sigmote_link){.ops = &ops, .nodes = config->endpoint_count, .overhead = STORED_FRONT};
    sawtooth->endpoints = config->endpoints;
    sigmote_http_init(&sawtooth->http, config->buffer, config->buffer_size, config->endpoints);
    memcpy(sawtooth->registry, config->registry, sizeof sawtooth->registry);
    sigmote_readings_key_address(sawtooth->key_address, sawtooth->registry, config->key);

    sawtooth->addresses[0] = sawtooth->key_address;
    sawtooth->addresses[1] = sawtooth->address;
    sawtooth->tx.signer = config->key;
    sawtooth->tx.family = READINGS_FAMILY;
    sawtooth->tx.version = READINGS_VERSION;
    sawtooth->tx.inputs = (sigmote_sawtooth_list){sawtooth->addresses, 2};
    sawtooth->tx.outputs = (sigmote_sawtooth_list){sawtooth->addresses + 1, 1};
    sawtooth->tx.nonce = sawtooth->nonce;
    sigmote_public_key_compress(sawtooth->tx.batcher, batcher->public_key);
    sawtooth->batch.batcher = batcher;
    sawtooth->batch.transactions = &sawtooth->tx;
    sawtooth->batch.count = 1;
    set_identity(sawtooth);
    return SIGMOTE_OK;
}
