#include "base/bytes.h"
#include "codec/abi/type.h"

static const char *panic_text(uint64_t code) {
    switch (code) {
    case 0x01:
        return "an assertion failed";
    case 0x11:
        return "arithmetic overflowed";
    case 0x12:
        return "division by zero";
    case 0x21:
        return "a value is outside its enum";
    case 0x22:
        return "a byte array in storage is corrupt";
    case 0x31:
        return "pop from an empty array";
    case 0x32:
        return "an index is out of bounds";
    case 0x41:
        return "too much memory was asked for";
    case 0x51:
        return "an unset function was called";
    default:
        return "the contract panicked";
    }
}

static sigmote_status decode_error(sigmote_abi_revert *revert, const uint8_t *data, size_t size) {
    sigmote_abi_item item;
    TRY(sigmote_abi_decode_call(&item, "Error(string)", data, size));
    TRY(sigmote_abi_at(&item, &item, 0));
    *revert = (sigmote_abi_revert){SIGMOTE_ABI_REVERT_ERROR, (const char *)item.data, item.size, 0};
    return SIGMOTE_OK;
}

static sigmote_status decode_panic(sigmote_abi_revert *revert, const uint8_t *data, size_t size) {
    sigmote_abi_item arguments;
    uint64_t code;
    TRY(sigmote_abi_decode_call(&arguments, "Panic(uint256)", data, size));
    TRY(sigmote_abi_u64_at(&code, &arguments, 0));
    const char *text = panic_text(code);
    *revert = (sigmote_abi_revert){SIGMOTE_ABI_REVERT_PANIC, text, strlen(text), code};
    return SIGMOTE_OK;
}

sigmote_status sigmote_abi_decode_revert(sigmote_abi_revert *revert, const uint8_t *data,
                                         size_t size) {
    *revert = (sigmote_abi_revert){.text = ""};
    if (size < ABI_SELECTOR) {
        return size == 0 ? SIGMOTE_OK : SIGMOTE_ERR_TRUNCATED;
    }
    sigmote_status status = decode_error(revert, data, size);
    if (status == SIGMOTE_ERR_NOT_FOUND) {
        status = decode_panic(revert, data, size);
    }
    if (status == SIGMOTE_ERR_NOT_FOUND) {
        revert->kind = SIGMOTE_ABI_REVERT_CUSTOM;
        return SIGMOTE_OK;
    }
    return status;
}
