/* A dag-pb node lists its links first and its children's sizes last. Links are hashed as children
 * finish, and the sizes need no memory, because every child but the last is full. */
#include "base/bytes.h"
#include "ledger/ipfs/address.h"
#include <sigmote/protobuf.h>

enum { NODE_DATA = 1, NODE_LINK = 2 };
enum { LINK_HASH = 1, LINK_NAME = 2, LINK_TREE_SIZE = 3 };
enum { UNIXFS_TYPE = 1, UNIXFS_DATA = 2, UNIXFS_FILE_SIZE = 3, UNIXFS_BLOCK_SIZE = 4 };
enum { TYPE_FILE = 2 };

typedef struct sigmote_cid_block block;

sigmote_cid_options sigmote_cid_defaults(uint8_t version) {
    return (sigmote_cid_options){
        .chunk_size = 262144, .max_links = 174, .version = version, .raw_leaves = version == 1};
}

/* The content under a full block of that level; level 0 is a chunk. It stops at UINT64_MAX. */
static uint64_t full_size(const sigmote_cid_options *options, unsigned level) {
    uint64_t size = options->chunk_size;
    for (unsigned i = 0; i < level; i++) {
        size = size >> 48 ? UINT64_MAX : size * options->max_links;
    }
    return size;
}

static sigmote_status write_block(sigmote_sink *sink, const uint8_t *data, size_t size) {
    block *open = sink->context;
    sigmote_sha256_update(&open->hash, data, size);
    open->tree_size += size;
    return SIGMOTE_OK;
}

static sigmote_sink block_sink(block *open) {
    return (sigmote_sink){.write = write_block, .context = open};
}

static void reset(block *open) {
    sigmote_sha256_init(&open->hash);
    open->content_size = open->tree_size = 0;
}

static void write_leaf_head(sigmote_sink *sink, size_t size) {
    size_t data_size = size > 0 ? sigmote_pb_bytes_size(UNIXFS_DATA, size) : 0;
    sigmote_pb_write_head(sink, NODE_DATA,
                          sigmote_pb_uint_size(UNIXFS_TYPE, TYPE_FILE) + data_size +
                              sigmote_pb_uint_size(UNIXFS_FILE_SIZE, size));
    sigmote_pb_write_uint(sink, UNIXFS_TYPE, TYPE_FILE);
    if (size > 0) {
        sigmote_pb_write_head(sink, UNIXFS_DATA, size);
    }
}

static void write_link(sigmote_sink *sink, const sigmote_cid *child, uint64_t tree_size) {
    sigmote_pb_write_head(sink, NODE_LINK,
                          sigmote_pb_bytes_size(LINK_HASH, child->size) +
                              sigmote_pb_bytes_size(LINK_NAME, 0) +
                              sigmote_pb_uint_size(LINK_TREE_SIZE, tree_size));
    sigmote_pb_write_bytes(sink, LINK_HASH, child->bytes, child->size);
    sigmote_pb_write_text(sink, LINK_NAME, "");
    sigmote_pb_write_uint(sink, LINK_TREE_SIZE, tree_size);
}

static void write_sizes(sigmote_sink *sink, uint64_t content_size, uint64_t full_child) {
    sigmote_pb_write_uint(sink, UNIXFS_TYPE, TYPE_FILE);
    sigmote_pb_write_uint(sink, UNIXFS_FILE_SIZE, content_size);
    while (content_size > 0) {
        uint64_t child = content_size < full_child ? content_size : full_child;
        sigmote_pb_write_uint(sink, UNIXFS_BLOCK_SIZE, child);
        content_size -= child;
    }
}

