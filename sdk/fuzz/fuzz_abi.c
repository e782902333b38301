/* The input is a line of text and then data. The text is tried as ABI types for the data, as
 * EIP-712 definitions split at semicolons, and as hex. */
#include "support/check.h"
#include <sigmote/eip712.h>
#include <sigmote/eth_account.h>
#include <sigmote/hex.h>

enum { MAX_SIZE = 4096, MAX_NODES = 1024, MAX_TYPES = 8 };

static sigmote_abi_item items[MAX_NODES];
static sigmote_abi_value values[MAX_NODES];

/* Turns the tree under items[0] into values, breadth first; false when it is too large. */
static bool to_values(void) {
    size_t count = 1;
    for (size_t i = 0; i < count; i++) {
        if (items[i].type.kind <= SIGMOTE_ABI_BOOL) {
            values[i] = sigmote_abi_u256((const sigmote_u256 *)items[i].data);
        } else if (items[i].type.kind < SIGMOTE_ABI_ARRAY) {
            values[i] = sigmote_abi_bytes(items[i].data, items[i].size);
        } else if (items[i].size > MAX_NODES - count) {
            return false;
        } else {
            values[i] = sigmote_abi_list(values + count, items[i].size);
            for (size_t index = 0; index < items[i].size; index++) {
                CHECK_OK(sigmote_abi_at(&items[count++], &items[i], index));
            }
        }
    }
    return true;
}

static size_t encode(uint8_t *out, size_t capacity, const char *types) {
    sigmote_sink sink = sigmote_sink_buffer(out, capacity);
    CHECK_OK(sigmote_abi_encode(&sink, types, values[0].as.pointer, values[0].size));
    return sink.size;
}

/* What decodes must encode within the limit on reuse, and that encoding must be stable. */
static void check_abi(const char *types, const uint8_t *data, size_t size) {
    static uint8_t first[SIGMOTE_ABI_MAX_REUSE * MAX_SIZE];
    static uint8_t second[sizeof first];
    if (sigmote_abi_decode(items, types, data, size) == SIGMOTE_OK && to_values()) {
        size_t encoded = encode(first, SIGMOTE_ABI_MAX_REUSE * size, types);
        CHECK_OK(sigmote_abi_decode(items, types, first, encoded));
        CHECK(to_values() && encode(second, sizeof second, types) == encoded);
        CHECK_BYTES(first, second, encoded);
    }
    size_t topics = size / 32 % 4;
    if (sigmote_abi_decode_event(items, types, size % 16, data, topics, data, size) == SIGMOTE_OK) {
        to_values();
    }
    sigmote_abi_revert revert;
    sigmote_abi_decode_revert(&revert, data, size);
}

/* Each byte of `data` makes a value; a list takes the next values as its items. */
static void check_typed_data(char *text, const uint8_t *data, size_t size) {
    const char *types[MAX_TYPES] = {text};
    sigmote_eip712_level levels[4];
    sigmote_eip712 context = {types, 1, levels, 4};
    for (char *at = strchr(text, ';'); at && context.type_count < MAX_TYPES; at = strchr(at, ';')) {
        *at++ = '\0';
        types[context.type_count++] = at;
    }
    memset(values, 0, 64 * sizeof *values);
    for (size_t i = 0, next = 1; i < size && i < 16; i++) {
        size_t count = data[i] % 4;
        if (data[i] < '4') {
            values[i] = sigmote_abi_list(values + next, count);
            next += count;
        } else {
            values[i] = data[i] < 'a' ? sigmote_abi_int(data[i] - 'A') : sigmote_abi_bytes(data, i);
        }
    }
    uint8_t hash[32];
    sigmote_eip712_hash_struct(&context, hash, "A", values);
}

static void check_hex(const char *text, size_t length) {
    uint8_t address[20];
    uint64_t number;
    if (sigmote_hex_u64(&number, text, length) == SIGMOTE_OK) {
        CHECK(number == strtoull(text, NULL, 16));
    }
    sigmote_eth_address_parse(address, text, length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *newline = size > 0 && size <= MAX_SIZE ? memchr(data, '\n', size) : NULL;
    if (newline != NULL) {
        size_t length = (size_t)(newline - data);
        char *text = calloc(length + 1, 1);
        CHECK(text != NULL);
        memcpy(text, data, length);
        check_hex(text, length);
        check_abi(text, newline + 1, size - length - 1);
        check_typed_data(text, newline + 1, size - length - 1);
        free(text);
    }
    return 0;
}
