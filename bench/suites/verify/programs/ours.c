/* Settings: the batch size and the threads. Making the verifier is timed, as are all its tables. */
#include "timer.h"
#include <stdlib.h>

void prepare(const sigmote_verify_item *items, size_t count, char **settings) {
    (void)items, (void)count, (void)settings;
}

void verify(uint8_t *verdicts, const sigmote_verify_item *items, size_t count, char **settings) {
    static sigmote_verifier *verifier;
    if (verifier == NULL) {
        sigmote_verifier_options options = sigmote_verifier_defaults();
        options.threads = (unsigned)strtoul(settings[1], NULL, 10);
        require(sigmote_verifier_new(&verifier, SIGMOTE_P256, &options) == SIGMOTE_OK);
    }
    size_t batch = strtoul(settings[0], NULL, 10);
    for (size_t i = 0; i < count; i += batch) {
        sigmote_verify_batch(verifier, verdicts + i, items + i,
                             count - i < batch ? count - i : batch);
    }
}
