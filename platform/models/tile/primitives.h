// The mathematics of the tile's units, without their time.
#ifndef PLATFORM_TILE_PRIMITIVES_H
#define PLATFORM_TILE_PRIMITIVES_H

#include "../hashing.h"

#include "../curves.h"
#include "common.h"
#include <algorithm>
#include <openssl/aes.h>
#include <openssl/cmac.h>
#include <openssl/modes.h>
#include <optional>
#include <sigmote/tile_regs.h>
#include <utility>

namespace sigmote::tile {

inline Bytes operator+(Bytes left, const Bytes &right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

inline Bytes slice(const Bytes &bytes, size_t from, size_t size) {
    return {bytes.begin() + from, bytes.begin() + from + size};
}

// `algorithm` counts from 0, as in hashing.h.
class Hash {
  public:
    explicit Hash(unsigned algorithm)
        : algorithm_(algorithm), block_(hashing::BLOCK_BYTES[algorithm]) {
        hashing::start(algorithm, state_.data());
    }

    size_t state_size() const {
        return is_sponge() ? hashing::SPONGE_BYTES : block_ / 2 + 16;
    }

    void restore(const Bytes &saved) {
        std::copy(saved.begin(), saved.end(), state_.begin());
        if (!is_sponge()) {
            std::memcpy(&count_, &saved[block_ / 2], sizeof count_);
        }
    }

    // Takes the whole blocks.
    Hash &absorb(const Bytes &data) {
        for (size_t at = 0; at + block_ <= data.size(); at += block_, count_ += block_) {
            hashing::compress(algorithm_, state_.data(), &data[at]);
        }
        return *this;
    }

    Bytes save() const {
        Bytes saved = slice(state_, 0, state_size());
        if (!is_sponge()) {
            std::fill(saved.end() - 16, saved.end(), 0);
            std::memcpy(&saved[block_ / 2], &count_, sizeof count_);
        }
        return saved;
    }

    Bytes finish(const Bytes &data) {
        absorb(data);
        Bytes tail(data.end() - data.size() % block_, data.end());
        uint64_t bits = 8 * (count_ + tail.size());
        tail.push_back(!is_sponge() ? 0x80 : algorithm_ == hashing::KECCAK256 ? 0x01 : 0x06);
        tail.resize(is_sponge() || tail.size() + block_ / 8 <= block_ ? block_ : 2 * block_);
        for (unsigned i = 0; i < 8; i++) {
            tail.rbegin()[i] |= is_sponge() ? (i == 0) << 7 : bits >> 8 * i;
        }
        absorb(tail);
        return slice(state_, 0, hashing::DIGEST_BYTES[algorithm_]);
    }

    Bytes padded_key(const Bytes &key, uint8_t pad) const {
        Bytes block = key.size() > block_ ? Hash(algorithm_).finish(key) : key;
        block.resize(block_);
        std::for_each(block.begin(), block.end(), [pad](uint8_t &byte) { byte ^= pad; });
        return block;
    }

    Hash &begin_hmac(const Bytes &key) {
        return absorb(padded_key(key, 0x36));
    }

    Bytes finish_hmac(const Bytes &key, const Bytes &data) {
        return Hash(algorithm_).finish(padded_key(key, 0x5c) + finish(data));
    }

  private:
    bool is_sponge() const {
        return algorithm_ >= hashing::FIRST_SPONGE;
    }

    unsigned algorithm_;
    size_t block_;
    Bytes state_ = Bytes(hashing::SPONGE_BYTES);
    uint64_t count_ = 0;
};

constexpr unsigned SHA256 = SIGMOTE_TILE_HASH_SHA256 - 1;

// Each mode changes `data` in place. Lengths have been checked.
class Aes {
  public:
    Aes(const Bytes &key, bool decrypt) : key_(key), decrypt_(decrypt) {
        AES_set_encrypt_key(key.data(), 8 * key.size(), &forward_);
        AES_set_decrypt_key(key.data(), 8 * key.size(), &backward_);
    }

    void ecb(uint8_t *data, size_t size) const {
        for (size_t at = 0; at < size; at += AES_BLOCK_SIZE) {
            AES_ecb_encrypt(data + at, data + at, decrypt_ ? &backward_ : &forward_, !decrypt_);
        }
    }

    void cbc(Bytes &data, Bytes &iv) const {
        AES_cbc_encrypt(data.data(), data.data(), data.size(), decrypt_ ? &backward_ : &forward_,
                        iv.data(), !decrypt_);
    }

    void ctr(Bytes &data, Bytes &counter) const {
        uint8_t stream[AES_BLOCK_SIZE];
        unsigned used = 0;
        CRYPTO_ctr128_encrypt(data.data(), data.data(), data.size(), &forward_, counter.data(),
                              stream, &used, encrypt_block);
    }

    Bytes cmac(const Bytes &data) const {
        Bytes tag(AES_BLOCK_SIZE);
        size_t size;
        CMAC_CTX *context = CMAC_CTX_new();
        CMAC_Init(context, key_.data(), key_.size(),
                  key_.size() == 16 ? EVP_aes_128_cbc() : EVP_aes_256_cbc(), nullptr);
        CMAC_Update(context, data.data(), data.size());
        CMAC_Final(context, tag.data(), &size);
        CMAC_CTX_free(context);
        return tag;
    }

    Bytes gcm(Bytes &data, const Bytes &iv, const Bytes &aad) {
        Bytes tag(AES_BLOCK_SIZE);
        GCM128_CONTEXT *context = CRYPTO_gcm128_new(&forward_, encrypt_block);
        CRYPTO_gcm128_setiv(context, iv.data(), iv.size());
        CRYPTO_gcm128_aad(context, aad.data(), aad.size());
        (decrypt_ ? CRYPTO_gcm128_decrypt : CRYPTO_gcm128_encrypt)(context, data.data(),
                                                                   data.data(), data.size());
        CRYPTO_gcm128_tag(context, tag.data(), tag.size());
        CRYPTO_gcm128_release(context);
        return tag;
    }

    // SP 800-38C, appendix A.
    Bytes ccm(Bytes &data, const Bytes &nonce, const Bytes &aad, unsigned tag_size) const {
        auto number = [](uint64_t value, size_t size) {
            Bytes bytes(size);
            std::generate(bytes.rbegin(), bytes.rend(),
                          [&] { return std::exchange(value, value >> 8); });
            return bytes;
        };
        auto padded = [](Bytes bytes) { return bytes.resize((bytes.size() + 15) & ~15), bytes; };
        size_t width = 15 - nonce.size();
        Bytes counter = number(width - 1, 1) + nonce + number(0, width), mask(AES_BLOCK_SIZE);
        ctr(mask, counter);
        Bytes other = data;
        ctr(other, counter);
        data.swap(other);

        Bytes all = number(!aad.empty() << 6 | (tag_size - 2) / 2 << 3 | (width - 1), 1) + nonce +
                    number(data.size(), width);
        if (!aad.empty()) {
            all = all + padded((aad.size() < 0xff00 ? number(aad.size(), 2)
                                                    : number(0xfffe00000000 | aad.size(), 6)) +
                               aad);
        }
        all = all + padded(decrypt_ ? data : other);
        Bytes tag(AES_BLOCK_SIZE);
        Aes(key_, false).cbc(all, tag);
        mix(tag.data(), mask);
        return tag;
    }

    // SP 800-38E. `tweak` is encrypted already.
    void xts(Bytes &data, Bytes tweak) const {
        auto block = [&](size_t at, const Bytes &with) {
            mix(&data[at], with);
            ecb(&data[at], AES_BLOCK_SIZE);
            mix(&data[at], with);
        };
        auto doubled = [](Bytes value) {
            uint8_t carry = value.back() >> 7 ? 0x87 : 0;
            for (uint8_t &byte : value) {
                byte = byte << 1 ^ std::exchange(carry, byte >> 7);
            }
            return value;
        };
        size_t rest = data.size() % AES_BLOCK_SIZE, at = 0;
        for (; at + (rest ? 2 : 1) * AES_BLOCK_SIZE <= data.size(); at += AES_BLOCK_SIZE) {
            block(at, std::exchange(tweak, doubled(tweak)));
        }
        if (rest) {
            block(at, decrypt_ ? doubled(tweak) : tweak);
            std::swap_ranges(&data[at], &data[at + rest], &data[at + AES_BLOCK_SIZE]);
            block(at, decrypt_ ? tweak : doubled(tweak));
        }
    }

  private:
    static void encrypt_block(const uint8_t *in, uint8_t *out, const void *key) {
        AES_encrypt(in, out, static_cast<const AES_KEY *>(key));
    }

    static void mix(uint8_t *block, const Bytes &with) {
        std::transform(with.begin(), with.end(), block, block, std::bit_xor());
    }

    Bytes key_;
    bool decrypt_;
    AES_KEY forward_, backward_;
};

class Ecdsa {
  public:
    explicit Ecdsa(unsigned curve)
        : group(EC_GROUP_new_by_curve_name(curve == SIGMOTE_TILE_CURVE_P256 ? NID_X9_62_prime256v1
                                                                            : NID_secp256k1)),
          order_(EC_GROUP_get0_order(group)) {
    }

    const curves::Group group;

    bool in_range(const uint8_t *scalar) const {
        curves::Number value = curves::number(scalar);
        return !BN_is_zero(value) && BN_cmp(value, order_) < 0;
    }

    Bytes public_key(const Bytes &key) const {
        Bytes xy(64);
        curves::multiply(xy.data(), group, curves::number(key.data()), nullptr, nullptr);
        return xy;
    }

    // r, low s and the recovery id; nothing if the nonce is unfit.
    std::optional<Bytes> sign(const Bytes &key, const Bytes &digest, const Bytes &nonce) const {
        if (!in_range(nonce.data())) {
            return {};
        }
        Bytes point = public_key(nonce);
        curves::Number r = curves::number(point.data()), s = curves::number(key.data());
        curves::Number inverse = curves::number(nonce.data()), negated(BN_new());
        uint8_t recovery = (point.back() & 1) | (BN_cmp(r, order_) >= 0) << 1;
        BN_nnmod(r, r, order_, context_);
        BN_mod_inverse(inverse, inverse, order_, context_);
        BN_mod_mul(s, s, r, order_, context_);
        BN_mod_add(s, s, curves::number(digest.data()), order_, context_);
        BN_mod_mul(s, s, inverse, order_, context_);
        if (BN_is_zero(r) || BN_is_zero(s)) {
            return {};
        }
        BN_sub(negated, order_, s);
        bool high = BN_cmp(s, negated) > 0;
        return bytes(r) + bytes(high ? negated : s) + Bytes{uint8_t(recovery ^ high)};
    }

    // RFC 6979, section 3.2.
    Bytes sign(const Bytes &key, const Bytes &digest) const {
        auto hmac = [](const Bytes &k, const Bytes &data) {
            return Hash(SHA256).begin_hmac(k).finish_hmac(k, data);
        };
        curves::Number reduced = curves::number(digest.data());
        BN_nnmod(reduced, reduced, order_, context_);
        Bytes k(32, 0), v(32, 1), seed = key + bytes(reduced);
        k = hmac(k, v + Bytes{0} + seed);
        v = hmac(k, v);
        for (k = hmac(k, v + Bytes{1} + seed);; k = hmac(k, v + Bytes{0})) {
            v = hmac(k, hmac(k, v));
            if (auto signature = sign(key, digest, v)) {
                return *signature;
            }
        }
    }

    bool verify(const EC_POINT *key, const Bytes &digest, const Bytes &signature) const {
        if (!in_range(&signature[0]) || !in_range(&signature[32])) {
            return false;
        }
        curves::Number r = curves::number(&signature[0]), w = curves::number(&signature[32]);
        curves::Number u = curves::number(digest.data()), v(BN_new());
        BN_mod_inverse(w, w, order_, context_);
        BN_mod_mul(u, u, w, order_, context_);
        BN_mod_mul(v, r, w, order_, context_);
        uint8_t xy[64];
        if (!curves::multiply(xy, group, u, key, v)) {
            return false;
        }
        BN_nnmod(u, curves::number(xy), order_, context_);
        return BN_cmp(u, r) == 0;
    }

  private:
    static Bytes bytes(const BIGNUM *value) {
        Bytes result(curves::BYTES);
        BN_bn2binpad(value, result.data(), result.size());
        return result;
    }

    const BIGNUM *order_;
    curves::Owned<BN_CTX> context_{BN_CTX_new()};
};

} // namespace sigmote::tile

#endif
