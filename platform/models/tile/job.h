// One job of the fast tile: what docs/hardware/tile.md says that each operation does.
#ifndef PLATFORM_TILE_JOB_H
#define PLATFORM_TILE_JOB_H

#include "check.h"
#include "primitives.h"
#include "timing.h"

namespace sigmote::tile {

// Ends a job with that status.
struct Refusal {
    unsigned code;
};

inline void require(bool holds, unsigned code) {
    if (!holds) {
        throw Refusal{code};
    }
}

struct Slot {
    uint8_t purpose = 0, algorithm = 0, key_size = 0, privileged = 0;
    Bytes key; // Padded to 64 bytes

    Bytes header() const {
        return Bytes{purpose, algorithm, key_size, privileged, 1} + Bytes(11);
    }
};

// Where a job's bytes come from and go, and what it waits for.
class Surroundings {
  public:
    virtual ~Surroundings() = default;
    virtual Bytes take(uint32_t address, size_t size, bool listed = false) = 0;
    virtual void give(uint32_t address, Bytes bytes, bool listed = false) = 0;
    virtual void occupy(Unit unit, double cycles) = 0;
    // The generator updates its state after the last byte, which hides `meanwhile` cycles.
    virtual Bytes random(size_t size, double meanwhile = 0) = 0;

    double latency = 0; // Of the memory, in cycles
    size_t pieces = 0;  // Of the last input
};

class Job {
  public:
    Job(const Descriptor &job, bool privileged, Slot (&slots)[SLOTS], Surroundings &around)
        : job_(job), privileged_(privileged), slot_(slots[job.slot % SLOTS]), around_(around) {
    }

    void run() {
        if (has(FLAG(SLOT)) || job_.op == OP(KEY_WRAP)) {
            open_slot();
        }
        switch (job_.op) {
        case OP(HASH):
        case OP(HMAC):
            return hash();
        case OP(AES):
            return cipher();
        case OP(RANDOM):
            return around_.give(job_.destination,
                                around_.random(job_.size, around_.latency + timing::WRITE),
                                has(FLAG(DESTINATION_LIST)));
        case OP(SIGN):
        case OP(VERIFY):
            return signature();
        case OP(PUBLIC_KEY):
            return around_.give(job_.result, public_key(key()));
        case OP(MULTIPLY):
            return multiply();
        case OP(KEY_LOAD):
        case OP(KEY_GENERATE):
            return new_key();
        case OP(KEY_ERASE):
            around_.occupy(VAULT, timing::ERASE_KEY);
            require(privileged_ || !slot_.privileged, CODE(PRIVILEGE));
            slot_ = {};
            return;
        case OP(KEY_WRAP):
            around_.occupy(VAULT, timing::READ_ROOT + timing::GIVE_HEADER);
            return around_.give(job_.result, sealed_.header() + wrap(root(), sealed_.key));
        default:
            return unwrap_key();
        }
    }

  private:
    bool has(unsigned flag) const {
        return job_.flags & flag;
    }

    static Bytes root() {
        return {ROOT_SECRET, ROOT_SECRET + 32};
    }

    void open_slot() {
        around_.occupy(VAULT, timing::READ_KEY);
        sealed_ = slot_;
        require(privileged_ || !sealed_.privileged, CODE(PRIVILEGE));
        require(sealed_.purpose != 0, CODE(SLOT_EMPTY));
        bool serves = job_.op == OP(PUBLIC_KEY) ? among(sealed_.purpose, {OP(SIGN), OP(MULTIPLY)})
                                                : sealed_.purpose == job_.op;
        require(job_.op == OP(KEY_WRAP) || (serves && sealed_.algorithm == job_.algorithm),
                CODE(PURPOSE));
    }

    Bytes key() {
        return has(FLAG(SLOT)) ? slice(sealed_.key, 0, sealed_.key_size)
                               : around_.take(job_.key, job_.key_size);
    }

    Bytes source() {
        return around_.take(job_.source, job_.size, has(FLAG(SOURCE_LIST)));
    }

