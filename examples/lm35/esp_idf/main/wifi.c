#include "board.h"
#include <esp_event.h>
#include <esp_netif_sntp.h>
#include <esp_wifi.h>

static void on_event(void *context, esp_event_base_t base, int32_t event, void *data) {
    if (event == WIFI_EVENT_STA_START || event == WIFI_EVENT_STA_DISCONNECTED) {
        (void)esp_wifi_connect();
    }
}

void wifi_start(void) {
    wifi_init_config_t radio = WIFI_INIT_CONFIG_DEFAULT();
    wifi_config_t network = {
        .sta = {.ssid = CONFIG_LM35_WIFI_NAME, .password = CONFIG_LM35_WIFI_PASSWORD}};
    esp_sntp_config_t time_server = ESP_NETIF_SNTP_DEFAULT_CONFIG("pool.ntp.org");

    ESP_ERROR_CHECK(esp_netif_init());
    ESP_ERROR_CHECK(esp_event_loop_create_default());
    ESP_ERROR_CHECK(esp_event_handler_register(WIFI_EVENT, ESP_EVENT_ANY_ID, on_event, NULL));
    (void)esp_netif_create_default_wifi_sta();
    ESP_ERROR_CHECK(esp_wifi_init(&radio));
    ESP_ERROR_CHECK(esp_wifi_set_mode(WIFI_MODE_STA));
    ESP_ERROR_CHECK(esp_wifi_set_config(WIFI_IF_STA, &network));
    ESP_ERROR_CHECK(esp_wifi_start());
    ESP_ERROR_CHECK(esp_netif_sntp_init(&time_server));
}
