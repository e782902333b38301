#include "codec/row.h"
#include "base/bytes.h"
#include "base/tiny.h"
#include <sigmote/batch.h>

enum {
    TIME_UNKNOWN = 0,
    TIME_STEADY = 1,
    TIME_SECONDS = 2,
    TIME_NANOSECONDS = 5,
    TAG_TIME = 7,
    TAG_PRESENCE = 8,
    TAG_EXPONENTS = 16,
    TAG_ATTACHMENT = 32,
    TAG_ALL = 63,
    BITMAP_SIZE = (SIGMOTE_MAX_CHANNELS + 7) / 8
};

static const uint32_t time_units[] = {1000000000, 1000000, 1000, 1};

void sigmote_row_coder_init(sigmote_row_coder *coder, sigmote_value *last, size_t channels) {
    *coder = (sigmote_row_coder){.last = last, .channels = channels};
    if (last != NULL) {
        memset(last, 0, channels * sizeof *last);
    }
}

static const sigmote_value *last_value(const sigmote_row_coder *coder, size_t channel) {
    static const sigmote_value first = {0};
    return coder->last != NULL ? &coder->last[channel] : &first;
}

static uint64_t predict(const sigmote_value *last, int exponent) {
    int64_t mantissa = last->mantissa;
    for (int at = (int)last->exponent; at > exponent && mantissa != 0; at--) {
        mantissa = (int64_t)((uint64_t)mantissa * 10);
    }
    for (int at = (int)last->exponent; at < exponent && mantissa != 0; at++) {
        mantissa = divide_signed(mantissa, 10);
    }
    return (uint64_t)mantissa;
}

static void advance_time(sigmote_row_coder *coder, uint64_t change) {
    coder->step += change;
    coder->time += coder->step;
    if (!coder->timed) {
        coder->timed = true;
        coder->step = 0;
    }
}

/* The time's part of the tag, and in `units` the change of step that follows it. */
static unsigned code_time(sigmote_row_coder *coder, int64_t *units, const sigmote_row *row) {
    *units = 0;
    if (!row->has_time) {
        return TIME_UNKNOWN;
    }
    int64_t change = (int64_t)((uint64_t)row->time_ns - coder->time - coder->step);
    advance_time(coder, (uint64_t)change);
    if (change == 0) {
        return TIME_STEADY;
    }
    unsigned unit = 0;
    while ((*units = divide_signed(change, time_units[unit])) * time_units[unit] != change) {
        unit++; /* The last unit divides every change. */
    }
    return TIME_SECONDS + unit;
}

static void write_values(sigmote_row_coder *coder, sigmote_sink *out, const sigmote_value *values) {
    for (size_t i = 0; i < coder->channels; i++) {
        const sigmote_value *value = &values[i], *last = last_value(coder, i);
        if (!value->empty) {
            if (value->exponent != last->exponent) {
                sigmote_sink_byte(out, (uint8_t)value->exponent);
            }
            uint64_t predicted = predict(last, value->exponent);
            sigmote_sink_varint(out, zigzag((uint64_t)value->mantissa - predicted));
        }
        if (coder->last != NULL) {
            coder->last[i] = *(value->empty ? last : value);
            coder->last[i].empty = value->empty;
        }
    }
}

void sigmote_row_write(sigmote_row_coder *coder, sigmote_sink *out, const sigmote_row *row) {
    if (coder->channels > SIGMOTE_MAX_CHANNELS || row->attachment_size > SIGMOTE_MAX_ATTACHMENT) {
        sigmote_sink_fail(out, SIGMOTE_ERR_LIMIT);
        return;
    }
    uint8_t present[BITMAP_SIZE] = {0};
    uint8_t rescaled[BITMAP_SIZE] = {0};
    int64_t units;
    unsigned tag = code_time(coder, &units, row) | (row->attachment_size > 0 ? TAG_ATTACHMENT : 0);
    for (size_t i = 0; i < coder->channels; i++) {
        const sigmote_value *value = &row->values[i], *last = last_value(coder, i);
        bool changes = !value->empty && value->exponent != last->exponent;
        present[i / 8] |= (uint8_t)(!value->empty << i % 8);
        rescaled[i / 8] |= (uint8_t)(changes << i % 8);
        tag |= (value->empty != last->empty ? TAG_PRESENCE : 0) | (changes ? TAG_EXPONENTS : 0);
    }

    size_t bitmap_size = (coder->channels + 7) / 8;
    sigmote_sink_byte(out, (uint8_t)tag | coder->more);
    if ((tag & TAG_TIME) >= TIME_SECONDS) {
        sigmote_sink_varint(out, zigzag((uint64_t)units));
    }
    sigmote_sink_write(out, present, tag & TAG_PRESENCE ? bitmap_size : 0);
    sigmote_sink_write(out, rescaled, tag & TAG_EXPONENTS ? bitmap_size : 0);
    write_values(coder, out, row->values);
    if (tag & TAG_ATTACHMENT) {
        sigmote_sink_byte(out, (uint8_t)row->attachment_size);
        sigmote_sink_write(out, row->attachment, row->attachment_size);
    }
}

