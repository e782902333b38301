#include "store/checkpoint.h"
#include "base/bytes.h"
#include "codec/reader.h"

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

static void u64(const coder *io, uint64_t *value) {
    *value = number(io, *value, UINT64_MAX);
}

static void u32(const coder *io, uint32_t *value) {
    *value = (uint32_t)number(io, *value, UINT32_MAX);
}

static void u8(const coder *io, uint8_t *value, uint8_t most) {
    *value = (uint8_t)number(io, *value, most);
}

static void bytes(const coder *io, uint8_t *data, size_t size) {
    if (io->in == NULL) {
        sigmote_sink_write(io->out, data, size);
    } else {
        sigmote_reader_bytes(io->in, data, size);
    }
}

static void outcome(const coder *io, sigmote_outcome *value) {
    u64(io, &value->head.next);
    bytes(io, value->head.hash, sizeof value->head.hash);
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
    value->offset = (uint32_t)number(io, value->offset, SIGMOTE_MAX_SECTOR_SIZE);
    value->size = (uint32_t)number(io, value->size, SIGMOTE_MAX_SECTOR_SIZE);
}

static void checkpoint(const coder *io, sigmote_state *state, uint32_t tails[2]) {
    u32(io, &tails[SIGMOTE_QUEUE_PENDING]);
    u32(io, &tails[SIGMOTE_QUEUE_ASIDE]);
    outcome(io, &state->confirmed);
    u64(io, &state->height);
    u64(io, &state->lost);
    u64(io, &state->set_aside);
    u64(io, &state->aside_from);
    bytes(io, state->identity, sizeof state->identity);
    state->has_terms = number(io, state->has_terms, 1) != 0;
    terms(io, &state->terms);
    extent(io, &state->notes[SIGMOTE_NOTE_TLS]);
    extent(io, &state->notes[SIGMOTE_NOTE_APPLICATION]);

    u8(io, &state->flight_count, SIGMOTE_MAX_FLIGHTS);
    for (size_t i = 0; i < state->flight_count; i++) {
        outcome(io, &state->flights[i].outcome);
        terms(io, &state->flights[i].terms);
        extent(io, &state->flights[i].batch);
        extent(io, &state->flights[i].transaction);
    }
    u8(io, &state->abandoned_count, SIGMOTE_MAX_ABANDONED);
    for (size_t i = 0; i < state->abandoned_count; i++) {
        outcome(io, &state->abandoned[i]);
    }
    u8(io, &state->dating_count, SIGMOTE_MAX_DATINGS);
    for (size_t i = 0; i < state->dating_count; i++) {
        u64(io, &state->datings[i].first);
        u64(io, &state->datings[i].end);
        u64(io, &state->datings[i].boot_ns);
    }
}

void sigmote_checkpoint_write(sigmote_sink *out, sigmote_state *state, uint32_t tails[2]) {
    checkpoint(&(coder){.out = out}, state, tails);
}

sigmote_status sigmote_checkpoint_read(sigmote_state *state, uint32_t tails[2],
                                       const sigmote_source *in) {
    sigmote_reader reader = {.source = in};
    checkpoint(&(coder){.in = &reader}, state, tails);
    if (reader.status == SIGMOTE_ERR_MALFORMED || reader.status == SIGMOTE_ERR_TRUNCATED) {
        return SIGMOTE_ERR_CORRUPT;
    }
    return reader.status;
}
