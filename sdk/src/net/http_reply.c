#include "net/http_reply.h"
#include "base/bytes.h"
#include "net/text.h"

enum { STATUS_LINE, HEADER, CHUNK_SIZE, CHUNK_END, TRAILER, BODY, BODY_UNTIL_CLOSE, DONE };

static sigmote_status read_status_line(sigmote_http_reply *reply) {
    const char *version = sigmote_text_after(reply->line, "http/1.");
    if (version == NULL) {
        /* Some servers leave an empty line behind the previous body. */
        return reply->line_size == 0 ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED;
    }
    if (digit_value(version[0]) > 9 || version[1] != ' ') {
        return SIGMOTE_ERR_MALFORMED;
    }
    uint32_t code;
    const char *end = sigmote_text_number(&code, version + 2, 10);
    if (end != version + 5 || (*end != ' ' && *end != '\0') || code < 100 || code == 101) {
        return SIGMOTE_ERR_MALFORMED;
    }
    reply->code = (uint16_t)code;
    reply->last_on_connection = version[0] == '0';
    reply->has_length = reply->chunked = false;
    reply->state = HEADER;
    return SIGMOTE_OK;
}

static const char *header_value(const sigmote_http_reply *reply, const char *name) {
    const char *value = sigmote_text_after(reply->line, name);
    return value != NULL && *value == ' ' ? value + 1 : value;
}

static bool is_cut_short(const sigmote_http_reply *reply) {
    return reply->line_size == sizeof reply->line - 1;
}

static bool at_end(const char *rest) {
    return rest != NULL && *rest == '\0';
}

static sigmote_status read_length(sigmote_http_reply *reply, const char *value) {
    uint32_t length;
    if (!at_end(sigmote_text_number(&length, value, 10)) || is_cut_short(reply) ||
        (reply->has_length && length != reply->remaining)) {
        return SIGMOTE_ERR_MALFORMED;
    }
    reply->has_length = true;
    reply->remaining = length;
    return SIGMOTE_OK;
}

/* Seconds since March 2000, of a date such as "Sun, 06 Nov 2044 08:49:37 GMT"; else 0. */
static uint32_t date_seconds(const char *text) {
    static const char months[] = "MarAprMayJunJulAugSepOctNovDecJanFeb";
    static const uint8_t places[] = {12, 5, 17, 20, 23};
    uint32_t parts[sizeof places];
    uint32_t month = 0;
    if (strlen(text) != 29) {
        return 0;
    }
    while (month < 12 && memcmp(months + 3 * month, text + 8, 3) != 0) {
        month++;
    }
    for (size_t i = 0; i < sizeof places; i++) {
        if (sigmote_text_number(&parts[i], text + places[i], 10) == NULL || month == 12) {
            return 0;
        }
    }
    uint32_t years = parts[0] - (month >= 10);
    uint32_t days = (years - 2000) * 1461 / 4 + (153 * month + 2) / 5 + parts[1];
    return years < 2000 ? 0 : ((days * 24 + parts[2]) * 60 + parts[3]) * 60 + parts[4];
}

/* A device may have no calendar, so a time to retry at is held against the server's own. */
static void read_times(sigmote_http_reply *reply) {
    const char *value = header_value(reply, "date:");
    if (value != NULL) {
        reply->date = date_seconds(value);
    }
    uint32_t seconds = reply->retry_after_s;
    value = header_value(reply, "retry-after:");
    if (value != NULL && !at_end(sigmote_text_number(&seconds, value, 10))) {
        reply->retry_at = date_seconds(value);
        seconds = 0;
    }
    if (reply->date > 0 && reply->retry_at > 0) {
        seconds = reply->retry_at > reply->date ? reply->retry_at - reply->date : 0;
    }
    reply->retry_after_s = (uint16_t)min_size(seconds, UINT16_MAX);
}

static sigmote_status read_header(sigmote_http_reply *reply) {
    const char *value = header_value(reply, "content-length:");
    if (value != NULL) {
        return read_length(reply, value);
    }
    value = header_value(reply, "transfer-encoding:");
    if (value != NULL) {
        reply->chunked = at_end(sigmote_text_after(value, "chunked"));
        return reply->chunked ? SIGMOTE_OK : SIGMOTE_ERR_UNSUPPORTED;
    }
    for (value = header_value(reply, "connection:"); value != NULL && *value != '\0'; value++) {
        reply->last_on_connection |= sigmote_text_after(value, "close") != NULL;
    }
    read_times(reply);
    return SIGMOTE_OK;
}

