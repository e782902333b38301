#include "base/bytes.h"
#include "net/text.h"
#include <sigmote/url.h>

static bool in_name(char c) {
    c = ascii_lower(c);
    return (c >= 'a' && c <= 'z') || digit_value(c) < 10 || c == '-' || c == '.' || c == '_';
}

static bool in_ipv6(char c) {
    return digit_value(c) < 16 || c == ':' || c == '.';
}

static bool ends_authority(char c) {
    return c == '\0' || c == '/' || c == '?';
}

static bool has_credentials(const char *authority) {
    while (!ends_authority(*authority) && *authority != '@') {
        authority++;
    }
    return *authority == '@';
}

static sigmote_status check_characters(const char *text) {
    for (size_t i = 0; text[i] != '\0'; i++) {
        if (i == SIGMOTE_URL_MAX) {
            return SIGMOTE_ERR_LIMIT;
        }
        if (text[i] == '#') {
            return SIGMOTE_ERR_MALFORMED;
        }
    }
    return sigmote_text_printable(text, '!') ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED;
}

static sigmote_status parse_authority(sigmote_url *url, const char *at) {
    url->ipv6 = *at == '[';
    url->host = at += url->ipv6;
    while (url->ipv6 ? in_ipv6(*at) : in_name(*at)) {
        at++;
    }
    size_t host_size = (size_t)(at - url->host);
    if (host_size > SIGMOTE_HOST_MAX) {
        return SIGMOTE_ERR_LIMIT;
    }
    if (host_size == 0 || (url->ipv6 && *at != ']')) {
        return SIGMOTE_ERR_MALFORMED;
    }
    at += url->ipv6;
    uint32_t port = url->secure ? 443 : 80;
    if (*at == ':') {
        at = sigmote_text_number(&port, at + 1, 10);
    }
    if (at == NULL || !ends_authority(*at) || port == 0 || port > UINT16_MAX) {
        return SIGMOTE_ERR_MALFORMED;
    }
    url->host_size = (uint8_t)host_size;
    url->port = (uint16_t)port;
    url->target = at;
    return SIGMOTE_OK;
}

sigmote_status sigmote_url_parse(sigmote_url *url, const char *text) {
    *url = (sigmote_url){0};
    TRY(check_characters(text));
    const char *authority = sigmote_text_after(text, "https://");
    sigmote_url parsed = {.secure = authority != NULL};
    if (!parsed.secure) {
        authority = sigmote_text_after(text, "http://");
    }
    if (authority == NULL || has_credentials(authority)) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    TRY(parse_authority(&parsed, authority));
    *url = parsed;
    return SIGMOTE_OK;
}