static void read_time(sigmote_row_coder *coder, sigmote_row *row, sigmote_reader *in,
                      unsigned mode) {
    uint64_t change = 0;
    if (mode > TIME_NANOSECONDS) {
        sigmote_reader_fail(in, SIGMOTE_ERR_MALFORMED);
    } else if (mode >= TIME_SECONDS) {
        change = unzigzag(sigmote_reader_varint(in)) * (uint64_t)time_units[mode - TIME_SECONDS];
    }
    if (mode != TIME_UNKNOWN) {
        advance_time(coder, change);
        row->has_time = true;
        row->time_ns = (int64_t)coder->time;
    }
}

static void read_values(sigmote_row_coder *coder, sigmote_reader *in, unsigned tag) {
    uint8_t present[BITMAP_SIZE] = {0};
    uint8_t rescaled[BITMAP_SIZE] = {0};
    sigmote_read_bitmap(in, present, tag & TAG_PRESENCE ? coder->channels : 0);
    sigmote_read_bitmap(in, rescaled, tag & TAG_EXPONENTS ? coder->channels : 0);
    for (size_t i = 0; i < coder->channels; i++) {
        sigmote_value *value = &coder->last[i];
        if (tag & TAG_PRESENCE) {
            value->empty = !bit(present, i);
        }
        if (!value->empty) {
            int exponent = bit(rescaled, i) ? (int8_t)sigmote_reader_byte(in) : value->exponent;
            uint64_t difference = unzigzag(sigmote_reader_varint(in));
            value->mantissa = (int64_t)(predict(value, exponent) + difference);
            value->exponent = (int8_t)exponent;
        } else if (bit(rescaled, i)) {
            sigmote_reader_fail(in, SIGMOTE_ERR_MALFORMED);
        }
    }
}

static void read_row(sigmote_row_coder *coder, sigmote_row *row, uint8_t *attachment,
                     sigmote_reader *in) {
    unsigned tag = sigmote_reader_byte(in);
    if (tag > (TAG_ALL | coder->more)) {
        in->status = SIGMOTE_ERR_UNSUPPORTED;
        return;
    }
    row->values = coder->last;
    read_time(coder, row, in, tag & TAG_TIME);
    read_values(coder, in, tag);
    if (tag & TAG_ATTACHMENT) {
        row->attachment = attachment;
        row->attachment_size = sigmote_reader_byte(in);
        if (row->attachment_size == 0 || row->attachment_size > SIGMOTE_MAX_ATTACHMENT) {
            sigmote_reader_fail(in, SIGMOTE_ERR_MALFORMED);
        } else {
            sigmote_reader_bytes(in, attachment, row->attachment_size);
        }
    }
}

sigmote_status sigmote_row_read(sigmote_row_coder *coder, sigmote_row *row,
                                uint8_t attachment[SIGMOTE_MAX_ATTACHMENT], size_t *offset,
                                const sigmote_source *in) {
    *row = (sigmote_row){0};
    if (coder->channels > SIGMOTE_MAX_CHANNELS) {
        return SIGMOTE_ERR_LIMIT;
    }
    sigmote_reader reader = {.source = in, .offset = *offset};
    read_row(coder, row, attachment, &reader);
    if (reader.status == SIGMOTE_OK) {
        *offset = reader.offset;
    } else {
        *row = (sigmote_row){0};
    }
    return reader.status;
}
