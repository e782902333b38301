#include "codec/abi/type.h"
#include "base/bytes.h"
#include <sigmote/keccak.h>

typedef struct text_cursor {
    const char *at;
    const char *end;
} text_cursor;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_name_character(char c) {
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$';
}

static bool take(text_cursor *text, const char *word) {
    const char *at = text->at;
    for (; *word != '\0'; word++, at++) {
        if (at == text->end || *at != *word) {
            return false;
        }
    }
    text->at = at;
    return true;
}

/* Takes a number of 1 or more, or else nothing, and gives 0. A huge one stays over every limit. */
static uint32_t take_number(text_cursor *text) {
    uint32_t number = 0;
    for (; text->at != text->end && is_digit(*text->at) && (number > 0 || *text->at != '0');
         text->at++) {
        if (number <= SIGMOTE_ABI_MAX_WORDS) {
            number = number * 10 + (uint32_t)(*text->at - '0');
        }
    }
    return number;
}

static sigmote_abi_kind take_numeric(sigmote_abi_type *type, text_cursor *text) {
    bool is_unsigned = take(text, "u");
    bool is_fixed = take(text, "fixed");
    uint32_t bits = is_fixed || take(text, "int") ? take_number(text) : 0;
    uint32_t decimals = is_fixed && take(text, "x") ? take_number(text) : 0;
    if (bits == 0 || bits > 256 || bits % 8 != 0 || is_fixed != (decimals > 0) || decimals > 80) {
        return SIGMOTE_ABI_NONE;
    }
    type->size = bits / 8;
    type->decimals = (uint8_t)decimals;
    return is_unsigned ? SIGMOTE_ABI_UINT : SIGMOTE_ABI_INT;
}

static sigmote_abi_kind take_plain(sigmote_abi_type *type, text_cursor *text) {
    static const struct {
        char name[9];
        uint8_t kind, size;
    } named[] = {{"address", SIGMOTE_ABI_ADDRESS, 20},
                 {"bool", SIGMOTE_ABI_BOOL, 1},
                 {"string", SIGMOTE_ABI_STRING, 0},
                 {"function", SIGMOTE_ABI_FIXED_BYTES, 24}};
    for (size_t i = 0; i < sizeof named / sizeof *named; i++) {
        if (take(text, named[i].name)) {
            type->size = named[i].size;
            return (sigmote_abi_kind)named[i].kind;
        }
    }
    if (!take(text, "bytes")) {
        return take_numeric(type, text);
    }
    type->size = take_number(text);
    if (type->size > ABI_WORD) {
        return SIGMOTE_ABI_NONE;
    }
    return type->size == 0 ? SIGMOTE_ABI_BYTES : SIGMOTE_ABI_FIXED_BYTES;
}

/* The length of the tuple member at `text`: up to the comma or the bracket that ends it. */
static size_t member_length(const char *text) {
    size_t length = 0;
    for (int open = 0; open > 0 || (text[length] != ',' && text[length] != ')'); length++) {
        open += (text[length] == '(') - (text[length] == ')');
    }
    return length;
}

/* The length of an array's element type: up to its last opening bracket. */
static size_t element_length(const char *text, size_t length) {
    do {
        length--;
    } while (length > 0 && text[length] != '[');
    return length;
}

sigmote_abi_type sigmote_abi_classify(const char *text, size_t length) {
    sigmote_abi_type type = {.text = text, .length = (uint16_t)length};
    text_cursor rest = {text, text + length};
    if (length > 0 && text[length - 1] == ']') {
        rest.at += element_length(text, length);
        bool opens = rest.at != text && take(&rest, "[");
        type.size = take_number(&rest);
        type.kind = opens && take(&rest, "]") ? SIGMOTE_ABI_ARRAY : SIGMOTE_ABI_NONE;
    } else if (take(&rest, "(")) {
        for (; !take(&rest, ")"); type.size++) {
            take(&rest, ",");
            rest.at += member_length(rest.at);
        }
        type.kind = SIGMOTE_ABI_TUPLE;
    } else {
        type.kind = (uint8_t)take_plain(&type, &rest);
    }
    if (rest.at != rest.end) {
        type.kind = SIGMOTE_ABI_NONE;
    }
    return type;
}

void sigmote_abi_next_member(sigmote_abi_type *member, const sigmote_abi_type *list) {
    if (list->kind == SIGMOTE_ABI_TUPLE) {
        const char *text = 1 + (member->text == NULL ? list->text : member->text + member->length);
        *member = sigmote_abi_classify(text, member_length(text));
    } else if (member->text == NULL) {
        *member = sigmote_abi_classify(list->text, element_length(list->text, list->length));
    }
}

typedef struct shape {
    uint32_t words; /* as if every dynamic part took one */
    uint8_t depth;
    bool dynamic;
} shape;

