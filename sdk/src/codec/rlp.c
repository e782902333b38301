#include "base/bytes.h"
#include <sigmote/rlp.h>

enum { STRING = 0x80, LIST = 0xc0, LONGEST_SHORT = 55 };

static void write_header(sigmote_sink *sink, uint8_t base, size_t size) {
    uint8_t header[1 + sizeof size];
    size_t count = 0;
    if (size > LONGEST_SHORT) {
        for (; size != 0; size >>= 8) {
            header[sizeof size - count++] = (uint8_t)size;
        }
        size = LONGEST_SHORT + count;
    }
    header[sizeof size - count] = (uint8_t)(base + size);
    sigmote_sink_write(sink, header + sizeof size - count, 1 + count);
}

void sigmote_rlp_write_list(sigmote_sink *sink, size_t size) {
    write_header(sink, LIST, size);
}

void sigmote_rlp_write_bytes(sigmote_sink *sink, const uint8_t *data, size_t size) {
    if (size != 1 || data[0] >= STRING) {
        write_header(sink, STRING, size);
    }
    sigmote_sink_write(sink, data, size);
}

void sigmote_rlp_write_source(sigmote_sink *sink, const sigmote_source *data) {
    if (data->size == 1) {
        uint8_t byte = 0;
        sigmote_sink_fail(sink, sigmote_source_read(data, &byte, 0, 1));
        sigmote_rlp_write_bytes(sink, &byte, 1);
        return;
    }
    write_header(sink, STRING, data->size);
    if (sink->write == NULL) {
        sigmote_sink_write(sink, NULL, data->size); /* Counting needs no pass over flash. */
    } else {
        sigmote_sink_copy(sink, data);
    }
}

void sigmote_rlp_write_number(sigmote_sink *sink, const uint8_t *number, size_t size) {
    size_t at = 0;
    while (size - at >= 4 && load_le32(number + at) == 0) {
        at += 4;
    }
    while (at < size && number[at] == 0) {
        at++;
    }
    sigmote_rlp_write_bytes(sink, number + at, size - at);
}

void sigmote_rlp_write_u64(sigmote_sink *sink, uint64_t value) {
    uint8_t number[8];
    store_be64(number, value);
    sigmote_rlp_write_number(sink, number, sizeof number);
}

static sigmote_status read_long_size(size_t *size, const uint8_t *digits, size_t count) {
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++) {
        value = value << 8 | digits[i];
    }
    if (digits[0] == 0 || value <= LONGEST_SHORT) {
        return SIGMOTE_ERR_MALFORMED;
    }
    *size = (size_t)value;
    return *size == value ? SIGMOTE_OK : SIGMOTE_ERR_TRUNCATED;
}

sigmote_status sigmote_rlp_next(sigmote_rlp_item *list, sigmote_rlp_item *item) {
    *item = (sigmote_rlp_item){0};
    if (!list->is_list) {
        return SIGMOTE_ERR_MALFORMED;
    }
    if (list->size == 0) {
        return SIGMOTE_END;
    }
    uint8_t first = list->data[0];
    size_t header = first >= STRING;
    size_t size = first >= STRING ? first & 0x3fU : 1;
    if (size > LONGEST_SHORT) {
        header += size - LONGEST_SHORT;
        if (header > list->size) {
            return SIGMOTE_ERR_TRUNCATED;
        }
        TRY(read_long_size(&size, list->data + 1, header - 1));
    }
    if (size > list->size - header) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    if (first == STRING + 1 && list->data[1] < STRING) {
        return SIGMOTE_ERR_MALFORMED;
    }
    *item = (sigmote_rlp_item){list->data + header, size, first >= LIST};
    list->data += header + size;
    list->size -= header + size;
    return SIGMOTE_OK;
}

sigmote_status sigmote_rlp_open(sigmote_rlp_item *item, const uint8_t *data, size_t size) {
    sigmote_rlp_item all = {data, size, true};
    sigmote_status status = sigmote_rlp_next(&all, item);
    if (status == SIGMOTE_OK && all.size != 0) {
        *item = (sigmote_rlp_item){0};
        return SIGMOTE_ERR_MALFORMED;
    }
    return status == SIGMOTE_END ? SIGMOTE_ERR_TRUNCATED : status;
}

static sigmote_status next_of_kind(sigmote_rlp_item *list, sigmote_rlp_item *item, bool is_list) {
    sigmote_status status = sigmote_rlp_next(list, item);
    if (status == SIGMOTE_END || (status == SIGMOTE_OK && item->is_list != is_list)) {
        *item = (sigmote_rlp_item){0};
        return SIGMOTE_ERR_MALFORMED;
    }
    return status;
}

sigmote_status sigmote_rlp_next_list(sigmote_rlp_item *list, sigmote_rlp_item *item) {
    return next_of_kind(list, item, true);
}

sigmote_status sigmote_rlp_next_bytes(sigmote_rlp_item *list, sigmote_rlp_item *item) {
    return next_of_kind(list, item, false);
}

sigmote_status sigmote_rlp_next_fixed(sigmote_rlp_item *list, uint8_t *out, size_t size) {
    sigmote_rlp_item item;
    memset(out, 0, size);
    TRY(sigmote_rlp_next_bytes(list, &item));
    if (item.size != size) {
        return SIGMOTE_ERR_MALFORMED;
    }
    memcpy(out, item.data, size);
    return SIGMOTE_OK;
}

sigmote_status sigmote_rlp_next_number(sigmote_rlp_item *list, uint8_t *out, size_t size) {
    sigmote_rlp_item item;
    memset(out, 0, size);
    TRY(sigmote_rlp_next_bytes(list, &item));
    if (item.size > 0 && item.data[0] == 0) {
        return SIGMOTE_ERR_MALFORMED;
    }
    if (item.size > size) {
        return SIGMOTE_ERR_RANGE;
    }
    memcpy(out + size - item.size, item.data, item.size);
    return SIGMOTE_OK;
}

sigmote_status sigmote_rlp_next_u64(sigmote_rlp_item *list, uint64_t *out) {
    uint8_t number[8];
    sigmote_status status = sigmote_rlp_next_number(list, number, sizeof number);
    *out = load_be64(number);
    return status;
}
