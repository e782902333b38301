#include "net/grpc/hpack.h"
#include "base/bytes.h"

enum { START, NAME_INDEX, NAME_LENGTH, NAME, VALUE_LENGTH, VALUE };
enum { STATIC_ENTRIES = 61, FIRST_STATUS = 8, LAST_STATUS = 14, END_OF_STRING = 256 };

/* The code is canonical, so the number of codes of each length, and the symbols in the order of
 * their codes, describe it. Every printable character is among the first 96. */
static const uint8_t codes_of_length[30] = {0, 0, 0, 0, 10, 26, 32, 6,  0,  5, 3,  2,  6,  2, 3,
                                            0, 0, 0, 3, 8,  13, 26, 29, 12, 4, 15, 19, 29, 0, 4};
static const char symbols[] = "012aceiost %-./3456789=A_bdfghlmnpru:BCDEFGHIJKLMNOPQRSTUVWYjkqvwxyz"
                              "&*,;XZ!\"()?'+|#>?$@[]~^}<`{\\";

static void add_character(sigmote_hpack *hpack, sigmote_sink *value, char character) {
    if (hpack->state == VALUE) {
        sigmote_sink_byte(value, (uint8_t)character);
    } else if (hpack->name_size < sizeof hpack->name) {
        hpack->name[hpack->name_size++] = character;
    }
}

static void start_code(sigmote_hpack *hpack) {
    hpack->code = hpack->first_code = 0;
    hpack->first_symbol = hpack->code_bits = 0;
}

static sigmote_status read_huffman(sigmote_hpack *hpack, sigmote_sink *value, uint8_t byte) {
    for (int bit = 7; bit >= 0; bit--) {
        uint32_t count = codes_of_length[hpack->code_bits++];
        hpack->code = hpack->code << 1 | ((uint32_t)byte >> bit & 1);
        uint32_t rank = hpack->code - hpack->first_code;
        if (rank >= count) {
            hpack->first_symbol += count;
            hpack->first_code = (hpack->first_code + count) << 1;
            continue;
        }
        uint32_t symbol = hpack->first_symbol + rank;
        if (symbol == END_OF_STRING) {
            return SIGMOTE_ERR_MALFORMED;
        }
        add_character(hpack, value, (char)(symbol < sizeof symbols - 1 ? symbols[symbol] : '?'));
        start_code(hpack);
    }
    return SIGMOTE_OK;
}

static sigmote_status end_string(sigmote_hpack *hpack) {
    bool padded = hpack->code_bits < 8 && hpack->code == (1U << hpack->code_bits) - 1;
    start_code(hpack);
    hpack->state = hpack->state == NAME ? VALUE_LENGTH : START;
    return padded ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED;
}

/* SIGMOTE_PENDING until `hpack->number` is whole. `mask` covers its bits in the first byte. */
static sigmote_status read_integer(sigmote_hpack *hpack, uint8_t byte, uint8_t mask) {
    bool more;
    if (hpack->shift == 0) {
        hpack->number = byte & mask;
        more = hpack->number == mask;
    } else if (hpack->shift > 4) {
        return SIGMOTE_ERR_LIMIT;
    } else {
        hpack->number += (uint32_t)(byte & 0x7f) << 7 * (hpack->shift - 1);
        more = byte & 0x80;
    }
    hpack->shift = more ? hpack->shift + 1 : 0;
    return more ? SIGMOTE_PENDING : SIGMOTE_OK;
}

static sigmote_status name_by_index(sigmote_hpack *hpack, uint32_t index) {
    if (index >= FIRST_STATUS && index <= LAST_STATUS) {
        memcpy(hpack->name, ":status", hpack->name_size = 7);
    }
    return index > STATIC_ENTRIES ? SIGMOTE_ERR_MALFORMED : SIGMOTE_OK;
}

