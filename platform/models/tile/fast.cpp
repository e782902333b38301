// The fast model of our tile: the registers and queues of docs/hardware/tile.md, a job at a time.
//
// A job reads its inputs when it starts and writes its outputs when it ends. Random stalls and
// entropy faults are not modelled.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include "../model.h"
#include "job.h"
#include <deque>

#define TILE(name) SIGMOTE_TILE_##name

namespace {

using namespace sigmote;
using namespace sigmote::tile;
using sc_core::sc_time;

constexpr unsigned QUEUES = 2, WINDOWS = 4, PIO_WORDS = 16;
constexpr uint32_t QUEUE_STRIDE = TILE(QUEUE_BASE)(1) - TILE(QUEUE_BASE)(0);

class Tile : public Model {
  public:
    explicit Tile(const Setup &setup) : Model(setup) {
        word(TILE(ID)) = TILE(ID_VALUE);
        word(TILE(FEATURES)) = TILE(FEATURES_HASH) | TILE(FEATURES_AES) | TILE(FEATURES_RNG) |
                               TILE(FEATURES_ECC) | QUEUES << TILE(FEATURES_QUEUES_SHIFT) |
                               SLOTS << TILE(FEATURES_SLOTS_SHIFT);
        for (unsigned number = 0; number < QUEUES; number++) {
            Queue *queue = &queues_.emplace_back(*this, number);
            sc_core::sc_spawn([queue] { queue->serve(); });
            sc_core::sc_spawn([queue] { queue->coalesce(); });
        }
    }

  private:
    class Queue : public Surroundings {
      public:
        Queue(Tile &tile, unsigned number) : tile_(tile), number_(number) {
            latency = std::ceil(tile.parameter("dma_latency_ns") * tile.parameter("mhz") / 1e3);
        }

        bool busy() const {
            return working_ || (running() && head_ != tail_);
        }

        // Offsets are those of queue 0.
        uint32_t read(uint32_t offset) {
            switch (offset) {
            case TILE(QUEUE_BASE)(0):
                return base_;
            case TILE(QUEUE_SETUP)(0):
                return setup_;
            case TILE(QUEUE_TAIL)(0):
                return tail_;
            case TILE(QUEUE_HEAD)(0):
                return head_;
            case TILE(QUEUE_STATUS)(0):
                return code_ | (running() ? TILE(QUEUE_STATUS_RUNNING) : 0) |
                       (busy() ? TILE(QUEUE_STATUS_BUSY) : 0) |
                       room() << TILE(QUEUE_STATUS_ROOM_SHIFT) |
                       std::min<size_t>(out_.size(), PIO_WORDS) << TILE(QUEUE_STATUS_READY_SHIFT);
            case TILE(QUEUE_DATA_OUT)(0):
                changed_.notify(sc_core::SC_ZERO_TIME);
                return out_.empty() ? 0 : pop(out_);
            default:
                return 0;
            }
        }

        void write(uint32_t offset, uint32_t value) {
            if (offset == TILE(QUEUE_BASE)(0)) {
                base_ = value & TILE(QUEUE_BASE_ADDRESS_MASK);
            } else if (offset == TILE(QUEUE_TAIL)(0)) {
                tail_ = value;
            } else if (offset == TILE(QUEUE_DATA_IN)(0) && room() > 0) {
                in_.push_back(value);
            } else if (offset == TILE(QUEUE_SETUP)(0)) {
                setup_ = value & (TILE(QUEUE_SETUP_ENABLE) | TILE(QUEUE_SETUP_PIO) |
                                  TILE(QUEUE_SETUP_OPEN) | TILE(QUEUE_SETUP_ORDER_MASK));
                head_ = tail_ = unannounced_ = 0;
                code_ = CODE(RESET);
                halted_ = false;
                stopped_ = working_;
                in_.clear(), out_.clear();
                timer_.cancel();
            }
            changed_.notify(sc_core::SC_ZERO_TIME);
        }

