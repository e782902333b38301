#include "base/bytes.h"
#include <sigmote/cbor.h>
#include <sigmote/hex.h>
#include <sigmote/sawtooth.h>
#include <sigmote/sha2.h>

enum { NAMESPACE_DIGITS = 6 };

static const char intkey_namespace[] = "1cf126"; /* From the SHA-512 of "intkey". */

static void finish_address(char out[SIGMOTE_SAWTOOTH_ADDRESS_SIZE], const void *name, size_t size) {
    uint8_t digest[64];
    sigmote_sha512(digest, name, size);
    sigmote_hex_encode(out + NAMESPACE_DIGITS, digest + 32, 32);
    out[SIGMOTE_SAWTOOTH_ADDRESS_SIZE - 1] = '\0';
}

void sigmote_sawtooth_address(char out[SIGMOTE_SAWTOOTH_ADDRESS_SIZE], const char *family,
                              const void *name, size_t size) {
    uint8_t digest[64];
    sigmote_sha512(digest, family, strlen(family));
    sigmote_hex_encode(out, digest, NAMESPACE_DIGITS / 2);
    finish_address(out, name, size);
}

static bool is_verb(const char *verb) {
    return strlen(verb) == 3 && (memcmp(verb, "set", 3) == 0 || memcmp(verb, "inc", 3) == 0 ||
                                 memcmp(verb, "dec", 3) == 0);
}

sigmote_status sigmote_intkey_prepare(sigmote_intkey *intkey, sigmote_sawtooth_tx *tx,
                                      const char *verb, const char *name, uint32_t value) {
    *tx = (sigmote_sawtooth_tx){0};
    if (!is_verb(verb) || strlen(name) > SIGMOTE_INTKEY_NAME_MAX) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    sigmote_sink payload = sigmote_sink_buffer(intkey->payload, sizeof intkey->payload);
    sigmote_cbor_write_head(&payload, SIGMOTE_CBOR_MAP, 3);
    sigmote_cbor_write_text(&payload, "Verb");
    sigmote_cbor_write_text(&payload, verb);
    sigmote_cbor_write_text(&payload, "Name");
    sigmote_cbor_write_text(&payload, name);
    sigmote_cbor_write_text(&payload, "Value");
    sigmote_cbor_write_int(&payload, value);
    TRY(payload.status);

    intkey->addresses[0] = intkey->address;
    memcpy(intkey->address, intkey_namespace, sizeof intkey_namespace);
    finish_address(intkey->address, name, strlen(name));
    tx->family = "intkey";
    tx->version = "1.0";
    tx->inputs = tx->outputs = (sigmote_sawtooth_list){intkey->addresses, 1};
    tx->payload = sigmote_source_buffer(intkey->payload, payload.size);
    return SIGMOTE_OK;
}

sigmote_status sigmote_intkey_value(uint32_t *value, const uint8_t *state, size_t size,
                                    const char *name) {
    sigmote_cbor_input input = {state, size};
    sigmote_cbor_item item;
    *value = 0;
    TRY(sigmote_cbor_find(&input, name));
    TRY(sigmote_cbor_next(&input, &item));
    if (item.type != SIGMOTE_CBOR_UINT || item.value > UINT32_MAX) {
        return SIGMOTE_ERR_RANGE;
    }
    *value = (uint32_t)item.value;
    return SIGMOTE_OK;
}
