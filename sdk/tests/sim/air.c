/* The radio between a sender of frames and its relay. It draws from a generator of its own, so that
 * a run has the same readings with loss and without. */
#include "base/bytes.h"
#include "sim.h"

enum { MAX_IN_AIR = 4096, MAX_RECORDED = 16, DAY_MS = 86400000 };

typedef struct in_air {
    uint64_t arrives_at;
    size_t size;
    uint8_t bytes[AIR_FRAME_SIZE];
} in_air;

typedef struct way {
    in_air frames[MAX_IN_AIR];
    size_t count;
} way;

static way up, down;
static in_air recorded[MAX_RECORDED]; /* What an eavesdropper has heard of the downlinks. */
static air_receiver *receiver;
static uint64_t chance, downlink_at;
static unsigned loss_percent;

static bool percent(unsigned share) {
    return random_below(&chance, 100) < share;
}

static void put(way *to, const uint8_t *bytes, size_t size, uint32_t delay_ms) {
    if (to->count < MAX_IN_AIR) {
        in_air *frame = &to->frames[to->count++];
        *frame = (in_air){world.now + delay_ms, size, {0}};
        memcpy(frame->bytes, bytes, size);
    }
}

static void transmit(way *to, const uint8_t *bytes, size_t size, bool struck) {
    CHECK(size <= AIR_FRAME_SIZE);
    bool lost = struck || fault_lasts(FAULT_offline) || percent(loss_percent);
    world.totals->air_bytes += size;
    world.totals->frames++;
    world.totals->frames_lost += lost;
    for (unsigned copies = lost ? 0 : 1 + percent(loss_percent / 2); copies > 0; copies--) {
        put(to, bytes, size, 50 + (percent(loss_percent) ? random_below(&chance, 500) : 0));
    }
}

/* The oldest of the frames that have arrived. */
static bool take(way *from, in_air *frame) {
    size_t first = 0;
    for (size_t i = 1; i < from->count; i++) {
        first = from->frames[i].arrives_at < from->frames[first].arrives_at ? i : first;
    }
    if (from->count == 0 || from->frames[first].arrives_at > world.now) {
        return false;
    }
    *frame = from->frames[first];
    memmove(from->frames + first, from->frames + first + 1,
            (--from->count - first) * sizeof *frame);
    return true;
}

static sigmote_status send(void *context, const uint8_t *frame, size_t size) {
    (void)context;
    if (world.two_tasks && world.flash_is_ours) {
        sim_fail("the sensor's task would have to wait for the radio");
    }
    if (world.outbox.dirty && !world.two_tasks) {
        sim_fail("a frame leaves before its batch's mark is stored");
    }
    if (world.radio.downlinks_a_day == 0 && percent(2)) {
        return percent(90) ? SIGMOTE_PENDING : SIGMOTE_ERR_CONNECT;
    }
    transmit(&up, frame, size, fault_strikes(FAULT_lost_request));
    return SIGMOTE_OK;
}

static sigmote_status receive(void *context, size_t *received, uint8_t *out, size_t capacity) {
    (void)context;
    in_air frame;
    if (!take(&down, &frame)) {
        return SIGMOTE_PENDING;
    }
    CHECK(frame.size <= capacity);
    memcpy(out, frame.bytes, *received = frame.size);
    return SIGMOTE_OK;
}

const sigmote_datagram *air_reset(air_receiver *relay) {
    static uint8_t buffer[AIR_FRAME_SIZE];
    static sigmote_datagram datagram = {NULL, send, receive, buffer, sizeof buffer, 0, 0};
    bool on_radio = world.radio.downlinks_a_day > 0;
    datagram.ask_ms = on_radio ? 0 : BLOCK_MS;
    receiver = relay;
    up.count = down.count = downlink_at = 0;
    memset(recorded, 0, sizeof recorded);
    chance = world.random;
    loss_percent = on_radio ? world.radio.loss_percent : percent(50) ? 20 : 0;
    return &datagram;
}

static uint64_t next_arrival(const way *in) {
    uint64_t next = UINT64_MAX;
    for (size_t i = 0; i < in->count; i++) {
        next = min_u64(next, in->frames[i].arrives_at);
    }
    return next;
}

uint64_t air_advance(void) {
    for (in_air frame; take(&up, &frame);) {
        receiver(frame.bytes, frame.size);
    }
    return min_u64(next_arrival(&up), next_arrival(&down));
}

bool air_allows_downlink(void) {
    return world.now >= downlink_at;
}

void air_downlink(const uint8_t *frame, size_t size) {
    unsigned a_day = world.radio.downlinks_a_day;
    downlink_at = a_day > 0 ? world.now + DAY_MS / a_day : 0;
    world.totals->downlinks++;
    in_air *old = &recorded[random_below(&chance, MAX_RECORDED)];
    if (old->size > 0 && percent(loss_percent)) {
        put(&down, old->bytes, old->size, 0);
    }
    memcpy(old->bytes, frame, old->size = size);
    if (fault_strikes(FAULT_error_page)) {
        old->bytes[random_below(&chance, (uint32_t)size)] ^= 1;
        put(&down, old->bytes, size, 0);
    } else if (fault_strikes(FAULT_stalled_reply)) {
        put(&down, frame, size, 20 * BLOCK_MS);
    } else {
        transmit(&down, frame, size - fault_strikes(FAULT_cut_reply),
                 fault_strikes(FAULT_lost_reply));
    }
}
