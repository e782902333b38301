#include "ledger/sawtooth/readings.h"
#include "base/bytes.h"
#include <sigmote/cbor.h>
#include <sigmote/ecdsa.h>
#include <sigmote/hex.h>
#include <sigmote/sha2.h>

enum { REGISTRY, KEY, DEVICE, HEAD };
enum { NAME_SIZE = 23, RECORD_VERSION = 1 };
enum { KEY_STATE_AT = 1, KEY_NUMBER_AT = 18, KEY_RECORD_SIZE = 58, ACTIVE = 1, RETIRED = 2 };
enum { HEAD_NEXT_AT = 17, HEAD_HASH_AT = 25, HEAD_RECORD_SIZE = 49 };

static void make_address(char *out, const uint8_t *registry, uint8_t kind, const uint8_t *name,
                         size_t size) {
    sigmote_sink sink = sigmote_sink_buffer((uint8_t *)out, SIGMOTE_SAWTOOTH_ADDRESS_SIZE);
    sigmote_sink_text(&sink, "7fce39"); /* From the SHA-512 of the family's name. */
    sigmote_hex_write(&sink, registry, SIGMOTE_SAWTOOTH_REGISTRY_SIZE);
    sigmote_hex_write(&sink, &kind, 1);
    sigmote_hex_write(&sink, name, size);
    sigmote_sink_byte(&sink, 0);
}

void sigmote_readings_registry_address(char *out, const uint8_t *registry) {
    const uint8_t name[NAME_SIZE] = {0};
    make_address(out, registry, REGISTRY, name, NAME_SIZE);
}

void sigmote_readings_key_address(char *out, const uint8_t *registry, const sigmote_key *key) {
    uint8_t compressed[33];
    uint8_t digest[32];
    sigmote_public_key_compress(compressed, key->public_key);
    sigmote_sha256(digest, compressed, sizeof compressed);
    make_address(out, registry, KEY, digest, NAME_SIZE);
}

void sigmote_readings_head_address(char *out, const uint8_t *registry, const uint8_t *stream,
                                   const uint8_t *number) {
    uint8_t name[NAME_SIZE];
    memcpy(name, stream, SIGMOTE_STREAM_ID_SIZE);
    if (number != NULL) {
        memcpy(name + SIGMOTE_STREAM_ID_SIZE, number, DEVICE_NUMBER_SIZE);
    }
    make_address(out, registry, HEAD, name, number != NULL ? NAME_SIZE : SIGMOTE_STREAM_ID_SIZE);
}

void sigmote_readings_write_submit(sigmote_sink *sink, const uint8_t *registry, size_t size) {
    sigmote_cbor_write_head(sink, SIGMOTE_CBOR_ARRAY, 3);
    sigmote_cbor_write_text(sink, "submit");
    sigmote_cbor_write_bytes(sink, registry, SIGMOTE_SAWTOOTH_REGISTRY_SIZE);
    sigmote_cbor_write_head(sink, SIGMOTE_CBOR_BYTES, size);
}

sigmote_status sigmote_readings_read_key(sigmote_status *standing, uint8_t *number,
                                         const uint8_t *record, size_t size) {
    if (size != KEY_RECORD_SIZE || record[0] != RECORD_VERSION ||
        (record[KEY_STATE_AT] != ACTIVE && record[KEY_STATE_AT] != RETIRED)) {
        return SIGMOTE_ERR_NO_CONTRACT;
    }
    *standing = record[KEY_STATE_AT] == ACTIVE ? SIGMOTE_OK : SIGMOTE_ERR_REVOKED;
    memcpy(number, record + KEY_NUMBER_AT, DEVICE_NUMBER_SIZE);
    return SIGMOTE_OK;
}

sigmote_status sigmote_readings_read_head(sigmote_head *head, const uint8_t *record, size_t size) {
    if (size != HEAD_RECORD_SIZE || record[0] != RECORD_VERSION) {
        return SIGMOTE_ERR_NO_CONTRACT;
    }
    head->next = load_be64(record + HEAD_NEXT_AT);
    memcpy(head->hash, record + HEAD_HASH_AT, sizeof head->hash);
    return SIGMOTE_OK;
}
