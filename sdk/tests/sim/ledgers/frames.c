/* A relay that takes frames. It follows docs/reference/formats/frames.md, and shares no code with
 * the sender. */
#include "base/bytes.h"
#include "frames_pieces.h"
#include "ledger/relay/digest.h"
#include <sigmote/frames.h>
#include <sigmote/hmac.h>

enum { CHAIN_ID = 1337, MAX_SESSIONS = MAX_KEYS * MAX_STREAMS, MAX_QUEUED = 4096 };
enum { HAS_PIECE = 0x10, HAS_ASK = 0x20, AT_FORM = 64, AT_BODY = 67 };

typedef struct session {
    unsigned key;
    uint8_t stream[SIGMOTE_STREAM_ID_SIZE];
} session;

typedef struct queued {
    unsigned key;
    sigmote_batch_header header;
    sigmote_head after;
    const uint8_t *batch;
    size_t size;
} queued;

static const uint8_t contract[20] = {0xc0};
static uint8_t domain[32], secrets[MAX_KEYS][32], tag_keys[MAX_KEYS][32];
static session sessions[MAX_SESSIONS];
static unsigned session_count;
static queued queue[MAX_QUEUED];
static size_t queue_count;
static const sigmote_datagram *radio;
static sigmote_frames sender;
static const sigmote_clock *board_clock;

static void tag(uint8_t out[32], const session *of, uint32_t number, const uint8_t *data,
                size_t size) {
    uint8_t all[SIGMOTE_STREAM_ID_SIZE + 4 + AIR_FRAME_SIZE];
    memcpy(all, of->stream, 16);
    store_be32(all + 16, number);
    memcpy(all + 20, data, size);
    sigmote_hmac_sha256(out, tag_keys[of->key], 32, all, 20 + size);
}

static bool made(const session *by, const uint8_t *frame, size_t size, size_t tag_size) {
    uint8_t full[32];
    tag(full, by, 0, frame, size - tag_size);
    return memcmp(full, frame + size - tag_size, tag_size) == 0;
}

/* The newest of a key's batches that extends `head`. */
static const queued *successor(unsigned key, const uint8_t *stream, const sigmote_head *head) {
    for (const queued *each = queue + queue_count; each-- > queue;) {
        if (each->key == key && sigmote_head_equal(&each->header.previous, head) &&
            memcmp(each->header.stream, stream, SIGMOTE_STREAM_ID_SIZE) == 0) {
            return each;
        }
    }
    return NULL;
}

static sigmote_status standing(sigmote_head *head, const session *of, unsigned depth) {
    uint64_t height = chain_height_at(0);
    return chain_standing(head, 0, height - min_u64(height, depth), of->key, of->stream);
}

/* SIGMOTE_ERR_SIGNATURE if the message does not extend `previous`. */
static sigmote_status take(queued *entry, const session *from, const gathered *message,
                           const sigmote_head *previous) {
    static uint8_t bytes[MOST_PIECES * PIECE_ROOM], batch[sizeof bytes];
    size_t size = pieces_decode(bytes, message);
    TRY(size > 0 ? SIGMOTE_OK : SIGMOTE_ERR_SIGNATURE);
    *entry =
        (queued){.key = from->key,
                 .header = {bytes[AT_FORM] & 0x7f, {0}, *previous, bytes[65] * 256U + bytes[66]},
                 .size = SIGMOTE_BATCH_HEADER_SIZE + size - AT_BODY};
    memcpy(entry->header.stream, from->stream, sizeof from->stream);
    sigmote_batch_header_write(batch, &entry->header);
    memcpy(batch + SIGMOTE_BATCH_HEADER_SIZE, bytes + AT_BODY, size - AT_BODY);
    sigmote_signature signature = {.recovery_id = bytes[AT_FORM] >> 7};
    memcpy(signature.r, bytes, 32);
    memcpy(signature.s, bytes + 32, 32);
    uint8_t digest[32], signer[65];
    const sigmote_source source = sigmote_source_buffer(batch, entry->size);
    CHECK_OK(sigmote_relay_digest(digest, domain, &source));
    if (sigmote_recover(sigmote_secp256k1(), signer, digest, &signature) != SIGMOTE_OK ||
        memcmp(signer, world.keys[from->key].key.public_key, sizeof signer) != 0) {
        return SIGMOTE_ERR_SIGNATURE;
    }
    TRY(fault_lasts(FAULT_pool_full) ? SIGMOTE_ERR_POOL_FULL : SIGMOTE_OK);
    CHECK_OK(sigmote_batch_head(&entry->after, batch, entry->size));
    entry->batch = chain_keep(batch, entry->size);
    if (chain_node_keeps(0, batch, entry->size)) {
        CHECK(queue_count < MAX_QUEUED);
        queue[queue_count++] = *entry;
    }
    return SIGMOTE_OK;
}

