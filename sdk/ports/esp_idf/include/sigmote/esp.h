/* The port for ESP-IDF and for Arduino on the ESP32 family. TCP is that of sigmote/lwip.h, which
 * needs CONFIG_LWIP_TCPIP_CORE_LOCKING. */
#ifndef SIGMOTE_ESP_H
#define SIGMOTE_ESP_H

#include <sigmote/ecdsa.h>
#include <sigmote/lwip.h>
#include <sigmote/port.h>

#ifdef __cplusplus
extern "C" {
#endif

sigmote_clock sigmote_esp_clock(void);

/* The chip's generator is truly random only while Wi-Fi or Bluetooth is on: start one first. */
sigmote_entropy sigmote_esp_entropy(void);

/* The data partition of that label. SIGMOTE_ERR_NOT_FOUND without one, and SIGMOTE_ERR_UNSUPPORTED
 * if it is encrypted, since erased flash would not read as 0xff. */
sigmote_status sigmote_esp_flash_open(sigmote_flash *flash, const char *label);

/* The device's key from NVS, where the first call puts a new one. NVS and the radio must be on. */
sigmote_status sigmote_esp_key_open(sigmote_software_key *key, const sigmote_curve *curve);

#ifdef __cplusplus
}
#endif
#endif
