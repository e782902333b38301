/* Relays in front of the registry, one for each node. In half of the runs only roots are committed.
 * It follows docs/reference/formats/relay.md, and shares no code with the link. */
#include "base/bytes.h"
#include "sim/sim.h"
#include <sigmote/eip712.h>
#include <sigmote/eth_account.h>
#include <sigmote/merkle.h>
#include <sigmote/relay_link.h>

enum { CHAIN_ID = 1337, OPENING = 6, AT_BATCH = OPENING + 65, MAX_TAKEN = 8192 };

typedef struct taken {
    unsigned node, key;
    bool queued;
    const uint8_t *batch;
    size_t size;         /* Of what the ledger gets. */
    const uint8_t *rows; /* For a root: the batch of rows that it stands for. */
    size_t rows_size;
} taken;

static const uint8_t contract[20] = {0xc0};
static uint8_t domain[32];
static uint8_t addresses[MAX_KEYS][20];
static taken all[MAX_TAKEN];
static size_t count;
static bool roots;
static unsigned old_relays; /* A bit for each that refuses request 3. */

static unsigned key_of(const uint8_t address[20]) {
    unsigned key = 0;
    while (memcmp(addresses[key], address, 20) != 0) {
        CHECK(++key < MAX_KEYS);
    }
    return key;
}

static unsigned signer_of(const uint8_t *packed, const uint8_t *batch, size_t size) {
    sigmote_keccak_context keccak;
    uint8_t message[32];
    uint8_t digest[32];
    sigmote_sink members = sigmote_eip712_begin(&keccak, "Batch(bytes batch)");
    sigmote_eip712_write_bytes(&members, batch, size);
    sigmote_keccak256_final(&keccak, message);
    sigmote_eip712_digest(digest, domain, message);
    sigmote_signature signature;
    uint8_t address[20];
    CHECK_OK(sigmote_eth_signature_unpack(&signature, packed));
    CHECK_OK(sigmote_eth_recover(address, &signature, digest));
    return key_of(address);
}

static void keep_rows(taken *root, size_t size) {
    uint8_t *rows = chain_keep(root->batch + 32, size - 32);
    memcpy(rows, root->batch, SIGMOTE_BATCH_HEADER_SIZE);
    rows[SIGMOTE_BATCH_HEADER_SIZE + 1] ^= SIGMOTE_BODY_SALTED;
    rows[1] = sigmote_body_kind(rows + SIGMOTE_BATCH_HEADER_SIZE, 2);
    root->rows = rows;
    root->rows_size = size - 32 - SIGMOTE_MERKLE_SALT_SIZE;

    sigmote_value values[3];
    sigmote_word words[256];
    sigmote_merkle merkle;
    sigmote_merkle_init(&merkle, values, 3);
    sigmote_merkle_set_secret(&merkle, (uint8_t[32]){0});
    sigmote_merkle_allow_text(&merkle, &(sigmote_text_space){.words = words, .word_count = 256});
    uint8_t *again = chain_keep(root->batch, size);
    size_t again_size = root->rows_size;
    size_t committed = 0;
    memcpy(again, rows, again_size);
    CHECK_OK(merkle.wrapper.wrap(&merkle, again, &again_size, &committed));
    CHECK(again_size == size && memcmp(again, root->batch, size) == 0);
}

static sigmote_status take(unsigned node, const uint8_t *request, size_t request_size) {
    const uint8_t *batch = request + AT_BATCH;
    size_t size = request_size - AT_BATCH;
    bool is_root = batch[1] == SIGMOTE_BATCH_ROOT;
    size_t committed = is_root ? SIGMOTE_ROOT_BATCH_SIZE : size;
    unsigned key = signer_of(request + OPENING, batch, committed);
    TRY(chain_block(chain_height_at(node))->standing[key]);
    if (fault_lasts_at(FAULT_pool_full, node)) {
        return SIGMOTE_ERR_POOL_FULL;
    }
    CHECK(count < MAX_TAKEN);
    taken *entry = &all[count++];
    *entry = (taken){.node = node,
                     .key = key,
                     .queued = chain_node_keeps(node, batch, committed),
                     .batch = chain_keep(batch, size),
                     .size = committed};
    if (is_root) {
        keep_rows(entry, size);
    }
    return SIGMOTE_OK;
}

static uint64_t below(uint64_t height, unsigned depth) {
    return height > depth ? height - depth : 0;
}

static void give_view(sigmote_sink *reply, unsigned node, const uint8_t *question, bool final) {
    uint64_t height = chain_height_at(node);
    uint64_t heights[] = {height, below(height, world.depth),
                          below(height, world.depth > 0 ? world.depth : world.final_lag)};
    uint8_t view[2 + 8 + 3 * 32 + 16] = {SIGMOTE_OK};
    store_be64(view + 2, height);
    for (size_t i = 0; i < 3; i++) {
        sigmote_head head;
        sigmote_status standing =
            chain_standing(&head, node, heights[i], key_of(question), question + 20);
        view[1] = i == 0 ? (uint8_t)standing : view[1];
        store_be64(view + 10 + 32 * i, head.next);
        memcpy(view + 18 + 32 * i, head.hash, sizeof head.hash);
    }
    memset(view + sizeof view - 16, view[1] == SIGMOTE_ERR_NOT_REGISTERED ? 0 : 'd', 16);
    sigmote_sink_write(reply, view, final ? sizeof view : 2 + 8 + 2 * 32);
}

