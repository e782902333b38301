/* Conveniences on top of the POSIX port, for programs with nothing else to do while they wait. */
#ifndef SIGMOTE_POSIX_BLOCKING_H
#define SIGMOTE_POSIX_BLOCKING_H

#include <sigmote/eth_wallet.h>
#include <sigmote/posix.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An HTTP client with all that it needs. It refers to itself, so it must stay where it is. */
typedef struct sigmote_posix_http {
    sigmote_http http;
    sigmote_endpoint endpoint;
    sigmote_posix_tcp tcp;
    sigmote_clock clock;
    uint8_t buffer[512];
} sigmote_posix_http;

/* For an http:// URL, which is kept by reference. End with sigmote_http_close. */
sigmote_status sigmote_posix_http_init(sigmote_posix_http *node, const char *url,
                                       uint32_t timeout_ms);

/* Polls the wallet, asleep in between, until its operation has ended. */
sigmote_status sigmote_posix_finish(sigmote_posix_http *node, sigmote_eth_wallet *wallet);

#ifdef __cplusplus
}
#endif
#endif