/* Queues each whole message whose place is known, and sets the head that the queue leads to. */
static sigmote_status hand_over(sigmote_head *held, unsigned index) {
    const session *from = &sessions[index];
    TRY(standing(held, from, 0));
    uint64_t latest = held->next;
    sigmote_status status = SIGMOTE_OK;
    for (const queued *next;; *held = next->after) {
        gathered *each;
        for (size_t i = 0; (each = pieces_at(i)) != NULL; i++) {
            if (each->count > 0 && each->session == index && each->first == held->next &&
                each->have == each->count && !each->spent) {
                sigmote_status taken = take(&(queued){0}, from, each, held);
                each->spent = taken == SIGMOTE_OK;
                if (taken == SIGMOTE_ERR_SIGNATURE) {
                    pieces_drop(each);
                }
                status = taken == SIGMOTE_ERR_POOL_FULL ? taken : status;
            }
        }
        next = successor(from->key, from->stream, held);
        if (next == NULL) {
            break;
        }
    }
    gathered *each;
    for (size_t i = 0; (each = pieces_at(i)) != NULL; i++) {
        bool over = each->first < latest || (each->spent && each->first >= held->next);
        if (each->session == index && over) {
            pieces_drop(each);
        }
    }
    return status;
}

static void answer(unsigned index, uint32_t number, uint64_t tip) {
    sigmote_head held, final;
    uint8_t ack[AIR_FRAME_SIZE], full[32];
    sigmote_status status = hand_over(&held, index);
    (void)standing(&final, &sessions[index], world.depth + world.final_lag);
    size_t size =
        31 + pieces_lacks(ack + 31, index, final.next, max_u64(held.next, final.next), tip);
    status = fault_lasts(FAULT_node_down) ? SIGMOTE_ERR_BUSY : status;
    ack[0] = (uint8_t)(0x48 | pieces_loss());
    ack[1] = (uint8_t)(status | (sigmote_head_equal(&held, &final) ? 0 : 0x80));
    ack[2] = (uint8_t)number;
    store_be32(ack + 3, (uint32_t) final.next);
    memcpy(ack + 7, final.hash, sizeof final.hash);
    tag(full, &sessions[index], number, ack, size);
    memcpy(ack + size, full, 8);
    TRACE("ack %u: %s, final %llu, held %llu, sent %llu, %zu bytes of runs", number,
          sigmote_status_name(status), (unsigned long long) final.next,
          (unsigned long long)held.next, (unsigned long long)tip, size - 31);
    air_downlink(ack, size + 8);
}

static void greet(const uint8_t *frame, size_t size) {
    uint8_t key[65] = {2 | (frame[0] & 1)};
    memcpy(key + 1, frame + 1, 32);
    CHECK_OK(sigmote_public_key_parse(sigmote_secp256k1(), key, key, 33));
    session *added = &sessions[session_count];
    added->key = chain_key(key);
    memcpy(added->stream, frame + 33, sizeof added->stream);
    CHECK(size == AIR_FRAME_SIZE && made(added, frame, size, 2));
    const session *same = sessions;
    while (same->key != added->key || memcmp(same->stream, added->stream, 16) != 0) {
        same++;
    }
    session_count += same == added;
    CHECK(session_count < MAX_SESSIONS);
}

