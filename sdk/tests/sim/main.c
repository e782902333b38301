/* Usage: sim [--ledger NAME] [--seed N] [--runs N] [--sweeps N] [--cut N] [--failures N] [--trace]
 *        sim --radio DOWNLINKS_A_DAY [--seed N] [--runs N] [--failures N] [--trace]
 *
 * Runs the seeds from --seed on, for one ledger or each, and prints the totals as JSON. A sweep
 * repeats one seed with the power cut at each of its flash operations in turn. It stops after
 * --failures failed runs. With --radio, each run is some days of frames on a lossy radio. */
#include "sim.h"
#include <inttypes.h>

enum { NUMBERS = 6, MAX_SWEPT_ROWS = 30 };

typedef struct options {
    const char *ledger;
    uint64_t seed, runs, sweeps, cut, failures, radio;
    bool trace;
} options;

static bool parse(options *chosen, int count, char **words) {
    const char *names[] = {"--seed", "--runs", "--sweeps", "--cut", "--failures", "--radio"};
    uint64_t *numbers[] = {&chosen->seed, &chosen->runs,     &chosen->sweeps,
                           &chosen->cut,  &chosen->failures, &chosen->radio};
    for (int i = 1; i < count; i++) {
        size_t n = 0;
        while (n < NUMBERS && strcmp(words[i], names[n]) != 0) {
            n++;
        }
        if (strcmp(words[i], "--trace") == 0) {
            chosen->trace = true;
        } else if (strcmp(words[i], "--ledger") == 0 && i + 1 < count) {
            chosen->ledger = words[++i];
        } else if (n < NUMBERS && i + 1 < count) {
            *numbers[n] = strtoull(words[++i], NULL, 10);
        } else {
            return false;
        }
    }
    return true;
}

static void run_one(sim_totals *totals, const sim_ledger *ledger, uint64_t seed, uint64_t cut,
                    const options *chosen) {
    if (totals->failed < chosen->failures && !sim_run(totals, ledger, seed, cut, chosen->trace)) {
        (void)fprintf(stderr,
                      "%s; replay: sim --ledger %s --seed %" PRIu64 " --cut %" PRIu64 " --trace\n",
                      world.failure, ledger->name, seed, cut);
    }
}

static void run_ledger(sim_totals *totals, const sim_ledger *ledger, const options *chosen) {
    uint64_t seed = chosen->seed;
    for (; seed < chosen->seed + chosen->runs; seed++) {
        run_one(totals, ledger, seed, chosen->cut, chosen);
    }
    for (uint64_t swept = 0; swept < chosen->sweeps && totals->failed < chosen->failures; seed++) {
        run_one(totals, ledger, seed, 0, chosen);
        uint64_t operations = world.rows <= MAX_SWEPT_ROWS ? world.flash_operations : 0;
        for (uint64_t cut = 1; cut <= operations; cut++) {
            run_one(totals, ledger, seed, cut, chosen);
        }
        swept += operations > 0;
    }
}

static void run_radio(sim_totals *totals, const options *chosen) {
    for (uint64_t seed = chosen->seed;
         seed < chosen->seed + chosen->runs && totals->failed < chosen->failures; seed++) {
        if (!sim_run_radio(totals, (unsigned)chosen->radio, seed, chosen->trace)) {
            (void)fprintf(stderr,
                          "%s; replay: sim --radio %" PRIu64 " --seed %" PRIu64 " --trace\n",
                          world.failure, chosen->radio, seed);
        }
    }
}

static void print(const sim_totals *totals) {
#define FIELD(name) printf("\"" #name "\": %" PRIu64 ", ", totals->name)
    printf("{");
    FIELD(runs);
    FIELD(failed);
    FIELD(rows);
    FIELD(lost);
    FIELD(duplicates);
    FIELD(out_of_order);
    FIELD(altered);
    FIELD(given_up);
    FIELD(set_aside);
    FIELD(sequels);
    FIELD(repeats);
    FIELD(requeued_twice);
    FIELD(interleaved);
    FIELD(sleeps);
    FIELD(air_bytes);
    FIELD(lossless_air_bytes);
    FIELD(worst_air_percent);
    FIELD(frames);
    FIELD(frames_lost);
    FIELD(downlinks);
    printf("\"faults\": {");
    for (int kind = 0; kind < FAULT_COUNT; kind++) {
        printf("%s\"%s\": %" PRIu64, kind > 0 ? ", " : "", fault_name((fault)kind),
               totals->faults[kind]);
    }
    printf("}, \"ledgers\": [");
    for (size_t i = 0; sim_ledger_at(i) != NULL; i++) {
        printf("%s\"%s\"", i > 0 ? ", " : "", sim_ledger_at(i)->name);
    }
    printf("]}\n");
}

int main(int count, char **words) {
    options chosen = {.seed = 1, .runs = 1, .failures = 10};
    sim_totals totals = {0};
    bool understood = parse(&chosen, count, words);
    bool found = understood && chosen.radio > 0;
    if (found) {
        run_radio(&totals, &chosen);
    }
    for (size_t i = 0; understood && chosen.radio == 0 && sim_ledger_at(i) != NULL; i++) {
        if (chosen.ledger == NULL || strcmp(chosen.ledger, sim_ledger_at(i)->name) == 0) {
            found = true;
            run_ledger(&totals, sim_ledger_at(i), &chosen);
        }
    }
    if (!found) {
        (void)fputs("usage: sim [--ledger NAME] [--seed N] [--runs N] [--sweeps N] [--cut N] "
                    "[--failures N] "
                    "[--radio DOWNLINKS_A_DAY] [--trace]\n",
                    stderr);
        return 2;
    }
    print(&totals);
    return totals.failed > 0;
}
