/* Which keys get tables. The builder here only marks each table with its key. */
#include "batch/cache.h"
#include "support/check.h"

enum { NO_POINT = 999999 };

static void key_of(uint8_t key[65], uint32_t number) {
    memset(key, 0, 65);
    key[0] = 4;
    memcpy(key + 1, &number, sizeof number);
}

static bool mark(void *context, const point_table *table, const uint8_t key[65]) {
    (void)context;
    uint8_t refused[65];
    key_of(refused, NO_POINT);
    memcpy(table->entries, key, 65);
    return memcmp(key, refused, 65) != 0;
}

static const table_builder builder = {mark, NULL};
static table_cache *cache;
static size_t cap;
static unsigned generator_width;
static bool late;

static void restart(size_t bytes) {
    sigmote_cache_free(cache);
    cache = sigmote_cache_new(cap = bytes, (const uint8_t[65]){4, 255, 255, 255, 255}, &builder);
    CHECK(cache != NULL);
}

static sigmote_verifier_stats stats(void) {
    sigmote_verifier_stats result;
    sigmote_cache_report(cache, &result);
    return result;
}

/* One call with a key so many times. Gives the width of its table, or 0. */
static unsigned use(uint32_t number, size_t times) {
    static sigmote_verify_item items[CHUNK];
    const point_table *tables[CHUNK + 1];
    for (size_t i = 0; i < times; i++) {
        key_of(items[i].public_key, number);
    }
    sigmote_cache_acquire(cache, tables, items, times, &builder, late);
    CHECK(stats().cache_bytes <= cap);
    for (size_t i = 0; i < times; i++) {
        CHECK(tables[i] == tables[0]);
    }
    CHECK(tables[0] == NULL || memcmp(tables[0]->entries, items[0].public_key, 65) == 0);
    unsigned width = tables[0] ? tables[0]->width : 0;
    generator_width = tables[times]->width;
    sigmote_cache_release(cache, tables, times);
    return width;
}

static void test_tables_are_earned(void) {
    restart(256 << 20);
    for (unsigned count = 1; count <= 20000; count++) {
        unsigned due = count < 5 ? 0 : count < 128 ? 4 : count < 1024 ? 7 : count < 16384 ? 10 : 13;
        CHECK(use(1, 1) == due && generator_width == (due ? due : 4));
    }
    CHECK(stats().tables_built == 7);
    CHECK(use(2, 5) == 4 && use(3, CHUNK) == 7 && use(NO_POINT, CHUNK) == 0);
}

static void test_the_end_of_a_call_builds_only_first_tables(void) {
    restart(256 << 20);
    late = true;
    CHECK(use(1, 5) == 4 && use(1, CHUNK) == 4 && generator_width == 4);
    late = false;
    CHECK(use(1, 1) == 7 && generator_width == 7);
}

static void test_a_flood_builds_nothing_and_drops_nothing(void) {
    restart(4 * table_bytes(4));
    CHECK(use(0, 5) == 4);
    for (uint32_t key = 1; key < 100000; key++) {
        CHECK(use(key, 1 + key % 4) == 0);
    }
    CHECK(stats().tables_built == 1 && use(0, 1) == 4);
    CHECK(use(100000, 5) == 4);
}

static void test_more_busy_keys_than_fit(void) {
    restart(10 * table_bytes(4));
    for (int round = 0; round < 200; round++) {
        unsigned with_table = 0;
        for (uint32_t key = 0; key < 30; key++) {
            with_table += use(key, 1) != 0;
        }
        CHECK(with_table == (round < 4 ? 0 : 10));
    }
    CHECK(stats().tables_built == 10);

    /* When they fall idle, the least recently used gives way first. */
    CHECK(use(0, 1) == 4);
    for (uint32_t key = 100; key < 109; key++) {
        CHECK(use(key, 5) == 4);
    }
    CHECK(use(0, 1) == 4 && use(1, 1) == 0);
}

static void test_wide_tables_leave_room_for_first_ones(void) {
    restart(8 * table_bytes(7));
    for (int round = 0; round < 20; round++) {
        for (uint32_t key = 0; key < 8; key++) {
            CHECK(use(key, 16) <= 7);
        }
    }
    CHECK(use(0, 1) == 7 && stats().cache_bytes <= cap / 4 * 3);
}

static void test_a_table_in_use_outlives_its_key(void) {
    sigmote_verify_item item;
    const point_table *held[2];
    restart(table_bytes(4));
    CHECK(use(1, 5) == 4);
    key_of(item.public_key, 1);
    sigmote_cache_acquire(cache, held, &item, 1, &builder, false);
    CHECK(use(2, 5) == 0 && use(1, 1) == 0);
    CHECK_BYTES(held[0]->entries, item.public_key, 65);
    sigmote_cache_release(cache, held, 1);
    CHECK(use(2, 5) == 4);
}

int main(void) {
    test_tables_are_earned();
    test_the_end_of_a_call_builds_only_first_tables();
    test_a_flood_builds_nothing_and_drops_nothing();
    test_more_busy_keys_than_fit();
    test_wide_tables_leave_room_for_first_ones();
    test_a_table_in_use_outlives_its_key();
    restart(0);
    CHECK(use(1, CHUNK) == 0 && generator_width == 4);
    sigmote_cache_free(cache);
    return 0;
}
