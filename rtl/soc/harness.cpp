// The SoC on a bench, for sigmote.soc.simulation: a clock, an entropy source and a terminal.
//
// It runs in the folder of the memories' files. The serial port reads standard input and writes
// standard output; the last line of standard error is the result. Arguments: the cycles of a serial
// bit, the most cycles to run, a seed, and a file for waveforms, which start when the image does.
#include <csignal>
#include <cstdio>
#include <random>
#include <string>

#include "Vsoc.h"
#include "Vsoc___024root.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

namespace {

// As in platform/soc/chip.h
constexpr unsigned kPhaseShift = 8, kRunning = 1, kEnded = 2 << kPhaseShift, kMeasuring = 1 << 10;
constexpr int kEndOfInput = 4, kFrameBits = 10;

volatile std::sig_atomic_t interrupted = 0;

class Terminal {
  public:
    explicit Terminal(unsigned bit_cycles) : bit_(bit_cycles) {}

    bool busy() const { return heard_ != 0; }

    void listen(bool line) {
        if (heard_ == 0 && line) {
            return;
        }
        if (heard_ % bit_ == bit_ / 2) {
            frame_in_ = frame_in_ >> 1 | unsigned(line) << (kFrameBits - 1);
        }
        if (++heard_ == kFrameBits * bit_) {
            std::putchar(int(frame_in_ >> 1 & 0xff));
            heard_ = 0;
        }
    }

    bool speak(bool asked) {
        if (left_ == 0 && asked) {
            const int next = std::getchar();
            frame_out_ = 3U << (kFrameBits - 1) | unsigned(next == EOF ? kEndOfInput : next) << 1;
            left_ = (kFrameBits + 1) * bit_; // With one more stop bit, for `asked` to fall.
        }
        return left_ == 0 || (frame_out_ >> (kFrameBits - --left_ / bit_) & 1) != 0;
    }

  private:
    unsigned bit_, heard_ = 0, left_ = 0, frame_in_ = 0, frame_out_ = 0;
};

} // namespace

int main(int, char **arguments) {
    Terminal terminal(std::stoul(arguments[1]));
    const uint64_t limit = std::stoull(arguments[2]);
    std::mt19937_64 random(std::stoull(arguments[3]));
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    // Fuses that were burnt stay burnt, however the run ends.
    std::signal(SIGINT, [](int) { interrupted = 1; });
    Vsoc soc;
#if VM_TRACE
    Verilated::traceEverOn(true);
    VerilatedVcdC waves;
    soc.trace(&waves, 99);
    waves.open(arguments[4]);
#endif
    uint64_t cycles = 0, boot = 0, measured = 0, asleep = 0, instructions = 0;
    const auto &retired = soc.rootp->soc__DOT__u_cpu__DOT__count_instr;
    bool booting = true;
    soc.entropy_valid_i = 1;
    for (bool ended = false; cycles < limit && !interrupted && (!ended || terminal.busy());) {
        const uint64_t before = retired;
        booting &= soc.status_o >> kPhaseShift != kRunning;
        soc.rst_ni = ++cycles > 4;
        soc.uart_rx_i = terminal.speak(soc.rst_ni && soc.listening_o);
        if (soc.entropy_enable_o) {
            soc.entropy_i = random() & 0xff;
        }
        for (const int level : {0, 1}) {
            soc.clk_i = level;
            soc.eval();
#if VM_TRACE
            if (!booting) {
                waves.dump((2 * cycles + level) * 20000);
            }
#endif
        }
        terminal.listen(soc.uart_tx_o);
        boot += booting;
        if (soc.status_o & kMeasuring) {
            measured++;
            asleep += soc.asleep_o;
            instructions += retired - before;
        }
        ended = soc.fault_o || (soc.status_o & kEnded);
    }
    soc.final();
    std::fprintf(stderr, "%u %u %lu %lu %lu %lu %lu\n", soc.status_o, soc.fault_o, cycles, boot,
                 measured, asleep, instructions);
}
