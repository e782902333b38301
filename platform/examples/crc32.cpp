// A CRC-32 unit with DMA. Write ADDRESS, then SIZE; it interrupts; reading RESULT clears that.
#include <model.h>

class Crc32 : public sigmote::Model {
  public:
    explicit Crc32(const sigmote::Setup &setup) : Model(setup) {
        share(ADDRESS, 4, READ_WRITE);
    }

  private:
    enum Register { ADDRESS = 0, SIZE = 4, RESULT = 8 };

    void write(uint32_t offset, uint32_t value) override {
        if (offset == SIZE) {
            word(SIZE) = value;
            started_.notify(sc_core::SC_ZERO_TIME);
        }
    }

    uint32_t read(uint32_t offset) override {
        if (offset == RESULT) {
            set_interrupt(false);
        }
        return word(offset);
    }

    void run() override {
        for (;;) {
            wait(started_);
            std::vector<uint8_t> data(word(SIZE));
            dma_read(word(ADDRESS), data.data(), data.size());
            work(data.size() / parameter("bytes_per_cycle"));
            uint32_t crc = ~0U;
            for (uint8_t byte : data) {
                crc ^= byte;
                for (int bit = 0; bit < 8; bit++) {
                    crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
                }
            }
            word(RESULT) = ~crc;
            set_interrupt(true);
        }
    }

    sc_core::sc_event started_;
};

SIGMOTE_MODEL(Crc32)
