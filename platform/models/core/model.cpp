#include "../model.h"
#include <cmath>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>
#include <utility>

namespace sigmote {

using sc_core::sc_time;

constexpr size_t THREAD_STACK_BYTES = 4 << 20;
constexpr size_t DMA_BEAT_BYTES = 16;

struct Model::Parts {
    Setup setup;
    tlm_utils::simple_target_socket<Model> registers{"registers"};
    tlm_utils::simple_initiator_socket<Model> memory{"memory"};
    sc_core::sc_signal<bool, sc_core::SC_UNCHECKED_WRITERS> interrupt{"interrupt"};
    bool busy = false;
    sc_time busy_since{}, busy_before{}, stall{};
};

Model::Model(const Setup &setup) : parts_(new Parts{setup}) {
    using SC_CURRENT_USER_MODULE = Model;
    parts_->registers.register_b_transport(this, &Model::serve);
    setup.slot->read_ps = std::llround(parameter("read_ns", 0) * 1000);
    setup.slot->write_ps = std::llround(parameter("write_ns", 0) * 1000);
    SC_THREAD(thread);
    set_stack_size(THREAD_STACK_BYTES);
}

Model::~Model() {
    delete parts_;
}

tlm::tlm_target_socket<> &Model::registers() {
    return parts_->registers;
}

tlm::tlm_initiator_socket<> &Model::memory() {
    return parts_->memory;
}

const sc_core::sc_signal_in_if<bool> &Model::interrupt() const {
    return parts_->interrupt;
}

sc_time Model::busy_time() const {
    sc_time open = sc_core::sc_time_stamp() - parts_->busy_since;
    return parts_->busy_before + (parts_->busy ? open : sc_core::SC_ZERO_TIME);
}

uint32_t Model::read(uint32_t offset) {
    return word(offset);
}

void Model::write(uint32_t, uint32_t) {
}

void Model::run() {
}

uint32_t &Model::word(uint32_t offset) {
    return parts_->setup.slot->words[offset % SIGMOTE_SLOT_BYTES / 4];
}

uint8_t *Model::bytes(uint32_t offset) {
    return reinterpret_cast<uint8_t *>(&word(offset)) + offset % 4;
}

void Model::share(uint32_t offset, uint32_t size, Access access) {
    if (uint64_t{offset} + size > SIGMOTE_SLOT_BYTES) {
        throw std::out_of_range(parts_->setup.name + " shares words beyond its 64 KiB");
    }
    std::fill_n(parts_->setup.slot->access + offset / 4, (size + 3) / 4, access);
}

double Model::parameter(const std::string &key) const {
    const Setup &setup = parts_->setup;
    if (setup.parameters.count(key) == 0) {
        throw std::invalid_argument("add " + key + " to [accelerator." + setup.name +
                                    ".parameters] in the design file");
    }
    return setup.parameters.at(key);
}

double Model::parameter(const std::string &key, double fallback) const {
    return parts_->setup.parameters.count(key) ? parameter(key) : fallback;
}

sc_time Model::clock_cycles(double count) const {
    return {count / parameter("mhz"), sc_core::SC_US};
}

void Model::set_interrupt(bool level) {
    parts_->interrupt.write(level);
}

void Model::work(double cycles) {
    set_busy(true);
    wait(clock_cycles(cycles));
    set_busy(false);
}

void Model::set_busy(bool busy) {
    parts_->busy_before = busy_time();
    parts_->busy_since = sc_core::sc_time_stamp();
    parts_->busy = busy;
}

void Model::stall(const sc_time &longer) {
    parts_->stall += longer;
}

bool Model::dma_read(uint64_t address, void *data, size_t size) {
    wait(parameter("dma_latency_ns"), sc_core::SC_NS);
    work(std::ceil(double(size) / DMA_BEAT_BYTES));
    return transport(tlm::TLM_READ_COMMAND, address, data, size);
}

bool Model::dma_write(uint64_t address, const void *data, size_t size) {
    wait(parameter("dma_latency_ns"), sc_core::SC_NS);
    work(std::ceil(double(size) / DMA_BEAT_BYTES));
    return transport(tlm::TLM_WRITE_COMMAND, address, const_cast<void *>(data), size);
}

bool Model::transport(tlm::tlm_command command, uint64_t address, void *data, size_t size) {
    if (size == 0 || size > UINT32_MAX) {
        return size == 0;
    }
    tlm::tlm_generic_payload payload;
    sc_time delay;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(static_cast<unsigned char *>(data));
    payload.set_data_length(size);
    payload.set_streaming_width(size);
    parts_->memory->b_transport(payload, delay);
    return payload.is_response_ok();
}

void Model::serve(tlm::tlm_generic_payload &payload, sc_time &delay) {
    auto &value = *reinterpret_cast<uint32_t *>(payload.get_data_ptr());
    if (payload.is_read()) {
        value = read(payload.get_address());
    } else {
        write(payload.get_address(), value);
    }
    delay += std::exchange(parts_->stall, sc_core::SC_ZERO_TIME);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

void Model::thread() {
    run();
}

} // namespace sigmote
