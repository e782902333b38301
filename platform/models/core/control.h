// The device through which a guest reads its job, marks its stages and returns its results.
#ifndef PLATFORM_CONTROL_H
#define PLATFORM_CONTROL_H

#include "bus.h"

namespace sigmote {

class Control : public Model {
  public:
    Control(const Setup &setup, Channel host, std::string job, link_shared &shared, const Bus &bus)
        : Model(setup), host_(host), job_(std::move(job)), shared_(shared), bus_(bus) {
        shared.point = LINK_NO_POINT;
        word(SIGMOTE_CONTROL_ID) = SIGMOTE_CONTROL_ID_VALUE;
        word(SIGMOTE_CONTROL_JOB_SIZE) = job_.size();
        share(SIGMOTE_CONTROL_STAGE, 4, READABLE);
        share(SIGMOTE_CONTROL_BUFFER, SIGMOTE_CONTROL_BUFFER_BYTES, READ_WRITE);
    }

  private:
    // As in src/sigmote/platform/simulator.py. Each frame is kind, value, size and that many bytes.
    enum Frame : uint32_t { BEGIN, END, OUTPUT, CALL, EXIT };

    uint32_t read(uint32_t offset) override {
        if (offset == SIGMOTE_CONTROL_TIME_LO) {
            uint64_t ns = sc_core::sc_time_stamp().value() / 1000;
            word(SIGMOTE_CONTROL_TIME_LO) = ns;
            word(SIGMOTE_CONTROL_TIME_HI) = ns >> 32;
        }
        return word(offset);
    }

    void write(uint32_t offset, uint32_t value) override {
        uint8_t *buffer = bytes(SIGMOTE_CONTROL_BUFFER);
        uint32_t size = std::min<uint32_t>(value, SIGMOTE_CONTROL_BUFFER_BYTES);
        switch (offset) {
        case SIGMOTE_CONTROL_FETCH:
            job_.copy(reinterpret_cast<char *>(buffer), SIGMOTE_CONTROL_BUFFER_BYTES,
                      std::min<size_t>(value, job_.size()));
            break;
        case SIGMOTE_CONTROL_BEGIN:
            enter_stage(0);
            shared_.point = points_++;
            send_totals(BEGIN, 0);
            break;
        case SIGMOTE_CONTROL_STAGE:
            enter_stage(value % SIGMOTE_CONTROL_STAGES);
            break;
        case SIGMOTE_CONTROL_END:
            enter_stage(0);
            shared_.point = LINK_NO_POINT;
            send_totals(END, value);
            break;
        case SIGMOTE_CONTROL_OUTPUT:
            send(OUTPUT, 0, buffer, size);
            break;
        case SIGMOTE_CONTROL_CALL:
            send(CALL, 0, buffer, size);
            host_.receive(&size, sizeof size);
            host_.receive(buffer, size);
            word(SIGMOTE_CONTROL_CALL) = size;
            break;
        case SIGMOTE_CONTROL_EXIT:
            send(EXIT, value, nullptr, 0);
            leave();
        }
    }

    void enter_stage(uint32_t stage) {
        uint64_t now = sc_core::sc_time_stamp().value();
        stage_ps_[std::exchange(word(SIGMOTE_CONTROL_STAGE), stage)] +=
            now - std::exchange(stage_since_ps_, now);
    }

    // Everything since reset; the host subtracts BEGIN's from END's.
    void send_totals(Frame kind, uint32_t status) {
        std::vector<uint64_t> totals{shared_.instructions, uint64_t(shared_.stall_ps),
                                     shared_.register_bytes, bus_.dma_bytes, bus_.interrupts};
        totals.insert(totals.end(), std::begin(stage_ps_), std::end(stage_ps_));
        for (size_t slot = 1; slot < bus_.models.size(); slot++) {
            totals.push_back(bus_.models[slot]->busy_time().value());
        }
        send(kind, status, totals.data(), totals.size() * sizeof totals[0]);
    }

    void send(Frame kind, uint32_t value, const void *data, uint32_t size) {
        const uint32_t header[] = {kind, value, size};
        host_.send(header, sizeof header);
        host_.send(data, size);
    }

    Channel host_;
    std::string job_;
    link_shared &shared_;
    const Bus &bus_;
    int32_t points_ = 0;
    uint64_t stage_ps_[SIGMOTE_CONTROL_STAGES] = {}, stage_since_ps_ = 0;
};

} // namespace sigmote

#endif
