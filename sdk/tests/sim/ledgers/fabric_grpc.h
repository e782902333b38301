/* The nodes' side of gRPC over HTTP/2: one call at a time on each connection. */
#ifndef SIGMOTE_TESTS_SIM_FABRIC_GRPC_H
#define SIGMOTE_TESTS_SIM_FABRIC_GRPC_H

#include "sim/sim.h"
#include <sigmote/protobuf.h>

enum { GRPC_OK = 0, GRPC_UNKNOWN = 2, GRPC_ABORTED = 10, GRPC_UNAVAILABLE = 14 };

typedef struct grpc_call {
    sim_connection *connection;
    char method[64];
    sigmote_pb_input request;
    uint64_t progress; /* For the handler; 0 at first. */
    /* Private */
    uint32_t stream;
    bool greeted, whole, started;
    size_t size;
    uint8_t body[WIRE_SIZE / 2];
} grpc_call;

/* `handle` runs once a request is whole, and again at each later turn until it finishes the call.
 */
void grpc_serve(sim_connection *connection, void (*handle)(grpc_call *call));
void grpc_reply(grpc_call *call, const sigmote_sink *message);
void grpc_finish(grpc_call *call, unsigned code, const char *words);

#endif
