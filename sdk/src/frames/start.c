/* Start-up, and the calls with which an application steers the sender. */
#include "base/bytes.h"
#include "client/form.h"
#include "frames/parts.h"
#include "ledger/relay/digest.h"
#include "store/flight.h"
#include "store/lock.h"
#include "store/pending.h"
#include <sigmote/hmac.h>

/* Until the relay has said how much is lost: about a fifth. */
enum { FIRST_LOSS = 3 };

sigmote_status sigmote_frames_agree(uint8_t secret[32], const sigmote_software_key *key,
                                    const uint8_t relay_key[65]) {
    return sigmote_ecdh(key, secret, relay_key, 65);
}

static sigmote_status check_config(const sigmote_frames_config *config) {
    const sigmote_datagram *datagram = config->datagram;
    uint8_t secret_bits = 0;
    for (size_t i = 0; i < sizeof config->secret; i++) {
        secret_bits |= config->secret[i];
    }
    if (config->key == NULL || config->key->curve != SIGMOTE_SECP256K1 ||
        config->key->public_key[0] == 0 || secret_bits == 0) {
        return SIGMOTE_ERR_KEY;
    }
    if (datagram == NULL || datagram->send == NULL || datagram->receive == NULL) {
        return SIGMOTE_ERR_ENDPOINT;
    }
    if (datagram->buffer == NULL || datagram->size < SIGMOTE_FRAME_MIN || config->buffer == NULL ||
        config->buffer_size < SIGMOTE_FRAMES_BUFFER_MIN || config->values == NULL) {
        return SIGMOTE_ERR_SPACE;
    }
    return config->chain_id == 0                                      ? SIGMOTE_ERR_CHAIN_ID
           : config->clock == NULL || config->clock->ticks_ms == NULL ? SIGMOTE_ERR_CLOCK
           : config->outbox == NULL                                   ? SIGMOTE_ERR_ARGUMENT
           : config->inbox != NULL && config->inbox->store == NULL    ? SIGMOTE_ERR_NOT_STARTED
                                                                      : SIGMOTE_OK;
}

/* What was learned under another key, from another relay or by a client no longer holds. The trail
 * knows a client's flights, should they land. */
static void adopt_identity(sigmote_frames *frames) {
    sigmote_outbox *outbox = frames->rows.outbox;
    sigmote_state *state = &outbox->state;
    uint8_t identity[32];
    sigmote_sha256(identity, frames->tag_key, sizeof frames->tag_key);
    if (memcmp(state->identity, identity, sizeof state->identity) != 0) {
        memcpy(state->identity, identity, sizeof state->identity);
        state->flight_count = state->strikes = state->refusal = 0;
        state->row_limit = 0;
        state->waiting_s = 0;
        state->height = HEIGHT_UNSEEN;
        ANSWERED(state) = REPAIRED(state) = ASKED(state);
        LOSS(state) = FIRST_LOSS;
        PROVEN(state) = KNOWN(state) = false;
    }
}

sigmote_status sigmote_frames_init(sigmote_frames *frames, const sigmote_frames_config *config) {
    memset(frames, 0, sizeof *frames);
    TRY(check_config(config));
    if (config->outbox->state.sealed && !config->in_clear) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    sigmote_relay_domain(frames->domain, config->chain_id, config->contract);
    sigmote_hmac_sha256(frames->tag_key, config->secret, sizeof config->secret, frames->domain,
                        sizeof frames->domain);
    TRY(sigmote_outbox_lock(config->outbox));
    frames->datagram = config->datagram;
    frames->key = config->key;
    sigmote_client_config *rows = &frames->rows;
    rows->outbox = config->outbox;
    rows->clock = config->clock;
    rows->buffer = config->buffer;
    rows->buffer_size = config->buffer_size;
    rows->values = config->values;
    rows->value_count = config->value_count;
    rows->max_rows = config->max_rows;
    rows->gather_rows = config->gather_rows;
    rows->gather_ms = config->gather_ms;
    rows->inbox = config->inbox;
    adopt_identity(frames);
    uint64_t now = sigmote_dating_ticks(rows->outbox, rows->clock);
    sigmote_gather_start(rows, &frames->gathering, now);
    sigmote_frames_resume_asking(frames, now);
    return sigmote_outbox_unlock(config->outbox, SIGMOTE_OK);
}

void sigmote_frames_flush(sigmote_frames *frames) {
    if (frames->rows.outbox != NULL) {
        frames->gathering.flush_until = sigmote_outbox_next(frames->rows.outbox);
        frames->ask_at = 0;
    }
}

sigmote_frames_facts sigmote_frames_progress(const sigmote_frames *frames) {
    if (frames->rows.outbox == NULL) {
        return (sigmote_frames_facts){0};
    }
    const sigmote_state *state = &frames->rows.outbox->state;
    return (sigmote_frames_facts){.sent = state->reached,
                                  .final = state->finalized.next,
                                  .unanswered = ASKED(state) - (uint32_t)ANSWERED(state),
                                  .sending = sigmote_burst_is_on(&frames->burst)};
}