static sigmote_status take_array_suffixes(shape *s, text_cursor *text) {
    while (s->depth <= SIGMOTE_ABI_MAX_DEPTH && s->words <= SIGMOTE_ABI_MAX_WORDS) {
        if (!take(text, "[")) {
            return SIGMOTE_OK;
        }
        uint32_t count = take_number(text);
        if (!take(text, "]")) {
            return SIGMOTE_ERR_ARGUMENT;
        }
        s->words = count > SIGMOTE_ABI_MAX_WORDS / s->words ? UINT32_MAX : s->words * count;
        s->words += count == 0;
        s->dynamic |= count == 0;
        s->depth++;
    }
    return SIGMOTE_ERR_LIMIT;
}

static void add_member(shape *tuple, const shape *member) {
    tuple->words += member->words;
    tuple->dynamic |= member->dynamic;
    if (tuple->depth <= member->depth) {
        tuple->depth = member->depth + 1;
    }
}

/* Checks the grammar and the limits. No type but the empty list of arguments takes zero bytes. */
static sigmote_status measure(shape *s, const char *start, size_t length) {
    shape open[SIGMOTE_ABI_MAX_DEPTH];
    size_t depth = 0;
    text_cursor text = {start, start + length};
    *s = (shape){0};
    if (length == 2 && take(&text, "()")) {
        return SIGMOTE_OK;
    }
    do {
        while (depth < SIGMOTE_ABI_MAX_DEPTH && take(&text, "(")) {
            open[depth++] = (shape){0};
        }
        sigmote_abi_type plain = {0};
        plain.kind = (uint8_t)take_plain(&plain, &text);
        if (plain.kind == SIGMOTE_ABI_NONE) {
            return depth == SIGMOTE_ABI_MAX_DEPTH && take(&text, "(") ? SIGMOTE_ERR_LIMIT
                                                                      : SIGMOTE_ERR_ARGUMENT;
        }
        *s = (shape){.words = 1, .dynamic = abi_is_bytes(&plain)};
        for (;;) {
            TRY(take_array_suffixes(s, &text));
            if (depth == 0) {
                return text.at == text.end ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT;
            }
            add_member(&open[depth - 1], s);
            if (open[depth - 1].words > SIGMOTE_ABI_MAX_WORDS) {
                return SIGMOTE_ERR_LIMIT;
            }
            if (!take(&text, ")")) {
                break;
            }
            *s = open[--depth];
        }
    } while (take(&text, ","));
    return SIGMOTE_ERR_ARGUMENT;
}

size_t sigmote_abi_static_size(const sigmote_abi_type *type) {
    shape s = {.words = 1, .dynamic = abi_is_bytes(type)};
    if (abi_is_list(type)) {
        measure(&s, type->text, type->length);
    }
    return s.dynamic ? 0 : (size_t)s.words * ABI_WORD;
}

sigmote_status sigmote_abi_parse(sigmote_abi_type *type, const char *text) {
    size_t length = strlen(text);
    shape s;
    *type = (sigmote_abi_type){0};
    TRY(length > SIGMOTE_ABI_MAX_TEXT ? SIGMOTE_ERR_LIMIT : measure(&s, text, length));
    *type = sigmote_abi_classify(text, length);
    return SIGMOTE_OK;
}

sigmote_status sigmote_abi_parse_signature(sigmote_abi_type *tuple, const char *signature) {
    while (is_name_character(*signature)) {
        signature++;
    }
    TRY(sigmote_abi_parse(tuple, signature));
    return tuple->kind == SIGMOTE_ABI_TUPLE ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT;
}

sigmote_status sigmote_abi_member(sigmote_abi_type *member, const sigmote_abi_type *type,
                                  size_t index) {
    sigmote_abi_type list = *type;
    *member = (sigmote_abi_type){0};
    if (!abi_is_list(&list) || (index >= list.size && !abi_is_counted(&list))) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    do {
        sigmote_abi_next_member(member, &list);
    } while (list.kind == SIGMOTE_ABI_TUPLE && index-- > 0);
    return SIGMOTE_OK;
}

sigmote_status sigmote_abi_selector(uint8_t out[4], const char *signature) {
    sigmote_abi_type tuple;
    uint8_t hash[32];
    memset(out, 0, ABI_SELECTOR);
    TRY(signature[0] == '(' ? SIGMOTE_ERR_ARGUMENT
                            : sigmote_abi_parse_signature(&tuple, signature));
    sigmote_keccak256(hash, signature, strlen(signature));
    memcpy(out, hash, ABI_SELECTOR);
    return SIGMOTE_OK;
}

bool sigmote_abi_word_fits(const sigmote_abi_type *type, const uint8_t word[ABI_WORD]) {
    size_t unused = ABI_WORD - type->size;
    const uint8_t *padding = type->kind == SIGMOTE_ABI_FIXED_BYTES ? word + type->size : word;
    uint8_t fill = type->kind == SIGMOTE_ABI_INT && word[unused] >= 0x80 ? 0xff : 0;
    for (size_t i = 0; i < unused; i++) {
        if (padding[i] != fill) {
            return false;
        }
    }
    return type->kind != SIGMOTE_ABI_BOOL || word[ABI_WORD - 1] <= 1;
}
