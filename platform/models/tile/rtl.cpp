// The tile's own RTL, through Verilator, behind the same registers as its fast model. Its clock
// stops whenever it is idle.
#include "../model.h"
#include "Vtile.h"
#include "common.h"
#include <cmath>
#include <cstring>
#include <deque>

namespace {

using namespace sigmote;
using namespace sigmote::tile;
using sc_core::sc_time;

// The RTL catches up this often, so the CPU hears of a job's end up to that much later.
constexpr unsigned QUANTUM_CYCLES = 8;
constexpr unsigned MAX_WAIT_CYCLES = 100000;
constexpr unsigned PRIVILEGED = 1, OKAY = 0, DECODE_ERROR = 3;

class TileRtl : public Model {
  public:
    explicit TileRtl(const Setup &setup)
        : Model(setup), period_(clock_cycles(1)),
          latency_(std::ceil(parameter("dma_latency_ns") * parameter("mhz") / 1e3)) {
        rtl_.s_axil_awprot = rtl_.s_axil_arprot = PRIVILEGED;
        rtl_.s_axil_bready = rtl_.s_axil_rready = 1;
        rtl_.s_axil_wstrb = 0xf;
        rtl_.m_axi_arready = rtl_.m_axi_awready = rtl_.m_axi_wready = 1;
        rtl_.root_valid_i = 1;
        rtl_.test_mode_i = 0;
        std::memcpy(rtl_.root_secret_i.data(), ROOT_SECRET, 32);
        for (int level : {1, 0, 0, 1}) {
            rtl_.rst_ni = level;
            edge();
        }
        while (!rtl_.idle_o && cycle_++ < MAX_WAIT_CYCLES) { // It wipes itself.
            edge();
        }
    }

  private:
    struct ReadBeat {
        uint64_t due;
        uint8_t data[BEAT_BYTES];
        bool good, last;
    };
    struct WriteAnswer {
        uint64_t due;
        bool good;
    };

    uint32_t read(uint32_t offset) override {
        catch_up();
        rtl_.s_axil_araddr = offset % REGISTER_BYTES;
        rtl_.s_axil_arvalid = 1;
        return finish_access();
    }

    void write(uint32_t offset, uint32_t value) override {
        catch_up();
        rtl_.s_axil_awaddr = offset % REGISTER_BYTES;
        rtl_.s_axil_wdata = value;
        rtl_.s_axil_awvalid = rtl_.s_axil_wvalid = 1;
        finish_access();
    }

    // The RTL runs ahead through the handshake, and the CPU stalls until it has caught up.
    uint32_t finish_access() {
        for (unsigned cycles = 1; cycles < MAX_WAIT_CYCLES; cycles++) {
            bool answered = rtl_.s_axil_rvalid || rtl_.s_axil_bvalid;
            uint32_t value = rtl_.s_axil_rdata;
            tick();
            if (answered) {
                stall(cycles * period_);
                publish();
                accessed_.notify(sc_core::SC_ZERO_TIME);
                return value;
            }
        }
        throw std::runtime_error("the tile does not answer a register access");
    }

    void run() override {
        for (;;) {
            while (is_idle()) {
                wait(accessed_);
            }
            wait(QUANTUM_CYCLES * period_);
            catch_up();
            publish();
        }
    }

    bool is_idle() const {
        return rtl_.idle_o && reads_.empty() && answers_.empty();
    }

    void publish() {
        set_interrupt(rtl_.irq_o);
        set_busy(!is_idle());
    }

    void catch_up() {
        sc_time now = sc_core::sc_time_stamp();
        while (!is_idle() && time_ + period_ <= now) {
            tick();
        }
        if (is_idle()) {
            time_ = std::max(time_, now);
        }
    }

    void edge() {
        rtl_.clk_i = 0;
        rtl_.eval();
        rtl_.clk_i = 1;
        rtl_.eval();
    }

