// What an accelerator's model is made of. See docs/hardware/models.md.
#ifndef PLATFORM_MODEL_H
#define PLATFORM_MODEL_H

#include "../bridge/link.h"
#include <map>
#include <string>
#include <systemc>
#include <tlm>

namespace sigmote {

struct Setup {
    std::string name;
    std::map<std::string, double> parameters;
    link_slot *slot;
};

// A TLM-2.0 target for 64 KiB of 32-bit registers, an initiator for DMA, and one interrupt.
// Time passes only while `run` waits for it, so a model that waits for an event costs nothing.
class Model : public sc_core::sc_module {
  public:
    enum Access { READABLE = LINK_SHARED_READ, WRITABLE = LINK_SHARED_WRITE, READ_WRITE = 3 };

    explicit Model(const Setup &setup);
    ~Model() override;

    tlm::tlm_target_socket<> &registers();
    tlm::tlm_initiator_socket<> &memory();
    const sc_core::sc_signal_in_if<bool> &interrupt() const;
    sc_core::sc_time busy_time() const;

  protected:
    // The CPU's accesses to words that are not shared. These must not wait.
    virtual uint32_t read(uint32_t offset);
    virtual void write(uint32_t offset, uint32_t value);
    // The model's SystemC thread.
    virtual void run();

    // Storage behind the registers. The CPU reaches what is shared without `read` and `write`,
    // which simulates many times faster.
    uint32_t &word(uint32_t offset);
    uint8_t *bytes(uint32_t offset);
    void share(uint32_t offset, uint32_t size, Access access);

    // From the design file. Without a fallback, a missing one is an error.
    double parameter(const std::string &key) const;
    double parameter(const std::string &key, double fallback) const;
    sc_core::sc_time clock_cycles(double count) const;

    void set_interrupt(bool level);
    // Waits for that many cycles of the model's clock, and draws power meanwhile.
    void work(double cycles);
    // For models that keep their own time.
    void set_busy(bool busy);
    // From `read` or `write`: keeps the CPU waiting for longer than the bus's own time.
    void stall(const sc_core::sc_time &longer);

    // From `run`: moves bytes at 16 a cycle after the memory's latency. False outside RAM.
    bool dma_read(uint64_t address, void *data, size_t size);
    bool dma_write(uint64_t address, const void *data, size_t size);
    // The same transfer without any wait.
    bool transport(tlm::tlm_command command, uint64_t address, void *data, size_t size);

  private:
    struct Parts;
    void serve(tlm::tlm_generic_payload &payload, sc_core::sc_time &delay);
    void thread();
    Parts *parts_;
};

using Factory = Model *(const Setup &);

} // namespace sigmote

// The last line of a model's file.
#define SIGMOTE_MODEL(Class)                                                \
    extern "C" sigmote::Model *sigmote_model(const sigmote::Setup &setup) { \
        sc_core::sc_module_name name(setup.name.c_str());                   \
        return new Class(setup);                                            \
    }

#endif