        void serve() {
            for (;;) {
                while (!busy()) {
                    in_.clear();
                    sc_core::wait(changed_);
                }
                set_working(true);
                try {
                    run_next();
                } catch (Stop) {
                    stopped_ = false;
                } catch (Refusal ring_failure) {
                    halted_ = true;
                    code_ = ring_failure.code;
                    announce();
                }
                set_working(false);
            }
        }

        void coalesce() {
            for (;;) {
                sc_core::wait(timer_);
                announce();
            }
        }

      private:
        struct Stop {};
        struct Piece {
            uint32_t address, size;
        };

        static uint32_t pop(std::deque<uint32_t> &words) {
            uint32_t first = words.front();
            words.pop_front();
            return first;
        }

        bool running() const {
            return (setup_ & TILE(QUEUE_SETUP_ENABLE)) && !halted_;
        }

        bool is_pio() const {
            return setup_ & TILE(QUEUE_SETUP_PIO);
        }

        uint32_t room() const {
            return busy() && is_pio() ? PIO_WORDS - in_.size() : 0;
        }

        void set_working(bool working) {
            working_ = working;
            tile_.working_ += working ? 1 : -1;
            tile_.set_busy(tile_.working_ > 0);
        }

        template <typename Condition>
        void wait_until(Condition holds, const sc_core::sc_event &on) {
            while (!stopped_ && !holds()) {
                sc_core::wait(on | changed_);
            }
            if (stopped_) {
                throw Stop{};
            }
        }

        // Time that the job spent waiting for programmed input has overlapped with its work.
        void spend(double cycles) {
            sc_time duration = tile_.clock_cycles(std::max(cycles, 0.0));
            sc_time overlap = std::min(duration, std::exchange(starved_, sc_core::SC_ZERO_TIME));
            sc_time end = sc_core::sc_time_stamp() + duration - overlap;
            while (!stopped_ && sc_core::sc_time_stamp() < end) {
                sc_core::wait(end - sc_core::sc_time_stamp(), changed_);
            }
            if (stopped_) {
                throw Stop{};
            }
        }

        void run_next() {
            uint32_t mask = (1U << (setup_ >> TILE(QUEUE_SETUP_ORDER_SHIFT))) - 1;
            uint32_t address = base_ + (head_ & mask) * TILE(DESCRIPTOR_SIZE);
            require(uint16_t(tail_ - head_ - 1) <= mask, CODE(BAD_DESCRIPTOR));
            spend(timing::BEFORE_JOB);
            sc_time start = sc_core::sc_time_stamp();
            Descriptor job{};
            std::memcpy(&job, take(address, TILE(REQUEST_SIZE), false).data(), TILE(REQUEST_SIZE));
            spend(timing::DESCRIPTOR);
            try {
                job.status = check(job, is_pio());
                if (job.status == CODE(OK)) {
                    Job(job, !(setup_ & TILE(QUEUE_SETUP_OPEN)), tile_.slots_, *this).run();
                }
            } catch (Refusal refusal) {
                job.status = refusal.code;
            }
            if (!is_pio()) {
                spend(timing::STATUS);
                job.cycles =
                    std::lround((sc_core::sc_time_stamp() - start) / tile_.clock_cycles(1));
                auto *status = reinterpret_cast<uint8_t *>(&job.status);
                move(tlm::TLM_WRITE_COMMAND, {address + TILE(REQUEST_SIZE), 8}, status);
                spend(latency + timing::AFTER_JOB);
            }
            head_++;
            code_ = job.status;
            if (job.flags & FLAG(INTERRUPT)) {
                count_for_interrupt();
            }
        }

        void count_for_interrupt() {
            uint32_t jobs = tile_.word(TILE(COALESCE)) & TILE(COALESCE_JOBS_MASK);
            uint32_t cycles = tile_.word(TILE(COALESCE)) >> TILE(COALESCE_CYCLES_SHIFT);
            if (++unannounced_ >= jobs && (jobs != 0 || cycles == 0)) {
                announce();
            } else if (cycles != 0) {
                timer_.notify(tile_.clock_cycles(cycles)); // An earlier one stands.
            }
        }

        void announce() {
            unannounced_ = 0;
            timer_.cancel();
            tile_.word(TILE(IRQ_STATUS)) |= 1U << number_;
            tile_.update_interrupt();
        }

