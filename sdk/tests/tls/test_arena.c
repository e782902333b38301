#include "support/check.h"
#include <mbedtls/platform.h>
#include <sigmote/mbedtls.h>

enum { ARENA = 8001, SLOTS = 40 };

static sigmote_status read_seeded(void *context, uint8_t *out, size_t size) {
    random_fill(context, out, size);
    return SIGMOTE_OK;
}

static bool is_all(const uint8_t *bytes, size_t size, size_t value) {
    while (size > 0 && bytes[size - 1] == value) {
        size--;
    }
    return size == 0;
}

int main(void) {
    uint64_t seed = 1;
    uint8_t *arena = malloc(ARENA);
    uint8_t *held[SLOTS] = {0};
    size_t sizes[SLOTS] = {0};
    unsigned refused = 0;
    CHECK_OK(sigmote_mbedtls_init(arena + 1, ARENA - 1, &(sigmote_entropy){&seed, read_seeded}));
    for (int round = 0; round < 20000; round++) {
        size_t slot = random_below(&seed, SLOTS);
        CHECK(held[slot] == NULL || is_all(held[slot], sizes[slot], slot));
        mbedtls_free(held[slot]);
        sizes[slot] = 1 + random_below(&seed, 400);
        held[slot] = mbedtls_calloc(1, sizes[slot]);
        refused += held[slot] == NULL;
        if (held[slot] != NULL) {
            CHECK((uintptr_t)held[slot] % 8 == 0 && is_all(held[slot], sizes[slot], 0));
            memset(held[slot], (int)slot, sizes[slot]);
        }
    }
    CHECK(refused > 0 && sigmote_mbedtls_high_water() < ARENA);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        mbedtls_free(held[slot]);
    }
    CHECK(mbedtls_calloc(SIZE_MAX / 2 + 2, 2) == NULL);
    CHECK(mbedtls_calloc(1, ARENA - 24) != NULL);
    free(arena);
}
