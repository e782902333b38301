/* One thread appends and another polls, with the POSIX port's lock and without any. */
#include "support/test_device.h"
#include <pthread.h>
#include <sched.h>
#include <sigmote/posix.h>
#include <unistd.h>

enum { ROWS = 1200 };

static test_device device;
static uint64_t rows_seen;

static uint64_t ticks(void *context) {
    (void)context;
    return __atomic_load_n(&device.ticks, __ATOMIC_RELAXED);
}

static sigmote_status submit(sigmote_link *link, unsigned node, const sigmote_source *transaction) {
    sigmote_batch_reader reader;
    sigmote_value value;
    sigmote_row row;
    CHECK_OK(test_submit(link, node, transaction));
    CHECK_OK(sigmote_batch_open(&reader, &value, 1, device.batch, device.batch_size));
    while (sigmote_batch_next(&reader, &row) == SIGMOTE_OK) {
        CHECK((uint64_t)value.mantissa == rows_seen++);
    }
    return SIGMOTE_OK;
}

static void *sense(void *unused) {
    for (int i = 0; i < ROWS; i++) {
        sigmote_status status;
        while ((status = test_device_append(&device, i)) == SIGMOTE_ERR_FULL) {
            (void)sched_yield();
        }
        CHECK_OK(status);
    }
    return unused;
}

static void every_row_arrives(const sigmote_lock *lock) {
    static sigmote_link_ops ops;
    test_device_init(&device, 4096, 8);
    ops = *device.link.ops;
    ops.submit = submit;
    device.link.ops = &ops;
    device.ram.flash.lock = lock;
    device.clock = (sigmote_clock){.ticks_ms = ticks};
    rows_seen = 0;
    pthread_t sensor;
    CHECK(pthread_create(&sensor, NULL, sense, NULL) == 0);
    while (rows_seen < ROWS) {
        uint64_t wake;
        CHECK(sigmote_client_poll(&device.client, &wake) <= SIGMOTE_PENDING);
        __atomic_store_n(&device.ticks, wake == UINT64_MAX ? ticks(NULL) : wake, __ATOMIC_RELAXED);
    }
    CHECK(pthread_join(sensor, NULL) == 0);
    ram_flash_free(&device.ram);
}

int main(void) {
    char path[] = "/tmp/sigmote-tasks-XXXXXX";
    sigmote_posix_flash file;
    CHECK(close(mkstemp(path)) == 0);
    CHECK_OK(sigmote_posix_flash_open(
        &file, path, &(sigmote_posix_flash_options){4096, 8, 4, false, NULL, NULL}));
    every_row_arrives(file.flash.lock);
    every_row_arrives(NULL);
    sigmote_posix_flash_close(&file);
    return unlink(path);
}
