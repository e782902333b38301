/* Compares what the ledger holds with what the application was told is stored. */
#include "sim.h"

typedef struct tally {
    unsigned times[MAX_ROWS]; /* How often each reading is on the ledger. */
    bool excused[MAX_ROWS];   /* Passed over by a gap that the application was told of. */
    const uint8_t *names[MAX_STREAMS];
} tally;

static void count(uint64_t *total, const char *why) {
    (*total)++;
    if (world.failure == NULL) {
        world.failure = why;
    }
}

static bool same_names(const uint8_t *packed, const char *const *names, size_t channels) {
    for (size_t i = 0; i < channels; i++) {
        if (packed == NULL || packed[0] != strlen(names[i]) ||
            memcmp(packed + 1, names[i], packed[0]) != 0) {
            return false;
        }
        packed += 1 + packed[0];
    }
    return true;
}

static bool plausible_time(const sigmote_row *row, const sim_reading *reading) {
    if (!row->has_time) {
        return reading->clock_unset;
    }
    uint64_t jump = world.happened[FAULT_clock_jump] ? 60000 : 0;
    return row->time_ns >= device_true_time(reading->earliest_ms) &&
           row->time_ns <= device_true_time(reading->latest_ms + jump);
}

static bool intact(const sigmote_row *row, size_t channels, const uint8_t *names, unsigned id) {
    sigmote_value values[3];
    sigmote_row want;
    size_t want_channels;
    const char *const *want_names = device_reading(&want, values, &want_channels, id);
    if (channels != want_channels || !same_names(names, want_names, channels) ||
        row->attachment_size != want.attachment_size || !plausible_time(row, &world.readings[id])) {
        return false;
    }
    for (size_t i = 0; i < channels; i++) {
        const sigmote_value *got = &row->values[i];
        if (got->empty != values[i].empty ||
            (!got->empty &&
             (got->mantissa != values[i].mantissa || got->exponent != values[i].exponent))) {
            return false;
        }
    }
    return want.attachment == NULL ||
           memcmp(row->attachment, want.attachment, want.attachment_size) == 0;
}

static void judge_rows(tally *seen, unsigned index, const uint8_t *batch, size_t size) {
    const sim_stream *stream = &world.streams[index];
    sigmote_batch_reader reader;
    sigmote_value values[3];
    sigmote_row row;
    sigmote_status status = sigmote_batch_open(&reader, values, 3, batch, size);
    if (reader.names != NULL) {
        seen->names[index] = reader.names;
    }
    for (uint64_t at = reader.header.previous.next;
         status == SIGMOTE_OK && (status = sigmote_batch_next(&reader, &row)) == SIGMOTE_OK; at++) {
        unsigned id = (unsigned)((uint64_t)values[0].mantissa % MAX_ROWS);
        if (seen->times[id]++ > 0) {
            count(&world.totals->duplicates, "a reading is on the ledger twice");
        } else if (at >= stream->stored || stream->readings[at] != id) {
            count(&world.totals->out_of_order, "a reading is out of its place");
        } else if (!intact(&row, reader.coder.channels, seen->names[index], id)) {
            count(&world.totals->altered, "a reading was altered");
        }
    }
    if (status != SIGMOTE_END) {
        count(&world.totals->altered, "a batch does not decode");
    }
}

/* A gap is an excuse only for the cause that it names. A set-aside row must still arrive later. */
static void judge_gap(tally *seen, unsigned index, const sigmote_batch_header *header,
                      uint8_t why) {
    const sim_stream *stream = &world.streams[index];
    for (uint64_t at = header->previous.next; at < header->previous.next + header->count; at++) {
        unsigned id = stream->readings[at % (2 * MAX_ROWS)];
        bool dropped = why == SIGMOTE_ERR_FULL && world.drop_oldest;
        bool damaged = why == SIGMOTE_ERR_CORRUPT && world.happened[FAULT_flipped_bit];
        if (dropped || damaged) {
            seen->excused[id] = true;
            world.totals->given_up++;
        } else if (why == SIGMOTE_ERR_REVERTED && world.readings[id].bad) {
            world.totals->set_aside++;
            seen->excused[id] |= world.drop_oldest || world.happened[FAULT_flipped_bit];
        } else {
            count(&world.totals->lost, "a good row was passed over");
        }
    }
}

static void judge_batch(tally *seen, const uint8_t *batch, size_t size) {
    sigmote_batch_header header;
    CHECK_OK(sigmote_batch_header_read(&header, batch, size));
    unsigned index = 0;
    while (memcmp(world.streams[index].id, header.stream, sizeof header.stream) != 0) {
        index++;
    }
    if (header.kind == SIGMOTE_BATCH_GAP) {
        seen->names[index] = NULL;
        judge_gap(seen, index, &header, batch[SIGMOTE_BATCH_HEADER_SIZE]);
        return;
    }
    if (world.ledger->unwrap != NULL) {
        batch = world.ledger->unwrap(&size, batch);
    }
    judge_rows(seen, index, batch, size);
}

void oracle_judge(void) {
    static tally seen;
    memset(&seen, 0, sizeof seen);
    for (size_t i = 0; i < chain_block(world.height)->batches; i++) {
        size_t size;
        const uint8_t *batch = chain_batch(&size, i);
        judge_batch(&seen, batch, size);
    }
    if (world.stream_count == 0) {
        return;
    }
    /* Reflashing destroys what an older outbox still held, so only the newest must be whole. */
    const sim_stream *stream = &world.streams[world.stream_count - 1];
    uint64_t missing = 0;
    bool counted[MAX_ROWS] = {false};
    for (size_t at = 0; at < stream->stored; at++) {
        unsigned id = stream->readings[at];
        if (seen.times[id] == 0 && !counted[id]) {
            counted[id] = true;
            missing++;
            if (!seen.excused[id]) {
                count(&world.totals->lost, "a stored reading is not on the ledger");
            }
        }
    }
    if (world.failure == NULL && sigmote_outbox_lost(&world.outbox) != missing) {
        count(&world.totals->lost, "the application was told another number of lost rows");
    }
}