        void move(tlm::tlm_command command, Piece piece, uint8_t *data) {
            bool reading = command == tlm::TLM_READ_COMMAND;
            uint32_t access = reading ? TILE(WINDOW_ACCESS_READ) : TILE(WINDOW_ACCESS_WRITE);
            access |= setup_ & TILE(QUEUE_SETUP_OPEN) ? TILE(WINDOW_ACCESS_OPEN) : 0;
            require(tile_.is_in_window(piece.address, piece.size, access), CODE(WINDOW));
            // The bus carries whole beats.
            uint32_t skipped = piece.address % BEAT_BYTES;
            uint32_t beats = (skipped + piece.size + BEAT_BYTES - 1) / BEAT_BYTES;
            tile_.word(reading ? TILE(READ_BEATS) : TILE(WRITE_BEATS)) += beats;
            Bytes whole(reading ? beats * BEAT_BYTES : 0);
            require(reading
                        ? tile_.transport(command, piece.address - skipped, &whole[0], whole.size())
                        : tile_.transport(command, piece.address, data, piece.size),
                    CODE(BUS_ERROR));
            if (reading) {
                std::copy_n(&whole[skipped], piece.size, data);
            }
        }

        void transfer(tlm::tlm_command command, uint32_t address, Bytes &data, bool listed) {
            double first_segment = listed ? latency + timing::FIRST_SEGMENT : 0;
            spend(latency + (command == tlm::TLM_READ_COMMAND ? timing::READ + first_segment
                                                              : timing::WRITE));
            require(!listed || address % sizeof(Piece) == 0, CODE(BAD_DESCRIPTOR));
            for (uint32_t done = 0; done < data.size(); address += sizeof(Piece)) {
                Piece piece{address, uint32_t(data.size())};
                if (listed) {
                    move(tlm::TLM_READ_COMMAND, {address, sizeof piece},
                         reinterpret_cast<uint8_t *>(&piece));
                    require(within(piece.size, 1, TILE(MAX_SIZE)), CODE(BAD_DESCRIPTOR));
                    piece.size = std::min<size_t>(piece.size, data.size() - done);
                }
                move(command, piece, &data[done]);
                done += piece.size;
                pieces++;
            }
        }

        Bytes take(uint32_t address, size_t size, bool listed) override {
            Bytes data(size);
            pieces = 0;
            if (is_pio()) {
                sc_time since = sc_core::sc_time_stamp();
                for (size_t at = 0; at < size; at += 4) {
                    wait_until([this] { return !in_.empty(); }, changed_);
                    uint32_t value = pop(in_);
                    std::memcpy(&data[at], &value, std::min<size_t>(4, size - at));
                }
                starved_ = sc_core::sc_time_stamp() - since;
            } else if (size > 0) {
                transfer(tlm::TLM_READ_COMMAND, address, data, listed);
            }
            return data;
        }

        void give(uint32_t address, Bytes data, bool listed) override {
            if (is_pio()) {
                for (size_t at = 0; at < data.size(); at += 4) {
                    std::memcpy(&out_.emplace_back(0), &data[at],
                                std::min<size_t>(4, data.size() - at));
                }
                wait_until([this] { return out_.empty(); }, changed_);
            } else if (!data.empty()) {
                transfer(tlm::TLM_WRITE_COMMAND, address, data, listed);
            }
        }

        void occupy(Unit unit, double cycles) override {
            wait_until([&] { return !tile_.held_[unit]; }, tile_.released_);
            struct Hold {
                Tile &tile;
                Unit unit;
                ~Hold() {
                    tile.held_[unit] = false;
                    tile.released_.notify(sc_core::SC_ZERO_TIME);
                }
            } hold{tile_, unit};
            tile_.held_[unit] = true;
            spend(cycles);
            if (unit != VAULT) {
                tile_.word(TILE(HASH_CYCLES) + 4 * unit) += cycles;
            }
        }

