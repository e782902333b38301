// Joins the models to QEMU: its accesses to their registers, their DMA and their interrupts.
#ifndef PLATFORM_BUS_H
#define PLATFORM_BUS_H

#include "../model.h"
#include "channel.h"
#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <utility>

namespace sigmote {

class Bus : public sc_core::sc_module {
  public:
    struct Ram {
        uint64_t base, size;
    };

    uint64_t dma_bytes = 0, interrupts = 0;
    std::vector<Model *> models;

    Bus(const sc_core::sc_module_name &, Channel qemu, Ram ram, const sc_core::sc_time &wake)
        : qemu_(qemu), ram_(ram), wake_(wake) {
        memory_.register_b_transport(this, &Bus::dma);
    }

    void attach(Model *model) {
        registers_.bind(model->registers());
        model->memory().bind(memory_);
        sc_core::sc_spawn([this, model, bit = 1U << models.size()] { relay(*model, bit); });
        models.push_back(model);
    }

    [[noreturn]] void serve() {
        const char ready = 1;
        qemu_.send(&ready, 1);
        sc_core::sc_start(sc_core::SC_ZERO_TIME);
        for (;;) {
            link_message message;
            qemu_.receive(&message, sizeof message);
            advance(sc_core::sc_time::from_value(message.time_ps));
            message.stall_ps = message.kind == LINK_ADVANCE ? 0 : access(message).value();
            settle();
            message.kind = LINK_DONE;
            message.time_ps = LINK_NEVER;
            if (sc_core::sc_pending_activity()) {
                auto next = sc_core::sc_time_stamp() + sc_core::sc_time_to_pending_activity();
                message.time_ps = next.value();
            }
            message.levels = levels_;
            message.rises = std::exchange(rises_, 0);
            qemu_.send(&message, sizeof message);
        }
    }

  private:
    static void settle() {
        while (sc_core::sc_pending_activity_at_current_time()) {
            sc_core::sc_start(sc_core::SC_ZERO_TIME);
        }
    }

    static void advance(const sc_core::sc_time &now) {
        if (now > sc_core::sc_time_stamp()) {
            sc_core::sc_start(now - sc_core::sc_time_stamp());
        }
        settle();
    }

    sc_core::sc_time access(link_message &message) {
        tlm::tlm_generic_payload payload;
        sc_core::sc_time delay;
        payload.set_command(message.kind == LINK_READ ? tlm::TLM_READ_COMMAND
                                                      : tlm::TLM_WRITE_COMMAND);
        payload.set_address(message.address % SIGMOTE_SLOT_BYTES);
        payload.set_data_ptr(reinterpret_cast<unsigned char *>(&message.value));
        payload.set_data_length(sizeof message.value);
        payload.set_streaming_width(sizeof message.value);
        registers_[message.address / SIGMOTE_SLOT_BYTES]->b_transport(payload, delay);
        return delay;
    }

    void dma(int, tlm::tlm_generic_payload &payload, sc_core::sc_time &) {
        uint64_t offset = payload.get_address() - ram_.base;
        uint32_t size = payload.get_data_length();
        if (offset >= ram_.size || size > ram_.size - offset) {
            payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
            return;
        }
        link_message request{};
        request.kind = payload.is_read() ? LINK_DMA_READ : LINK_DMA_WRITE;
        request.value = size;
        request.address = payload.get_address();
        qemu_.send(&request, sizeof request);
        if (payload.is_read()) {
            qemu_.receive(payload.get_data_ptr(), size);
        } else {
            qemu_.send(payload.get_data_ptr(), size);
        }
        dma_bytes += size;
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
    }

    // An interrupt reaches the CPU after the design's wake-up time, unless it is withdrawn first.
    void relay(const Model &model, uint32_t bit) {
        const auto &line = model.interrupt();
        for (;;) {
            sc_core::wait(line.posedge_event());
            sc_core::wait(wake_, line.negedge_event());
            if (line.read()) {
                levels_ |= bit;
                rises_ |= bit;
                interrupts++;
                sc_core::wait(line.negedge_event());
                levels_ &= ~bit;
            }
        }
    }

    tlm_utils::multi_passthrough_initiator_socket<Bus> registers_{"registers"};
    tlm_utils::multi_passthrough_target_socket<Bus> memory_{"memory"};
    Channel qemu_;
    Ram ram_;
    sc_core::sc_time wake_;
    uint32_t levels_ = 0, rises_ = 0;
};

} // namespace sigmote

#endif
