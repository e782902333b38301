/* Compares what the ledger holds with what the application was told is stored. */
#include "base/bytes.h"
#include "sim.h"

/* A stream on the ledger, read as docs/reference/formats/batch.md says. */
typedef struct stream {
    unsigned outbox;
    bool is_sequel;
    uint64_t origin;
    const uint8_t *names;
} stream;

/* Where a reading was first found. */
typedef struct sighting {
    uint64_t streams; /* A bit for each that has it. */
    uint64_t number;
    bool has_time;
    int64_t time_ns;
} sighting;

typedef struct tally {
    sighting first[MAX_ROWS];
    bool excused[MAX_ROWS]; /* Passed over by a gap that the application was told of. */
    stream streams[MAX_STREAMS];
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
        return reading->clock_unset && (world.may_go_undated || row->attachment != NULL);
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

static bool has_number(const stream *in, unsigned id, uint64_t number) {
    const sim_reading *reading = &world.readings[id];
    bool found = false;
    for (unsigned i = 0; i < reading->number_count; i++) {
        found |= reading->numbers[i] == number;
    }
    return found && reading->outbox == in->outbox;
}

static uint64_t number_of(const stream *in, uint64_t sequence) {
    return in->is_sequel ? in->origin + sequence - 1 : sequence;
}

/* The outbox no longer knows all that it has done. */
static bool forgot(void) {
    return world.happened[FAULT_lost_checkpoint] || world.happened[FAULT_restored_copy] ||
           world.happened[FAULT_resized];
}

static void judge_row(tally *seen, unsigned index, const text_batch *read, uint64_t number) {
    const sigmote_row *row = &read->row;
    size_t channels = read->reader.coder.channels;
    const stream *in = &seen->streams[index];
    unsigned id = (unsigned)((uint64_t)row->values[0].mantissa % MAX_ROWS);
    sighting *first = &seen->first[id];
    sighting here = {UINT64_C(1) << index, number, row->has_time, row->has_time ? row->time_ns : 0};
    if (first->streams == 0) {
        *first = here;
    } else if ((first->streams & here.streams) == 0 && (first->number == number || here.has_time) &&
               first->has_time == here.has_time && first->time_ns == here.time_ns) {
        first->streams |= here.streams;
        world.totals->repeats++;
    } else if (forgot() && world.readings[id].bad && !here.has_time) {
        world.totals->requeued_twice++;
    } else {
        TRACE("twice: reading %u", id);
        count(&world.totals->duplicates, "a reading is on the ledger twice");
    }
    sigmote_word text[3];
    sigmote_words words = device_words(text, id);
    if (!has_number(in, id, number)) {
        count(&world.totals->out_of_order, "a reading is out of its place");
    } else if (!intact(row, channels, in->names, id) ||
               !same_words(&read->words, &words, channels)) {
        count(&world.totals->altered, "a reading was altered");
    }
}

static void judge_rows(tally *seen, unsigned index, const uint8_t *batch, size_t size) {
    stream *in = &seen->streams[index];
    static text_batch read;
    sigmote_status status = text_batch_open(&read, batch, size);
    if (read.reader.names != NULL) {
        in->names = read.reader.names;
    }
    for (uint64_t at = read.reader.header.previous.next;
         status == SIGMOTE_OK && (status = text_batch_next(&read)) == SIGMOTE_OK; at++) {
        judge_row(seen, index, &read, number_of(in, at));
    }
    if (status != SIGMOTE_END) {
        count(&world.totals->altered, "a batch does not decode");
    }
}

static bool may_lose_rows(void) {
    return world.drop_oldest || world.happened[FAULT_destroyed_record];
}

/* A gap is an excuse only for the cause that it names. A set-aside row must still arrive later. */
static void judge_gap(tally *seen, const stream *in, uint64_t number, uint8_t why) {
    bool given_up = (why == SIGMOTE_ERR_FULL && world.drop_oldest) ||
                    (why == SIGMOTE_ERR_CORRUPT && world.happened[FAULT_destroyed_record]);
    bool set_aside = false;
    for (unsigned id = 0; id < world.rows; id++) {
        if (has_number(in, id, number)) {
            bool refused = why == SIGMOTE_ERR_REVERTED && world.readings[id].bad;
            seen->excused[id] |= given_up || (refused && may_lose_rows());
            set_aside |= refused;
        }
    }
    world.totals->given_up += given_up;
    world.totals->set_aside += set_aside;
    /* An outbox that forgot may give up rows that another of its streams has. */
    if (!given_up && !set_aside && !forgot()) {
        count(&world.totals->lost, "a good row was passed over");
    }
}

static unsigned outbox_of(const uint8_t *id) {
    unsigned index = 0;
    while (memcmp(world.outboxes[index].id, id, SIGMOTE_STREAM_ID_SIZE) != 0) {
        CHECK(++index < world.outbox_count);
    }
    return index;
}

static void judge_batch(tally *seen, const uint8_t *batch, size_t size) {
    const uint8_t *body = batch + SIGMOTE_BATCH_HEADER_SIZE;
    sigmote_batch_header header;
    CHECK_OK(sigmote_batch_header_read(&header, batch, size));
    unsigned index = chain_stream(header.stream);
    stream *in = &seen->streams[index];
    if (header.kind == SIGMOTE_BATCH_SEQUEL) {
        CHECK(header.previous.next == 0 && header.count == 1 && size == SIGMOTE_SEQUEL_BATCH_SIZE);
        *in = (stream){outbox_of(body), true, load_be64(body + SIGMOTE_STREAM_ID_SIZE), NULL};
        world.totals->sequels++;
        return;
    }
    if (header.previous.next == 0) {
        in->outbox = outbox_of(header.stream);
    }
    if (header.kind == SIGMOTE_BATCH_GAP) {
        in->names = NULL;
        for (uint32_t i = 0; i < header.count; i++) {
            judge_gap(seen, in, number_of(in, header.previous.next + i), body[0]);
        }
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
    /* Rows that were freed at an explicit depth may be undone, and the outbox may not look again.
     */
    bool undone = world.happened[FAULT_deep_reorganisation];
    uint64_t missing = 0;
    for (unsigned id = 0; id < world.rows; id++) {
        if (world.readings[id].owed && seen.first[id].streams == 0) {
            missing++;
            bool freed = undone && world.readings[id].earliest_ms <= world.undone_at;
            if (!seen.excused[id] && !freed) {
                TRACE("missing: reading %u", id);
                count(&world.totals->lost, "a stored reading is not on the ledger");
            }
        }
    }
    if (world.failure != NULL || world.outbox_count == 0 || forgot() || undone) {
        return;
    }
    /* In a sequel it cannot know what the ledger has, and counts what it may lack. */
    uint64_t told = sigmote_outbox_lost(&world.outbox);
    if (told < missing || (told > missing && !world.outbox.state.sequel)) {
        count(&world.totals->lost, "the application was told another number of lost rows");
    }
}
