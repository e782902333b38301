/* The verifier's interface. tests/verifier/ compares its verdicts with OpenSSL's. */
#include "batch/chunk.h"
#include "items.h"
#include "stand_in.h"

static int allocations_left = -1; /* Without limit */

void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    if (allocations_left == 0) {
        return NULL;
    }
    allocations_left -= allocations_left > 0;
    return __real_aligned_alloc(alignment, size);
}

static void test_arguments(void) {
    sigmote_verifier *v;
    CHECK_STATUS(sigmote_verifier_new(&v, SIGMOTE_P256, &(sigmote_verifier_options){0}),
                 SIGMOTE_ERR_ARGUMENT);
    CHECK(v == NULL);
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange) */
    CHECK_STATUS(sigmote_verifier_new(&v, (sigmote_curve_id)3, NULL), SIGMOTE_ERR_ARGUMENT);
    sigmote_verifier_free(NULL);

    /* Extensions that the CPU lacks are ignored, and sizes are only limits. */
    const sigmote_verifier_options greedy = {UINT32_MAX, UINT32_MAX, SIZE_MAX};
    CHECK_OK(sigmote_verifier_new(&v, SIGMOTE_SECP256K1, &greedy));
    sigmote_verify_batch(v, NULL, NULL, 0);
    CHECK(sigmote_verifier_curve(v) == SIGMOTE_SECP256K1);
    CHECK(sigmote_verifier_stats_of(v).signatures == 0);
    sigmote_verifier_free(v);
}

static void test_messages(void) {
    enum { COUNT = 70 };
    uint8_t text[3 * COUNT], verdicts[COUNT], digests[COUNT][32];
    sigmote_verify_item items[COUNT];
    sigmote_hash_message messages[COUNT];
    uint64_t seed = 1;
    random_fill(&seed, text, sizeof text);
    for (size_t i = 0; i < COUNT; i++) {
        messages[i] = (sigmote_hash_message){text, 3 * i};
        sigmote_sha256_many(0, digests[i], &messages[i], 1);
        items[i] = signed_item(i % 2, digests[i]);
        memset(items[i].digest, 0, 32);
    }
    messages[41].size++;
    sigmote_verifier *v = verifier_with(2, 1 << 20);
    sigmote_verify_messages(v, verdicts, items, messages, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        CHECK(verdicts[i] == (i != 41));
        CHECK((memcmp(items[i].digest, digests[i], 32) == 0) == (i != 41));
    }
    sigmote_verifier_free(v);
}

static void test_a_faulty_backend_gives_way(void) {
    batch_backend suspect = stand_in_ifma;
    suspect.needs = 0;
    const batch_backend *const both[] = {&suspect, &sigmote_verify_portable, NULL};
    sigmote_verifier *v;
    for (int faulty = 0; faulty < 2; faulty++) {
        stand_in_is_faulty = faulty;
        CHECK_OK(sigmote_verifier_new_on(&v, SIGMOTE_P256, NULL, both));
        CHECK(strcmp(sigmote_verifier_stats_of(v).backend, both[faulty]->name) == 0);
        sigmote_verifier_free(v);
    }
    const batch_backend *const only[] = {&suspect, NULL};
    CHECK_STATUS(sigmote_verifier_new_on(&v, SIGMOTE_P256, NULL, only), SIGMOTE_ERR_UNSUPPORTED);
}

/* Starting either fails for want of memory, or gives a verifier that needs no more. */
static void test_without_memory(void) {
    enum { COUNT = 72 };
    sigmote_verify_item items[COUNT];
    uint8_t verdicts[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        items[i] = i ? items[0] : item_of(1);
        items[i].digest[0] ^= i % 2;
    }
    sigmote_verifier *v = NULL;
    for (int allowed = 0; v == NULL; allowed++) {
        allocations_left = allowed;
        const sigmote_verifier_options options = {sigmote_cpu_detect(), 3, 1 << 20};
        sigmote_status status = sigmote_verifier_new(&v, SIGMOTE_P256, &options);
        CHECK_STATUS(status, v ? SIGMOTE_OK : SIGMOTE_ERR_SPACE);
    }
    sigmote_verify_batch(v, verdicts, items, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        CHECK(verdicts[i] == (i % 2 == 0));
    }
    CHECK(sigmote_verifier_stats_of(v).with_table == 0);
    sigmote_verifier_free(v);
    allocations_left = -1;
}

int main(void) {
    test_arguments();
    test_messages();
    test_without_memory();
    test_a_faulty_backend_gives_way();
    return 0;
}
