/* IPFS addresses: their text and binary forms, and the address of a file, computed as it streams
 * past. Files are UnixFS with SHA-256, fixed-size chunks and the balanced layout, as in kubo. */
#ifndef SIGMOTE_CID_H
#define SIGMOTE_CID_H

#include <sigmote/io.h>
#include <sigmote/sha2.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_CID_MAX 36
#define SIGMOTE_CID_TEXT_MAX 59

/* The binary form, which is what a row's attachment holds. The digest is its last 32 bytes. */
typedef struct sigmote_cid {
    uint8_t bytes[SIGMOTE_CID_MAX];
    uint8_t size;
} sigmote_cid;

/* SIGMOTE_ERR_UNSUPPORTED for a CID of version 1 that is not dag-pb or raw with SHA-256. */
sigmote_status sigmote_cid_from_bytes(sigmote_cid *cid, const uint8_t *data, size_t size);

/* "Qm...", or version 1 in base32 ("b..." or "B...") or base58 ("z..."). */
sigmote_status sigmote_cid_parse(sigmote_cid *cid, const char *text, size_t length);

/* Version 0 in base58, version 1 in base32. */
void sigmote_cid_write(sigmote_sink *text, const sigmote_cid *cid);

bool sigmote_cid_equal(const sigmote_cid *a, const sigmote_cid *b);

/* Whether the block is bare content, and not a dag-pb node. */
bool sigmote_cid_is_raw(const sigmote_cid *cid);

/* How a file is cut up. The same file has another address under other options. */
typedef struct sigmote_cid_options {
    uint32_t chunk_size; /* 1 to SIGMOTE_CID_CHUNK_MAX */
    uint16_t max_links;  /* At least 2 */
    uint8_t version;     /* 0 or 1 */
    bool raw_leaves;
} sigmote_cid_options;

#define SIGMOTE_CID_CHUNK_MAX 1048576

/* What `ipfs add --cid-version VERSION` uses. */
sigmote_cid_options sigmote_cid_defaults(uint8_t version);

/* Levels of links above the chunks. With the defaults, that is a file of 240 TB. */
#define SIGMOTE_CID_MAX_DEPTH 4

/* The fields are private. It holds one open block for each level, and no chunk. */
typedef struct sigmote_cid_context {
    struct sigmote_cid_block {
        sigmote_sha256_context hash;
        uint64_t content_size; /* Of the file's bytes under it, so far. */
        uint64_t tree_size;    /* Of its own bytes and all blocks under it, so far. */
    } blocks[SIGMOTE_CID_MAX_DEPTH + 1];
    uint64_t remaining;
    sigmote_cid_options options;
    sigmote_cid root;
    uint8_t depth;
} sigmote_cid_context;

/* A chunk's block starts with its length, so the file's size must be known first.
 * SIGMOTE_ERR_LIMIT if that needs a deeper tree than SIGMOTE_CID_MAX_DEPTH. */
sigmote_status sigmote_cid_init(sigmote_cid_context *context, const sigmote_cid_options *options,
                                uint64_t file_size);

/* SIGMOTE_ERR_RANGE, taking nothing, if that would pass the file's size. */
sigmote_status sigmote_cid_update(sigmote_cid_context *context, const void *data, size_t size);

/* SIGMOTE_ERR_TRUNCATED until the whole file has come. */
sigmote_status sigmote_cid_final(const sigmote_cid_context *context, sigmote_cid *cid);

/* All three steps at once. */
sigmote_status sigmote_cid_compute(sigmote_cid *cid, const sigmote_cid_options *options,
                                   const sigmote_source *file);

#ifdef __cplusplus
}
#endif
#endif