static void end_headers(sigmote_http_reply *reply) {
    if (reply->code < 200) {
        reply->code = 0;
        reply->state = STATUS_LINE;
    } else if (reply->code == 204 || reply->code == 304) {
        reply->state = DONE;
    } else if (reply->chunked) {
        /* With two framings, whatever lies between may have believed the other one. */
        reply->last_on_connection |= reply->has_length;
        reply->state = CHUNK_SIZE;
    } else if (reply->has_length) {
        reply->state = reply->remaining > 0 ? BODY : DONE;
    } else {
        reply->last_on_connection = true;
        reply->state = BODY_UNTIL_CLOSE;
    }
}

static sigmote_status read_chunk_size(sigmote_http_reply *reply) {
    const char *end = sigmote_text_number(&reply->remaining, reply->line, 16);
    if (end == NULL) {
        return SIGMOTE_ERR_MALFORMED;
    }
    reply->state = reply->remaining > 0 ? BODY : TRAILER;
    end += *end == ' ';
    return *end == ';' || (*end == '\0' && !is_cut_short(reply)) ? SIGMOTE_OK
                                                                 : SIGMOTE_ERR_MALFORMED;
}

static sigmote_status read_line(sigmote_http_reply *reply) {
    bool empty = reply->line_size == 0;
    switch (reply->state) {
    case STATUS_LINE:
        return read_status_line(reply);
    case HEADER:
        if (!empty) {
            return read_header(reply);
        }
        end_headers(reply);
        return SIGMOTE_OK;
    case CHUNK_SIZE:
        return read_chunk_size(reply);
    case CHUNK_END:
        reply->state = CHUNK_SIZE;
        return empty ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED;
    default:
        reply->state = empty ? DONE : TRAILER;
        return SIGMOTE_OK;
    }
}

/* Only the start of a line is kept, with runs of blanks as one space: enough for every header that
 * matters here, however long the others are. */
static sigmote_status take_line_byte(sigmote_http_reply *reply, char c) {
    if (++reply->overhead > SIGMOTE_HTTP_HEADERS_MAX) {
        return SIGMOTE_ERR_LIMIT;
    }
    bool after_blank = reply->line_size > 0 && reply->line[reply->line_size - 1] == ' ';
    if (c == '\n') {
        if (after_blank && reply->line_size > 1 && !is_cut_short(reply)) {
            reply->line_size--;
        }
        reply->line[reply->line_size] = '\0';
        sigmote_status status = read_line(reply);
        reply->line_size = 0;
        return status;
    }
    bool blank = c == ' ' || c == '\t';
    if (c != '\r' && !(blank && after_blank) && !is_cut_short(reply)) {
        reply->line[reply->line_size++] = (char)(blank ? ' ' : c);
    }
    return c == '\0' ? SIGMOTE_ERR_MALFORMED : SIGMOTE_OK;
}

static sigmote_status take_body(sigmote_http_reply *reply, const sigmote_http_request *request,
                                const uint8_t *data, size_t size) {
    uint32_t limit = request->reply_limit > 0 ? request->reply_limit : SIGMOTE_HTTP_REPLY_LIMIT;
    if (size > limit - reply->body_size) {
        return SIGMOTE_ERR_LIMIT;
    }
    reply->body_size += (uint32_t)size;
    reply->overhead = 0;
    if (reply->state == BODY) {
        reply->remaining -= (uint32_t)size;
        if (reply->remaining == 0) {
            reply->state = reply->chunked ? CHUNK_END : DONE;
        }
    }
    sigmote_status status =
        request->read_body != NULL ? request->read_body(request->context, data, size) : SIGMOTE_OK;
    /* The piece cannot be offered again, so the reader may not put it off. */
    return status == SIGMOTE_PENDING ? SIGMOTE_ERR_ARGUMENT : status;
}

sigmote_status sigmote_http_reply_feed(sigmote_http_reply *reply,
                                       const sigmote_http_request *request, const uint8_t *data,
                                       size_t size) {
    reply->started = true;
    while (size > 0 && reply->state != DONE) {
        size_t taken = 1;
        if (reply->state < BODY) {
            TRY(take_line_byte(reply, (char)*data));
        } else {
            taken = reply->state == BODY ? min_size(size, reply->remaining) : size;
            TRY(take_body(reply, request, data, taken));
        }
        data += taken;
        size -= taken;
    }
    /* Bytes that nobody asked for must not pass for the next reply. */
    reply->last_on_connection |= size > 0;
    return reply->state == DONE ? SIGMOTE_OK : SIGMOTE_PENDING;
}

bool sigmote_http_reply_ends_at_close(const sigmote_http_reply *reply) {
    return reply->state == BODY_UNTIL_CLOSE;
}
