#include "base/bytes.h"
#include <sigmote/io.h>
#include <sigmote/random.h>

enum { SEED = 32 };

sigmote_status sigmote_random_init(sigmote_random *random, const sigmote_entropy *source,
                                   unsigned bits) {
    *random = (sigmote_random){.reseed_interval = SIGMOTE_DRBG_RESEED_INTERVAL};
    return sigmote_conditioner_init(&random->conditioner, source, bits);
}

/* The first block is the entropy input and the second the nonce. The source may be pending between
 * them, so the first waits in the DRBG's key. */
static sigmote_status seed(sigmote_random *random, uint8_t blocks[2 * SEED]) {
    sigmote_drbg *drbg = &random->drbg;
    if (random->seeds == 0) {
        TRY(sigmote_conditioner_read(&random->conditioner, drbg->key));
        random->seeds = 1;
    }
    if (random->seeds == 1) {
        memcpy(blocks, drbg->key, SEED);
        TRY(sigmote_conditioner_read(&random->conditioner, blocks + SEED));
        TRY(sigmote_drbg_init(drbg, blocks, 2 * SEED, NULL, 0));
        random->seeds = 2;
    }
    drbg->reseed_interval = random->reseed_interval;
    if (drbg->requests >= drbg->reseed_interval || random->conditioner.health.failed) {
        TRY(sigmote_conditioner_read(&random->conditioner, blocks));
        return sigmote_drbg_reseed(drbg, blocks, SEED, NULL, 0);
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_random_read(sigmote_random *random, uint8_t *out, size_t size) {
    uint8_t blocks[2 * SEED];
    sigmote_status status = seed(random, blocks);
    sigmote_wipe(blocks, sizeof blocks);
    if (status != SIGMOTE_OK) {
        memset(out, 0, size);
        return status;
    }
    return sigmote_drbg_generate(&random->drbg, out, size, NULL, 0);
}

static sigmote_status read_entropy(void *context, uint8_t *out, size_t size) {
    return sigmote_random_read(context, out, size);
}

sigmote_entropy sigmote_random_entropy(sigmote_random *random) {
    return (sigmote_entropy){random, read_entropy};
}
