/* The input as a CID in text and in binary, as base32 and base58, and as a reply to an upload. */
#include "support/check.h"
#include "support/script_stream.h"
#include <sigmote/base32.h>
#include <sigmote/base58.h>
#include <sigmote/ipfs.h>

static void check_round_trip(const sigmote_cid *cid) {
    uint8_t text[SIGMOTE_CID_TEXT_MAX];
    sigmote_sink sink = sigmote_sink_buffer(text, sizeof text);
    sigmote_cid_write(&sink, cid);
    CHECK_OK(sink.status);
    sigmote_cid again;
    CHECK_OK(sigmote_cid_parse(&again, (const char *)text, sink.size));
    CHECK(sigmote_cid_equal(cid, &again));
}

static void check_base(void (*read)(sigmote_sink *, const char *, size_t),
                       void (*write)(sigmote_sink *, const uint8_t *, size_t), const uint8_t *text,
                       size_t length) {
    uint8_t bytes[100];
    uint8_t again[160];
    sigmote_sink decoded = sigmote_sink_buffer(bytes, sizeof bytes);
    read(&decoded, (const char *)text, length);
    if (decoded.status == SIGMOTE_OK) {
        sigmote_sink encoded = sigmote_sink_buffer(again, sizeof again);
        write(&encoded, bytes, decoded.size);
        CHECK(encoded.status == SIGMOTE_OK && encoded.size == length);
        for (size_t i = 0; i < length; i++) {
            CHECK((again[i] | 0x20) == (text[i] | 0x20));
        }
    }
}

static void check_upload(const uint8_t *body, size_t size) {
    static const char head[] = "HTTP/1.0 200 OK\r\n\r\n";
    char reply[1024];
    size = min_size(size, sizeof reply - sizeof head);
    memcpy(reply, head, sizeof head - 1);
    memcpy(reply + sizeof head - 1, body, size);
    script server;
    CHECK_OK(script_init(&server, "http://node"));
    server.reply = reply;
    server.reply_size = sizeof head - 1 + size;
    server.hangs_up = true;

    sigmote_source file = sigmote_source_buffer(body, 0);
    sigmote_cid_options options = sigmote_cid_defaults(1);
    sigmote_cid cid;
    sigmote_ipfs_upload upload;
    CHECK_OK(sigmote_cid_compute(&cid, &options, &file));
    CHECK_OK(sigmote_ipfs_add_start(&upload, &server.http, &cid, &options, &file));
    sigmote_status status;
    do {
        status = sigmote_ipfs_add_poll(&upload);
    } while (status == SIGMOTE_PENDING);
    CHECK(status != SIGMOTE_OK || sigmote_cid_equal(&cid, &upload.answered));
    CHECK(memchr(upload.message, 0, sizeof upload.message));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sigmote_cid cid;
    if (sigmote_cid_parse(&cid, (const char *)data, size) == SIGMOTE_OK) {
        check_round_trip(&cid);
    }
    if (sigmote_cid_from_bytes(&cid, data, size) == SIGMOTE_OK) {
        check_round_trip(&cid);
    }
    check_base(sigmote_base32_read, sigmote_base32_write, data, size);
    check_base(sigmote_base58_read, sigmote_base58_write, data, size);
    check_upload(data, size);
    return 0;
}
