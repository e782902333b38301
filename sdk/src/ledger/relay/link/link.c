#include "base/bytes.h"
#include "ledger/ethereum/owner.h"
#include "ledger/ethereum/signed.h"
#include "ledger/relay/digest.h"
#include <sigmote/eth_account.h>
#include <sigmote/merkle.h>
#include <sigmote/relay_link.h>

/* docs/reference/formats/relay.md lays out requests and replies. */
enum { DOMAIN_TAG = 4, OPENING = 2 + DOMAIN_TAG, SIGNATURE_SIZE = 65, AT_STREAM = OPENING + 20 };
enum { AT_KIND = 1, AT_OPERATION = 1, AT_STATUS = 1, AT_WORDS = 2 };
enum { AT_STANDING = 2, AT_HEIGHT = 3, AT_LATEST = 11, AT_SETTLED = 43, VIEW_SIZE = 75 };
enum { AT_FINAL = VIEW_SIZE, AT_DEVICE = AT_FINAL + 32, FINAL_VIEW_SIZE = AT_DEVICE + 16 };

static sigmote_relay_link *own(sigmote_link *link) {
    return (sigmote_relay_link *)link;
}

static void write_opening(const sigmote_relay_link *self, uint8_t out[OPENING], uint8_t operation) {
    out[0] = SIGMOTE_RELAY_VERSION;
    out[AT_OPERATION] = operation;
    memcpy(out + 2, self->domain, DOMAIN_TAG);
}

/* The rows behind a root are not signed themselves: the root stands for them. */
static sigmote_status batch_digest(const sigmote_relay_link *self, uint8_t out[32],
                                   const sigmote_source *batch) {
    uint8_t start[SIGMOTE_ROOT_BATCH_SIZE] = {0};
    size_t start_size = min_size(batch->size, sizeof start);
    TRY(sigmote_source_read(batch, start, 0, start_size));
    const sigmote_source committed =
        start[AT_KIND] == SIGMOTE_BATCH_ROOT ? sigmote_source_buffer(start, start_size) : *batch;
    return sigmote_relay_digest(out, self->domain, &committed);
}

static sigmote_status sign(sigmote_link *link, sigmote_sink *out, const sigmote_terms *terms,
                           const sigmote_source *batch) {
    (void)terms;
    const sigmote_relay_link *self = own(link);
    uint8_t digest[32];
    uint8_t start[OPENING + SIGNATURE_SIZE];
    write_opening(self, start, SIGMOTE_RELAY_SUBMIT);
    TRY(batch_digest(self, digest, batch));
    TRY(sigmote_signed_sign(self->config.key, start + OPENING, digest));
    sigmote_sink_write(out, start, sizeof start);
    sigmote_sink_copy(out, batch);
    return out->status;
}

static void write_request(void *context, sigmote_window *out) {
    sigmote_window_copy(out, &((const sigmote_relay_link *)context)->request);
}

/* Keeps what fits: an error page from a proxy must not hide its status code. */
static sigmote_status read_reply(void *context, const uint8_t *data, size_t size) {
    sigmote_relay_link *self = context;
    size_t taken = min_size(size, SIGMOTE_RELAY_REPLY_MAX - (size_t)self->reply_size);
    memcpy(self->reply + self->reply_size, data, taken);
    self->reply_size = (uint8_t)(self->reply_size + taken);
    return SIGMOTE_OK;
}

static sigmote_status start(sigmote_relay_link *self, unsigned node, const sigmote_source *body) {
    if (self->http.endpoint != &self->config.endpoints[node]) {
        sigmote_http_set_endpoint(&self->http, &self->config.endpoints[node]);
        self->question[AT_OPERATION] = SIGMOTE_RELAY_OBSERVE_FINAL;
    }
    self->request = *body;
    self->reply_size = 0;
    self->link.message = NULL;
    const sigmote_http_request request = {
        .path = "/device", .context = self, .write_body = write_request, .read_body = read_reply};
    return sigmote_http_start(&self->http, &request);
}

/* A relay may say only what a relay can know; it may not, for one, blame the device's flash. */
static sigmote_status verdict(uint8_t status) {
    switch (status) {
    case SIGMOTE_OK:
    case SIGMOTE_ERR_VERSION:
    case SIGMOTE_ERR_BUSY:
    case SIGMOTE_ERR_POOL_FULL:
    case SIGMOTE_ERR_CHAIN_ID:
    case SIGMOTE_ERR_NOT_REGISTERED:
    case SIGMOTE_ERR_REVOKED:
    case SIGMOTE_ERR_STALE:
        return (sigmote_status)status;
    default:
        return SIGMOTE_ERR_REFUSED;
    }
}