static sigmote_cid finish_block(sigmote_cid_context *context, unsigned level) {
    block *open = &context->blocks[level];
    sigmote_sink sink = block_sink(open);
    bool raw = level == 0 && context->options.raw_leaves;
    if (level > 0) {
        uint64_t full_child = full_size(&context->options, level - 1);
        sigmote_sink counter = {0};
        write_sizes(&counter, open->content_size, full_child);
        sigmote_pb_write_head(&sink, NODE_DATA, counter.size);
        write_sizes(&sink, open->content_size, full_child);
    } else if (!raw) {
        sigmote_pb_write_uint(&sink, UNIXFS_FILE_SIZE, open->content_size);
    }
    uint8_t digest[32];
    sigmote_sha256_final(&open->hash, digest);
    return sigmote_cid_of_digest(context->options.version, raw, digest);
}

static bool is_complete(const sigmote_cid_context *context, unsigned level) {
    return context->remaining == 0 ||
           context->blocks[level].content_size == full_size(&context->options, level);
}

/* Finishes the chunk if it is complete, and each block above it that this completes. */
static void finish_complete(sigmote_cid_context *context) {
    for (unsigned level = 0; is_complete(context, level); level++) {
        sigmote_cid cid = finish_block(context, level);
        if (level == context->depth) {
            context->root = cid;
            return;
        }
        block *child = &context->blocks[level];
        block *parent = child + 1;
        sigmote_sink sink = block_sink(parent);
        write_link(&sink, &cid, child->tree_size);
        parent->content_size += child->content_size;
        parent->tree_size += child->tree_size;
        reset(child);
    }
}

static void begin_chunk(sigmote_cid_context *context) {
    if (!context->options.raw_leaves) {
        uint32_t full = context->options.chunk_size;
        sigmote_sink sink = block_sink(&context->blocks[0]);
        write_leaf_head(&sink, context->remaining < full ? (size_t)context->remaining : full);
    }
}

sigmote_status sigmote_cid_init(sigmote_cid_context *context, const sigmote_cid_options *options,
                                uint64_t file_size) {
    *context = (sigmote_cid_context){0};
    if (options->version > 1 || options->max_links < 2 || options->chunk_size == 0 ||
        options->chunk_size > SIGMOTE_CID_CHUNK_MAX) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (file_size >> 48 || file_size > full_size(options, SIGMOTE_CID_MAX_DEPTH)) {
        return SIGMOTE_ERR_LIMIT;
    }
    context->options = *options;
    context->remaining = file_size;
    reset(&context->blocks[0]);
    while (full_size(options, context->depth) < file_size) {
        reset(&context->blocks[++context->depth]);
    }
    if (file_size == 0) {
        begin_chunk(context);
        finish_complete(context);
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_cid_update(sigmote_cid_context *context, const void *data, size_t size) {
    if (size > context->remaining) {
        return SIGMOTE_ERR_RANGE;
    }
    block *chunk = &context->blocks[0];
    for (const uint8_t *next = data; size > 0;) {
        if (chunk->content_size == 0) {
            begin_chunk(context);
        }
        size_t piece = min_size(size, context->options.chunk_size - (size_t)chunk->content_size);
        sigmote_sink sink = block_sink(chunk);
        sigmote_sink_write(&sink, next, piece);
        chunk->content_size += piece;
        context->remaining -= piece;
        next += piece;
        size -= piece;
        finish_complete(context);
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_cid_final(const sigmote_cid_context *context, sigmote_cid *cid) {
    *cid = context->root;
    return cid->size > 0 ? SIGMOTE_OK : SIGMOTE_ERR_TRUNCATED;
}

static sigmote_status write_file(sigmote_sink *sink, const uint8_t *data, size_t size) {
    return sigmote_cid_update(sink->context, data, size);
}

sigmote_status sigmote_cid_compute(sigmote_cid *cid, const sigmote_cid_options *options,
                                   const sigmote_source *file) {
    *cid = (sigmote_cid){0};
    sigmote_cid_context context;
    TRY(sigmote_cid_init(&context, options, file->size));
    sigmote_sink sink = {.write = write_file, .context = &context};
    sigmote_sink_copy(&sink, file);
    TRY(sink.status);
    return sigmote_cid_final(&context, cid);
}
