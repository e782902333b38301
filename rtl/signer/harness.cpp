// The signer behind a pipe, for sigmote.hw.signer.host. Each line of input gets one line back.
//
//   write ADDRESS VALUE | read ADDRESS   One APB access: the value, and PSLVERR
//   wait CYCLES        Until idle_o, or at most so long: the cycles, and irq_o
//   reset              Cuts the power: every register takes a random value first
//   source N | root N  Samples are random (0), stuck (1) or absent (2); the root secret is valid
//   toggles FILE       Waits, and appends each cycle's toggled bits to FILE, in 16 bits
//   probes             The name and the bits of each register
//   fork | exit        A copy of the simulation takes over the pipe until it exits
//   flip PROBE BIT
//
// Arguments: a seed, the root secret as eight words, and a file for waveforms.
#include <cstdio>
#include <cstring>
#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

#include "Vsigner.h"
#include "verilated_syms.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

namespace {

struct Probe {
    std::string name;
    uint8_t *data;
    size_t width, stride, count; // bits and bytes of an element, and the elements
    bool is_register;

    void flip(size_t bit) const {
        data[bit / width * stride + bit % width / 8] ^= 1 << bit % width % 8;
    }
};

class Bench {
  public:
    Bench(int count, char **arguments) : random_(std::stoul(arguments[1])) {
        for (int word = 0; word < 8; word++) {
            core_.root_secret_i[word] = std::stoul(arguments[2 + word]);
        }
        core_.root_valid_i = 1;
        find_probes();
#if VM_TRACE
        Verilated::traceEverOn(true);
        core_.trace(&waves_, 99);
        waves_.open(arguments[count - 1]);
#endif
        (void)count;
    }

    std::string serve(const std::string &verb, std::istream &rest) {
        if (verb == "toggles") {
            std::string file;
            std::getline(rest >> std::ws, file);
            return std::to_string(record_toggles(file));
        }
        uint32_t first = 0, second = 0;
        rest >> first >> second;
        std::ostringstream answer;
        if (verb == "read" || verb == "write") {
            access(answer, verb == "write", first, second);
        } else if (verb == "wait") {
            uint32_t cycles = 0;
            for (; cycles < first && core_.idle_o == 0; cycles++) {
                tick();
            }
            answer << cycles << ' ' << int(core_.irq_o);
        } else if (verb == "reset") {
            reset();
        } else if (verb == "source") {
            source_ = first;
        } else if (verb == "root") {
            core_.root_valid_i = first;
        } else if (verb == "flip") {
            registers_.at(first).flip(second);
            core_.eval();
        } else if (verb == "probes") {
            for (const Probe &probe : registers_) {
                answer << probe.name << ' ' << probe.width * probe.count << ' ';
            }
        } else if (verb == "fork" && fork() != 0) {
            wait(nullptr);
        } else if (verb == "exit") {
            _exit(0);
        }
        return answer.str();
    }

  private:
    void find_probes() {
        for (const auto &[name, scope] : *core_.contextp()->scopeNameMap()) {
            if (scope->varsp() == nullptr) {
                continue;
            }
            for (const auto &[leaf, variable] : *scope->varsp()) {
                if (variable.isParam()) {
                    continue;
                }
                const Probe probe{std::string(name) + "." + leaf,
                                  static_cast<uint8_t *>(variable.datap()),
                                  size_t(variable.entBits()),
                                  variable.entSize(),
                                  variable.totalSize() / variable.entSize(),
                                  variable.isPublicRW()};
                probes_.push_back(probe);
                if (probe.is_register) {
                    registers_.push_back(probe);
                }
            }
        }
    }

    void tick() {
        core_.entropy_valid_i = source_ != 2;
        if (core_.entropy_enable_o != 0) {
            core_.entropy_i = source_ == 0 ? random_() & 0xff : 0;
        }
        for (const int level : {0, 1}) {
            core_.clk_i = level;
            core_.eval();
#if VM_TRACE
            waves_.dump(time_ += 2000);
#endif
        }
    }

    void reset() {
        for (const Probe &probe : registers_) {
            for (size_t bit = 0; bit < probe.width * probe.count; bit++) {
                if (random_() & 1) {
                    probe.flip(bit);
                }
            }
        }
        core_.rst_ni = 0;
        tick();
        core_.rst_ni = 1;
        tick();
    }

    void access(std::ostream &answer, bool write, uint32_t address, uint32_t value) {
        core_.psel_i = 1;
        core_.pwrite_i = write;
        core_.paddr_i = address;
        core_.pwdata_i = value;
        tick();
        core_.penable_i = 1;
        core_.eval();
        answer << core_.prdata_o << ' ' << int(core_.pslverr_o);
        tick();
        core_.psel_i = core_.penable_i = 0;
        core_.eval();
    }

    void snapshot(std::vector<uint64_t> &into) const {
        auto *at = reinterpret_cast<uint8_t *>(into.data());
        for (const Probe &probe : probes_) {
            std::memcpy(at, probe.data, probe.stride * probe.count);
            at += probe.stride * probe.count;
        }
    }

    size_t record_toggles(const std::string &name) {
        size_t bytes = 0;
        for (const Probe &probe : probes_) {
            bytes += probe.stride * probe.count;
        }
        std::vector<uint64_t> before(bytes / 8 + 1), after(before);
        std::vector<uint16_t> counts;
        for (snapshot(before); core_.idle_o == 0; before.swap(after)) {
            tick();
            snapshot(after);
            counts.push_back(0);
            for (size_t at = 0; at < after.size(); at++) {
                if (before[at] != after[at]) {
                    counts.back() += __builtin_popcountll(before[at] ^ after[at]);
                }
            }
        }
        FILE *file = std::fopen(name.c_str(), "ab");
        std::fwrite(counts.data(), sizeof counts[0], counts.size(), file);
        std::fclose(file);
        return counts.size();
    }

    Vsigner core_;
    std::mt19937 random_;
    std::vector<Probe> probes_, registers_;
    uint32_t source_ = 0;
#if VM_TRACE
    VerilatedVcdC waves_;
    uint64_t time_ = 0;
#endif
};

} // namespace

int main(int count, char **arguments) {
    Verilated::defaultContextp()->threads(1); // so that a fork is whole
    Bench bench(count, arguments);
    for (std::string line, verb; std::getline(std::cin, line);) {
        std::istringstream words(line);
        words >> verb;
        std::cout << bench.serve(verb, words) << std::endl;
    }
}
