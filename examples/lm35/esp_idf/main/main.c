/* An LM35 on an ESP32, as in Kösemen 2022: a temperature a minute goes to the registry. The record
 * that it prints at start-up is for `sigmote device add`. */
#include "board.h"
#include <esp_pm.h>
#include <freertos/FreeRTOS.h>
#include <freertos/task.h>
#include <nvs_flash.h>
#include <sigmote/enrol.h>
#include <sigmote/esp.h>
#include <sigmote/eth_device.h>
#include <stdio.h>

enum { INTERVAL_MS = 60000 };

extern const char ca_pem[] __asm__("_binary_ca_pem_start");

static sigmote_clock board_clock;
static sigmote_software_key key;
static sigmote_eth_device device;

static void require(sigmote_status status, const char *what) {
    while (status != SIGMOTE_OK) {
        printf("%s: %s\n", what, sigmote_status_text(status));
        vTaskDelay(pdMS_TO_TICKS(5000));
    }
}

static void start_device(void) {
    static const char *const channels[] = {"temperature"};
    static sigmote_entropy entropy;
    static sigmote_flash flash;
    static sigmote_esp_connection connection;
    static sigmote_endpoint node;

    board_clock = sigmote_esp_clock();
    entropy = sigmote_esp_entropy();
    require(sigmote_esp_flash_open(&flash, "outbox"), "the partition `outbox`");
    sigmote_tls_options tls = {.clock = &board_clock, .ca_pem = ca_pem};
    require(sigmote_esp_endpoint(&connection, &node, CONFIG_LM35_NODE_URL, &tls),
            "the node's URL or ca.pem");
    sigmote_eth_device_config config = {.flash = &flash,
                                        .clock = &board_clock,
                                        .entropy = &entropy,
                                        .node = &node,
                                        .key = &key.key,
                                        .chain_id = CONFIG_LM35_CHAIN_ID,
                                        .contract = CONFIG_LM35_CONTRACT,
                                        .channels = channels,
                                        .channel_count = 1,
                                        .client = {.clock_wait_ms = INTERVAL_MS}};
    require(sigmote_eth_device_start(&device, &config), "the contract or the outbox");
}

/* The LM35 gives 10 mV a degree, so millivolts are tenths of a degree. */
static sigmote_status sample(void) {
    int millivolts = 0;
    bool measured = lm35_read(&millivolts);
    sigmote_value celsius = {.mantissa = millivolts, .exponent = -1, .empty = !measured};
    return sigmote_outbox_append_now(&device.outbox, &board_clock, &celsius);
}

void app_main(void) {
    ESP_ERROR_CHECK(nvs_flash_init());
#if CONFIG_PM_ENABLE && CONFIG_FREERTOS_USE_TICKLESS_IDLE
    esp_pm_config_t power = {.max_freq_mhz = CONFIG_ESP_DEFAULT_CPU_FREQ_MHZ,
                             .min_freq_mhz = CONFIG_XTAL_FREQ,
                             .light_sleep_enable = true};
    ESP_ERROR_CHECK(esp_pm_configure(&power));
#endif
    wifi_start();
    lm35_start();

    char record[SIGMOTE_ENROL_SIZE];
    require(sigmote_esp_key_open(&key, sigmote_secp256k1()), "key");
    require(sigmote_enrol(&key.key, record, NULL), "enrolment");
    puts(record);
    start_device();

    for (uint64_t sample_ms = 0, wake_ms;;) {
        sigmote_status delivery = sigmote_client_poll(&device.client, &wake_ms);
        if (board_clock.ticks_ms(NULL) >= sample_ms) {
            sample_ms += INTERVAL_MS;
            printf("store: %s; delivery: %s\n", sigmote_status_text(sample()),
                   sigmote_status_text(delivery));
        } else {
            sigmote_esp_sleep(wake_ms < sample_ms ? wake_ms : sample_ms);
        }
    }
}
