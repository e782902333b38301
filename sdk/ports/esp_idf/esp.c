#include "base/bytes.h"
#include "base/calendar.h"
#include <esp_attr.h>
#include <esp_partition.h>
#include <esp_random.h>
#include <esp_timer.h>
#include <freertos/FreeRTOS.h>
#include <freertos/semphr.h>
#include <nvs.h>
#include <sigmote/esp.h>
#include <sigmote/flash.h>
#include <sys/time.h>

static uint64_t ticks_ms(void *context) {
    (void)context;
    return (uint64_t)esp_timer_get_time() / 1000;
}

static bool unix_ns(void *context, int64_t *out) {
    (void)context;
    struct timeval now = {0};
    (void)gettimeofday(&now, NULL);
    return calendar_ns(out, now.tv_sec, now.tv_usec * 1000);
}

/* Deep sleep keeps this; any other reset clears it. */
static RTC_DATA_ATTR uint32_t run;

/* Until it is set, the system's time counts from power-on and on through deep sleep. */
sigmote_clock sigmote_esp_clock(void) {
    sigmote_clock clock = {.ticks_ms = ticks_ms, .unix_ns = unix_ns};
    uint64_t ticks = ticks_ms(NULL);
    struct timeval now = {0};
    (void)gettimeofday(&now, NULL);
    if (!calendar_ns(&(int64_t){0}, now.tv_sec, 0)) {
        uint64_t now_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_usec / 1000;
        run = run != 0 ? run : esp_random();
        clock.run = run;
        clock.boot_ms = now_ms - min_u64(ticks, now_ms);
    }
    return clock;
}

static sigmote_status read_entropy(void *context, uint8_t *out, size_t size) {
    (void)context;
    esp_fill_random(out, size);
    return SIGMOTE_OK;
}

sigmote_entropy sigmote_esp_entropy(void) {
    return (sigmote_entropy){.read = read_entropy};
}

static sigmote_status stored(esp_err_t error) {
    return error == ESP_OK ? SIGMOTE_OK : SIGMOTE_ERR_FLASH;
}

static sigmote_status read_flash(void *context, uint8_t *out, uint32_t address, size_t size) {
    return stored(esp_partition_read(context, address, out, size));
}

static sigmote_status read_cells(void *context, uint8_t *out, uint32_t address, size_t size) {
    return stored(esp_partition_read_raw(context, address, out, size));
}

static sigmote_status program(void *context, uint32_t address, const uint8_t *data, size_t size) {
    return stored(esp_partition_write(context, address, data, size));
}

static sigmote_status erase(void *context, uint32_t sector) {
    const esp_partition_t *partition = context;
    size_t size = partition->erase_size;
    return stored(esp_partition_erase_range(partition, sector * size, size));
}

static void take(void *mutex) {
    (void)xSemaphoreTake(mutex, portMAX_DELAY);
}

static void give(void *mutex) {
    (void)xSemaphoreGive(mutex);
}

static const sigmote_lock *shared_lock(void) {
    static StaticSemaphore_t memory;
    static sigmote_lock lock;
    if (lock.context == NULL) {
        lock = (sigmote_lock){xSemaphoreCreateMutexStatic(&memory), take, give};
    }
    return &lock;
}

sigmote_status sigmote_esp_flash_open(sigmote_flash *flash, const char *label) {
    *flash = (sigmote_flash){0};
    const esp_partition_t *partition =
        esp_partition_find_first(ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_ANY, label);
    if (partition == NULL) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    const sigmote_chip chip = {.raw = {.context = (void *)partition,
                                       .read = read_flash,
                                       .program = program,
                                       .erase = erase,
                                       .sector_size = partition->erase_size,
                                       .sector_count = partition->size / partition->erase_size,
                                       .unit_size = partition->encrypted ? 16 : 4,
                                       .lock = shared_lock()},
                               .read_cells = partition->encrypted ? read_cells : NULL};
    return sigmote_flash_adapt_copy(flash, &chip);
}

static sigmote_status create_key(sigmote_software_key *key, const sigmote_curve *curve,
                                 nvs_handle_t nvs) {
    sigmote_entropy entropy = sigmote_esp_entropy();
    TRY(sigmote_software_key_generate(key, curve, &entropy));
    TRY(stored(nvs_set_blob(nvs, "key", key->secret, sizeof key->secret)));
    return stored(nvs_commit(nvs));
}

/* A cache that cannot be read or stored costs only time. */
static sigmote_status wake_key(sigmote_software_key *key, const sigmote_curve *curve,
                               const uint8_t secret[32], nvs_handle_t nvs) {
    sigmote_key_cache cache = {0};
    size_t size = sizeof cache;
    bool renewed;
    (void)nvs_get_blob(nvs, "public", &cache, &size);
    TRY(sigmote_software_key_init_cached(key, &cache, &renewed, curve, secret));
    if (renewed && nvs_set_blob(nvs, "public", &cache, sizeof cache) == ESP_OK) {
        (void)nvs_commit(nvs);
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_esp_key_open(sigmote_software_key *key, const sigmote_curve *curve) {
    nvs_handle_t nvs;
    TRY(stored(nvs_open("sigmote", NVS_READWRITE, &nvs)));
    uint8_t secret[32];
    size_t size = sizeof secret;
    esp_err_t error = nvs_get_blob(nvs, "key", secret, &size);
    sigmote_status status = SIGMOTE_ERR_FLASH;
    if (error == ESP_ERR_NVS_NOT_FOUND) {
        status = create_key(key, curve, nvs);
    } else if (error == ESP_OK && size == sizeof secret) {
        status = wake_key(key, curve, secret, nvs);
    }
    nvs_close(nvs);
    sigmote_wipe(secret, sizeof secret);
    if (status != SIGMOTE_OK) {
        sigmote_wipe(key, sizeof *key);
    }
    return status;
}