static sigmote_status exchange(sigmote_relay_link *self, unsigned node,
                               const sigmote_source *body) {
    if (!self->running) {
        TRY(start(self, node, body));
    }
    sigmote_status status = sigmote_http_poll(&self->http);
    self->running = status == SIGMOTE_PENDING;
    TRY(status);
    self->link.retry_ms = sigmote_http_retry_ms(&self->http);
    TRY(sigmote_http_code_status(self->http.reply.code));
    if (self->reply_size < AT_WORDS || self->reply[0] != SIGMOTE_RELAY_VERSION) {
        return SIGMOTE_ERR_MALFORMED;
    }
    if (self->reply[AT_STATUS] != SIGMOTE_OK) {
        self->reply[self->reply_size] = '\0';
        self->link.message = (const char *)self->reply + AT_WORDS;
    }
    return verdict(self->reply[AT_STATUS]);
}

static sigmote_status submit(sigmote_link *link, unsigned node, const sigmote_source *transaction) {
    return exchange(own(link), node, transaction);
}

static void read_head(sigmote_head *head, const uint8_t *in) {
    head->next = load_be64(in);
    memcpy(head->hash, in + 8, sizeof head->hash);
}

/* A relay that does not know the request for the final head is asked the shorter question. */
static sigmote_status ask(sigmote_relay_link *self, unsigned node) {
    const sigmote_source question = sigmote_source_buffer(self->question, sizeof self->question);
    sigmote_status status = exchange(self, node, &question);
    if (status == SIGMOTE_ERR_REFUSED && self->reply[AT_STATUS] == SIGMOTE_ERR_REFUSED &&
        self->question[AT_OPERATION] == SIGMOTE_RELAY_OBSERVE_FINAL) {
        self->question[AT_OPERATION] = SIGMOTE_RELAY_OBSERVE;
        status = exchange(self, node, &question);
    }
    return status;
}

static void read_finality(const sigmote_relay_link *self, sigmote_view *view,
                          const sigmote_head *confirmed) {
    read_head(&view->finalized, self->reply + AT_FINAL);
    if (view->finalized.next < confirmed->next) {
        view->finalized = *confirmed;
    }
    view->undoable = view->finalized.next < view->settled.next;
    if (view->standing != SIGMOTE_ERR_NOT_REGISTERED) {
        view->owner = sigmote_eth_owner(self->config.chain_id, self->config.contract,
                                        self->reply + AT_DEVICE);
    }
}

static sigmote_status observe(sigmote_link *link, sigmote_view *view, unsigned node,
                              const uint8_t stream[SIGMOTE_STREAM_ID_SIZE],
                              const sigmote_head *confirmed) {
    sigmote_relay_link *self = own(link);
    memcpy(self->question + AT_STREAM, stream, SIGMOTE_STREAM_ID_SIZE);
    TRY(ask(self, node));
    bool has_final = self->question[AT_OPERATION] == SIGMOTE_RELAY_OBSERVE_FINAL;
    uint8_t standing = self->reply[AT_STANDING];
    if (self->reply_size != (has_final ? FINAL_VIEW_SIZE : VIEW_SIZE) ||
        (standing != SIGMOTE_OK && standing != SIGMOTE_ERR_NOT_REGISTERED &&
         standing != SIGMOTE_ERR_REVOKED)) {
        return SIGMOTE_ERR_MALFORMED;
    }
    view->standing = (sigmote_status)standing;
    view->height = load_be64(self->reply + AT_HEIGHT);
    read_head(&view->latest, self->reply + AT_LATEST);
    read_head(&view->settled, self->reply + AT_SETTLED);
    if (view->settled.next < confirmed->next) {
        view->settled = *confirmed;
    }
    if (has_final) {
        read_finality(self, view, confirmed);
    }
    return SIGMOTE_OK;
}

static void cancel(sigmote_link *link) {
    own(link)->running = false;
    own(link)->question[AT_OPERATION] = SIGMOTE_RELAY_OBSERVE_FINAL;
    sigmote_http_close(&own(link)->http);
}

sigmote_status sigmote_relay_link_init(sigmote_relay_link *link,
                                       const sigmote_relay_link_config *config) {
    static const sigmote_link_ops ops = {
        .sign = sign, .submit = submit, .observe = observe, .cancel = cancel};
    if (link == NULL || config == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    sigmote_relay_link_config settings = *config; /* It may be the link's own. */
    memset(link, 0, sizeof *link);
    if (settings.key == NULL || settings.chain_id == 0 || settings.buffer == NULL ||
        settings.buffer_size == 0) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    TRY(sigmote_endpoints_check(settings.endpoints, settings.endpoint_count));
    if (settings.key->curve != SIGMOTE_SECP256K1) {
        return SIGMOTE_ERR_KEY;
    }
    link->config = settings;
    link->link = (sigmote_link){.ops = &ops,
                                .nodes = settings.endpoint_count,
                                .overhead = OPENING + SIGNATURE_SIZE,
                                .key = settings.key};
    sigmote_relay_domain(link->domain, settings.chain_id, settings.contract);
    write_opening(link, link->question, SIGMOTE_RELAY_OBSERVE_FINAL);
    sigmote_eth_address(link->question + OPENING, settings.key->public_key);
    for (size_t i = 0; i < sizeof link->link.identity; i++) {
        link->link.identity[i] = link->domain[i] ^ link->question[OPENING + i];
    }
    sigmote_http_init(&link->http, settings.buffer, settings.buffer_size, settings.endpoints);
    return SIGMOTE_OK;
}
