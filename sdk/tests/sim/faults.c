/* When faults strike, and what the sudden ones do. */
#include "sim.h"

enum { ONCE, WHILE, NOW };
enum { MAX_PLANNED = 24, LONGEST_MS = 40000 };

#define FAULT_NAME(name, kind) #name,
#define FAULT_KIND(name, kind) kind,
static const char *const names[] = {FAULTS(FAULT_NAME)};
static const int kinds[] = {FAULTS(FAULT_KIND)};

static struct {
    uint64_t at;
    fault kind;
} planned[MAX_PLANNED];
static size_t planned_count;
static uint64_t calm_at;
static bool counted[FAULT_COUNT];

const char *fault_name(fault kind) {
    return names[kind];
}

void fault_count(fault kind) {
    TRACE("fault: %s", names[kind]);
    world.totals->faults[kind]++;
    world.happened[kind] = true;
}

bool fault_strikes(fault kind) {
    unsigned chances_left = world.armed[kind];
    world.armed[kind] -= chances_left > 0;
    if (chances_left != 1) {
        return false;
    }
    fault_count(kind);
    return true;
}

bool fault_lasts(fault kind) {
    if (world.now >= world.until[kind]) {
        return false;
    }
    if (!counted[kind]) {
        counted[kind] = true;
        fault_count(kind);
    }
    return true;
}

bool fault_lasts_at(fault kind, unsigned node) {
    return world.target[kind] == node && fault_lasts(kind);
}

static bool applies(fault kind) {
    if (kind == FAULT_node_lies) {
        return world.second_opinion; /* Without a second node, one is simply believed. */
    }
    if (kind == FAULT_bad_row || kind == FAULT_size_limit) {
        return world.ledger->poll == NULL; /* A relay judges no row, and takes any frame's batch. */
    }
    if ((kind == FAULT_reorganisation && world.depth + world.final_lag == 0) ||
        (kind == FAULT_deep_reorganisation && (world.depth == 0 || world.old_relay))) {
        return false;
    }
    return kind < FAULT_foreign_transaction || (world.ledger->faults >> kind & 1) != 0;
}

static void begin(fault kind) {
    /* One node may lie; two in turn could agree on the same lie. */
    if (kind != FAULT_node_lies || world.until[kind] == 0) {
        world.target[kind] = one_in(2) ? world.client.node : draw(world.nodes);
    }
    world.until[kind] = world.now + 500 + draw(LONGEST_MS - 500);
    counted[kind] = false;
}

void faults_plan(uint64_t span_ms) {
    planned_count = world.radio.downlinks_a_day > 0 ? 0 : 4 + draw(MAX_PLANNED - 3);
    calm_at = span_ms + LONGEST_MS;
    /* Some runs draw all their faults from a few kinds, so that those meet each other. */
    fault favourites[4];
    uint32_t favourite_count = one_in(2) ? 4 : 0;
    for (size_t i = 0; i < planned_count; i++) {
        fault kind;
        do {
            kind = (fault)(one_in(4)   ? draw(FAULT_failed_read)
                           : one_in(8) ? FAULT_reorganisation
                                       : draw(FAULT_COUNT));
        } while (!applies(kind));
        if (i < favourite_count) {
            favourites[i] = kind;
        }
        planned[i].kind = favourite_count > 0 && i >= favourite_count ? favourites[draw(4)] : kind;
        planned[i].at = draw((uint32_t)span_ms);
        /* These two can only be so from the start. */
        if (planned[i].kind == FAULT_not_registered ||
            (planned[i].kind == FAULT_clock_unset && i % 2)) {
            planned[i].at = 0;
        }
    }
}

/* False if the fault has nothing to act on. */
static bool happen(fault kind) {
    /* To a sender of frames, a stream that is undone as its key changes looks like another's. */
    if (world.ledger->poll != NULL &&
        ((kind == FAULT_key_rotated && world.happened[FAULT_deep_reorganisation]) ||
         (kind == FAULT_deep_reorganisation && world.happened[FAULT_key_rotated]))) {
        return false;
    }
    switch (kind) {
    case FAULT_power_cut_elsewhere:
        return true;
    case FAULT_worn_sector:
        return flash_wear_out();
    case FAULT_flipped_bit:
        return flash_flip_bit();
    case FAULT_destroyed_record:
        return flash_destroy_record();
    case FAULT_lost_checkpoint:
        return flash_lose_checkpoint();
    case FAULT_restored_copy:
        return device_restore();
    case FAULT_resized:
        return flash_resize();
    case FAULT_clock_jump:
        return true;
    case FAULT_key_rotated:
        if (world.newest_key + 1 == MAX_KEYS) {
            return false;
        }
        world.newest_key++;
        world.key_arrives_at = world.now + draw(10000);
        return true;
    case FAULT_reflashed:
        if (world.outbox_count + 1 >= MAX_OUTBOXES) {
            return false;
        }
        device_reflash();
        return true;
    case FAULT_bad_row: {
        /* A worn sector uses up the reserve that set-aside rows need. */
        sim_reading *reading = &world.readings[draw(world.rows)];
        reading->bad = !world.happened[FAULT_worn_sector];
        return reading->bad;
    }
    case FAULT_size_limit:
        world.size_limit = 200 + draw(100);
        return true;
    case FAULT_reorganisation:
    case FAULT_deep_reorganisation:
        return chain_reorganise(kind == FAULT_deep_reorganisation);
    default:
        world.ledger->suffer(kind);
        return true;
    }
}

static bool resets(fault kind) {
    return kind == FAULT_power_cut_elsewhere || kind == FAULT_reflashed ||
           kind == FAULT_lost_checkpoint || kind == FAULT_restored_copy || kind == FAULT_resized;
}

uint64_t faults_advance(void) {
    uint64_t next = world.calm ? UINT64_MAX : calm_at;
    for (size_t i = 0; i < planned_count; i++) {
        fault kind = planned[i].kind;
        if (planned[i].at > world.now) {
            next = planned[i].at < next ? planned[i].at : next;
            continue;
        }
        planned[i].at = UINT64_MAX;
        if (kinds[kind] == ONCE) {
            bool rare = kind == FAULT_power_cut_in_erase || kind == FAULT_failed_erase;
            world.armed[kind] = 1 + draw(rare ? 1 : kind <= FAULT_failed_read ? 24 : 3);
        } else if (kinds[kind] == WHILE) {
            begin(kind);
        } else if (happen(kind)) {
            fault_count(kind);
            if (resets(kind)) {
                sim_reset_device();
            }
        }
    }
    world.calm = world.now >= calm_at;
    return next;
}
