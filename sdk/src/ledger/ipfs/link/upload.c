#include "base/bytes.h"
#include "codec/decimal.h"
#include <sigmote/ipfs.h>

enum { FIELD_OTHER, FIELD_HASH, FIELD_MESSAGE };
enum { REPLY_LIMIT = 4096 };

/* No file can hold its own address, so the address is a safe boundary between the form's parts. */
static void write_boundary(sigmote_sink *sink, const sigmote_cid *cid, const char *after) {
    sigmote_sink_text(sink, "--");
    sigmote_cid_write(sink, cid);
    sigmote_sink_text(sink, after);
}

static void write_form(void *context, sigmote_window *out) {
    const sigmote_ipfs_upload *upload = context;
    write_boundary(&out->sink, &upload->cid,
                   "\r\nContent-Disposition: form-data; name=\"file\"\r\n"
                   "Content-Type: application/octet-stream\r\n\r\n");
    sigmote_window_copy(out, &upload->file);
    sigmote_sink_text(&out->sink, "\r\n");
    write_boundary(&out->sink, &upload->cid, "--\r\n");
}

/* Every option is stated, because a node's own configuration may change its defaults. */
static void write_path(sigmote_sink *sink, const sigmote_cid_options *options) {
    sigmote_sink_text(sink, "/api/v0/add?progress=false&pin=true&hash=sha2-256&trickle=false");
    sigmote_sink_text(sink, options->raw_leaves ? "&raw-leaves=true" : "&raw-leaves=false");
    sigmote_sink_text(sink, "&cid-version=");
    sigmote_decimal_write(sink, options->version);
    sigmote_sink_text(sink, "&chunker=size-");
    sigmote_decimal_write(sink, options->chunk_size);
    sigmote_sink_text(sink, "&max-file-links=");
    sigmote_decimal_write(sink, options->max_links);
    sigmote_sink_byte(sink, 0);
}

static void take_token(sigmote_ipfs_upload *upload, const sigmote_json_token *token) {
    if (token->depth != 1 || !token->first) {
        return;
    }
    if (token->type == SIGMOTE_JSON_KEY) {
        upload->field = sigmote_json_is(token, "Hash")      ? FIELD_HASH
                        : sigmote_json_is(token, "Message") ? FIELD_MESSAGE
                                                            : FIELD_OTHER;
    } else if (token->type == SIGMOTE_JSON_STRING && upload->field == FIELD_HASH) {
        /* A text that is no CID leaves `answered` empty, which equals no address. */
        (void)sigmote_cid_parse(&upload->answered, token->text, token->size);
        upload->named = true;
    } else if (token->type == SIGMOTE_JSON_STRING && upload->field == FIELD_MESSAGE) {
        size_t size = min_size(token->size, sizeof upload->message - 1);
        memcpy(upload->message, token->text, size);
        upload->message[size] = '\0';
    }
}

static sigmote_status take_tokens(sigmote_ipfs_upload *upload) {
    sigmote_json_token token;
    sigmote_status status;
    while ((status = sigmote_json_next(&upload->reader, &token)) == SIGMOTE_OK) {
        take_token(upload, &token);
    }
    return status;
}

/* The reader's errors stick, and are looked at last: an error page's HTTP code says more. */
static sigmote_status read_reply(void *context, const uint8_t *data, size_t size) {
    sigmote_ipfs_upload *upload = context;
    sigmote_json_feed(&upload->reader, data, size);
    (void)take_tokens(upload);
    return SIGMOTE_OK;
}

sigmote_status sigmote_ipfs_add_start(sigmote_ipfs_upload *upload, sigmote_http *http,
                                      const sigmote_cid *cid, const sigmote_cid_options *options,
                                      const sigmote_source *file) {
    *upload = (sigmote_ipfs_upload){.http = http, .file = *file, .cid = *cid};
    sigmote_sink texts = sigmote_sink_buffer((uint8_t *)upload->texts, sizeof upload->texts);
    write_path(&texts, options);
    const char *content_type = upload->texts + texts.size;
    sigmote_sink_text(&texts, "multipart/form-data; boundary=");
    sigmote_cid_write(&texts, cid);
    sigmote_sink_byte(&texts, 0);
    TRY(texts.status);
    sigmote_http_request request = {.path = upload->texts,
                                    .content_type = content_type,
                                    .context = upload,
                                    .write_body = write_form,
                                    .read_body = read_reply,
                                    .reply_limit = REPLY_LIMIT};
    return sigmote_http_start(http, &request);
}

sigmote_status sigmote_ipfs_add_poll(sigmote_ipfs_upload *upload) {
    TRY(sigmote_http_poll(upload->http));
    TRY(sigmote_http_code_status(upload->http->reply.code));
    sigmote_json_finish(&upload->reader);
    if (take_tokens(upload) != SIGMOTE_END || !upload->named) {
        return SIGMOTE_ERR_MALFORMED;
    }
    return sigmote_cid_equal(&upload->answered, &upload->cid) ? SIGMOTE_OK : SIGMOTE_ERR_CHECKSUM;
}
