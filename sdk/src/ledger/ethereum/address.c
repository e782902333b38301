#include "base/bytes.h"
#include <sigmote/eth_account.h>
#include <sigmote/hex.h>
#include <sigmote/keccak.h>
#include <sigmote/rlp.h>

enum { ADDRESS = 20, DIGITS = 2 * ADDRESS };

static void address_of(uint8_t out[ADDRESS], const uint8_t *data, size_t size) {
    uint8_t hash[32];
    sigmote_keccak256(hash, data, size);
    memcpy(out, hash + sizeof hash - ADDRESS, ADDRESS);
}

void sigmote_eth_address(uint8_t out[20], const uint8_t public_key[65]) {
    address_of(out, public_key + 1, 64);
}

void sigmote_eth_created_address(uint8_t out[20], const uint8_t sender[20], uint64_t nonce) {
    uint8_t list[1 + (1 + ADDRESS) + (1 + sizeof nonce)];
    sigmote_sink counter = {0};
    sigmote_sink sink = sigmote_sink_buffer(list, sizeof list);
    sigmote_rlp_write_u64(&counter, nonce);
    sigmote_rlp_write_list(&sink, 1 + ADDRESS + counter.size);
    sigmote_rlp_write_bytes(&sink, sender, ADDRESS);
    sigmote_rlp_write_u64(&sink, nonce);
    address_of(out, list, sink.size);
}

void sigmote_eth_address_format(char out[43], const uint8_t address[20]) {
    uint8_t hash[32];
    char *digits = out + 2;
    out[0] = '0';
    out[1] = 'x';
    sigmote_hex_encode(digits, address, ADDRESS);
    digits[DIGITS] = '\0';
    sigmote_keccak256(hash, digits, DIGITS);
    for (size_t i = 0; i < DIGITS; i++) {
        if (digits[i] >= 'a' && (hash[i / 2] & (i % 2 == 0 ? 0x80 : 0x08)) != 0) {
            digits[i] -= 'a' - 'A';
        }
    }
}

static bool has_mixed_case(const char digits[DIGITS]) {
    bool lower = false;
    bool upper = false;
    for (size_t i = 0; i < DIGITS; i++) {
        lower |= digits[i] >= 'a';
        upper |= digits[i] >= 'A' && digits[i] <= 'F';
    }
    return lower && upper;
}

sigmote_status sigmote_eth_address_parse(uint8_t out[20], const char *text, size_t length) {
    TRY(sigmote_hex_decode(out, ADDRESS, text, length));
    const char *digits = text + length - DIGITS;
    if (has_mixed_case(digits)) {
        char checked[SIGMOTE_ETH_ADDRESS_TEXT];
        sigmote_eth_address_format(checked, out);
        if (memcmp(checked + 2, digits, DIGITS) != 0) {
            memset(out, 0, ADDRESS);
            return SIGMOTE_ERR_CHECKSUM;
        }
    }
    return SIGMOTE_OK;
}
