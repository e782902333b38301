#include "base/bytes.h"
#include <sigmote/ecdsa.h>
#include <sigmote/random.h>

/* Half of a perfect source's entropy passes. A candidate is out of range once in 2^32, at worst. */
enum { CLAIMED_BITS = 4, ATTEMPTS = 8 };

sigmote_status sigmote_software_key_generate(sigmote_software_key *key, const sigmote_curve *curve,
                                             const sigmote_entropy *entropy) {
    sigmote_random random;
    uint8_t candidate[32];
    sigmote_status status = SIGMOTE_ERR_KEY;
    memset(key, 0, sizeof *key);
    TRY(sigmote_random_init(&random, entropy, CLAIMED_BITS));
    for (int i = 0; i < ATTEMPTS && status == SIGMOTE_ERR_KEY; i++) {
        status = sigmote_random_read(&random, candidate, sizeof candidate);
        if (status == SIGMOTE_OK) {
            status = sigmote_software_key_init(key, curve, candidate);
        }
    }
    sigmote_wipe(candidate, sizeof candidate);
    sigmote_wipe(&random, sizeof random);
    return status;
}
