/* Recursive Length Prefix encoding. Only the canonical form is written, and only it is read. */
#ifndef SIGMOTE_RLP_H
#define SIGMOTE_RLP_H

#include <sigmote/io.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

void sigmote_rlp_write_bytes(sigmote_sink *sink, const uint8_t *data, size_t size);
void sigmote_rlp_write_source(sigmote_sink *sink, const sigmote_source *data);
void sigmote_rlp_write_u64(sigmote_sink *sink, uint64_t value);

/* A big-endian number, less its leading zeros. */
void sigmote_rlp_write_number(sigmote_sink *sink, const uint8_t *number, size_t size);

/* The header of a list, whose items follow and take `size` bytes. Writing them to a zeroed sink
 * first gives that size. */
void sigmote_rlp_write_list(sigmote_sink *sink, size_t size);

/* A view of an item's content, without its header. */
typedef struct sigmote_rlp_item {
    const uint8_t *data;
    size_t size;
    bool is_list;
} sigmote_rlp_item;

/* Reads the one item that fills `data`. Items within a list are checked as `next` reaches them, so
 * the reader keeps no state and has no limit of depth. */
sigmote_status sigmote_rlp_open(sigmote_rlp_item *item, const uint8_t *data, size_t size);

/* Takes the first item off `list`; SIGMOTE_END when there is none. */
sigmote_status sigmote_rlp_next(sigmote_rlp_item *list, sigmote_rlp_item *item);

/* These take an item that must be there and be of that kind: else SIGMOTE_ERR_MALFORMED. A number
 * that is too large gives SIGMOTE_ERR_RANGE. */
sigmote_status sigmote_rlp_next_list(sigmote_rlp_item *list, sigmote_rlp_item *item);
sigmote_status sigmote_rlp_next_bytes(sigmote_rlp_item *list, sigmote_rlp_item *item);
sigmote_status sigmote_rlp_next_fixed(sigmote_rlp_item *list, uint8_t *out, size_t size);
sigmote_status sigmote_rlp_next_number(sigmote_rlp_item *list, uint8_t *out, size_t size);
sigmote_status sigmote_rlp_next_u64(sigmote_rlp_item *list, uint64_t *out);

#ifdef __cplusplus
}
#endif
#endif