    Bytes wrap(const Bytes &under, Bytes secret) {
        Bytes iv = around_.random(16);
        around_.occupy(AES, timing::wrap(secret.size(), around_.latency));
        Bytes tag = Aes(under, false).gcm(secret, iv, sealed_.header());
        return iv + secret + tag;
    }

    Bytes unwrap(const Bytes &under, uint32_t address, size_t size) {
        Bytes iv = around_.take(address, 16), secret = around_.take(address + 16, size);
        Bytes tag = around_.take(address + 16 + size, 16);
        around_.occupy(AES, timing::unwrap(size, around_.latency));
        require(Aes(under, true).gcm(secret, iv, sealed_.header()) == tag, CODE(TAG));
        return secret;
    }

    void hash() {
        unsigned algorithm = job_.algorithm - 1;
        bool keyed = job_.op == OP(HMAC), saving = has(FLAG(SAVE));
        Hash state(algorithm);
        Bytes secret = keyed ? key() : Bytes(), under;
        if (has(FLAG(SLOT)) && (saving || has(FLAG(RESTORE)))) {
            around_.occupy(HASH, timing::STATE_KEY);
            under = Hash(SHA256).finish(sealed_.header() + sealed_.key);
        }
        if (has(FLAG(RESTORE))) {
            state.restore(under.empty() ? around_.take(job_.iv, state.state_size())
                                        : unwrap(under, job_.iv, state.state_size()));
        } else if (keyed) {
            state.begin_hmac(secret);
        }
        Bytes message = source();
        around_.occupy(HASH, timing::hash(job_, secret.size(), state.state_size(), around_.pieces,
                                          around_.latency));
        if (saving) {
            require(job_.size % hashing::BLOCK_BYTES[algorithm] == 0, CODE(BAD_DESCRIPTOR));
            Bytes saved = state.absorb(message).save();
            around_.give(job_.result, under.empty() ? saved : wrap(under, saved));
        } else {
            around_.give(job_.result,
                         keyed ? state.finish_hmac(secret, message) : state.finish(message));
        }
    }

    void cipher() {
        unsigned mode = job_.algorithm;
        Bytes secret = key();
        Bytes iv = around_.take(job_.iv, among(mode, {MODE(ECB), MODE(CMAC)}) ? 0 : job_.iv_size);
        Bytes aad = around_.take(job_.aad, job_.aad_size, has(FLAG(AAD_LIST)));
        Bytes data = source(), tag;
        size_t key_size = secret.size() / (mode == MODE(XTS) ? 2 : 1);
        Aes aes(slice(secret, 0, key_size), has(FLAG(DECRYPT)));
        switch (mode) {
        case MODE(ECB):
            aes.ecb(data.data(), data.size());
            break;
        case MODE(CBC):
            aes.cbc(data, iv);
            break;
        case MODE(CTR):
            aes.ctr(data, iv);
            break;
        case MODE(CMAC):
            tag = aes.cmac(std::exchange(data, {}));
            break;
        case MODE(CCM):
            tag = aes.ccm(data, iv, aad, job_.tag_size);
            break;
        case MODE(GCM):
            tag = aes.gcm(data, iv, aad);
            break;
        default:
            Aes(slice(secret, key_size, key_size), false).ecb(iv.data(), iv.size());
            aes.xts(data, iv);
        }
        tag.resize(tag.empty() ? 0 : job_.tag_size);
        bool forged = has(FLAG(DECRYPT)) && around_.take(job_.result, tag.size()) != tag;
        around_.occupy(AES, timing::aes(job_, key_size, around_.latency));
        around_.give(job_.destination, data, has(FLAG(DESTINATION_LIST)));
        require(!forged, CODE(TAG));
        around_.give(job_.result, has(FLAG(SAVE)) ? iv : has(FLAG(DECRYPT)) ? Bytes() : tag);
    }

    // What the RTL blinds with. Here it only takes its time.
    void draw_mask() {
        around_.random(32);
    }

