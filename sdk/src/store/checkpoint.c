#include "store/checkpoint.h"
#include "base/bytes.h"
#include "codec/reader.h"

enum { STORED_FLIGHTS = 8, FEWER_FLIGHTS = SIGMOTE_MAX_FLIGHTS < STORED_FLIGHTS };
_Static_assert(SIGMOTE_MAX_FLIGHTS >= 1 && SIGMOTE_MAX_FLIGHTS <= STORED_FLIGHTS, "from 1 to 8");

/* One list of fields serves both directions, so the two cannot drift apart. */
typedef struct coder {
    sigmote_sink *out;
    sigmote_reader *in;
} coder;

static uint64_t number(const coder *io, uint64_t value, uint64_t most) {
    if (io->in == NULL) {
        sigmote_sink_varint(io->out, value);
        return value;
    }
    value = sigmote_reader_varint(io->in);
    if (value > most) {
        sigmote_reader_fail(io->in, SIGMOTE_ERR_MALFORMED);
        return 0;
    }
    return value;
}

/* Writing must not store even the same value: the client reads some fields without the lock. */
static void u64(const coder *io, uint64_t *value) {
    uint64_t coded = number(io, *value, UINT64_MAX);
    if (io->in != NULL) {
        *value = coded;
    }
}

static void u32(const coder *io, uint32_t *value) {
    uint32_t coded = (uint32_t)number(io, *value, UINT32_MAX);
    if (io->in != NULL) {
        *value = coded;
    }
}

static void u8(const coder *io, uint8_t *value, uint8_t most) {
    uint8_t coded = (uint8_t)number(io, *value, most);
    if (io->in != NULL) {
        *value = coded;
    }
}

static bool flag(const coder *io, bool *value) {
    u8(io, (uint8_t *)value, 1);
    return *value;
}

static void bytes(const coder *io, uint8_t *data, size_t size) {
    if (io->in == NULL) {
        sigmote_sink_write(io->out, data, size);
    } else {
        sigmote_reader_bytes(io->in, data, size);
    }
}

static void head(const coder *io, sigmote_head *value) {
    u64(io, &value->next);
    bytes(io, value->hash, sizeof value->hash);
}

static void outcome(const coder *io, sigmote_outcome *value) {
    head(io, &value->head);
    u8(io, &value->gap, UINT8_MAX);
}

static void terms(const coder *io, sigmote_terms *value) {
    u64(io, &value->nonce);
    u64(io, &value->fee);
    u64(io, &value->tip);
    u32(io, &value->attempt);
    u8(io, &value->more_gas, UINT8_MAX);
}

static void extent(const coder *io, sigmote_extent *value) {
    u32(io, &value->offset);
    u32(io, &value->size);
}

static void first_part(const coder *io, sigmote_state *state, log_marks *logs) {
    u32(io, &logs->tails[SIGMOTE_QUEUE_PENDING]);
    u32(io, &logs->tails[SIGMOTE_QUEUE_ASIDE]);
    outcome(io, &state->confirmed);
    u64(io, &state->height);
    u64(io, &state->lost);
    u64(io, &state->set_aside);
    u64(io, &state->aside_from);
    bytes(io, state->identity, sizeof state->identity);
    flag(io, &state->has_terms);
    terms(io, &state->terms);
    extent(io, &state->notes[SIGMOTE_NOTE_TLS]);
    extent(io, &state->notes[SIGMOTE_NOTE_APPLICATION]);

    u8(io, &state->flight_count, STORED_FLIGHTS);
    for (size_t i = 0; i < state->flight_count; i++) {
        sigmote_flight *flight = &state->flights[FEWER_FLIGHTS ? i % SIGMOTE_MAX_FLIGHTS : i];
        outcome(io, &flight->outcome);
        terms(io, &flight->terms);
        extent(io, &flight->batch);
        extent(io, &flight->transaction);
    }
    if (FEWER_FLIGHTS && state->flight_count > SIGMOTE_MAX_FLIGHTS) {
        state->flight_count = 0; /* Their rows go again, and the trail knows them if they land. */
    }
    /* Version 1 lists withdrawn batches here. If one lands after all, a sequel takes over. */
    for (uint64_t count = number(io, 0, UINT8_MAX); count > 0; count--) {
        outcome(io, &(sigmote_outcome){.gap = 0});
    }
    u8(io, &state->dating_count, SIGMOTE_MAX_DATINGS);
    for (size_t i = 0; i < state->dating_count; i++) {
        u64(io, &state->datings[i].first);
        u64(io, &state->datings[i].end);
        u64(io, &state->datings[i].boot_ns);
    }
}

static void second_part(const coder *io, sigmote_state *state, log_marks *logs) {
    u64(io, &logs->next);
    if (number(io, !sigmote_head_equal(&state->finalized, &state->confirmed.head), 1) != 0) {
        head(io, &state->finalized);
    } else if (io->in != NULL) {
        state->finalized = state->confirmed.head;
    }
    u64(io, &state->reached);
    u64(io, &state->aside_end);
    u64(io, &state->dropped_end);
    u32(io, &state->passed);
    u32(io, &state->passed_final);
    u32(io, &state->owner);
    extent(io, &state->trail);
    u32(io, &state->trail_count);
    flag(io, &state->sealed);
    flag(io, &state->rebuilt);
    if (flag(io, &state->sequel)) {
        bytes(io, state->stream, sizeof state->stream);
        u64(io, &state->origin);
    }
    u64(io, &state->anchor.height);
    if (state->anchor.height != 0) {
        head(io, &state->anchor.head);
        bytes(io, state->anchor.block, sizeof state->anchor.block);
    }
    u64(io, &state->tip_floor);
    u64(io, &state->stuck_height);
    u8(io, &state->strikes, UINT8_MAX);
    u32(io, &state->waiting_s);
    u32(io, &state->row_limit);
    u8(io, &state->refusal, UINT8_MAX);
    flag(io, &state->clockless);
    if (flag(io, &state->undated)) {
        u32(io, &state->run);
        u64(io, &state->undated_from);
        u64(io, &state->clock_until);
    }
}

void sigmote_checkpoint_write(sigmote_sink *out, sigmote_state *state, log_marks *logs) {
    first_part(&(coder){.out = out}, state, logs);
    second_part(&(coder){.out = out}, state, logs);
}

sigmote_status sigmote_checkpoint_read(sigmote_state *state, log_marks *logs,
                                       const sigmote_source *in, unsigned version) {
    sigmote_reader reader = {.source = in};
    first_part(&(coder){.in = &reader}, state, logs);
    if (version > 1) {
        second_part(&(coder){.in = &reader}, state, logs);
    } else { /* It freed whatever it confirmed. */
        state->finalized = state->confirmed.head;
        state->aside_end = state->set_aside + state->aside_from > 0 ? state->finalized.next : 0;
    }
    if (reader.status == SIGMOTE_ERR_MALFORMED || reader.status == SIGMOTE_ERR_TRUNCATED) {
        return SIGMOTE_ERR_CORRUPT;
    }
    return reader.status;
}
