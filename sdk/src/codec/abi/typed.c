#include "base/bytes.h"
#include <sigmote/abi_typed.h>

sigmote_abi_item sigmote_abi_get(const sigmote_abi_item *list, size_t index) {
    sigmote_abi_item item;
    (void)sigmote_abi_at(&item, list, index);
    return item;
}

uint64_t sigmote_abi_get_u64(const sigmote_abi_item *list, size_t index) {
    uint64_t number;
    (void)sigmote_abi_u64_at(&number, list, index);
    return number;
}

int64_t sigmote_abi_get_i64(const sigmote_abi_item *list, size_t index) {
    int64_t number;
    (void)sigmote_abi_i64_at(&number, list, index);
    return number;
}

sigmote_abi_span sigmote_abi_get_span(const sigmote_abi_item *list, size_t index) {
    sigmote_abi_item item = sigmote_abi_get(list, index);
    return (sigmote_abi_span){item.data, item.size};
}

sigmote_abi_text sigmote_abi_get_text(const sigmote_abi_item *list, size_t index) {
    sigmote_abi_item item = sigmote_abi_get(list, index);
    return (sigmote_abi_text){(const char *)item.data, item.size};
}

void sigmote_abi_get_bytes(uint8_t *out, size_t size, const sigmote_abi_item *list, size_t index) {
    sigmote_abi_item item = sigmote_abi_get(list, index);
    memset(out, 0, size);
    if (item.size == size && size > 0) {
        memcpy(out, item.data, size);
    }
}
