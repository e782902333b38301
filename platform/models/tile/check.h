// Whether a descriptor makes sense, as rtl/tile/tile_check.sv and the units judge it.
#ifndef PLATFORM_TILE_CHECK_H
#define PLATFORM_TILE_CHECK_H

#include <algorithm>
#include <sigmote/tile_descriptor.h>
#include <sigmote/tile_regs.h>

#define OP(name) SIGMOTE_TILE_OP_##name
#define MODE(name) SIGMOTE_TILE_MODE_##name
#define FLAG(name) SIGMOTE_TILE_FLAG_##name
#define CODE(name) SIGMOTE_TILE_CODE_##name

namespace sigmote::tile {

using Descriptor = sigmote_tile_descriptor;

constexpr unsigned SLOTS = 8;

inline bool among(unsigned value, std::initializer_list<unsigned> values) {
    return std::find(values.begin(), values.end(), value) != values.end();
}

inline bool within(unsigned value, unsigned low, unsigned high) {
    return low <= value && value <= high;
}

inline bool is_aead(const Descriptor &job) {
    return job.op == OP(AES) && among(job.algorithm, {MODE(CCM), MODE(GCM)});
}

inline bool is_new_key(const Descriptor &job) {
    return among(job.op, {OP(KEY_LOAD), OP(KEY_GENERATE)});
}

inline unsigned allowed_flags(const Descriptor &job) {
    switch (job.op) {
    case OP(HASH):
        return FLAG(RESTORE) | FLAG(SAVE) | FLAG(SOURCE_LIST);
    case OP(HMAC):
        return FLAG(RESTORE) | FLAG(SAVE) | FLAG(SOURCE_LIST) | FLAG(SLOT);
    case OP(AES):
        return FLAG(SLOT) | FLAG(DECRYPT) | FLAG(SOURCE_LIST) | FLAG(DESTINATION_LIST) |
               (is_aead(job) ? FLAG(AAD_LIST) : 0) |
               (among(job.algorithm, {MODE(CBC), MODE(CTR)}) ? FLAG(SAVE) : 0);
    case OP(RANDOM):
        return FLAG(DESTINATION_LIST);
    case OP(SIGN):
        return FLAG(SOURCE_LIST) | FLAG(SLOT) | FLAG(NONCE);
    case OP(VERIFY):
        return FLAG(SOURCE_LIST);
    case OP(PUBLIC_KEY):
    case OP(MULTIPLY):
        return FLAG(SLOT);
    default:
        return is_new_key(job) ? FLAG(PRIVILEGED) : 0;
    }
}

inline bool algorithm_fits(unsigned use, unsigned algorithm) {
    switch (use) {
    case OP(HASH):
    case OP(HMAC):
        return within(algorithm, SIGMOTE_TILE_HASH_SHA224, SIGMOTE_TILE_HASH_KECCAK256);
    case OP(AES):
        return within(algorithm, MODE(ECB), MODE(XTS));
    default:
        return among(algorithm, {SIGMOTE_TILE_CURVE_SECP256K1, SIGMOTE_TILE_CURVE_P256});
    }
}

inline bool key_fits(const Descriptor &job) {
    switch (is_new_key(job) ? job.purpose : job.op) {
    case OP(AES):
        return job.key_size == 32 || job.key_size == (job.algorithm == MODE(XTS) ? 64 : 16);
    case OP(SIGN):
    case OP(PUBLIC_KEY):
    case OP(MULTIPLY):
        return job.key_size == 32;
    case OP(VERIFY):
        return job.key_size == 64;
    case OP(HMAC):
        return !is_new_key(job) || (within(job.key_size, 1, SIGMOTE_TILE_MAX_KEY) &&
                                    (job.op == OP(KEY_LOAD) || job.key_size % 16 == 0));
    default:
        return true;
    }
}

inline bool mode_fits(const Descriptor &job) {
    bool whole_blocks = job.size != 0 && job.size % 16 == 0;
    switch (job.algorithm) {
    case MODE(ECB):
        return whole_blocks;
    case MODE(CBC):
        return whole_blocks && job.iv_size == 16;
    case MODE(CTR):
        return job.iv_size == 16;
    case MODE(CMAC):
        return job.tag_size >= 4;
    case MODE(CCM):
        return within(job.iv_size, 7, 13) && job.tag_size >= 4 && job.tag_size % 2 == 0 &&
               (job.iv_size < 13 || job.size <= 0xffff);
    case MODE(GCM):
        return job.iv_size != 0 && (among(job.tag_size, {4, 8}) || job.tag_size >= 12);
    default:
        return job.size >= 16 && job.iv_size == 16;
    }
}

inline bool fields_fit(const Descriptor &job) {
    bool known = algorithm_fits(job.op, job.algorithm);
    switch (job.op) {
    case OP(HASH):
    case OP(HMAC):
    case OP(PUBLIC_KEY):
        return known;
    case OP(AES):
        return known && job.tag_size <= 16 && mode_fits(job);
    case OP(RANDOM):
        return within(job.size, 1, 65536);
    case OP(SIGN):
    case OP(VERIFY):
        return known &&
               job.iv_size == (job.op == OP(VERIFY)      ? 64
                               : job.flags & FLAG(NONCE) ? 32
                                                         : 0) &&
               (job.hash == 0
                    ? job.size == 32
                    : among(job.hash, {SIGMOTE_TILE_HASH_SHA256, SIGMOTE_TILE_HASH_SHA3_256,
                                       SIGMOTE_TILE_HASH_KECCAK256}));
    case OP(MULTIPLY):
        return known ? job.size == 64
                     : job.algorithm == SIGMOTE_TILE_CURVE_CUSTOM && job.size == 160;
    case OP(KEY_LOAD):
    case OP(KEY_GENERATE):
        return among(job.purpose, {OP(HMAC), OP(AES), OP(SIGN), OP(MULTIPLY)}) &&
               algorithm_fits(job.purpose, job.algorithm);
    case OP(KEY_UNWRAP):
        return job.size == SIGMOTE_TILE_WRAPPED_KEY_SIZE;
    default:
        return among(job.op, {OP(KEY_ERASE), OP(KEY_WRAP)});
    }
}

inline unsigned check(const Descriptor &job, bool programmed_io) {
    constexpr unsigned lists = FLAG(SOURCE_LIST) | FLAG(DESTINATION_LIST) | FLAG(AAD_LIST);
    unsigned allowed = (allowed_flags(job) | FLAG(INTERRUPT)) & ~(programmed_io ? lists : 0);
    bool sealed = job.flags & FLAG(SLOT);
    if ((job.flags & ~allowed) || job.reserved[0] || job.reserved[1] || job.reserved[2] ||
        job.size > SIGMOTE_TILE_MAX_SIZE || job.slot >= SLOTS ||
        job.aad_size > (is_aead(job) ? SIGMOTE_TILE_MAX_SIZE : 0U) || !fields_fit(job) ||
        !(sealed || key_fits(job))) {
        return CODE(BAD_DESCRIPTOR);
    }
    bool callers_curve = job.op == OP(MULTIPLY) && job.algorithm == SIGMOTE_TILE_CURVE_CUSTOM;
    return sealed && (callers_curve || (job.flags & FLAG(NONCE))) ? CODE(PURPOSE) : CODE(OK);
}

} // namespace sigmote::tile

#endif
