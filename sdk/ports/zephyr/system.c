#include "base/calendar.h"
#include <sigmote/flash.h>
#include <sigmote/zephyr.h>
#include <time.h>
#include <zephyr/drivers/flash.h>
#include <zephyr/kernel.h>
#include <zephyr/random/random.h>
#include <zephyr/storage/flash_map.h>
#include <zephyr/sys/clock.h>

static uint64_t ticks_ms(void *context) {
    (void)context;
    return (uint64_t)k_uptime_get();
}

static bool unix_ns(void *context, int64_t *out) {
    (void)context;
    struct timespec now = {0};
    (void)sys_clock_gettime(SYS_CLOCK_REALTIME, &now);
    return calendar_ns(out, now.tv_sec, now.tv_nsec);
}

sigmote_clock sigmote_zephyr_clock(void) {
    return (sigmote_clock){.ticks_ms = ticks_ms, .unix_ns = unix_ns};
}

static sigmote_status read_entropy(void *context, uint8_t *out, size_t size) {
    (void)context;
    return sys_csrand_get(out, size) == 0 ? SIGMOTE_OK : SIGMOTE_ERR_ENTROPY;
}

sigmote_entropy sigmote_zephyr_entropy(void) {
    return (sigmote_entropy){.read = read_entropy};
}

static sigmote_status stored(int error) {
    return error == 0 ? SIGMOTE_OK : SIGMOTE_ERR_FLASH;
}

/* 0 on failure. */
static size_t page_size(const struct flash_area *area) {
    struct flash_pages_info page;
    int error = flash_get_page_info_by_offs(flash_area_get_device(area), area->fa_off, &page);
    return error == 0 ? page.size : 0;
}

static sigmote_status read_flash(void *context, uint8_t *out, uint32_t address, size_t size) {
    return stored(flash_area_read(context, address, out, size));
}

static sigmote_status program(void *context, uint32_t address, const uint8_t *data, size_t size) {
    return stored(flash_area_write(context, address, data, size));
}

static sigmote_status erase(void *context, uint32_t sector) {
    size_t size = page_size(context);
    return size == 0 ? SIGMOTE_ERR_FLASH : stored(flash_area_flatten(context, sector * size, size));
}

static K_MUTEX_DEFINE(mutex);

static void take(void *context) {
    (void)k_mutex_lock(context, K_FOREVER);
}

static void give(void *context) {
    (void)k_mutex_unlock(context);
}

static const sigmote_lock lock = {&mutex, take, give};

sigmote_status sigmote_zephyr_flash_open(sigmote_flash *flash, uint8_t area_id) {
    *flash = (sigmote_flash){0};
    const struct flash_area *area;
    if (flash_area_open(area_id, &area) != 0) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    size_t size = page_size(area);
    uint8_t erased = flash_area_erased_val(area);
    if (size == 0 || (erased != 0xff && erased != 0)) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    const sigmote_chip chip = {.raw = {.context = (void *)area,
                                       .read = read_flash,
                                       .program = program,
                                       .erase = erase,
                                       .sector_size = size,
                                       .sector_count = area->fa_size / size,
                                       .unit_size = flash_area_align(area),
                                       .lock = &lock},
                               .erases_to_zero = erased == 0};
    return sigmote_flash_adapt_copy(flash, &chip);
}
