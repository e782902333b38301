/* What the headers of `sigmote abi header` are built on. */
#ifndef SIGMOTE_ABI_TYPED_H
#define SIGMOTE_ABI_TYPED_H

#include <sigmote/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Solidity's bytes and string. A decoded one points into the data, and has no terminator. */
typedef struct sigmote_abi_span {
    const uint8_t *data;
    size_t size;
} sigmote_abi_span;

typedef struct sigmote_abi_text {
    const char *data;
    size_t size;
} sigmote_abi_text;

/* Items of a list that has been decoded, and so checked. A missing item reads as zeros. */
sigmote_abi_item sigmote_abi_get(const sigmote_abi_item *list, size_t index);
uint64_t sigmote_abi_get_u64(const sigmote_abi_item *list, size_t index);
int64_t sigmote_abi_get_i64(const sigmote_abi_item *list, size_t index);
sigmote_abi_span sigmote_abi_get_span(const sigmote_abi_item *list, size_t index);
sigmote_abi_text sigmote_abi_get_text(const sigmote_abi_item *list, size_t index);
/* For an address, bytesN, or the whole word of a number. */
void sigmote_abi_get_bytes(uint8_t *out, size_t size, const sigmote_abi_item *list, size_t index);

#ifdef __cplusplus
}
#endif
#endif
