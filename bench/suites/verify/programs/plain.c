/* The SDK's own verification, one signature at a time. */
#include "timer.h"
#include <string.h>

void prepare(const sigmote_verify_item *items, size_t count, char **settings) {
    (void)items, (void)count, (void)settings;
}

void verify(uint8_t *verdicts, const sigmote_verify_item *items, size_t count, char **settings) {
    (void)settings;
    for (size_t i = 0; i < count; i++) {
        sigmote_signature signature = {0};
        memcpy(&signature, items[i].signature, 64);
        verdicts[i] = sigmote_verify(sigmote_p256(), items[i].public_key, 65, items[i].digest,
                                     &signature) == SIGMOTE_OK;
    }
}
