// Looks for what a job leaves behind. The whole state of the model after a job with one set of
// secrets must equal its state after the same job with another.
//
// Usage: residue JOB CYCLES   Resets the engine after so many cycles, or with 0 lets it finish.
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>

#include "Vecc.h"
#include "Vecc__Syms.h"

namespace {

constexpr int multiply_any = 4;

void tick(Vecc &engine) {
    engine.clk_i = 1;
    engine.eval();
    engine.clk_i = 0;
    engine.eval();
}

void reset(Vecc &engine) {
    engine.rst_ni = 0;
    tick(engine);
    engine.rst_ni = 1;
}

void settle(Vecc &engine) {
    do {
        tick(engine);
    } while (engine.idle_o == 0);
}

std::string state(const Vecc &engine) {
    return {reinterpret_cast<const char *>(engine.rootp->vlSymsp), sizeof(Vecc__Syms)};
}

// Every word is random, so some jobs are refused; they do the same work all the same.
std::string run(Vecc &engine, int job, long cycles, unsigned seed, bool wipe) {
    std::mt19937 random(seed);
    engine.in_op_i = job;
    for (long cycle = 0; cycle == 0 || (cycle != cycles && engine.idle_o == 0); cycle++) {
        engine.in_valid_i = engine.in_ready_o;
        for (int word = 0; word < 8; word++) {
            // A caller's prime is public, and stays in the divider.
            const unsigned value = job == multiply_any && cycle == 0 ? ~0U : random() | 1;
            engine.in_data_i[word] = engine.in_ready_o != 0 ? value : 0;
        }
        tick(engine);
    }
    if (cycles != 0 && wipe) {
        reset(engine);
        settle(engine);
    }
    return state(engine);
}

} // namespace

int main(int count, char **arguments) {
    if (count != 3) {
        return 2;
    }
    const int job = std::atoi(arguments[1]);
    const long cycles = std::atol(arguments[2]);
    Vecc engine;
    engine.out_ready_i = 1;
    engine.eval();
    reset(engine);
    settle(engine);

    run(engine, job, cycles, 1, true);
    const std::string first = run(engine, job, cycles, 2, true);
    const std::string second = run(engine, job, cycles, 3, true);

    // The same comparison in the middle of a job shows that it sees the secrets.
    const std::string busy = run(engine, job, 500, 4, false);
    settle(engine);
    const bool seen = busy != run(engine, job, 500, 5, false);
    std::printf("%s %s\n", first == second ? "wiped" : "residue", seen ? "seen" : "blind");
}
