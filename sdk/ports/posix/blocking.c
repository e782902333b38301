#include "base/bytes.h"
#include <sigmote/posix_blocking.h>

sigmote_status sigmote_posix_http_init(sigmote_posix_http *node, const char *url,
                                       uint32_t timeout_ms) {
    *node = (sigmote_posix_http){.clock = sigmote_posix_clock()};
    TRY(sigmote_posix_endpoint(&node->tcp, &node->endpoint, url));
    sigmote_http_init(&node->http, node->buffer, sizeof node->buffer, &node->endpoint);
    sigmote_http_set_timeout(&node->http, &node->clock, timeout_ms);
    return SIGMOTE_OK;
}

sigmote_status sigmote_posix_finish(sigmote_posix_http *node, sigmote_eth_wallet *wallet) {
    sigmote_posix_tcp *streams[] = {&node->tcp};
    sigmote_status status;
    while ((status = sigmote_eth_wallet_poll(wallet)) == SIGMOTE_PENDING) {
        (void)sigmote_posix_wait(streams, 1, wallet->wake_ms);
    }
    return status;
}
