/* JSON-RPC replies for a scripted stream, written with ' in place of ". */
#ifndef SIGMOTE_TESTS_SCRIPT_RPC_H
#define SIGMOTE_TESTS_SCRIPT_RPC_H

#include "script_stream.h"
#include <stdio.h>

static inline char *with_quotes(char *text) {
    for (char *at = text; (at = strchr(at, '\'')) != NULL;) {
        *at = '"';
    }
    return text;
}

static inline void script_json(script *server, int code, const char *body) {
    static char reply[2048];
    (void)snprintf(reply, sizeof reply, "HTTP/1.1 %d\r\nContent-Length: %u\r\n\r\n%s", code,
                   (unsigned)strlen(body), body);
    script_reply(server, with_quotes(reply));
}

static inline bool script_was_sent(const script *server, const char *part) {
    char text[1024];
    (void)snprintf(text, sizeof text, "%s", part);
    return strstr(server->request, with_quotes(text)) != NULL;
}

#endif
