/* Reads an HTTP reply from pieces of any size. A zeroed sigmote_http_reply is ready. */
#ifndef SIGMOTE_NET_HTTP_REPLY_H
#define SIGMOTE_NET_HTTP_REPLY_H

#include <sigmote/http.h>

/* SIGMOTE_OK once the reply is whole, SIGMOTE_PENDING while more must come. */
sigmote_status sigmote_http_reply_feed(sigmote_http_reply *reply,
                                       const sigmote_http_request *request, const uint8_t *data,
                                       size_t size);

/* Whether the server's closing the connection now is the proper end of the reply. */
bool sigmote_http_reply_ends_at_close(const sigmote_http_reply *reply);

#endif
