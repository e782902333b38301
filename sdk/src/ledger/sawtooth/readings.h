/* The readings family's addresses, records and payload. See docs/reference/formats/sawtooth.md. */
#ifndef SIGMOTE_LEDGER_SAWTOOTH_READINGS_H
#define SIGMOTE_LEDGER_SAWTOOTH_READINGS_H

#include <sigmote/sawtooth_link.h>

#define READINGS_FAMILY "sigmote"
#define READINGS_VERSION "1"

enum { DEVICE_NUMBER_SIZE = 7 };

void sigmote_readings_registry_address(char *out, const uint8_t *registry);
void sigmote_readings_key_address(char *out, const uint8_t *registry, const sigmote_key *key);

/* Without the device's `number`, it is the beginning that every device's such stream shares. */
void sigmote_readings_head_address(char *out, const uint8_t *registry, const uint8_t *stream,
                                   const uint8_t *number);

/* All of a `submit` payload but the `size` bytes of its batch. */
void sigmote_readings_write_submit(sigmote_sink *sink, const uint8_t *registry, size_t size);

/* Each gives SIGMOTE_ERR_NO_CONTRACT for what is no such record. */
sigmote_status sigmote_readings_read_key(sigmote_status *standing, uint8_t *number,
                                         const uint8_t *record, size_t size);
sigmote_status sigmote_readings_read_head(sigmote_head *head, const uint8_t *record, size_t size);

#endif
