/* Blocks, and the registry's rules as docs/reference/formats/batch.md states them. */
#include "base/bytes.h"
#include "sim.h"
#include <sigmote/sha2.h>

enum { MAX_BATCHES = 4 * MAX_ROWS, ARENA_SIZE = 64 << 20, AT_STREAM = 2, MAX_LAG = 6, DEEPER = 8 };

static struct {
    const uint8_t *bytes;
    size_t size;
} batches[MAX_BATCHES];
static _Alignas(8) uint8_t arena[ARENA_SIZE];
static size_t arena_used;
static sigmote_head lies[MAX_STREAMS];
static uint8_t streams[MAX_STREAMS][SIGMOTE_STREAM_ID_SIZE];
static unsigned stream_count;

void *chain_keep(const void *data, size_t size) {
    CHECK(arena_used + size <= ARENA_SIZE);
    void *kept = memcpy(arena + arena_used, data, size);
    arena_used += (size + 7) & ~(size_t)7;
    return kept;
}

sim_block *chain_block(uint64_t height) {
    CHECK(height <= world.height && height + KEPT_BLOCKS > world.height);
    return &world.blocks[height % KEPT_BLOCKS];
}

const uint8_t *chain_batch(size_t *size, size_t index) {
    *size = batches[index].size;
    return batches[index].bytes;
}

void chain_reset(void) {
    arena_used = stream_count = 0;
    memset(lies, 0, sizeof lies);
    for (unsigned key = 0; key < MAX_KEYS; key++) {
        world.blocks[0].standing[key] = SIGMOTE_ERR_NOT_REGISTERED;
    }
}

void chain_make_block(void) {
    sim_block block = *chain_block(world.height);
    if (!fault_lasts(FAULT_not_registered)) {
        for (unsigned key = 0; key <= world.newest_key; key++) {
            block.standing[key] = key == world.newest_key ? SIGMOTE_OK : SIGMOTE_ERR_REVOKED;
        }
    }
    block.id = ++world.blocks_made;
    *chain_block(++world.height) = block;
    world.ledger->fill_block();
}

/* Down to the final block, or as deep as the client was told to expect. The new chain is longer,
 * but for a development chain that goes back to a snapshot. */
bool chain_reorganise(bool deep) {
    uint64_t height = world.height;
    uint64_t lag = world.depth + world.final_lag;
    world.final_height = max_u64(world.final_height, height - min_u64(lag, height));
    uint64_t most = min_u64(height - world.final_height + (deep ? DEEPER : 0), height);
    if (most == 0) {
        return false;
    }
    world.undone_at = deep ? world.now : world.undone_at;
    world.height -= 1 + draw((uint32_t)most);
    world.final_height = min_u64(world.final_height, world.height);
    world.ledger->suffer(FAULT_reorganisation);
    for (bool longer = deep || !one_in(3); longer && world.height <= height;) {
        chain_make_block();
    }
    return true;
}

uint64_t chain_height_at(unsigned node) {
    bool behind = world.height > MAX_LAG && fault_lasts_at(FAULT_node_behind, node);
    return world.height - (behind ? MAX_LAG : 0);
}

unsigned chain_key(const uint8_t public_key[65]) {
    unsigned key = 0;
    while (memcmp(world.keys[key].key.public_key, public_key, 65) != 0) {
        CHECK(++key < MAX_KEYS);
    }
    return key;
}

unsigned chain_stream(const uint8_t *id) {
    unsigned index = 0;
    while (index < stream_count && memcmp(streams[index], id, SIGMOTE_STREAM_ID_SIZE) != 0) {
        index++;
    }
    if (index == MAX_STREAMS) {
        sim_fail("the client starts sequels without end");
    }
    memcpy(streams[index], id, SIGMOTE_STREAM_ID_SIZE);
    stream_count += index == stream_count;
    return index;
}

sigmote_status chain_standing(sigmote_head *head, unsigned node, uint64_t height, unsigned key,
                              const uint8_t *stream) {
    const sim_block *block = chain_block(height);
    unsigned index = chain_stream(stream);
    bool known = block->standing[key] != SIGMOTE_ERR_NOT_REGISTERED;
    *head = known ? block->heads[index] : (sigmote_head){0};
    if (known && lies[index].next > head->next && fault_lasts_at(FAULT_node_lies, node)) {
        *head = lies[index];
    }
    return block->standing[key];
}

static sigmote_head head_after(const uint8_t *batch, size_t size) {
    sigmote_head head = {.next = load_be64(batch + 18) + load_be32(batch + 26)};
    uint8_t digest[32];
    sigmote_sha256(digest, batch, size);
    memcpy(head.hash, digest, sizeof head.hash);
    return head;
}

bool chain_node_keeps(unsigned node, const uint8_t *batch, size_t size) {
    if (fault_lasts_at(FAULT_node_lies, node)) {
        lies[chain_stream(batch + AT_STREAM)] = head_after(batch, size);
        return false;
    }
    return !fault_lasts_at(FAULT_node_swallows, node);
}

static bool has_bad_row(const uint8_t *batch, size_t size) {
    static text_batch in;
    if (world.calm || text_batch_open(&in, batch, size) != SIGMOTE_OK) {
        return false;
    }
    while (text_batch_next(&in) == SIGMOTE_OK) {
        if (world.readings[(uint64_t)in.values[0].mantissa % MAX_ROWS].bad) {
            return true;
        }
    }
    return false;
}

sigmote_status chain_check(uint64_t height, unsigned key, const uint8_t *batch, size_t size) {
    const sim_block *block = chain_block(height);
    CHECK(size >= SIGMOTE_BATCH_HEADER_SIZE && batch[0] == 1 && load_be32(batch + 26) > 0);
    TRY(block->standing[key]);
    const sigmote_head *head = &block->heads[chain_stream(batch + AT_STREAM)];
    if (load_be64(batch + 18) != head->next || memcmp(batch + 30, head->hash, 24) != 0) {
        return SIGMOTE_ERR_STALE;
    }
    return has_bad_row(batch, size) ? SIGMOTE_ERR_REVERTED : SIGMOTE_OK;
}

sigmote_status chain_commit(unsigned key, const uint8_t *batch, size_t size) {
    sim_block *block = chain_block(world.height);
    sigmote_status status = chain_check(world.height, key, batch, size);
    TRACE("block %llu: kind %u, rows %llu+%u: %s", (unsigned long long)world.height, batch[1],
          (unsigned long long)load_be64(batch + 18), load_be32(batch + 26),
          sigmote_status_name(status));
    TRY(status);
    CHECK(block->batches < MAX_BATCHES);
    block->heads[chain_stream(batch + AT_STREAM)] = head_after(batch, size);
    batches[block->batches].bytes = chain_keep(batch, size);
    batches[block->batches++].size = size;
    return SIGMOTE_OK;
}
