/* Type text, and the words that plain types take. Apart from the two parsers, these functions trust
 * that a type came from a parser. */
#ifndef SIGMOTE_CODEC_ABI_TYPE_H
#define SIGMOTE_CODEC_ABI_TYPE_H

#include <sigmote/abi.h>

enum { ABI_WORD = 32, ABI_SELECTOR = 4 };

static inline bool abi_is_list(const sigmote_abi_type *type) {
    return type->kind == SIGMOTE_ABI_ARRAY || type->kind == SIGMOTE_ABI_TUPLE;
}

static inline bool abi_is_bytes(const sigmote_abi_type *type) {
    return type->kind == SIGMOTE_ABI_BYTES || type->kind == SIGMOTE_ABI_STRING;
}

/* An array that stores its own length. */
static inline bool abi_is_counted(const sigmote_abi_type *type) {
    return type->kind == SIGMOTE_ABI_ARRAY && type->size == 0;
}

static inline size_t abi_padding(size_t size) {
    return (0 - size) % ABI_WORD;
}

/* Parses a tuple that may have a name before it. */
sigmote_status sigmote_abi_parse_signature(sigmote_abi_type *tuple, const char *signature);

/* Looks at the outermost level of the text only, so it also serves for EIP-712. The kind is
 * SIGMOTE_ABI_NONE for an unknown name or a bad array length. */
sigmote_abi_type sigmote_abi_classify(const char *text, size_t length);

/* Steps `member` to the next member of `list`, or to the first when it is zeroed. */
void sigmote_abi_next_member(sigmote_abi_type *member, const sigmote_abi_type *list);

/* Bytes that a static type takes, and 0 for a dynamic one. */
size_t sigmote_abi_static_size(const sigmote_abi_type *type);

/* Whether `word` is a value of a one-word type, padding included. */
bool sigmote_abi_word_fits(const sigmote_abi_type *type, const uint8_t word[ABI_WORD]);

#endif
