#include "base/config.h"
#include "crypto/hash/keccak.h"
#include "crypto/hash/many/engine.h"
#include "crypto/hash/sha256.h"
#include "crypto/hash/sha2_round.h"

size_t sigmote_keccak256_pad(uint8_t tail[MANY_MAX_TAIL], const sigmote_hash_message *message) {
    size_t rest = message->size % KECCAK256_RATE;
    clear_bytes(tail, KECCAK256_RATE);
    if (rest > 0) {
        copy_bytes(tail, message->data + message->size - rest, rest);
    }
    tail[rest] = PADDING_KECCAK;
    tail[KECCAK256_RATE - 1] |= 0x80;
    return 1;
}

size_t sigmote_sha256_pad(uint8_t tail[MANY_MAX_TAIL], const sigmote_hash_message *message) {
    return sha2_pad(tail, 64, message->data, message->size);
}

static const many_engine *keccak256_engine(sigmote_cpu cpu, size_t count) {
#if SIGMOTE_X86_64
    if (cpu & SIGMOTE_CPU_AVX512 && count > 1) {
        return &sigmote_keccak256_many_avx512;
    }
    if (cpu & SIGMOTE_CPU_AVX2 && count > 1) {
        return &sigmote_keccak256_many_avx2;
    }
#endif
    (void)cpu, (void)count;
    return NULL;
}

static const many_engine *sha256_engine(sigmote_cpu cpu, size_t count) {
#if SIGMOTE_X86_64
    /* Half-empty vectors lose to the SHA extensions. */
    if (cpu & SIGMOTE_CPU_AVX512 && count >= (cpu & SIGMOTE_CPU_SHA ? 16 : 2)) {
        return &sigmote_sha256_many_avx512;
    }
    if (cpu & SIGMOTE_CPU_SHA && count > 1) {
        return &sigmote_sha256_many_shani_pair;
    }
    if (cpu & SIGMOTE_CPU_AVX2 && count > 1) {
        return &sigmote_sha256_many_avx2;
    }
#endif
    (void)cpu, (void)count;
    return NULL;
}

void sigmote_keccak256_many(sigmote_cpu cpu, uint8_t *out, const sigmote_hash_message *messages,
                            size_t count) {
    const many_engine *engine = keccak256_engine(cpu, count);
    if (engine != NULL) {
        sigmote_hash_many_run(engine, cpu, out, messages, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        sigmote_keccak_context context;
        sigmote_keccak256_init(&context);
        context.cpu = cpu;
        sigmote_keccak256_update(&context, messages[i].data, messages[i].size);
        sigmote_keccak256_final(&context, out + MANY_DIGEST * i);
    }
}

void sigmote_sha256_many(sigmote_cpu cpu, uint8_t *out, const sigmote_hash_message *messages,
                         size_t count) {
    const many_engine *engine = sha256_engine(cpu, count);
    if (engine != NULL) {
        sigmote_hash_many_run(engine, cpu, out, messages, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        sigmote_sha256_context context;
        sigmote_sha256_init(&context);
        context.cpu = cpu;
        sigmote_sha256_update(&context, messages[i].data, messages[i].size);
        sigmote_sha256_final(&context, out + MANY_DIGEST * i);
    }
}
