/* `verify_driver BACKEND CURVE_ID CACHE_BYTES`, where BACKEND is "best", its name, or that of one
 * to run over the stand-in. It reads batches, each a line with a count and then the items' bytes.
 * For each it prints how many so far had a table and how many were exceptional, then the verdicts.
 */
#include "batch/chunk.h"
#include "stand_in.h"
#include "support/check.h"

static sigmote_verifier *start(const char *name, sigmote_curve_id curve, size_t cache_bytes) {
    const sigmote_verifier_options options = {sigmote_cpu_detect(), 1, cache_bytes};
    sigmote_verifier *verifier;
#ifndef ONLY_THE_BEST
    static batch_backend anywhere;
    const batch_backend *const stand_ins[] = {&stand_in_avx2, &stand_in_avx512, &stand_in_ifma};
    for (int i = 0; i < 3; i++) {
        if (strcmp(name, stand_ins[i]->name) == 0) {
            anywhere = *stand_ins[i];
            anywhere.needs = 0;
            const batch_backend *const only[] = {&anywhere, NULL};
            CHECK_OK(sigmote_verifier_new_on(&verifier, curve, &options, only));
            return verifier;
        }
    }
#endif
    CHECK_OK(sigmote_verifier_new(&verifier, curve, &options));
    CHECK(strcmp(name, "best") == 0 ||
          strcmp(name, sigmote_verifier_stats_of(verifier).backend) == 0);
    return verifier;
}

int main(int word_count, char **words) {
    CHECK(word_count == 4);
    sigmote_verifier *verifier =
        start(words[1], (sigmote_curve_id)strtoul(words[2], NULL, 10), strtoul(words[3], NULL, 10));
    for (char line[32]; fgets(line, sizeof line, stdin) != NULL;) {
        size_t count = strtoul(line, NULL, 10);
        CHECK(count > 0 && count < 1 << 20);
        sigmote_verify_item *items = calloc(count, sizeof *items);
        uint8_t *verdicts = malloc(count);
        CHECK(items && verdicts && fread(items, sizeof *items, count, stdin) == count);
        sigmote_verify_batch(verifier, verdicts, items, count);
        sigmote_verifier_stats stats = sigmote_verifier_stats_of(verifier);
        printf("%zu %zu ", (size_t)stats.with_table, (size_t)stats.exceptional);
        for (size_t i = 0; i < count; i++) {
            putchar('0' + verdicts[i]);
        }
        puts("");
        (void)fflush(stdout);
        free(items);
        free(verdicts);
    }
    sigmote_verifier_free(verifier);
    return 0;
}
