/* The port for ESP-IDF and for Arduino on the ESP32 family. TCP is that of sigmote/lwip.h, which
 * needs CONFIG_LWIP_TCPIP_CORE_LOCKING. */
#ifndef SIGMOTE_ESP_H
#define SIGMOTE_ESP_H

#include <sigmote/ecdsa.h>
#include <sigmote/lwip.h>
#include <sigmote/port.h>
#include <sigmote/tls.h>

#ifdef __cplusplus
extern "C" {
#endif

sigmote_clock sigmote_esp_clock(void);

/* The chip's generator is truly random only while Wi-Fi or Bluetooth is on: start one first. */
sigmote_entropy sigmote_esp_entropy(void);

/* The data partition of that label, encrypted or not. SIGMOTE_ERR_NOT_FOUND without one. */
sigmote_status sigmote_esp_flash_open(sigmote_flash *flash, const char *label);

/* The device's key from NVS, where the first call puts a new one. NVS and the radio must be on. */
sigmote_status sigmote_esp_key_open(sigmote_software_key *key, const sigmote_curve *curve);

/* Private. It must stay where it is. */
typedef struct sigmote_esp_connection {
    sigmote_lwip_tcp tcp;
    sigmote_tls tls;
} sigmote_esp_connection;

/* Parses `url`, which must outlive the endpoint. For https it takes the platform's own Mbed TLS and
 * needs `tls`; for http that may be NULL. SIGMOTE_ERR_UNSUPPORTED for https in a build without TLS.
 */
sigmote_status sigmote_esp_endpoint(sigmote_esp_connection *connection, sigmote_endpoint *endpoint,
                                    const char *url, const sigmote_tls_options *tls);

/* Blocks the task that polls until `wake_ms` of the clock's ticks, or until one of those endpoints
 * can go on. With power management on, the chip is in light sleep meanwhile. */
void sigmote_esp_sleep(uint64_t wake_ms);

/* Ends that sleep, as a task that has stored a row should. Not from an interrupt handler. */
void sigmote_esp_wake(void);

#ifdef __cplusplus
}
#endif
#endif