    // Handshakes are judged before the edge, and inputs change after it.
    void tick() {
        rtl_.clk_i = 0;
        rtl_.eval();
        bool read_taken = rtl_.s_axil_arready, address_taken = rtl_.s_axil_awready;
        bool data_taken = rtl_.s_axil_wready;
        serve_reads();
        serve_writes();
        rtl_.clk_i = 1;
        rtl_.eval();
        cycle_++;
        time_ += period_;

        rtl_.s_axil_arvalid &= !read_taken;
        rtl_.s_axil_awvalid &= !address_taken;
        rtl_.s_axil_wvalid &= !data_taken;
        if ((rtl_.m_axi_rvalid = !reads_.empty() && reads_.front().due <= cycle_)) {
            std::memcpy(rtl_.m_axi_rdata.data(), reads_.front().data, BEAT_BYTES);
            rtl_.m_axi_rresp = reads_.front().good ? OKAY : DECODE_ERROR;
            rtl_.m_axi_rlast = reads_.front().last;
        }
        if ((rtl_.m_axi_bvalid = !answers_.empty() && answers_.front().due <= cycle_)) {
            rtl_.m_axi_bresp = answers_.front().good ? OKAY : DECODE_ERROR;
        }
        if ((rtl_.entropy_valid_i = rtl_.entropy_enable_o)) {
            rtl_.entropy_i = entropy_();
        }
    }

    // The memory is pipelined: any number of bursts wait out its latency together.
    void serve_reads() {
        if (rtl_.m_axi_rvalid && rtl_.m_axi_rready) {
            reads_.pop_front();
        }
        if (rtl_.m_axi_arvalid) {
            Bytes burst((rtl_.m_axi_arlen + 1) * BEAT_BYTES);
            bool good =
                transport(tlm::TLM_READ_COMMAND, rtl_.m_axi_araddr, &burst[0], burst.size());
            for (size_t at = 0; at < burst.size(); at += BEAT_BYTES) {
                reads_.push_back(
                    {cycle_ + 1 + latency_, {}, good, at + BEAT_BYTES == burst.size()});
                std::memcpy(reads_.back().data, &burst[at], BEAT_BYTES);
            }
        }
    }

    void serve_writes() {
        if (rtl_.m_axi_bvalid && rtl_.m_axi_bready) {
            answers_.pop_front();
        }
        if (rtl_.m_axi_awvalid) {
            addresses_.push_back(rtl_.m_axi_awaddr);
        }
        if (rtl_.m_axi_wvalid) {
            const auto *data = reinterpret_cast<const uint8_t *>(rtl_.m_axi_wdata.data());
            for (unsigned lane = 0; lane < BEAT_BYTES; lane++) {
                bursts_.back().data.push_back(data[lane]);
                bursts_.back().strobes.push_back(rtl_.m_axi_wstrb >> lane & 1);
            }
            if (rtl_.m_axi_wlast) {
                bursts_.emplace_back();
            }
        }
        if (!addresses_.empty() && bursts_.size() > 1) {
            answers_.push_back({cycle_ + 1 + latency_, store(addresses_.front(), bursts_.front())});
            addresses_.pop_front();
            bursts_.pop_front();
        }
    }

    struct Burst {
        Bytes data, strobes;
    };

    bool store(uint32_t address, Burst &burst) {
        bool good = true;
        auto begin = burst.strobes.begin(), end = burst.strobes.end();
        for (auto from = begin, to = begin; (from = std::find(to, end, 1)) != end;) {
            to = std::find(from, end, 0);
            good &= transport(tlm::TLM_WRITE_COMMAND, address + (from - begin),
                              &burst.data[from - begin], to - from);
        }
        return good;
    }

    VerilatedContext context_;
    Vtile rtl_{&context_};
    const sc_time period_;
    const uint64_t latency_;
    sc_time time_;
    uint64_t cycle_ = 0;
    std::deque<ReadBeat> reads_;
    std::deque<uint32_t> addresses_;
    std::deque<Burst> bursts_{1}; // The last is still arriving.
    std::deque<WriteAnswer> answers_;
    Entropy entropy_;
    sc_core::sc_event accessed_;
};

} // namespace

SIGMOTE_MODEL(TileRtl)
