#include "crypto/hash/sha256.h"
#include "base/bytes.h"
#include "base/config.h"
#include "crypto/hash/arm/arm.h"
#include "crypto/hash/sha2_round.h"
#include "crypto/hash/x86_64/sha2_avx2.h"

enum { BLOCK = 64, LENGTH_FIELD = 8 };

const uint32_t sigmote_sha256_iv[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

static const uint32_t sha224_iv[8] = {
    0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939, 0xffc00b31, 0x68581511, 0x64f98fa7, 0xbefa4fa4,
};

const uint32_t sigmote_sha256_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

#if SIGMOTE_ARM || SIGMOTE_THUMB1 || SIGMOTE_AARCH64
static void compress(uint32_t state[8], const uint8_t *block) {
    sigmote_sha256_compress_arm(state, block, sigmote_sha256_constants);
}
#elif SIGMOTE_XTENSA
static void compress(uint32_t state[8], const uint8_t *block) {
    sigmote_sha256_compress_xtensa(state, block, sigmote_sha256_constants);
}
#elif SIGMOTE_RV32 && !SIGMOTE_TINY
#define compress sigmote_sha256_compress_rv32
#else
static void compress(uint32_t state[8], const uint8_t *block) {
    uint32_t w[16];
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (size_t i = 0; i < 64; i++) {
        if (i < 16) {
            w[i] = load_be32(block + 4 * i);
        } else {
            w[i % 16] += SHA256_S0(w[(i + 1) % 16]) + w[(i + 9) % 16] + SHA256_S1(w[(i + 14) % 16]);
        }
        uint32_t t =
            h + SHA256_E1(e) + SHA2_CHOOSE(e, f, g) + sigmote_sha256_constants[i] + w[i % 16];
        uint32_t u = SHA256_E0(a) + SHA2_MAJORITY(a, b, c);
        h = g, g = f, f = e, e = d + t;
        d = c, c = b, b = a, a = t + u;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
    sigmote_wipe(w, sizeof w);
}
#endif

void sigmote_sha256_blocks(sigmote_cpu cpu, uint32_t state[8], const uint8_t *data, size_t count) {
#if SIGMOTE_X86_64
    if (cpu & SIGMOTE_CPU_SHA) {
        sigmote_sha256_blocks_shani(state, data, count);
        return;
    }
#elif SIGMOTE_AARCH64
    if (cpu & SIGMOTE_CPU_SHA) {
        sigmote_sha256_blocks_armv8(state, data, count);
        return;
    }
#endif
#if SHA2_AVX2
    if (runs_sha2_avx2(cpu)) {
        sigmote_sha256_blocks_avx2(state, data, count);
        return;
    }
#endif
    (void)cpu;
    for (; count > 0; count--, data += BLOCK) {
        compress(state, data);
    }
}

static void start(sigmote_sha256_context *context, const uint32_t iv[8]) {
    memcpy(context->state, iv, sizeof context->state);
    context->size = 0;
    context->cpu = sigmote_cpu_detect();
}

void sigmote_sha256_init(sigmote_sha256_context *context) {
    start(context, sigmote_sha256_iv);
}

void sigmote_sha224_init(sigmote_sha256_context *context) {
    start(context, sha224_iv);
}

void sigmote_sha256_update(sigmote_sha256_context *context, const void *data, size_t size) {
    const uint8_t *in = data;
    size_t used = (size_t)(context->size % BLOCK);
    context->size += size;
    if (used > 0 && size >= BLOCK - used) {
        copy_bytes(context->block + used, in, BLOCK - used);
        sigmote_sha256_blocks(context->cpu, context->state, context->block, 1);
        in += BLOCK - used;
        size -= BLOCK - used;
        used = 0;
    }
    if (size >= BLOCK) {
        sigmote_sha256_blocks(context->cpu, context->state, in, size / BLOCK);
        in += size - size % BLOCK;
        size %= BLOCK;
    }
    copy_bytes(context->block + used, in, size);
}

static void finish(sigmote_sha256_context *context, uint8_t *out, size_t words) {
    size_t used = (size_t)(context->size % BLOCK);
    context->block[used++] = 0x80;
    clear_bytes(context->block + used, BLOCK - used);
    if (used > BLOCK - LENGTH_FIELD) {
        sigmote_sha256_blocks(context->cpu, context->state, context->block, 1);
        clear_bytes(context->block, BLOCK);
    }
    store_be64(context->block + BLOCK - 8, context->size * 8);
    sigmote_sha256_blocks(context->cpu, context->state, context->block, 1);
    for (size_t i = 0; i < words; i++) {
        store_be32(out + 4 * i, context->state[i]);
    }
    sigmote_wipe(context, sizeof *context);
}

void sigmote_sha256_final(sigmote_sha256_context *context, uint8_t out[32]) {
    finish(context, out, 8);
}

void sigmote_sha224_final(sigmote_sha256_context *context, uint8_t out[28]) {
    finish(context, out, 7);
}

void sigmote_sha256(uint8_t out[32], const void *data, size_t size) {
#if SIGMOTE_X86_64
    if (sigmote_cpu_detect() & SIGMOTE_CPU_SHA) {
        sigmote_sha256_shani(out, data, size);
        return;
    }
#endif
#if SHA2_AVX2
    if (runs_sha2_avx2(sigmote_cpu_detect())) {
        sigmote_sha256_avx2(out, data, size);
        return;
    }
#endif
    sigmote_sha256_context context;
    sigmote_sha256_init(&context);
    sigmote_sha256_update(&context, data, size);
    sigmote_sha256_final(&context, out);
}

static sigmote_status write_hash(sigmote_sink *sink, const uint8_t *data, size_t size) {
    sigmote_sha256_update(sink->context, data, size);
    return SIGMOTE_OK;
}

sigmote_sink sigmote_sha256_sink(sigmote_sha256_context *context) {
    return (sigmote_sink){.write = write_hash, .context = context};
}
