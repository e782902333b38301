#include "ledger/ipfs/address.h"
#include "base/bytes.h"
#include <sigmote/base32.h>
#include <sigmote/base58.h>

enum { CODEC_RAW = 0x55, CODEC_DAG_PB = 0x70, HASH_SHA256 = 0x12, DIGEST_SIZE = 32, V0_SIZE = 34 };

sigmote_cid sigmote_cid_of_digest(uint8_t version, bool raw, const uint8_t digest[32]) {
    sigmote_cid cid = {0};
    if (version == 1 || raw) {
        cid.bytes[cid.size++] = 1;
        cid.bytes[cid.size++] = raw ? CODEC_RAW : CODEC_DAG_PB;
    }
    cid.bytes[cid.size++] = HASH_SHA256;
    cid.bytes[cid.size++] = DIGEST_SIZE;
    memcpy(cid.bytes + cid.size, digest, DIGEST_SIZE);
    cid.size += DIGEST_SIZE;
    return cid;
}

sigmote_status sigmote_cid_from_bytes(sigmote_cid *cid, const uint8_t *data, size_t size) {
    *cid = (sigmote_cid){0};
    if (size < 4) {
        return SIGMOTE_ERR_MALFORMED;
    }
    bool v1 = data[0] == 1;
    const uint8_t *multihash = v1 ? data + 2 : data;
    if (v1 && data[1] != CODEC_RAW && data[1] != CODEC_DAG_PB) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    if (multihash[0] != HASH_SHA256 || multihash[1] != DIGEST_SIZE) {
        return v1 ? SIGMOTE_ERR_UNSUPPORTED : SIGMOTE_ERR_MALFORMED;
    }
    if (size != (v1 ? SIGMOTE_CID_MAX : V0_SIZE)) {
        return SIGMOTE_ERR_MALFORMED;
    }
    memcpy(cid->bytes, data, size);
    cid->size = (uint8_t)size;
    return SIGMOTE_OK;
}

sigmote_status sigmote_cid_parse(sigmote_cid *cid, const char *text, size_t length) {
    *cid = (sigmote_cid){0};
    uint8_t bytes[2 * SIGMOTE_CID_MAX] = {0};
    sigmote_sink sink = sigmote_sink_buffer(bytes, sizeof bytes);
    bool v0 = length > 0 && text[0] == 'Q';
    if (v0) {
        sigmote_base58_read(&sink, text, length);
    } else if (length > 0 && text[0] == 'z') {
        sigmote_base58_read(&sink, text + 1, length - 1);
    } else if (length > 0 && (text[0] == 'b' || text[0] == 'B')) {
        sigmote_base32_read(&sink, text + 1, length - 1);
    }
    if (sink.status != SIGMOTE_OK || bytes[0] != (v0 ? HASH_SHA256 : 1)) {
        return SIGMOTE_ERR_MALFORMED;
    }
    return sigmote_cid_from_bytes(cid, bytes, sink.size);
}

void sigmote_cid_write(sigmote_sink *text, const sigmote_cid *cid) {
    if (cid->size == V0_SIZE) {
        sigmote_base58_write(text, cid->bytes, cid->size);
    } else if (cid->size == SIGMOTE_CID_MAX) {
        sigmote_sink_byte(text, 'b');
        sigmote_base32_write(text, cid->bytes, cid->size);
    } else {
        sigmote_sink_fail(text, SIGMOTE_ERR_ARGUMENT);
    }
}

bool sigmote_cid_equal(const sigmote_cid *a, const sigmote_cid *b) {
    return a->size == b->size &&
           memcmp(a->bytes, b->bytes, min_size(a->size, SIGMOTE_CID_MAX)) == 0;
}

bool sigmote_cid_is_raw(const sigmote_cid *cid) {
    return cid->size == SIGMOTE_CID_MAX && cid->bytes[1] == CODEC_RAW;
}
