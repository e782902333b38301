#include "codec/abi/value.h"
#include "base/bytes.h"
#include "codec/utf8.h"

sigmote_abi_value sigmote_abi_uint(uint64_t number) {
    return (sigmote_abi_value){.form = SIGMOTE_ABI_FORM_NATURAL, .as.number = number};
}

sigmote_abi_value sigmote_abi_int(int64_t number) {
    sigmote_abi_form form = number < 0 ? SIGMOTE_ABI_FORM_NEGATIVE : SIGMOTE_ABI_FORM_NATURAL;
    return (sigmote_abi_value){.form = form, .as.number = (uint64_t)number};
}

sigmote_abi_value sigmote_abi_bool(bool truth) {
    return sigmote_abi_uint(truth);
}

sigmote_abi_value sigmote_abi_u256(const sigmote_u256 *word) {
    return (sigmote_abi_value){SIGMOTE_ABI_FORM_WORD, ABI_WORD, {.pointer = word}};
}

sigmote_abi_value sigmote_abi_bytes(const uint8_t *data, size_t size) {
    return (sigmote_abi_value){SIGMOTE_ABI_FORM_BYTES, size, {.pointer = data}};
}

sigmote_abi_value sigmote_abi_string(const char *text) {
    return sigmote_abi_bytes((const uint8_t *)text, strlen(text));
}

sigmote_abi_value sigmote_abi_address(const uint8_t address[20]) {
    return sigmote_abi_bytes(address, 20);
}

sigmote_abi_value sigmote_abi_source(const sigmote_source *data) {
    return (sigmote_abi_value){SIGMOTE_ABI_FORM_SOURCE, data->size, {.pointer = data}};
}

sigmote_abi_value sigmote_abi_list(const sigmote_abi_value *items, size_t count) {
    return (sigmote_abi_value){SIGMOTE_ABI_FORM_LIST, count, {.pointer = items}};
}

sigmote_abi_value sigmote_abi_computed(sigmote_abi_value (*item)(const void *context, size_t index),
                                       const void *context, size_t count) {
    return (sigmote_abi_value){
        SIGMOTE_ABI_FORM_COMPUTED, count, {.computed = {context, (void (*)(void))item}}};
}

static void number_to_word(uint8_t word[ABI_WORD], uint64_t number, bool negative) {
    memset(word, negative ? 0xff : 0, ABI_WORD - 8);
    store_be64(word + ABI_WORD - 8, number);
}

void sigmote_abi_write_uint(sigmote_sink *sink, uint64_t number) {
    uint8_t word[ABI_WORD];
    number_to_word(word, number, false);
    sigmote_sink_write(sink, word, sizeof word);
}

void sigmote_abi_write_int(sigmote_sink *sink, int64_t number) {
    uint8_t word[ABI_WORD];
    number_to_word(word, (uint64_t)number, number < 0);
    sigmote_sink_write(sink, word, sizeof word);
}

void sigmote_abi_write_padding(sigmote_sink *sink, size_t size) {
    static const uint8_t zeros[ABI_WORD] = {0};
    sigmote_sink_write(sink, zeros, abi_padding(size));
}

void sigmote_abi_write_address(sigmote_sink *sink, const uint8_t address[20]) {
    sigmote_abi_write_padding(sink, 20);
    sigmote_sink_write(sink, address, 20);
}

static void write_number(sigmote_sink *sink, const sigmote_abi_type *type,
                         const sigmote_abi_value *value) {
    uint8_t word[ABI_WORD] = {0};
    bool negative = value->form == SIGMOTE_ABI_FORM_NEGATIVE;
    if (value->form == SIGMOTE_ABI_FORM_WORD) {
        memcpy(word, value->as.pointer, ABI_WORD);
    } else if (value->form == SIGMOTE_ABI_FORM_NATURAL || negative) {
        number_to_word(word, value->as.number, negative);
    } else {
        sigmote_sink_fail(sink, SIGMOTE_ERR_ARGUMENT);
    }
    if (!sigmote_abi_word_fits(type, word) || (negative && type->kind != SIGMOTE_ABI_INT)) {
        sigmote_sink_fail(sink, SIGMOTE_ERR_RANGE);
    }
    sigmote_sink_write(sink, word, sizeof word);
}

static sigmote_status check_bytes(const sigmote_abi_type *type, const sigmote_abi_value *value) {
    bool in_memory = value->form == SIGMOTE_ABI_FORM_BYTES;
    if (!in_memory && value->form != SIGMOTE_ABI_FORM_SOURCE) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (type->kind == SIGMOTE_ABI_STRING && in_memory) {
        return sigmote_utf8_valid(value->as.pointer, value->size) ? SIGMOTE_OK
                                                                  : SIGMOTE_ERR_MALFORMED;
    }
    bool fits = type->kind == SIGMOTE_ABI_ADDRESS ? value->size == type->size
                                                  : abi_is_bytes(type) || value->size <= type->size;
    return fits ? SIGMOTE_OK : SIGMOTE_ERR_RANGE;
}

static void write_bytes(sigmote_sink *sink, const sigmote_abi_type *type,
                        const sigmote_abi_value *value) {
    sigmote_sink_fail(sink, check_bytes(type, value));
    if (type->kind == SIGMOTE_ABI_ADDRESS) {
        sigmote_abi_write_padding(sink, value->size);
    }
    if (value->form == SIGMOTE_ABI_FORM_SOURCE && sink->write != NULL) {
        sigmote_sink_copy(sink, value->as.pointer);
    } else {
        sigmote_sink_write(sink, value->as.pointer, value->size);
    }
    if (type->kind == SIGMOTE_ABI_FIXED_BYTES && value->size == 0) {
        sigmote_abi_write_uint(sink, 0);
    } else if (type->kind == SIGMOTE_ABI_FIXED_BYTES) {
        sigmote_abi_write_padding(sink, value->size);
    }
}

void sigmote_abi_write_plain(sigmote_sink *sink, const sigmote_abi_type *type,
                             const sigmote_abi_value *value) {
    if (type->kind <= SIGMOTE_ABI_BOOL) {
        write_number(sink, type, value);
    } else {
        write_bytes(sink, type, value);
    }
}