        Bytes random(size_t size, double meanwhile) override {
            bool seeded = std::exchange(tile_.seeded_, true);
            occupy(RNG, timing::random(size) - meanwhile + (seeded ? 0 : timing::SEED_RNG));
            Bytes data(size);
            std::generate(data.begin(), data.end(), std::ref(tile_.entropy_));
            return data;
        }

        Tile &tile_;
        const unsigned number_;
        uint32_t base_ = 0, setup_ = 0, code_ = CODE(RESET), unannounced_ = 0;
        uint16_t head_ = 0, tail_ = 0;
        bool halted_ = false, working_ = false, stopped_ = false;
        std::deque<uint32_t> in_, out_;
        sc_time starved_;
        sc_core::sc_event changed_, timer_;
    };

    // Makes `offset` that of queue 0.
    Queue *queue_at(uint32_t &offset) {
        uint32_t number = (offset - TILE(QUEUE_BASE)(0)) / QUEUE_STRIDE;
        if (number >= QUEUES) {
            return nullptr;
        }
        offset -= number * QUEUE_STRIDE;
        return &queues_[number];
    }

    uint32_t read(uint32_t offset) override {
        stall(clock_cycles(timing::REGISTER_ACCESS));
        offset %= REGISTER_BYTES;
        if (Queue *queue = queue_at(offset)) {
            return queue->read(offset);
        }
        if (within(offset, TILE(SLOT)(0), TILE(SLOT)(SLOTS - 1))) {
            const Slot &slot = slots_[(offset - TILE(SLOT)(0)) / 4];
            return slot.purpose | slot.algorithm << TILE(SLOT_ALGORITHM_SHIFT) |
                   slot.key_size << TILE(SLOT_KEY_SIZE_SHIFT) |
                   (slot.privileged ? TILE(SLOT_PRIVILEGED) : 0);
        }
        if (offset == TILE(STATUS)) {
            return TILE(STATUS_ROOT) | (working_ == 0 ? TILE(STATUS_IDLE) : 0);
        }
        if (offset == TILE(BUSY_CYCLES)) {
            return uint64_t(busy_time() / clock_cycles(1));
        }
        return word(offset);
    }

    void write(uint32_t offset, uint32_t value) override {
        stall(clock_cycles(timing::REGISTER_ACCESS));
        offset %= REGISTER_BYTES;
        if (Queue *queue = queue_at(offset)) {
            queue->write(offset, value);
        } else if (offset == TILE(IRQ_STATUS)) {
            word(offset) &= ~value;
        } else if (offset == TILE(IRQ_ENABLE)) {
            word(offset) = value & TILE(IRQ_ENABLE_QUEUES_MASK);
        } else if (offset == TILE(CONTROL)) {
            word(offset) = value & TILE(CONTROL_STALLS);
        } else if (offset == TILE(COALESCE)) {
            word(offset) = value;
        } else if (within(offset, TILE(WINDOW_FIRST)(0), TILE(WINDOW_ACCESS)(WINDOWS - 1))) {
            constexpr uint32_t masks[] = {TILE(WINDOW_FIRST_ADDRESS_MASK),
                                          TILE(WINDOW_LAST_ADDRESS_MASK), 7, 0};
            word(offset) = value & masks[offset / 4 % 4];
        }
        update_interrupt();
    }

    void update_interrupt() {
        set_interrupt(word(TILE(IRQ_STATUS)) & word(TILE(IRQ_ENABLE)));
    }

    bool is_in_window(uint64_t address, uint32_t size, uint32_t access) {
        for (unsigned n = 0; n < WINDOWS; n++) {
            if ((word(TILE(WINDOW_ACCESS)(n)) & access) == access &&
                address >= word(TILE(WINDOW_FIRST)(n)) &&
                address + size <= uint64_t{word(TILE(WINDOW_LAST)(n))} + BEAT_BYTES) {
                return true;
            }
        }
        return false;
    }

    std::deque<Queue> queues_;
    Slot slots_[SLOTS];
    bool held_[UNITS] = {}, seeded_ = false;
    int working_ = 0;
    Entropy entropy_;
    sc_core::sc_event released_;
};

} // namespace

SIGMOTE_MODEL(Tile)
