/* The experiment of Kösemen et al. (2022), on a modelled generator. See docs/randomness.md.
 *
 *     conditioning raw > raw.bin                  # fails the Rank test
 *     conditioning conditioned > conditioned.bin  # passes
 *     sigmote rng test raw.bin --bits 500000 --streams 32
 */
#include <sigmote/random.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TOTAL_BYTES = 32 * 500000 / 8,
    STALE_ONE_IN = 256,
    CLAIMED_BITS = 5 /* So that, as in the paper, every 512 bits become 256. */
};

typedef struct generator {
    uint64_t noise;
    uint32_t last, before_last;
} generator;

/* SplitMix64 stands for physical noise, so that a seed replays a run. */
static uint64_t noise(generator *model) {
    uint64_t z = (model->noise += 0x9e3779b97f4a7c15U);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* Now and then the register is read before new noise has come, and holds only its own feedback.
 * Such a word looks random, but depends linearly on the two before it. */
static uint32_t read_register(generator *model) {
    uint64_t fresh = noise(model);
    bool stale = (fresh >> 32) % STALE_ONE_IN == 0;
    uint32_t word = stale ? model->last ^ model->before_last : (uint32_t)fresh;
    model->before_last = model->last;
    model->last = word;
    return word;
}

static sigmote_status read_generator(void *context, uint8_t *out, size_t size) {
    uint32_t word = 0;
    for (size_t i = 0; i < size; i++) {
        word = i % 4 == 0 ? read_register(context) : word >> 8;
        out[i] = (uint8_t)word;
    }
    return SIGMOTE_OK;
}

int main(int count, char **words) {
    bool raw = count > 1 && strcmp(words[1], "raw") == 0;
    if (count < 2 || count > 3 || !(raw || strcmp(words[1], "conditioned") == 0)) {
        (void)fputs("usage: conditioning raw|conditioned [SEED] > FILE\n", stderr);
        return 2;
    }
    generator model = {.noise = count > 2 ? strtoull(words[2], NULL, 0) : 0};
    sigmote_conditioner conditioner;
    sigmote_status status = sigmote_conditioner_init(
        &conditioner, &(sigmote_entropy){&model, read_generator}, CLAIMED_BITS);
    uint8_t block[32];
    for (size_t done = 0; done < TOTAL_BYTES && status == SIGMOTE_OK; done += sizeof block) {
        status = raw ? read_generator(&model, block, sizeof block)
                     : sigmote_conditioner_read(&conditioner, block);
        if (status == SIGMOTE_OK && fwrite(block, sizeof block, 1, stdout) != 1) {
            perror("cannot write");
            return 1;
        }
    }
    if (status != SIGMOTE_OK) {
        (void)fprintf(stderr, "%s\n", sigmote_status_text(status));
    }
    return status != SIGMOTE_OK;
}