/* One that knows no final head loses rows in a reorganisation, unless it waits for a depth. */
static bool knows_finality(unsigned node) {
    return (world.depth == 0 && world.final_lag > 0) || (old_relays >> node & 1) == 0;
}

static unsigned handle(sigmote_sink *reply, unsigned node, const char *head, const uint8_t *body,
                       size_t size) {
    CHECK(strstr(head, "/device HTTP/1.1") != NULL);
    CHECK(size >= OPENING + 36 && body[0] == 1 && memcmp(body + 2, domain, 4) == 0);
    if (body[1] == 1 &&
        size - AT_BATCH - (roots ? 32 + SIGMOTE_MERKLE_SALT_SIZE : 0) > world.size_limit &&
        body[AT_BATCH + 1] != SIGMOTE_BATCH_GAP && body[AT_BATCH + 1] != SIGMOTE_BATCH_SEQUEL) {
        return 413;
    }
    sigmote_sink_byte(reply, 1);
    if (fault_lasts_at(FAULT_wrong_chain, node)) {
        sigmote_sink_byte(reply, SIGMOTE_ERR_CHAIN_ID);
    } else if (body[1] == 3 && !knows_finality(node)) {
        sigmote_sink_byte(reply, SIGMOTE_ERR_REFUSED);
    } else if (body[1] != 1) {
        give_view(reply, node, body + OPENING, body[1] == 3);
    } else {
        sigmote_sink_byte(reply, (uint8_t)take(node, body, size));
    }
    return 200;
}

static void serve(sim_connection *connection) {
    network_serve_http(connection, handle);
}

static void fill_block(void) {
    for (size_t i = 0; i < count; i++) {
        if (all[i].queued && !fault_lasts_at(FAULT_no_funds, all[i].node)) {
            all[i].queued = false;
            (void)chain_commit(all[i].key, all[i].batch, all[i].size);
        }
    }
}

/* Anyone may submit a signed batch again, however old it is. */
static void suffer(fault kind) {
    for (size_t i = 0; i < count; i++) {
        all[i].queued = kind != FAULT_node_forgets && (all[i].queued || one_in(2));
    }
}

static const uint8_t *unwrap(size_t *size, const uint8_t *batch) {
    for (size_t i = 0; i < count && roots; i++) {
        if (all[i].rows != NULL && memcmp(all[i].batch, batch, SIGMOTE_ROOT_BATCH_SIZE) == 0) {
            *size = all[i].rows_size;
            return all[i].rows;
        }
    }
    return batch;
}

static void reset(void) {
    for (unsigned key = 0; key < MAX_KEYS; key++) {
        sigmote_eth_address(addresses[key], world.keys[key].key.public_key);
    }
    sigmote_eip712_domain(domain, "sigmote Registry", "1", CHAIN_ID, contract);
    count = 0;
    roots = one_in(2);
    old_relays = one_in(4) ? (unsigned)draw(1 << MAX_NODES) : 0;
    world.old_relay = old_relays != 0;
}

static const sigmote_wrapper *wrapper(void) {
    static sigmote_merkle merkle;
    static sigmote_value values[3];
    sigmote_merkle_init(&merkle, values, 3);
    sigmote_merkle_set_secret(&merkle, (uint8_t[32]){0});
    if (world.has_text) {
        sigmote_merkle_allow_text(&merkle, device_text_space());
    }
    return roots ? &merkle.wrapper : NULL;
}

static sigmote_link *make_link(sigmote_key *key, const sigmote_endpoint *endpoints) {
    static sigmote_relay_link link;
    static uint8_t buffer[256];
    sigmote_relay_link_config config = {.key = key,
                                        .chain_id = CHAIN_ID,
                                        .endpoints = endpoints,
                                        .endpoint_count = world.nodes,
                                        .buffer = buffer,
                                        .buffer_size = sizeof buffer};
    memcpy(config.contract, contract, sizeof contract);
    CHECK_OK(sigmote_relay_link_init(&link, &config));
    return &link.link;
}

const sim_ledger sim_relay = {
    .name = "relay",
    .curve = sigmote_secp256k1,
    .faults = FAULT_BIT(foreign_transaction) | FAULT_BIT(reorganisation) |
              FAULT_BIT(deep_reorganisation) | FAULT_BIT(no_funds) | FAULT_BIT(wrong_chain),
    .sector_size = SIGMOTE_MIN_SECTOR_SIZE,
    .reset = reset,
    .link = make_link,
    .serve = serve,
    .fill_block = fill_block,
    .suffer = suffer,
    .wrapper = wrapper,
    .unwrap = unwrap,
};
