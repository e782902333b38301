// Compression functions over a state kept as bytes, as the accelerators keep it.
#ifndef PLATFORM_HASHING_H
#define PLATFORM_HASHING_H

#define OPENSSL_SUPPRESS_DEPRECATED // Only the old interface exposes SHA-2's state.
#include <cstdint>
#include <cstring>
#include <openssl/sha.h>

namespace sigmote::hashing {

// SHA-224, SHA-256, SHA-384, SHA-512, SHA-3 at its four sizes, and Keccak-256.
constexpr unsigned COUNT = 9, FIRST_WIDE = 2, FIRST_SPONGE = 4, KECCAK256 = 8;
constexpr unsigned BLOCK_BYTES[COUNT] = {64, 64, 128, 128, 144, 136, 104, 72, 136};
constexpr unsigned DIGEST_BYTES[COUNT] = {28, 32, 48, 64, 28, 32, 48, 64, 32};
constexpr unsigned SPONGE_BYTES = 200;

template <typename Word> void store(uint8_t *state, const Word (&words)[8]) {
    for (unsigned i = 0; i < sizeof words; i++) {
        state[i] = words[i / sizeof(Word)] >> 8 * (sizeof(Word) - 1 - i % sizeof(Word));
    }
}

template <typename Word> void load(Word (&words)[8], const uint8_t *state) {
    for (unsigned i = 0; i < sizeof words; i++) {
        words[i / sizeof(Word)] = words[i / sizeof(Word)] << 8 | state[i];
    }
}

// FIPS 202, section 3.2, with its constants computed as it defines them.
inline void keccak_f(uint64_t (&a)[25]) {
    auto rotate = [](uint64_t lane, unsigned by) { return lane << by % 64 | lane >> -by % 64; };
    uint8_t lfsr = 1;
    for (int round = 0; round < 24; round++) {
        uint64_t parity[5] = {}, b[25];
        for (int i = 0; i < 25; i++) {
            parity[i % 5] ^= a[i];
        }
        for (int i = 0; i < 25; i++) {
            a[i] ^= parity[(i + 4) % 5] ^ rotate(parity[(i + 1) % 5], 1);
        }
        b[0] = a[0];
        for (unsigned t = 0, x = 1, y = 0; t < 24; t++) {
            unsigned from = x + 5 * y, next = (2 * x + 3 * y) % 5;
            x = y, y = next;
            b[x + 5 * y] = rotate(a[from], (t + 1) * (t + 2) / 2);
        }
        for (int i = 0; i < 25; i++) {
            a[i] = b[i] ^ (~b[i / 5 * 5 + (i + 1) % 5] & b[i / 5 * 5 + (i + 2) % 5]);
        }
        for (int j = 0; j < 7; j++) {
            a[0] ^= uint64_t(lfsr & 1) << ((1 << j) - 1);
            lfsr = lfsr << 1 ^ (lfsr & 0x80 ? 0x71 : 0);
        }
    }
}

inline void start(unsigned algorithm, uint8_t *state) {
    std::memset(state, 0, SPONGE_BYTES);
    if (algorithm < FIRST_WIDE) {
        SHA256_CTX context;
        (algorithm % 2 ? SHA256_Init : SHA224_Init)(&context);
        store(state, context.h);
    } else if (algorithm < FIRST_SPONGE) {
        SHA512_CTX context;
        (algorithm % 2 ? SHA512_Init : SHA384_Init)(&context);
        store(state, context.h);
    }
}

inline void compress(unsigned algorithm, uint8_t *state, const uint8_t *block) {
    if (algorithm < FIRST_WIDE) {
        SHA256_CTX context{};
        load(context.h, state);
        SHA256_Transform(&context, block);
        store(state, context.h);
    } else if (algorithm < FIRST_SPONGE) {
        SHA512_CTX context{};
        load(context.h, state);
        SHA512_Transform(&context, block);
        store(state, context.h);
    } else {
        uint64_t lanes[25];
        for (unsigned i = 0; i < BLOCK_BYTES[algorithm]; i++) {
            state[i] ^= block[i];
        }
        std::memcpy(lanes, state, sizeof lanes);
        keccak_f(lanes);
        std::memcpy(state, lanes, sizeof lanes);
    }
}

} // namespace sigmote::hashing

#endif
