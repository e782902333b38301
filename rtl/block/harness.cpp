// Runs the block machine at the speed of C++, for sigmote.hw.block.machine.
//
// Standard input holds packets, each after its count of beats in 32 bits. A count of 0 runs those
// before it, and writes their 64-bit results and then the cycles taken. All is little-endian.
// Usage: simulator [WAVES.vcd]

#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <vector>

#include "Vblock.h"
#include "verilated.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

namespace {

constexpr uint64_t kPatience = 1000000; // cycles without a handshake

struct Beat {
    std::array<uint32_t, 4> words;
    bool last;
};

class Machine {
  public:
    explicit Machine([[maybe_unused]] const char *waves) {
#if VM_TRACE
        context_.traceEverOn(true);
        top_->trace(&trace_, 2);
        trace_.open(waves);
#endif
        top_->s_axis_tvalid = 0;
        top_->m_axis_tready = 1;
        top_->rst_ni = 0;
        tick();
        tick();
        top_->rst_ni = 1;
    }

    // The results, then the cycles; or nothing if the machine hangs.
    std::vector<uint64_t> run(const std::vector<Beat> &beats, size_t packets) {
        std::vector<uint64_t> results;
        uint64_t cycles = 0;
        for (uint64_t next = 0, idle = 0; results.size() < packets; cycles++) {
            top_->s_axis_tvalid = next < beats.size();
            if (top_->s_axis_tvalid) {
                for (size_t i = 0; i < 4; i++) {
                    top_->s_axis_tdata[i] = beats[next].words[i];
                }
                top_->s_axis_tlast = beats[next].last;
            }
            // The outputs come from registers, so they are already those of this cycle.
            if (top_->s_axis_tvalid && top_->s_axis_tready) {
                next++;
                idle = 0;
            }
            if (top_->m_axis_tvalid) {
                results.push_back(top_->m_axis_tdata);
                idle = 0;
            }
            if (++idle > kPatience) {
                return {};
            }
            tick();
        }
        results.push_back(cycles);
        return results;
    }

  private:
    void tick() {
        for (int level : {0, 1}) {
            top_->clk_i = level;
            top_->eval();
#if VM_TRACE
            context_.timeInc(2000);
            trace_.dump(context_.time());
#endif
        }
    }

    VerilatedContext context_;
    std::unique_ptr<Vblock> top_ = std::make_unique<Vblock>(&context_);
#if VM_TRACE
    VerilatedVcdC trace_;
#endif
};

} // namespace

int main(int argc, char **argv) {
    Machine machine(argc > 1 ? argv[1] : "block.vcd");
    std::vector<Beat> beats;
    size_t packets = 0;
    for (uint32_t count = 0; std::fread(&count, sizeof count, 1, stdin) == 1;) {
        if (count == 0) {
            const std::vector<uint64_t> reply = machine.run(beats, packets);
            if (reply.empty() ||
                std::fwrite(reply.data(), 8, reply.size(), stdout) != reply.size() ||
                std::fflush(stdout) != 0) {
                return 1;
            }
            beats.clear();
            packets = 0;
            continue;
        }
        for (packets++; count > 0; count--) {
            Beat beat{{}, count == 1};
            if (std::fread(beat.words.data(), sizeof beat.words, 1, stdin) != 1) {
                return 1;
            }
            beats.push_back(beat);
        }
    }
    return 0;
}
