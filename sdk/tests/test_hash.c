/* Memory safety of every hash, and agreement of its back ends. tests/hashes/ has the vectors. */
#include "support/check.h"
#include "support/unhex.h"
#include <sigmote/hash.h>
#include <sigmote/hmac.h>

enum { LONGEST = 400 };

static uint64_t seed = 1;

/* Exactly as long as asked, so that the sanitizer sees a step past the end. */
static uint8_t *random_bytes(size_t size) {
    uint8_t *bytes = size > 0 ? malloc(size) : NULL;
    random_fill(&seed, bytes, size);
    return bytes;
}

static void check_wiped(const void *memory, size_t size) {
    static const uint8_t zeros[sizeof(sigmote_hash)];
    CHECK_BYTES(memory, zeros, size);
}

static void test_back_ends_agree(const sigmote_hash_algorithm *algorithm, sigmote_cpu cpu) {
    CHECK(sigmote_hash_find(algorithm->name) == algorithm);
    CHECK(algorithm->digest_size <= SIGMOTE_HASH_MAX_DIGEST);
    CHECK(algorithm->block_size <= SIGMOTE_HASH_MAX_BLOCK);
    for (size_t size = 0; size < LONGEST; size += 1 + size / 16) {
        uint8_t *data = random_bytes(size), *best = random_bytes(algorithm->digest_size);
        sigmote_hash_digest(algorithm, best, data, size);

        sigmote_hash hash;
        sigmote_hash_init(&hash, algorithm, cpu & sigmote_cpu_detect());
        sigmote_sink sink = sigmote_hash_sink(&hash);
        while (sink.size < size) {
            sigmote_sink_write(&sink, data + sink.size,
                               random_below(&seed, (uint32_t)(size - sink.size + 1)));
        }
        uint8_t forced[SIGMOTE_HASH_MAX_DIGEST];
        sigmote_hash_final(&hash, forced);
        CHECK_BYTES(forced, best, algorithm->digest_size);
        check_wiped(&hash.state, algorithm->state_size);
        free(data);
        free(best);
    }
}

#define CHECK_DIRECT_CALLS(name, context_type)                          \
    for (size_t size = 0; size < LONGEST; size++) {                     \
        uint8_t *data = random_bytes(size), general[64], direct[64];    \
        sigmote_hash_digest(&sigmote_hash_##name, general, data, size); \
        sigmote_##name(direct, data, size);                             \
        CHECK_BYTES(direct, general, sigmote_hash_##name.digest_size);  \
        context_type context;                                           \
        sigmote_##name##_init(&context);                                \
        sigmote_sink sink = sigmote_##name##_sink(&context);            \
        sigmote_sink_write(&sink, data, size);                          \
        memset(direct, 0, sizeof direct);                               \
        sigmote_##name##_final(&context, direct);                       \
        CHECK_BYTES(direct, general, sigmote_hash_##name.digest_size);  \
        free(data);                                                     \
    }

static void test_direct_calls(void) {
    CHECK_DIRECT_CALLS(sha256, sigmote_sha256_context)
    CHECK_DIRECT_CALLS(sha512, sigmote_sha512_context)
    CHECK_DIRECT_CALLS(keccak256, sigmote_keccak_context)
}

static void test_squeeze(void) {
    sigmote_hash hash;
    uint8_t digest[32], *longer = random_bytes(337);
    sigmote_hash_digest(&sigmote_hash_shake128, digest, NULL, 0);
    sigmote_hash_init(&hash, &sigmote_hash_shake128, 0);
    CHECK_OK(sigmote_hash_squeeze(&hash, longer, 337));
    CHECK_BYTES(longer, digest, sizeof digest);

    sigmote_hash_init(&hash, &sigmote_hash_sha256, 0);
    CHECK_STATUS(sigmote_hash_squeeze(&hash, longer, 33), SIGMOTE_ERR_UNSUPPORTED);
    check_wiped(longer, 33);
    free(longer);
}

static void test_hmac(void) {
    uint8_t general[32], direct[32], expected[32];
    /* RFC 4231, case 2 */
    unhex(expected, "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
    sigmote_hmac_sha256(direct, "Jefe", 4, "what do ya want for nothing?", 28);
    CHECK_BYTES(direct, expected, 32);

    sigmote_hmac hmac;
    for (size_t key_size = 0; key_size < 200; key_size++) {
        uint8_t *key = random_bytes(key_size);
        CHECK_OK(sigmote_hmac_init(&hmac, &sigmote_hash_sha256, 0, key, key_size));
        sigmote_hmac_update(&hmac, "text", 4);
        sigmote_hmac_final(&hmac, general);
        sigmote_hmac_sha256(direct, key, key_size, "text", 4);
        CHECK_BYTES(direct, general, 32);
        free(key);
    }
    CHECK_STATUS(sigmote_hmac_init(&hmac, &sigmote_hash_photon_256, 0, "key", 3),
                 SIGMOTE_ERR_UNSUPPORTED);
}

int main(void) {
    for (size_t i = 0; sigmote_hash_at(i) != NULL; i++) {
        test_back_ends_agree(sigmote_hash_at(i), 0);
        test_back_ends_agree(sigmote_hash_at(i), SIGMOTE_CPU_AVX2 | SIGMOTE_CPU_ADX);
    }
    CHECK(sigmote_hash_find("sha") == NULL && sigmote_hash_find("sha2566") == NULL);
    test_direct_calls();
    test_squeeze();
    test_hmac();
    return 0;
}
