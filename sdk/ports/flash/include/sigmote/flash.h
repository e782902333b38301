/* For ports: flash that is not as `sigmote_flash` wants it, and a key that is kept in flash. See
 * docs/device/ports.md. */
#ifndef SIGMOTE_FLASH_H
#define SIGMOTE_FLASH_H

#include <sigmote/ecdsa.h>
#include <sigmote/port.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_CHIP_PAGE_MAX 256
#define SIGMOTE_KEPT_CHIPS 4

/* Flash as it really is. */
typedef struct sigmote_chip {
    /* Its sectors are what the chip erases at once, however small. `program` gets aligned data. */
    sigmote_flash raw;
    bool erases_to_zero;
    /* Optional: `program` takes only one whole page of this size, and may be given a page again. It
     * leaves a byte as it is where it is given the erased value. */
    uint32_t page_size;
    /* Optional, where `read` decrypts and `program` encrypts each unit: reads the cells as they
     * are, which alone shows that a unit is erased. */
    sigmote_status (*read_cells)(void *context, uint8_t *out, uint32_t address, size_t size);
} sigmote_chip;

/* Makes `flash` of `chip`, which must outlive it. Small sectors are joined into ones that an outbox
 * can use. SIGMOTE_ERR_ARGUMENT for a missing call, or for sizes that do not divide each other. */
sigmote_status sigmote_flash_adapt(sigmote_flash *flash, const sigmote_chip *chip);

/* The same, but keeps a copy of `chip` if it needs one. It has room for SIGMOTE_KEPT_CHIPS, which
 * it tells apart by `raw.context`, and then gives SIGMOTE_ERR_LIMIT. Call it from one task. */
sigmote_status sigmote_flash_adapt_copy(sigmote_flash *flash, const sigmote_chip *chip);

/* The device's key from the first sector of `flash`, where the first call puts a new one. Later
 * calls do not derive the public key again. SIGMOTE_ERR_CHECKSUM if the sector is damaged or holds
 * something else, and SIGMOTE_ERR_KEY if its key is on another curve: neither is overwritten. */
SIGMOTE_MUST_USE
sigmote_status sigmote_flash_key_open(sigmote_software_key *key, const sigmote_curve *curve,
                                      const sigmote_flash *flash, const sigmote_entropy *entropy);

#ifdef __cplusplus
}
#endif
#endif
