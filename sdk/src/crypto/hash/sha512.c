#include "crypto/hash/sha512.h"
#include "base/bytes.h"
#include "base/secret.h"
#include "crypto/hash/sha2_round.h"
#include "crypto/hash/x86_64/sha2_avx2.h"

enum { BLOCK = 128, LENGTH_FIELD = 16 };

const uint64_t sigmote_sha512_iv[8] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};

static const uint64_t sha384_iv[8] = {
    0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939,
    0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4,
};

const uint64_t sigmote_sha512_constants[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
};

#define ADD3(a, b, c) secret_add64(secret_add64(a, b), c)

static void compress(uint64_t state[8], const uint8_t *block) {
    uint64_t w[16];
    uint64_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint64_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (size_t i = 0; i < 80; i++) {
        if (i < 16) {
            w[i] = load_be64(block + 8 * i);
        } else {
            uint64_t more =
                ADD3(SHA512_S0(w[(i + 1) % 16]), w[(i + 9) % 16], SHA512_S1(w[(i + 14) % 16]));
            w[i % 16] = secret_add64(w[i % 16], more);
        }
        uint64_t t = ADD3(ADD3(h, SHA512_E1(e), SHA2_CHOOSE(e, f, g)), sigmote_sha512_constants[i],
                          w[i % 16]);
        uint64_t u = secret_add64(SHA512_E0(a), SHA2_MAJORITY(a, b, c));
        h = g, g = f, f = e, e = secret_add64(d, t);
        d = c, c = b, b = a, a = secret_add64(t, u);
    }
    state[0] = secret_add64(state[0], a), state[1] = secret_add64(state[1], b);
    state[2] = secret_add64(state[2], c), state[3] = secret_add64(state[3], d);
    state[4] = secret_add64(state[4], e), state[5] = secret_add64(state[5], f);
    state[6] = secret_add64(state[6], g), state[7] = secret_add64(state[7], h);
    sigmote_wipe(w, sizeof w);
}

static void blocks(sigmote_cpu cpu, uint64_t state[8], const uint8_t *data, size_t count) {
#if SHA2_AVX2
    if (runs_sha2_avx2(cpu)) {
        sigmote_sha512_blocks_avx2(state, data, count);
        return;
    }
#endif
    (void)cpu;
    for (; count > 0; count--, data += BLOCK) {
        compress(state, data);
    }
}

static void start(sigmote_sha512_context *context, const uint64_t iv[8]) {
    memcpy(context->state, iv, sizeof context->state);
    context->size = 0;
    context->cpu = sigmote_cpu_detect();
}

void sigmote_sha512_init(sigmote_sha512_context *context) {
    start(context, sigmote_sha512_iv);
}

void sigmote_sha384_init(sigmote_sha512_context *context) {
    start(context, sha384_iv);
}

void sigmote_sha512_update(sigmote_sha512_context *context, const void *data, size_t size) {
    const uint8_t *in = data;
    size_t used = (size_t)(context->size % BLOCK);
    context->size += size;
    if (used > 0 && size >= BLOCK - used) {
        copy_bytes(context->block + used, in, BLOCK - used);
        blocks(context->cpu, context->state, context->block, 1);
        in += BLOCK - used;
        size -= BLOCK - used;
        used = 0;
    }
    if (size >= BLOCK) {
        blocks(context->cpu, context->state, in, size / BLOCK);
        in += size - size % BLOCK;
        size %= BLOCK;
    }
    copy_bytes(context->block + used, in, size);
}

static void finish(sigmote_sha512_context *context, uint8_t *out, size_t words) {
    size_t used = (size_t)(context->size % BLOCK);
    context->block[used++] = 0x80;
    clear_bytes(context->block + used, BLOCK - used);
    if (used > BLOCK - LENGTH_FIELD) {
        blocks(context->cpu, context->state, context->block, 1);
        clear_bytes(context->block, BLOCK);
    }
    store_be64(context->block + BLOCK - 8, context->size * 8);
    blocks(context->cpu, context->state, context->block, 1);
    for (size_t i = 0; i < words; i++) {
        store_be64(out + 8 * i, context->state[i]);
    }
    sigmote_wipe(context, sizeof *context);
}

void sigmote_sha512_final(sigmote_sha512_context *context, uint8_t out[64]) {
    finish(context, out, 8);
}

void sigmote_sha384_final(sigmote_sha512_context *context, uint8_t out[48]) {
    finish(context, out, 6);
}

void sigmote_sha512(uint8_t out[64], const void *data, size_t size) {
#if SHA2_AVX2
    if (runs_sha2_avx2(sigmote_cpu_detect())) {
        sigmote_sha512_avx2(out, data, size);
        return;
    }
#endif
    sigmote_sha512_context context;
    sigmote_sha512_init(&context);
    sigmote_sha512_update(&context, data, size);
    sigmote_sha512_final(&context, out);
}

static sigmote_status write_hash(sigmote_sink *sink, const uint8_t *data, size_t size) {
    sigmote_sha512_update(sink->context, data, size);
    return SIGMOTE_OK;
}

sigmote_sink sigmote_sha512_sink(sigmote_sha512_context *context) {
    return (sigmote_sink){.write = write_hash, .context = context};
}
