#include "base/bytes.h"
#include <sigmote/csr.h>
#include <sigmote/der.h>

enum { BIT_STRING = 0x03, UTF8_STRING = 0x0c, SEQUENCE = 0x30, SET = 0x31 };

static const uint8_t version[] = {0x02, 0x01, 0x00};
static const uint8_t common_name[] = {0x06, 0x03, 0x55, 0x04, 0x03};
/* A SubjectPublicKeyInfo of id-ecPublicKey on prime256v1, up to the point itself. */
static const uint8_t key_info[] = {0x30, 0x59, 0x30, 0x13, 0x06, 0x07, 0x2a, 0x86, 0x48,
                                   0xce, 0x3d, 0x02, 0x01, 0x06, 0x08, 0x2a, 0x86, 0x48,
                                   0xce, 0x3d, 0x03, 0x01, 0x07, 0x03, 0x42, 0x00};
static const uint8_t no_attributes[] = {0xa0, 0x00};
static const uint8_t ecdsa_with_sha256[] = {0x30, 0x0a, 0x06, 0x08, 0x2a, 0x86,
                                            0x48, 0xce, 0x3d, 0x04, 0x03, 0x02};

static void write_head(sigmote_sink *sink, uint8_t tag, size_t size) {
    sigmote_sink_byte(sink, tag);
    if (size > 0xff) {
        sigmote_sink_byte(sink, 0x82);
        sigmote_sink_byte(sink, (uint8_t)(size >> 8));
    } else if (size > 0x7f) {
        sigmote_sink_byte(sink, 0x81);
    }
    sigmote_sink_byte(sink, (uint8_t)size);
}

/* The name is short enough for each head within the subject to be two bytes. */
static void write_info(sigmote_sink *sink, const sigmote_key *key, const char *name) {
    size_t attribute = sizeof common_name + 2 + strlen(name);
    write_head(sink, SEQUENCE,
               sizeof version + 6 + attribute + sizeof key_info + sizeof key->public_key +
                   sizeof no_attributes);
    sigmote_sink_write(sink, version, sizeof version);
    write_head(sink, SEQUENCE, attribute + 4);
    write_head(sink, SET, attribute + 2);
    write_head(sink, SEQUENCE, attribute);
    sigmote_sink_write(sink, common_name, sizeof common_name);
    write_head(sink, UTF8_STRING, strlen(name));
    sigmote_sink_text(sink, name);
    sigmote_sink_write(sink, key_info, sizeof key_info);
    sigmote_sink_write(sink, key->public_key, sizeof key->public_key);
    sigmote_sink_write(sink, no_attributes, sizeof no_attributes);
}

sigmote_status sigmote_csr_write(sigmote_sink *sink, sigmote_key *key, const char *name) {
    if (key->curve != SIGMOTE_P256) {
        return SIGMOTE_ERR_KEY;
    }
    if (name[0] == '\0' || strlen(name) > SIGMOTE_CSR_NAME_MAX) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    uint8_t bytes[128 + SIGMOTE_CSR_NAME_MAX];
    sigmote_sink info = sigmote_sink_buffer(bytes, sizeof bytes);
    write_info(&info, key, name);
    sigmote_source message = sigmote_source_buffer(bytes, info.size);
    sigmote_signature signature;
    TRY(sigmote_sign_sha256(key, &signature, &message));

    uint8_t der[SIGMOTE_DER_SIGNATURE_MAX];
    size_t size = sigmote_der_encode_signature(der, &signature);
    write_head(sink, SEQUENCE, info.size + sizeof ecdsa_with_sha256 + 3 + size);
    sigmote_sink_write(sink, bytes, info.size);
    sigmote_sink_write(sink, ecdsa_with_sha256, sizeof ecdsa_with_sha256);
    write_head(sink, BIT_STRING, 1 + size);
    sigmote_sink_byte(sink, 0); /* No unused bits */
    sigmote_sink_write(sink, der, size);
    return sink->status;
}
