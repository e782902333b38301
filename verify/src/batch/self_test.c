/* A back end is chosen by what the CPU says of itself, so it may meet a CPU, an emulator or a
 * compiler that it was never tested on. It must first agree with the SDK's signer. */
#include "batch/chunk.h"
#include <stdlib.h>

enum { ITEMS = 8 }; /* One in every lane */

static bool agrees(worker *w, const sigmote_verify_item *items, size_t count,
                   const point_table *key, const point_table *generator) {
    const point_table *tables[ITEMS + 1];
    uint8_t verdicts[ITEMS];
    for (size_t i = 0; i < count; i++) {
        tables[i] = key;
    }
    tables[count] = generator;
    bool right = sigmote_verify_chunk(w, verdicts, items, NULL, tables, count).exceptional == 0;
    for (size_t i = 0; i < count; i++) {
        right &= verdicts[i] == (i % 3 != 1);
    }
    return right;
}

sigmote_status sigmote_self_test(worker *w, const uint8_t generator[65]) {
    static const uint8_t secret[32] = "a key that only this test uses";
    sigmote_software_key signer;
    sigmote_signature signature;
    sigmote_verify_item items[ITEMS] = {{.digest = "and what is signed with that key"}};
    (void)sigmote_software_key_init(&signer, w->engine->curve, secret);
    (void)sigmote_sign_digest(&signer.key, &signature, items[0].digest);
    memcpy(items[0].public_key, signer.key.public_key, 65);
    memcpy(items[0].signature, &signature, 64);
    for (size_t i = 1; i < ITEMS; i++) {
        items[i] = items[0];
        items[i].digest[i] ^= i % 3 == 1;
    }

    size_t bytes = table_bytes(NARROWEST), lanes = w->engine->backend->lanes;
    record *entries = aligned_alloc(CACHE_LINE, 2 * bytes);
    if (entries == NULL) {
        return SIGMOTE_ERR_SPACE;
    }
    const point_table of_key = {NARROWEST, entries};
    const point_table of_generator = {NARROWEST,
                                      entries + (windows_of(NARROWEST) << (NARROWEST - 1))};
    table_builder builder = sigmote_worker_builder(w);
    bool passed = builder.build(w, &of_key, signer.key.public_key) &&
                  builder.build(w, &of_generator, generator) &&
                  agrees(w, items, 2, &of_key, &of_generator) &&
                  agrees(w, items, ITEMS, &of_key, &of_generator) &&
                  agrees(w, items, lanes > 1 ? lanes : 2, NULL, &of_generator);
    free(entries);
    return passed ? SIGMOTE_OK : SIGMOTE_ERR_UNSUPPORTED;
}
