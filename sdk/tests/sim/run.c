/* One run, from its seed to its verdict. */
#include "sim.h"

enum { FAILED = 2, TIME_LIMIT_MS = 3600000, STEP_LIMIT = 2000000 };

/* On a radio, the clock of the run is slower by this. */
enum { RADIO_PACE = 600 };

extern const sim_ledger sim_ethereum;
extern const sim_ledger sim_fabric;
extern const sim_ledger sim_sawtooth;
extern const sim_ledger sim_relay;
extern const sim_ledger sim_frames;

sim_world world;

const sim_ledger *sim_ledger_at(size_t index) {
    static const sim_ledger *const ledgers[] = {
        &sim_ethereum, &sim_fabric, &sim_sawtooth, &sim_relay, &sim_frames,
    };
    return index < sizeof ledgers / sizeof ledgers[0] ? ledgers[index] : NULL;
}

void sim_fail(const char *why) {
    world.failure = why;
    longjmp(world.power, FAILED);
}

void sim_reset_device(void) {
    world.may_go_undated = true;
    longjmp(world.power, 1);
}

static void make_keys(const sim_ledger *ledger) {
    static const sim_ledger *made_for;
    static sigmote_software_key keys[MAX_KEYS];
    for (uint8_t i = 0; i < MAX_KEYS && made_for != ledger; i++) {
        CHECK_OK(sigmote_software_key_init(&keys[i], ledger->curve(), (uint8_t[32]){1, i}));
    }
    made_for = ledger;
    memcpy(world.keys, keys, sizeof keys);
}

static void set_scene(void) {
    bool flood = one_in(8); /* Enough rows, fast enough, to fill the outbox. */
    world.rows = flood ? 150 + draw(250) : 20 + draw(30);
    world.reading_ms = flood ? 20 + draw(200) : 100 + draw(1500);
    world.nodes = 1 + draw(MAX_NODES);
    if (world.ledger->faults & FAULT_BIT(reorganisation)) { /* Mostly the default settings. */
        world.depth = one_in(4) ? 1 + draw(3) : 0;
        world.final_lag = world.depth > 0 || one_in(6) ? 0 : 1 + draw(12);
    }
    world.two_tasks = one_in(2);
    world.sleeps = one_in(4);
    world.counts_on = one_in(2);
    world.second_opinion = world.nodes > 1 && one_in(3);
    world.drop_oldest = one_in(4);
    world.renames = one_in(3);
    world.size_limit = SIZE_MAX;
    if (world.ledger->poll != NULL) {
        world.nodes = 1;
        world.second_opinion = false;
    }
    if (world.radio.downlinks_a_day > 0) {
        world.rows = MAX_ROWS;
        world.reading_ms = RADIO_PACE * 1000;
        world.sleeps = world.drop_oldest = world.two_tasks = false;
    }
    flash_reset();
    chain_reset();
    device_reset();
    world.ledger->reset();
    faults_plan((uint64_t)world.rows * world.reading_ms + 3000);
}

static uint64_t earlier(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static void live(void) {
    uint64_t pace = world.radio.downlinks_a_day > 0 ? RADIO_PACE : 1;
    for (unsigned steps = 0; steps < STEP_LIMIT && world.now < pace * TIME_LIMIT_MS; steps++) {
        uint64_t fault_at = faults_advance();
        for (; world.next_block_at <= world.now; world.next_block_at += pace * BLOCK_MS) {
            if (!fault_lasts(FAULT_no_blocks)) {
                chain_make_block();
            }
        }
        uint64_t next = earlier(device_step(), fault_at);
        if (next == UINT64_MAX) {
            return;
        }
        world.now = next > world.now ? earlier(next, world.next_block_at) : world.now;
    }
    sim_fail("delivery never finished");
}

static bool run(sim_totals *totals, const sim_ledger *ledger, sim_radio radio, uint64_t seed,
                uint64_t cut_at, bool trace) {
    memset(&world, 0, sizeof world);
    world.radio = radio;
    world.ledger = ledger;
    world.totals = totals;
    world.random = seed;
    world.has_text = seed % 4 == 3;
    world.cut_at = cut_at;
    world.trace = trace;
    make_keys(ledger);
    set_scene();

    if (setjmp(world.power) != FAILED) {
        flash_lose_cache();
        device_boot();
        live();
    }
    oracle_judge();
    totals->runs++;
    totals->failed += world.failure != NULL;
    return world.failure == NULL;
}

bool sim_run(sim_totals *totals, const sim_ledger *ledger, uint64_t seed, uint64_t cut_at,
             bool trace) {
    return run(totals, ledger, (sim_radio){0}, seed, cut_at, trace);
}

bool sim_run_radio(sim_totals *totals, unsigned downlinks_a_day, uint64_t seed, bool trace) {
    sim_totals lossless = {0};
    if (!run(&lossless, &sim_frames, (sim_radio){downlinks_a_day, 0}, seed, 0, trace)) {
        totals->failed++;
        return false;
    }
    uint64_t before = totals->air_bytes;
    bool passed = run(totals, &sim_frames, (sim_radio){downlinks_a_day, 20}, seed, 0, trace);
    uint64_t percent = (100 * (totals->air_bytes - before) - 1) / lossless.air_bytes + 1;
    totals->lossless_air_bytes += lossless.air_bytes;
    totals->worst_air_percent =
        percent > totals->worst_air_percent ? percent : totals->worst_air_percent;
    if (passed && downlinks_a_day >= 10 && percent > 200) {
        world.failure = "loss has more than doubled the bytes on the air";
        totals->failed++;
    }
    return world.failure == NULL;
}
