// The signer, rtl/signer, with OpenSSL's arithmetic and the RTL's cycles, which a test holds equal.
// Its random numbers are seeded, and its sealed keys are its own: they hide nothing.
#include "curves.h"
#include "model.h"
#include <algorithm>
#include <array>
#include <cstring>
#include <openssl/sha.h>
#include <random>
#include <sigmote/signer_regs.h>
#include <utility>

#define JOB(name) SIGMOTE_SIGNER_JOB_##name
#define CODE(name) SIGMOTE_SIGNER_CODE_##name

namespace {

using namespace sigmote::curves;

constexpr double SIGN_CYCLES = 236210, PUBLIC_KEY_CYCLES = 235258, GENERATE_CYCLES = 2410;
constexpr double SEAL_CYCLES = 2742, UNSEAL_CYCLES = 890, ERASE_CYCLES = 233;
constexpr double START_UP_CYCLES = 1024; // The entropy source's test, once after power-up

class Signer : public sigmote::Model {
  public:
    using Model::Model;

  private:
    using Bytes = std::array<uint8_t, BYTES>; // Little-endian, as in the window

    static bool in_window(uint32_t offset) {
        return offset - SIGMOTE_SIGNER_WINDOW < SIGMOTE_SIGNER_WINDOW_SIZE;
    }

    uint32_t read(uint32_t offset) override {
        if (offset == SIGMOTE_SIGNER_ID) {
            return SIGMOTE_SIGNER_ID_VALUE;
        }
        if (offset == SIGMOTE_SIGNER_STATUS) {
            return busy_ ? SIGMOTE_SIGNER_STATUS_BUSY : status_;
        }
        return in_window(offset) && !busy_ ? word(offset) : 0;
    }

    void write(uint32_t offset, uint32_t value) override {
        if (offset == SIGMOTE_SIGNER_COMMAND && (!busy_ || (value & 7) == JOB(ERASE))) {
            command_ = value;
            busy_ = commanded_ = true;
            set_interrupt(false);
            started_.notify(sc_core::SC_ZERO_TIME);
        } else if (offset == SIGMOTE_SIGNER_STATUS && !busy_) {
            status_ &= ~SIGMOTE_SIGNER_STATUS_DONE;
            set_interrupt(false);
        } else if (in_window(offset) && !busy_) {
            word(offset) = value;
        }
    }

    void run() override {
        for (;;) {
            if (!commanded_) {
                wait(started_);
            }
            commanded_ = false;
            const double cycles = execute();
            set_busy(true);
            wait(clock_cycles(cycles), started_);
            set_busy(false);
            busy_ = commanded_;
            set_interrupt(!busy_ && command_ & SIGMOTE_SIGNER_COMMAND_INTERRUPT);
        }
    }

    double execute() {
        static constexpr double cycles[] = {SIGN_CYCLES,     PUBLIC_KEY_CYCLES, GENERATE_CYCLES,
                                            GENERATE_CYCLES, SEAL_CYCLES,       UNSEAL_CYCLES,
                                            SIGN_CYCLES,     ERASE_CYCLES};
        const unsigned job = command_ & 7;
        std::memcpy(in_.data(), bytes(SIGMOTE_SIGNER_WINDOW), sizeof in_);
        out_ = {};
        recovery_ = 0;
        if (job != JOB(SIGN) && job != JOB(PUBLIC_KEY) && job != JOB(SEAL)) {
            p256_ = command_ & SIGMOTE_SIGNER_COMMAND_P256;
            group_.reset(EC_GROUP_new_by_curve_name(p256_ ? NID_X9_62_prime256v1 : NID_secp256k1));
            key_.reset();
        }
        const unsigned code = perform(job);
        if (code != CODE(OK)) {
            out_ = {};
            key_.reset();
        }
        std::memcpy(bytes(SIGMOTE_SIGNER_WINDOW), out_.data(), sizeof out_);
        status_ = SIGMOTE_SIGNER_STATUS_DONE | code << SIGMOTE_SIGNER_STATUS_CODE_SHIFT |
                  recovery_ << SIGMOTE_SIGNER_STATUS_RECOVERY_SHIFT;
        if (code != CODE(OK) || job == JOB(UNSEAL) || job == JOB(ERASE)) {
            return cycles[job == JOB(UNSEAL) ? job : JOB(ERASE)];
        }
        return cycles[job] + (std::exchange(tested_, true) ? 0 : START_UP_CYCLES);
    }