/* No stream of a run is long enough for 16 bits to wrap. */
static void receive(const uint8_t *frame, size_t size) {
    CHECK(frame[0] >> 6 == 1);
    if ((frame[0] & (HAS_PIECE | HAS_ASK)) == 0) {
        greet(frame, size);
        return;
    }
    unsigned index = 0;
    while (index < session_count && !made(&sessions[index], frame, size, 3)) {
        index++;
    }
    if (index == session_count || fault_lasts(FAULT_wrong_chain)) {
        return;
    }
    const uint8_t *ask = frame + 3, *place = ask + (frame[0] & HAS_ASK ? 6 : 0);
    if (frame[0] & HAS_PIECE) {
        static gathered name;
        name = (gathered){.session = index,
                          .first = place[0] * 256U + place[1],
                          .variant = frame[0] & 15,
                          .count = place[2],
                          .size = (uint8_t)(frame + size - 3 - (place + 4))};
        if (pieces_add(&name, place[3], place + 4)) {
            (void)hand_over(&(sigmote_head){0}, index);
        }
    }
    if (frame[0] & HAS_ASK && air_allows_downlink()) {
        answer(index, load_be32(ask), ask[4] * 256U + ask[5]);
    }
}

static void fill_block(void) {
    for (unsigned i = 0; i < session_count && !fault_lasts(FAULT_no_funds); i++) {
        const session *of = &sessions[i];
        const sigmote_head *head = &chain_block(world.height)->heads[chain_stream(of->stream)];
        const queued *next;
        while ((next = successor(of->key, of->stream, head)) != NULL &&
               chain_commit(next->key, next->batch, next->size) == SIGMOTE_OK) {
        }
    }
}

/* It restarts, and at times with a new database. After a reorganisation it submits again. */
static void suffer(fault kind) {
    if (kind == FAULT_node_forgets || (kind == FAULT_reorganisation && one_in(3))) {
        pieces_forget();
        queue_count = 0;
        session_count = one_in(2) ? 0 : session_count;
    }
}

static void reset(void) {
    static sigmote_software_key relay;
    if (relay.curve == NULL) {
        CHECK_OK(sigmote_software_key_init(&relay, sigmote_secp256k1(), (uint8_t[32]){7}));
        sigmote_relay_domain(domain, CHAIN_ID, contract);
        for (unsigned key = 0; key < MAX_KEYS; key++) {
            uint8_t shared[32];
            CHECK_OK(sigmote_frames_agree(secrets[key], &world.keys[key], relay.key.public_key));
            CHECK_OK(sigmote_ecdh(&relay, shared, world.keys[key].key.public_key, 65));
            sigmote_hmac_sha256(tag_keys[key], shared, sizeof shared, domain, sizeof domain);
        }
    }
    pieces_forget();
    queue_count = session_count = 0;
    radio = air_reset(receive);
}

static void start(sigmote_key *key, const sigmote_client_config *like) {
    sigmote_frames_config config = {.outbox = like->outbox,
                                    .datagram = radio,
                                    .clock = board_clock = like->clock,
                                    .key = key,
                                    .chain_id = CHAIN_ID,
                                    .buffer = like->buffer,
                                    .buffer_size = like->buffer_size,
                                    .values = like->values,
                                    .value_count = like->value_count,
                                    .max_rows = like->max_rows,
                                    .gather_rows = like->gather_rows,
                                    .gather_ms = like->gather_ms};
    memcpy(config.secret, secrets[chain_key(key->public_key)], sizeof config.secret);
    memcpy(config.contract, contract, sizeof contract);
    CHECK_OK(sigmote_frames_init(&sender, &config));
}

/* A frame wakes the device when it arrives. */
static sigmote_status poll(uint64_t *wake_ms) {
    (void)air_advance();
    sigmote_status status = sigmote_frames_poll(&sender, wake_ms);
    uint64_t next = air_advance();
    if (next != UINT64_MAX) {
        uint64_t ticks = board_clock->ticks_ms(NULL), wait = max_u64(next, world.now) - world.now;
        *wake_ms = *wake_ms == UINT64_MAX || *wake_ms - ticks > wait ? ticks + wait : *wake_ms;
    }
    return status;
}

const sim_ledger sim_frames = {
    .name = "frames",
    .curve = sigmote_secp256k1,
    .faults = FAULT_BIT(reorganisation) | FAULT_BIT(deep_reorganisation) | FAULT_BIT(no_funds) |
              FAULT_BIT(wrong_chain),
    .sector_size = SIGMOTE_MIN_SECTOR_SIZE,
    .reset = reset,
    .fill_block = fill_block,
    .suffer = suffer,
    .start = start,
    .poll = poll,
};
