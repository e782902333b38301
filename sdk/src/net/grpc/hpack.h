/* HPACK (RFC 7541) for a client that allows the server no dynamic table. */
#ifndef SIGMOTE_NET_GRPC_HPACK_H
#define SIGMOTE_NET_GRPC_HPACK_H

#include <sigmote/grpc.h>

/* The most characters that one byte gives: those of an indexed ":status". */
enum { HPACK_MAX_TEXT = 3 };

/* Takes one byte of a header block, and writes what it adds to the current header's value. Of the
 * static table only ":status" is named; Huffman-coded bytes that are not printable read as '?'. */
sigmote_status sigmote_hpack_read(sigmote_hpack *hpack, sigmote_sink *value, uint8_t byte);

bool sigmote_hpack_is_named(const sigmote_hpack *hpack, const char *name);
bool sigmote_hpack_between_headers(const sigmote_hpack *hpack);

void sigmote_hpack_write_request(sigmote_sink *sink, const sigmote_grpc_connection *connection,
                                 const char *method);

#endif