static sigmote_status read_name_index(sigmote_hpack *hpack, uint8_t byte) {
    TRY(read_integer(hpack, byte, byte & 0x40 ? 0x3f : 0x0f));
    hpack->state = hpack->number == 0 ? NAME_LENGTH : VALUE_LENGTH;
    return name_by_index(hpack, hpack->number);
}

static sigmote_status start_header(sigmote_hpack *hpack, sigmote_sink *value, uint8_t byte) {
    hpack->name_size = 0;
    if (byte & 0x80) {
        uint32_t index = byte & 0x7f;
        TRY(index == 0 ? SIGMOTE_ERR_MALFORMED : name_by_index(hpack, index));
        if (hpack->name_size > 0) {
            sigmote_sink_write(value, &"200204206304400404500"[3 * (index - FIRST_STATUS)], 3);
        }
        return SIGMOTE_OK;
    }
    if ((byte & 0xe0) == 0x20) { /* A new size for the table, which may only be 0. */
        return byte == 0x20 ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED;
    }
    hpack->state = NAME_INDEX;
    return read_name_index(hpack, byte);
}

static sigmote_status read_length(sigmote_hpack *hpack, uint8_t byte) {
    if (hpack->shift == 0) {
        hpack->huffman = byte & 0x80;
    }
    TRY(read_integer(hpack, byte, 0x7f));
    hpack->state++;
    return hpack->number == 0 ? end_string(hpack) : SIGMOTE_OK;
}

static sigmote_status read_string(sigmote_hpack *hpack, sigmote_sink *value, uint8_t byte) {
    if (hpack->huffman) {
        TRY(read_huffman(hpack, value, byte));
    } else {
        add_character(hpack, value, (char)byte);
    }
    return --hpack->number == 0 ? end_string(hpack) : SIGMOTE_OK;
}

sigmote_status sigmote_hpack_read(sigmote_hpack *hpack, sigmote_sink *value, uint8_t byte) {
    sigmote_status status;
    if (hpack->state == START) {
        status = start_header(hpack, value, byte);
    } else if (hpack->state == NAME_INDEX) {
        status = read_name_index(hpack, byte);
    } else if (hpack->state == NAME || hpack->state == VALUE) {
        status = read_string(hpack, value, byte);
    } else {
        status = read_length(hpack, byte);
    }
    return status == SIGMOTE_PENDING ? SIGMOTE_OK : status;
}

bool sigmote_hpack_is_named(const sigmote_hpack *hpack, const char *name) {
    return hpack->name_size == strlen(name) && memcmp(hpack->name, name, hpack->name_size) == 0;
}

bool sigmote_hpack_between_headers(const sigmote_hpack *hpack) {
    return hpack->state == START;
}

static void write_string(sigmote_sink *sink, const char *text) {
    size_t size = strlen(text);
    sigmote_sink_byte(sink, (uint8_t)min_size(size, 0x7f));
    if (size >= 0x7f) {
        for (size -= 0x7f; size >= 0x80; size >>= 7) {
            sigmote_sink_byte(sink, (uint8_t)(size | 0x80));
        }
        sigmote_sink_byte(sink, (uint8_t)size);
    }
    sigmote_sink_text(sink, text);
}

void sigmote_hpack_write_request(sigmote_sink *sink, const sigmote_grpc_connection *connection,
                                 const char *method) {
    /* Our table's size is 0, whatever the server allows; then POST, the scheme and ":path". */
    const uint8_t opening[] = {0x20, 0x83, connection->secure ? 0x87 : 0x86, 0x04};
    sigmote_sink_write(sink, opening, sizeof opening);
    write_string(sink, method);
    sigmote_sink_byte(sink, 0x01); /* ":authority" */
    write_string(sink, connection->authority);
    sigmote_sink_text(sink, "\x0f\x10"); /* "content-type" */
    write_string(sink, "application/grpc");
    sigmote_sink_byte(sink, 0x00);
    write_string(sink, "te");
    write_string(sink, "trailers");
}
