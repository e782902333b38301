#include "support/check.h"
#include "support/script_stream.h"
#include <sigmote/ipfs.h>

#define HELLO "Qmf412jQZiuVUtdgnB36FXFX7xg5V6KEbSJ4dpQuhkLyfD"
#define OK_HEAD "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"

static void test_pieces_do_not_matter(void) {
    uint64_t seed = 1;
    uint8_t data[600];
    random_fill(&seed, data, sizeof data);
    for (int round = 0; round < 300; round++) {
        sigmote_cid_options options = {8 + random_below(&seed, 40), 3, round % 2, round % 3 == 0};
        sigmote_source file = sigmote_source_buffer(data, random_below(&seed, sizeof data));
        sigmote_cid whole;
        sigmote_cid pieces;
        CHECK_OK(sigmote_cid_compute(&whole, &options, &file));

        sigmote_cid_context context;
        CHECK_OK(sigmote_cid_init(&context, &options, file.size));
        for (size_t at = 0; at < file.size;) {
            CHECK_STATUS(sigmote_cid_final(&context, &pieces), SIGMOTE_ERR_TRUNCATED);
            size_t size = min_size(random_below(&seed, 70), file.size - at);
            CHECK_OK(sigmote_cid_update(&context, data + at, size));
            at += size;
        }
        CHECK_STATUS(sigmote_cid_update(&context, data, 1), SIGMOTE_ERR_RANGE);
        CHECK_OK(sigmote_cid_final(&context, &pieces));
        CHECK(sigmote_cid_equal(&whole, &pieces));
    }
}

static void test_limits(void) {
    sigmote_cid_context context;
    sigmote_cid_options widest = {SIGMOTE_CID_CHUNK_MAX, UINT16_MAX, 1, true};
    CHECK_OK(sigmote_cid_init(&context, &widest, (1ULL << 48) - 1));
    CHECK_STATUS(sigmote_cid_init(&context, &widest, UINT64_MAX), SIGMOTE_ERR_LIMIT);
    sigmote_cid_options narrowest = {1, 2, 0, false};
    CHECK_OK(sigmote_cid_init(&context, &narrowest, 16));
    CHECK_STATUS(sigmote_cid_init(&context, &narrowest, 17), SIGMOTE_ERR_LIMIT);
    narrowest.max_links = 1;
    CHECK_STATUS(sigmote_cid_init(&context, &narrowest, 1), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(sigmote_cid_update(&context, "x", 1), SIGMOTE_ERR_RANGE);
}

static sigmote_status upload_hello(script *server, sigmote_ipfs_upload *upload, const char *reply) {
    CHECK_OK(script_init(server, "http://node:5001"));
    server->step = 7;
    server->stalls = server->hangs_up = true;
    script_reply(server, reply);

    sigmote_source file = sigmote_source_buffer((const uint8_t *)"hello world", 11);
    sigmote_cid_options options = sigmote_cid_defaults(0);
    sigmote_cid cid;
    CHECK_OK(sigmote_cid_compute(&cid, &options, &file));
    sigmote_status status = sigmote_ipfs_add_start(upload, &server->http, &cid, &options, &file);
    CHECK_OK(status);
    do {
        status = sigmote_ipfs_add_poll(upload);
    } while (status == SIGMOTE_PENDING);
    return status;
}

static void test_upload(void) {
    script server;
    sigmote_ipfs_upload upload;
    CHECK_OK(upload_hello(&server, &upload, OK_HEAD "{\"Hash\":\"" HELLO "\",\"Size\":\"19\"}\n"));
    CHECK(strstr(server.request, "&cid-version=0&chunker=size-262144&max-file-links=174 "));
    CHECK(strstr(server.request, "\r\n\r\nhello world\r\n--" HELLO "--\r\n"));

    CHECK_STATUS(upload_hello(&server, &upload,
                              OK_HEAD
                              "{\"Hash\":\"QmbFMke1KXqnYyBBWxB74N4c5SBnJMVAiMNRcGu6x1AwQH\"}"),
                 SIGMOTE_ERR_CHECKSUM);
    CHECK_STATUS(upload_hello(&server, &upload, OK_HEAD "{\"Name\":\"" HELLO "\"}"),
                 SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(upload_hello(&server, &upload, OK_HEAD "{\"Hash\":\"" HELLO "\""),
                 SIGMOTE_ERR_MALFORMED);
    CHECK(upload_hello(&server, &upload, "HTTP/1.0 500 No\r\n\r\n{\"Message\":\"disk full\"}") !=
          SIGMOTE_OK);
    CHECK(strcmp(upload.message, "disk full") == 0);
}

int main(void) {
    test_pieces_do_not_matter();
    test_limits();
    test_upload();
    return 0;
}
