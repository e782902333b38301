#include "base/bytes.h"
#include <esp_timer.h>
#include <freertos/FreeRTOS.h>
#include <freertos/semphr.h>
#include <freertos/task.h>
#include <sigmote/esp.h>

enum { LONGEST_SLEEP_MS = 3600000, LONGEST_RUN_MS = 1000 };

static SemaphoreHandle_t ready;

/* Before any task runs, so that no two make it. */
__attribute__((constructor)) static void create_ready(void) {
    static StaticSemaphore_t memory;
    ready = xSemaphoreCreateBinaryStatic(&memory);
}

void sigmote_esp_wake(void) {
    (void)xSemaphoreGive(ready);
}

void sigmote_esp_sleep(uint64_t wake_ms) {
    static uint64_t rested_ms;
    uint64_t now_ms = (uint64_t)esp_timer_get_time() / 1000;
    /* A long backlog must not starve the idle task, which feeds the watchdog. */
    if (now_ms - rested_ms >= LONGEST_RUN_MS) {
        rested_ms = now_ms;
        vTaskDelay(1);
    }
    if (wake_ms > now_ms) {
        uint64_t ms = min_u64(wake_ms - now_ms, LONGEST_SLEEP_MS);
        (void)xSemaphoreTake(ready, (TickType_t)((ms * configTICK_RATE_HZ + 999) / 1000));
    }
}

static void on_ready(void *context) {
    (void)context;
    sigmote_esp_wake();
}

static sigmote_status secure(sigmote_tls *tls, sigmote_endpoint *endpoint,
                             const sigmote_tls_options *options) {
#ifdef SIGMOTE_WITHOUT_TLS
    (void)tls, (void)endpoint, (void)options;
    return SIGMOTE_ERR_UNSUPPORTED;
#else
    TRY(sigmote_mbedtls_init(NULL, 0, NULL));
    return options != NULL ? sigmote_tls_wrap(tls, endpoint, options) : SIGMOTE_ERR_ARGUMENT;
#endif
}

sigmote_status sigmote_esp_endpoint(sigmote_esp_connection *connection, sigmote_endpoint *endpoint,
                                    const char *url, const sigmote_tls_options *tls) {
    *endpoint = (sigmote_endpoint){0};
    sigmote_endpoint made = {0};
    TRY(sigmote_url_parse(&made.url, url));
    made.stream = sigmote_lwip_tcp_stream(&connection->tcp, &made.url);
    connection->tcp.on_ready = on_ready;
    if (made.url.secure) {
        TRY(secure(&connection->tls, &made, tls));
    }
    *endpoint = made;
    return SIGMOTE_OK;
}
