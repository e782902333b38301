/* The SoC's boot ROM, on a chip that trusts whatever key the image names. Nothing here is signed.
 */
#include "../../platform/soc/admit.h"
#include <sigmote/sha2.h>
#include <stdlib.h>
#include <string.h>

#define KEY_AT 16

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint32_t flash[MAX_BODY / 4 + 37], ram[MAX_BODY / 4];
    fuse_bank fuses = {.counter = {1}};
    size = size < sizeof flash ? size : sizeof flash;
    memcpy(flash, data, size);
    sigmote_sha256((uint8_t *)fuses.key_hash, (const uint8_t *)flash + KEY_AT, 65);
    const fuse_bank before = fuses;
    if (admit(ram, &fuses, flash) == ACCEPTED || memcmp(&fuses, &before, sizeof fuses) != 0) {
        abort();
    }
    memset(flash, 0, size);
    return 0;
}
