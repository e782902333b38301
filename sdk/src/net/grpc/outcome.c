/* The headers and trailers that tell how a gRPC call ended. */
#include "base/bytes.h"
#include "codec/base64.h"
#include "net/grpc/hpack.h"
#include "net/grpc/http2.h"
#include <sigmote/hex.h>

enum {
    CODE_OK = 0,
    CODE_DEADLINE_EXCEEDED = 4,
    CODE_PERMISSION_DENIED = 7,
    CODE_RESOURCE_EXHAUSTED = 8,
    CODE_UNIMPLEMENTED = 12,
    CODE_UNAVAILABLE = 14,
    CODE_UNAUTHENTICATED = 16
};

static sigmote_status add_digit(uint32_t *number, char character) {
    if (character < '0' || character > '9' || *number > 999) {
        return SIGMOTE_ERR_MALFORMED;
    }
    *number = *number * 10 + (uint32_t)(character - '0');
    return SIGMOTE_OK;
}

/* Percent-coded. A broken escape stays as it is, as gRPC asks. */
static void add_to_message(sigmote_grpc_call *call, char character) {
    char *message = call->outcome.message;
    size_t size = strlen(message);
    if (size == SIGMOTE_GRPC_MESSAGE_SIZE - 1) {
        return;
    }
    message[size++] = character;
    uint8_t byte = 0;
    /* Counts down over an escape, so that a decoded '%' never starts another. */
    call->text_count = character == '%' ? 3 : call->text_count - (call->text_count > 0);
    if (call->text_count == 1 &&
        sigmote_hex_decode(&byte, 1, message + size - 2, 2) == SIGMOTE_OK && byte != 0) {
        message[size - 3] = (char)byte;
        message[size - 2] = message[size - 1] = '\0';
    }
}

/* Base64, padded or not. */
static void add_to_details(sigmote_grpc_call *call, char character) {
    (void)sigmote_base64_take(call->request.details, &call->text_bits, &call->text_count,
                              character);
}

static sigmote_status add_to_value(sigmote_grpc_call *call, char character) {
    const sigmote_hpack *hpack = &call->hpack;
    if (sigmote_hpack_is_named(hpack, ":status")) {
        return add_digit(&call->outcome.http_status, character);
    }
    if (sigmote_hpack_is_named(hpack, "grpc-status")) {
        call->outcome.has_code = true;
        return add_digit(&call->outcome.code, character);
    }
    if (sigmote_hpack_is_named(hpack, "grpc-message") && character != '\0') {
        add_to_message(call, character);
    } else if (sigmote_hpack_is_named(hpack, "grpc-status-details-bin") && call->request.details) {
        add_to_details(call, character);
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_grpc_read_header(sigmote_grpc_call *call, uint8_t byte) {
    uint8_t text[HPACK_MAX_TEXT];
    sigmote_sink value = sigmote_sink_buffer(text, sizeof text);
    if (sigmote_hpack_between_headers(&call->hpack)) {
        call->text_count = 0;
        /* An interim reply, such as 100, comes before the real one. */
        call->outcome.http_status *= call->outcome.http_status >= 200;
    }
    TRY(sigmote_hpack_read(&call->hpack, &value, byte));
    for (size_t i = 0; i < value.size; i++) {
        TRY(add_to_value(call, (char)text[i]));
    }
    return SIGMOTE_OK;
}

static sigmote_status verdict_of_proxy(uint32_t http_status) {
    if (http_status == 401 || http_status == 403) {
        return SIGMOTE_ERR_UNAUTHORIZED;
    }
    bool passing = http_status == 429 || (http_status >= 502 && http_status <= 504);
    return passing ? SIGMOTE_ERR_BUSY : SIGMOTE_ERR_HTTP;
}

sigmote_status sigmote_grpc_verdict(const sigmote_grpc_call *call) {
    const sigmote_grpc_outcome *outcome = &call->outcome;
    if (!outcome->has_code || (outcome->code == CODE_OK && outcome->http_status != 200)) {
        return verdict_of_proxy(outcome->http_status);
    }
    switch (outcome->code) {
    case CODE_OK:
        return call->prefix_size == 0 ? SIGMOTE_END : SIGMOTE_ERR_TRUNCATED;
    case CODE_DEADLINE_EXCEEDED:
        return SIGMOTE_ERR_TIMEOUT;
    case CODE_PERMISSION_DENIED:
        return SIGMOTE_ERR_NOT_PERMITTED;
    case CODE_RESOURCE_EXHAUSTED:
    case CODE_UNAVAILABLE:
        return SIGMOTE_ERR_BUSY;
    case CODE_UNIMPLEMENTED:
        return SIGMOTE_ERR_UNSUPPORTED;
    case CODE_UNAUTHENTICATED:
        return SIGMOTE_ERR_UNAUTHORIZED;
    default:
        return SIGMOTE_ERR_REFUSED;
    }
}
