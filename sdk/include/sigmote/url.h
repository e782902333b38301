/* The address of a server, as people type it. */
#ifndef SIGMOTE_URL_H
#define SIGMOTE_URL_H

#include <sigmote/status.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_URL_MAX 2048
#define SIGMOTE_HOST_MAX 253

/* Points into the parsed text, which must outlive it. */
typedef struct sigmote_url {
    const char *host;   /* `host_size` characters; an IPv6 address without its brackets */
    const char *target; /* The path and query, to the end of the text; may be empty. */
    uint16_t port;
    uint8_t host_size;
    bool ipv6;
    bool secure; /* https */
} sigmote_url;

/* Reads http[s]://HOST[:PORT][/PATH][?QUERY], in printable ASCII. SIGMOTE_ERR_UNSUPPORTED for
 * another scheme, or for "user:password@", which belongs in the authorization header. */
sigmote_status sigmote_url_parse(sigmote_url *url, const char *text);

#ifdef __cplusplus
}
#endif
#endif
