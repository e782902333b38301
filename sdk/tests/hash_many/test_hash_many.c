/* Many messages at once give what each gives alone, on every engine. */
#include "crypto/hash/keccak.h"
#include "crypto/hash/many/engine.h"
#include "support/check.h"
#include <sigmote/hash.h>

enum { MOST = 50 };

extern const many_engine wide_keccak256, wide_sha256;

typedef void many_function(sigmote_cpu, uint8_t *, const sigmote_hash_message *, size_t);

static void wide_keccak256_many(sigmote_cpu cpu, uint8_t *out, const sigmote_hash_message *messages,
                                size_t count) {
    sigmote_hash_many_run(&wide_keccak256, cpu, out, messages, count);
}

static void wide_sha256_many(sigmote_cpu cpu, uint8_t *out, const sigmote_hash_message *messages,
                             size_t count) {
    sigmote_hash_many_run(&wide_sha256, cpu, out, messages, count);
}

static void check_many(many_function *many, const sigmote_hash_algorithm *single, sigmote_cpu cpu) {
    uint64_t seed = 1;
    for (size_t count = 0; count <= MOST; count++) {
        sigmote_hash_message messages[MOST];
        uint8_t expected[MOST][32], *out = malloc(32 * count + (count == 0));
        for (size_t i = 0; i < count; i++) {
            /* Now and then a long one, which outlasts the others. */
            size_t size = random_below(&seed, random_below(&seed, 12) == 0 ? 3000 : 280);
            uint8_t *data = size > 0 ? malloc(size) : NULL;
            random_fill(&seed, data, size);
            sigmote_hash_digest(single, expected[i], data, size);
            messages[i] = (sigmote_hash_message){data, size};
        }
        many(cpu, out, messages, count);
        for (size_t i = 0; i < count; i++) {
            CHECK_BYTES(out + 32 * i, expected[i], 32);
            free((void *)messages[i].data);
        }
        free(out);
    }
}

static void check_vector_permutation(void) {
#ifdef __x86_64__
    void wide_f1600(uint64_t lanes[25]);
    uint64_t plain[25] = {0}, vector[25] = {0};
    for (int i = 0; i < 10; i++) {
        sigmote_keccak_f1600(0, plain);
        wide_f1600(vector);
        CHECK_BYTES(vector, plain, sizeof plain);
    }
#endif
}

int main(void) {
    check_vector_permutation();
    const sigmote_cpu present = sigmote_cpu_detect();
    const sigmote_cpu sets[] = {0, SIGMOTE_CPU_AVX2, SIGMOTE_CPU_SHA, SIGMOTE_CPU_AVX512, present};
    for (size_t i = 0; i < sizeof sets / sizeof sets[0]; i++) {
        if ((sets[i] & present) == sets[i]) {
            check_many(sigmote_keccak256_many, &sigmote_hash_keccak256, sets[i]);
            check_many(sigmote_sha256_many, &sigmote_hash_sha256, sets[i]);
        }
    }
    check_many(wide_keccak256_many, &sigmote_hash_keccak256, present);
    check_many(wide_sha256_many, &sigmote_hash_sha256, present);
    return 0;
}
