/* Checksummed records within one sector. */
#ifndef SIGMOTE_STORE_RECORD_H
#define SIGMOTE_STORE_RECORD_H

#include <sigmote/outbox.h>

/* Values that are rare in payloads, which keeps the search past a damaged record short. */
typedef enum record_type {
    RECORD_NAMES = 0xa1,
    RECORD_ROW = 0xa2,
    RECORD_BLOB = 0xa3,
    RECORD_CHECKPOINT = 0xa4
} record_type;

typedef struct record {
    record_type type;
    sigmote_extent payload;
} record;

/* `write` runs twice, to count and to store, and gives the same bytes each time. */
typedef struct record_content {
    record_type type;
    void (*write)(sigmote_sink *out, const void *context);
    const void *context;
} record_content;

uint32_t sigmote_crc32(uint32_t crc, const uint8_t *data, size_t size);

/* `crc` covers `size` bytes that end in their own CRC-32. SIGMOTE_OK with `*bit` SIZE_MAX if they
 * are sound, or with the bit's number if one flipped bit explains it; else SIGMOTE_ERR_CORRUPT. */
sigmote_status sigmote_crc32_locate(size_t *bit, uint32_t crc, size_t size);

sigmote_status sigmote_flash_sync(const sigmote_flash *flash);

/* The flash that a payload of `size` takes, with its frame and padding. */
size_t sigmote_record_span(const sigmote_flash *flash, size_t size);

sigmote_status sigmote_record_measure(size_t *size, const record_content *content);

/* Writes at `place`, where the caller has found room, and moves it past the record. */
sigmote_status sigmote_record_write(const sigmote_flash *flash, sigmote_place *place,
                                    sigmote_extent *payload, const record_content *content,
                                    size_t size);

/* The next sound record that starts before `end`; `place` moves past it. One flipped bit in the
 * record at `place` itself is mended, for the sources that read it until a few more have been. */
sigmote_status sigmote_record_next(const sigmote_outbox *outbox, sigmote_place *place,
                                   record *found, uint32_t end);

/* SIGMOTE_ERR_CORRUPT unless `payload` is that of a sound record, or of one that `mend` may mend.
 */
sigmote_status sigmote_record_verify(const sigmote_outbox *outbox, const sigmote_place *place,
                                     sigmote_extent payload, bool mend);

/* Where the erased end of a sector begins. */
sigmote_status sigmote_record_written(const sigmote_flash *flash, uint32_t *end, uint32_t sector);

sigmote_source sigmote_record_source(const sigmote_outbox *outbox, uint32_t sector,
                                     sigmote_extent payload);

#endif