    unsigned perform(unsigned job) {
        switch (job) {
        case JOB(ERASE):
            return CODE(OK);
        case JOB(GENERATE):
            key_ = random_scalar();
            return CODE(OK);
        case JOB(IMPORT):
            return (key_ = scalar(in_[0])) ? CODE(OK) : CODE(BAD_KEY);
        case JOB(UNSEAL):
            key_ = scalar(in_[1]);
            return key_ && in_[0] == tag(in_[1]) && in_[2] == Bytes{} ? CODE(OK) : CODE(BAD_SEAL);
        case JOB(SIGN_KNOWN):
            return (key_ = scalar(in_[2])) ? sign(scalar(in_[1])) : CODE(BAD_KEY);
        default:
            break;
        }
        if (!key_) {
            return CODE(NO_KEY);
        }
        if (job == JOB(SIGN)) {
            return sign(random_scalar());
        }
        if (job == JOB(SEAL)) {
            out_ = {tag(little(key_)), little(key_)};
        } else {
            const auto [x, y] = times_generator(key_);
            out_ = {little(x), little(y)};
        }
        return CODE(OK);
    }

    unsigned sign(const Number &nonce) {
        if (!nonce) {
            return CODE(BAD_NONCE);
        }
        const Owned<BN_CTX> context(BN_CTX_new());
        const auto [x, y] = times_generator(nonce);
        const Number r(BN_new()), s(BN_new()), other(BN_new());
        BN_nnmod(r, x, order(), context);
        BN_mul(s, r, key_, context);
        BN_add(s, s, Number(BN_lebin2bn(in_[0].data(), BYTES, nullptr)));
        BN_mod_mul(s, s, BN_mod_inverse(other, nonce, order(), context), order(), context);
        if (BN_is_zero(r) || BN_is_zero(s)) {
            return CODE(BAD_NONCE);
        }
        BN_sub(other, order(), s);
        const bool high = BN_cmp(other, s) < 0;
        recovery_ = (BN_is_odd(y) ^ high) | (BN_cmp(r, x) != 0) << 1;
        out_ = {little(r), little(high ? other : s)};
        return CODE(OK);
    }

    const BIGNUM *order() const {
        return EC_GROUP_get0_order(group_);
    }

    static Bytes little(const BIGNUM *value) {
        Bytes out;
        BN_bn2lebinpad(value, out.data(), BYTES);
        return out;
    }

    // Empty if it is out of range.
    Number scalar(const Bytes &from) const {
        Number value(BN_lebin2bn(from.data(), BYTES, nullptr));
        return !BN_is_zero(value) && BN_cmp(value, order()) < 0 ? std::move(value) : Number();
    }

    Number random_scalar() {
        Number drawn;
        for (Bytes raw; !drawn; drawn = scalar(raw)) {
            std::generate(raw.begin(), raw.end(), std::ref(random_));
        }
        return drawn;
    }

    std::pair<Number, Number> times_generator(const BIGNUM *factor) const {
        uint8_t xy[2 * BYTES];
        multiply(xy, group_, factor, nullptr, nullptr);
        return {number(xy), number(xy + BYTES)};
    }

    Bytes tag(Bytes key) const {
        SHA256(key.data(), key.size(), key.data());
        key[0] ^= p256_;
        return key;
    }

    sc_core::sc_event started_;
    std::mt19937 random_;
    std::array<Bytes, 3> in_{}, out_{};
    Group group_;
    Number key_;
    uint32_t command_ = 0, status_ = 0, recovery_ = 0;
    bool busy_ = false, commanded_ = false, tested_ = false, p256_ = false;
};

} // namespace

SIGMOTE_MODEL(Signer)
