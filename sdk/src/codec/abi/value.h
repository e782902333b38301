/* Values against their types: what the ABI and EIP-712 have in common. */
#ifndef SIGMOTE_CODEC_ABI_VALUE_H
#define SIGMOTE_CODEC_ABI_VALUE_H

#include "codec/abi/type.h"

static inline bool abi_count_fits(const sigmote_abi_type *type, size_t count) {
    return count == type->size || abi_is_counted(type);
}

/* Whether `value` is a list with a count that the array or tuple `type` allows. */
static inline bool abi_list_fits(const sigmote_abi_type *type, const sigmote_abi_value *value) {
    return value->form == SIGMOTE_ABI_FORM_LIST && abi_count_fits(type, value->size);
}

/* Writes the word of a one-word type, or the bare bytes of `bytes` and `string`. */
void sigmote_abi_write_plain(sigmote_sink *sink, const sigmote_abi_type *type,
                             const sigmote_abi_value *value);

#endif
