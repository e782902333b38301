#include <hardware/flash.h>
#include <pico/flash.h>
#include <pico/mutex.h>
#include <pico/rand.h>
#include <pico/time.h>
#include <sigmote/pico.h>
#include <string.h>

enum { OTHER_CORE_PATIENCE_MS = 1000, LONGEST_SLEEP_MS = 3600000 };

extern const char __flash_binary_end;

auto_init_mutex(time_mutex);
static int64_t boot_ns; /* 0 until it is known. */

static uint64_t ticks_ms(void *context) {
    (void)context;
    return time_us_64() / 1000;
}

static bool unix_ns(void *context, int64_t *out) {
    (void)context;
    mutex_enter_blocking(&time_mutex);
    *out = boot_ns > 0 ? boot_ns + (int64_t)time_us_64() * 1000 : 0;
    mutex_exit(&time_mutex);
    return *out != 0;
}

sigmote_clock sigmote_pico_clock(void) {
    return (sigmote_clock){.ticks_ms = ticks_ms, .unix_ns = unix_ns};
}

void sigmote_pico_set_time(int64_t now_ns) {
    mutex_enter_blocking(&time_mutex);
    boot_ns = now_ns > 0 ? now_ns - (int64_t)time_us_64() * 1000 : 0;
    mutex_exit(&time_mutex);
}

void sigmote_pico_sleep(uint64_t wake_ms) {
    uint64_t now_ms = ticks_ms(NULL), latest_ms = now_ms + LONGEST_SLEEP_MS;
    if (wake_ms > now_ms) {
        (void)best_effort_wfe_or_timeout(from_us_since_boot(MIN(wake_ms, latest_ms) * 1000));
    }
}

static sigmote_status read_entropy(void *context, uint8_t *out, size_t size) {
    (void)context;
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t bits = get_rand_64();
        memcpy(out + done, &bits, MIN(sizeof bits, size - done));
    }
    return SIGMOTE_OK;
}

sigmote_entropy sigmote_pico_entropy(void) {
    return (sigmote_entropy){.read = read_entropy};
}

/* A flash's context is where it is mapped, past the cache, which the program needs for itself. */
#define CELLS XIP_NOCACHE_NOALLOC_BASE

typedef struct change {
    const uint8_t *cells;
    const uint8_t *page; /* NULL to erase a sector. */
} change;

static void apply(void *context) {
    const change *what = context;
    uint32_t offset = (uintptr_t)what->cells - CELLS;
    if (what->page != NULL) {
        flash_range_program(offset, what->page, FLASH_PAGE_SIZE);
    } else {
        flash_range_erase(offset, FLASH_SECTOR_SIZE);
    }
}

/* The ROM reports no failure, so the cells are read back. */
static sigmote_status make(change what, size_t size) {
    bool good = flash_safe_execute(apply, &what, OTHER_CORE_PATIENCE_MS) == PICO_OK;
    for (size_t i = 0; good && i < size; i++) {
        good = what.page == NULL ? what.cells[i] == 0xff
                                 : what.page[i] == 0xff || what.page[i] == what.cells[i];
    }
    return good ? SIGMOTE_OK : SIGMOTE_ERR_FLASH;
}

static sigmote_status read_flash(void *context, uint8_t *out, uint32_t address, size_t size) {
    memcpy(out, (const uint8_t *)context + address, size);
    return SIGMOTE_OK;
}

static sigmote_status program(void *context, uint32_t address, const uint8_t *page, size_t size) {
    return make((change){(const uint8_t *)context + address, page}, size);
}

static sigmote_status erase(void *context, uint32_t sector) {
    return make((change){(const uint8_t *)context + sector * FLASH_SECTOR_SIZE, NULL},
                FLASH_SECTOR_SIZE);
}

auto_init_mutex(outbox_mutex);

static void take(void *mutex) {
    mutex_enter_blocking(mutex);
}

static void give(void *mutex) {
    mutex_exit(mutex);
}

sigmote_status sigmote_pico_flash_open(sigmote_flash *flash, uint32_t offset, uint32_t size) {
    static const sigmote_lock lock = {&outbox_mutex, take, give};
    *flash = (sigmote_flash){0};
    if ((offset | size) % FLASH_SECTOR_SIZE != 0 || size == 0 || size > PICO_FLASH_SIZE_BYTES ||
        offset > PICO_FLASH_SIZE_BYTES - size ||
        XIP_BASE + offset < (uintptr_t)&__flash_binary_end) {
        return SIGMOTE_ERR_RANGE;
    }
    const sigmote_chip chip = {.raw = {.context = (void *)(CELLS + offset),
                                       .read = read_flash,
                                       .program = program,
                                       .erase = erase,
                                       .sector_size = FLASH_SECTOR_SIZE,
                                       .sector_count = size / FLASH_SECTOR_SIZE,
                                       .unit_size = 4,
                                       .lock = &lock},
                               .page_size = FLASH_PAGE_SIZE};
    return sigmote_flash_adapt_copy(flash, &chip);
}
