// The accelerators of Kromes 2024 and Leonardi 2022: the CPU writes blocks into a buffer, starts
// the unit, waits for it, and reads the result back.
#include "hashing.h"

#include "curves.h"
#include "model.h"
#include <openssl/aes.h>

namespace {

using namespace sigmote;

class Block : public Model {
  public:
    explicit Block(const Setup &setup) : Model(setup) {
        word(SIGMOTE_BLOCK_ID) = SIGMOTE_BLOCK_ID_VALUE;
        word(SIGMOTE_BLOCK_DEPTH) = parameter("buffer_blocks");
        word(SIGMOTE_BLOCK_BLOCKS) = 1;
        word(SIGMOTE_BLOCK_KEY_BYTES) = 16;
        for (unsigned function = SIGMOTE_BLOCK_FUNCTION_COUNT; function-- > 0;) {
            cycles_[function] = parameter("cycles." + std::to_string(function), -1);
            if (cycles_[function] >= 0) {
                word(SIGMOTE_BLOCK_FUNCTIONS) |= 1U << function;
                word(SIGMOTE_BLOCK_FUNCTION) = function;
            }
        }
        curves::describe(bytes(SIGMOTE_BLOCK_CURVE),
                         curves::Group(EC_GROUP_new_by_curve_name(NID_secp256k1)));
        share(SIGMOTE_BLOCK_STATUS, 4, READABLE);
        share(SIGMOTE_BLOCK_FUNCTION, 4, READ_WRITE);
        share(SIGMOTE_BLOCK_BLOCKS, 4, READ_WRITE);
        share(SIGMOTE_BLOCK_KEY_BYTES, 4, READ_WRITE);
        share(SIGMOTE_BLOCK_KEY, 32, WRITABLE);
        share(SIGMOTE_BLOCK_STATE, SIGMOTE_BLOCK_STATE_BYTES, READ_WRITE);
        share(SIGMOTE_BLOCK_CURVE, 3 * curves::BYTES, READ_WRITE);
        share(SIGMOTE_BLOCK_BUFFER, SIGMOTE_BLOCK_BUFFER_BYTES, READ_WRITE);
    }

  private:
    uint32_t read(uint32_t offset) override {
        return offset < SIGMOTE_BLOCK_KEY ? word(offset) : 0;
    }

    void write(uint32_t offset, uint32_t value) override {
        if (offset == SIGMOTE_BLOCK_ACK) {
            set_interrupt(false);
        } else if (offset == SIGMOTE_BLOCK_CONTROL && (value & SIGMOTE_BLOCK_CONTROL_START) &&
                   word(SIGMOTE_BLOCK_STATUS) != SIGMOTE_BLOCK_STATUS_BUSY) {
            control_ = value;
            word(SIGMOTE_BLOCK_STATUS) = SIGMOTE_BLOCK_STATUS_BUSY;
            set_interrupt(false);
            started_.notify(sc_core::SC_ZERO_TIME);
        }
    }

    void run() override {
        for (;;) {
            wait(started_);
            uint32_t function = word(SIGMOTE_BLOCK_FUNCTION);
            uint32_t blocks = function == SIGMOTE_BLOCK_ECPM ? 1 : word(SIGMOTE_BLOCK_BLOCKS);
            bool good = function < SIGMOTE_BLOCK_FUNCTION_COUNT && cycles_[function] >= 0 &&
                        blocks >= 1 && blocks <= word(SIGMOTE_BLOCK_DEPTH);
            work(good ? blocks * cycles_[function] : 1);
            good = good && compute(function, blocks);
            word(SIGMOTE_BLOCK_STATUS) =
                SIGMOTE_BLOCK_STATUS_DONE | (good ? 0 : SIGMOTE_BLOCK_STATUS_ERROR);
            set_interrupt(control_ & SIGMOTE_BLOCK_CONTROL_IRQ);
        }
    }

    bool compute(uint32_t function, uint32_t blocks) {
        if (function == SIGMOTE_BLOCK_ECPM) {
            return multiply();
        }
        if (function >= hashing::COUNT) {
            return cipher(function, blocks);
        }
        if (control_ & SIGMOTE_BLOCK_CONTROL_INIT) {
            hashing::start(function, bytes(SIGMOTE_BLOCK_STATE));
        }
        for (uint32_t i = 0; i < blocks; i++) {
            hashing::compress(function, bytes(SIGMOTE_BLOCK_STATE),
                              bytes(SIGMOTE_BLOCK_BUFFER + i * hashing::BLOCK_BYTES[function]));
        }
        return true;
    }

    bool multiply() {
        const uint8_t *input = bytes(SIGMOTE_BLOCK_BUFFER);
        curves::Group group = curves::group(bytes(SIGMOTE_BLOCK_CURVE));
        curves::Point point = group ? curves::point(group, input + curves::BYTES) : curves::Point();
        return point && curves::multiply(bytes(SIGMOTE_BLOCK_STATE), group, nullptr, point,
                                         curves::number(input));
    }

    bool cipher(uint32_t function, uint32_t blocks) {
        bool backwards =
            (control_ & SIGMOTE_BLOCK_CONTROL_DECRYPT) && function != SIGMOTE_BLOCK_AES_CTR;
        int direction = backwards ? AES_DECRYPT : AES_ENCRYPT;
        uint32_t key_bytes = word(SIGMOTE_BLOCK_KEY_BYTES);
        AES_KEY key;
        if (key_bytes > 32 || (backwards ? AES_set_decrypt_key : AES_set_encrypt_key)(
                                  bytes(SIGMOTE_BLOCK_KEY), 8 * key_bytes, &key) != 0) {
            return false;
        }
        uint8_t *state = bytes(SIGMOTE_BLOCK_STATE), *block = bytes(SIGMOTE_BLOCK_BUFFER);
        for (; blocks-- > 0; block += AES_BLOCK_SIZE) {
            if (function == SIGMOTE_BLOCK_AES_ECB) {
                AES_ecb_encrypt(block, block, &key, direction);
            } else if (function == SIGMOTE_BLOCK_AES_CBC) {
                AES_cbc_encrypt(block, block, AES_BLOCK_SIZE, &key, state, direction);
            } else {
                uint8_t stream[AES_BLOCK_SIZE];
                AES_encrypt(state, stream, &key);
                std::transform(stream, std::end(stream), block, block, std::bit_xor());
                for (int i = AES_BLOCK_SIZE - 1; i >= 0 && ++state[i] == 0; i--) {
                }
            }
        }
        return true;
    }

    double cycles_[SIGMOTE_BLOCK_FUNCTION_COUNT];
    uint32_t control_ = 0;
    sc_core::sc_event started_;
};

} // namespace

SIGMOTE_MODEL(Block)