    void signature() {
        Ecdsa curve(job_.algorithm);
        Bytes given = key(), iv = around_.take(job_.iv, job_.iv_size), digest = source();
        if (job_.hash != 0) {
            around_.occupy(HASH, timing::digest(job_.hash - 1, digest.size()));
            digest = Hash(job_.hash - 1).finish(digest);
        }
        if (job_.op == OP(VERIFY)) {
            around_.occupy(ECC, timing::VERIFY);
            curves::Point point = curves::point(curve.group, given.data());
            require(point != nullptr, CODE(BAD_POINT));
            return require(curve.verify(point, digest, iv), CODE(BAD_SIGNATURE));
        }
        around_.occupy(HASH, has(FLAG(NONCE)) ? 0 : timing::NONCE);
        draw_mask();
        around_.occupy(ECC, timing::SIGN);
        require(curve.in_range(given.data()), CODE(BAD_KEY));
        auto result = has(FLAG(NONCE)) ? curve.sign(given, digest, iv) : curve.sign(given, digest);
        require(result.has_value(), CODE(BAD_KEY));
        around_.give(job_.result, *result);
    }

    Bytes public_key(const Bytes &secret) {
        Ecdsa curve(job_.algorithm);
        draw_mask();
        around_.occupy(ECC, timing::PUBLIC_KEY);
        require(curve.in_range(secret.data()), CODE(BAD_KEY));
        return curve.public_key(secret);
    }

    void multiply() {
        Bytes scalar = key(), input = source(), xy(64);
        bool custom = job_.algorithm == SIGMOTE_TILE_CURVE_CUSTOM;
        Ecdsa named(job_.algorithm);
        if (!custom) {
            draw_mask();
        }
        around_.occupy(ECC, custom ? timing::MULTIPLY_ON_ANY_CURVE : timing::MULTIPLY);
        require(custom || named.in_range(scalar.data()), CODE(BAD_KEY));
        curves::Group own = custom ? curves::group(input.data()) : curves::Group();
        const EC_GROUP *group = custom ? own.get() : named.group.get();
        require(group != nullptr, CODE(BAD_POINT));
        curves::Point point = curves::point(group, &input.end()[-64]);
        require(point &&
                    curves::multiply(xy.data(), group, nullptr, point, curves::number(&scalar[0])),
                CODE(BAD_POINT));
        around_.give(job_.result, xy);
    }

    void new_key() {
        bool on_curve = among(job_.purpose, {OP(SIGN), OP(MULTIPLY)});
        Bytes secret;
        do {
            secret = job_.op == OP(KEY_LOAD) ? key() : around_.random(job_.key_size);
        } while (job_.op == OP(KEY_GENERATE) && on_curve &&
                 !Ecdsa(job_.algorithm).in_range(secret.data()));
        if (on_curve) {
            public_key(secret);
        }
        secret.resize(SIGMOTE_TILE_MAX_KEY);
        store({job_.purpose, job_.algorithm, job_.key_size, has(FLAG(PRIVILEGED)), secret});
    }

    void unwrap_key() {
        around_.occupy(VAULT, timing::READ_ROOT);
        Bytes header = around_.take(job_.source, 16);
        sealed_ = {header[0], header[1], header[2], uint8_t(header[3] & 1), {}};
        require(header == sealed_.header(), CODE(TAG));
        sealed_.key = unwrap(root(), job_.source + 16, SIGMOTE_TILE_MAX_KEY);
        store(sealed_);
    }

    void store(const Slot &filled) {
        around_.occupy(VAULT, timing::STORE_KEY);
        require(privileged_ || !(slot_.privileged || filled.privileged), CODE(PRIVILEGE));
        require(slot_.purpose == 0, CODE(SLOT_FULL));
        slot_ = filled;
    }

    const Descriptor job_;
    const bool privileged_;
    Slot &slot_;
    Surroundings &around_;
    Slot sealed_;
};

} // namespace sigmote::tile

#endif
