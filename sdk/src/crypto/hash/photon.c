/* PHOTON's sponge. Blocks need not be whole bytes, so it moves a cell at a time. */
#include "crypto/hash/photon.h"
#include "base/config.h"

typedef struct variant {
    const photon_shape *shape;
    photon_sbox *sbox;
    photon_tuned *tuned;
    uint8_t bits_in, bits_out; /* Absorbed and squeezed by each permutation */
} variant;

static void permute(sigmote_photon_context *sponge, const variant *kind) {
    sponge->used = 0;
#if SIGMOTE_X86_64
    sigmote_cpu needed = SIGMOTE_CPU_AVX2 | SIGMOTE_CPU_AES;
    if ((sponge->cpu & needed) == needed) {
        kind->tuned(sponge->rows);
        return;
    }
#endif
    sigmote_photon_permute(sponge->rows, kind->shape, kind->sbox);
}

static void add_cell(uint64_t rows[8], const photon_shape *shape, unsigned at, unsigned bits) {
    uint64_t cell = bits & ((1U << shape->cell_bits) - 1);
    rows[at / shape->side] ^= cell << (8 * (at % shape->side));
}

static void init(sigmote_hash *hash, sigmote_cpu cpu) {
    const variant *kind = hash->algorithm->parameters;
    sigmote_photon_context *sponge = &hash->state.photon;
    *sponge = (sigmote_photon_context){.cpu = cpu};
    unsigned quarter_digest_bits = 2U * hash->algorithm->digest_size;
    uint32_t ending = quarter_digest_bits << 16 | (uint32_t)kind->bits_in << 8 | kind->bits_out;
    for (unsigned at = kind->shape->side * kind->shape->side; ending != 0;
         ending >>= kind->shape->cell_bits) {
        add_cell(sponge->rows, kind->shape, --at, ending);
    }
}

static void update(sigmote_hash *hash, const uint8_t *data, size_t size) {
    const variant *kind = hash->algorithm->parameters;
    sigmote_photon_context *sponge = &hash->state.photon;
    unsigned cell_bits = kind->shape->cell_bits;
    for (size_t i = 0; i < size; i++) {
        for (unsigned left = 8; left > 0; left -= cell_bits) {
            add_cell(sponge->rows, kind->shape, sponge->used++, data[i] >> (left - cell_bits));
            if (sponge->used * cell_bits == kind->bits_in) {
                permute(sponge, kind);
            }
        }
    }
}

static unsigned squeeze_cell(sigmote_photon_context *sponge, const variant *kind) {
    if (sponge->used * kind->shape->cell_bits == kind->bits_out) {
        permute(sponge, kind);
    }
    unsigned at = sponge->used++, side = kind->shape->side;
    return (uint8_t)(sponge->rows[at / side] >> (8 * (at % side)));
}

static void final(sigmote_hash *hash, uint8_t *out, size_t size) {
    const variant *kind = hash->algorithm->parameters;
    sigmote_photon_context *sponge = &hash->state.photon;
    unsigned cell_bits = kind->shape->cell_bits;
    add_cell(sponge->rows, kind->shape, sponge->used, 1U << (cell_bits - 1));
    permute(sponge, kind);
    for (size_t i = 0; i < size; i++) {
        unsigned first = squeeze_cell(sponge, kind);
        out[i] = (uint8_t)(cell_bits == 8 ? first : first << 4 | squeeze_cell(sponge, kind));
    }
    sigmote_wipe(sponge, sizeof *sponge);
}

#if SIGMOTE_X86_64
#define TUNED(state) sigmote_photon_##state##_x86
#else
#define TUNED(state) NULL
#endif

#define ALGORITHM(digest, in, out, state, sbox)                                             \
    static const variant variant_##digest = {&photon_##state, sbox, TUNED(state), in, out}; \
    const sigmote_hash_algorithm sigmote_hash_photon_##digest = {                           \
        .name = "photon-" #digest,                                                          \
        .digest_size = (digest) / 8,                                                        \
        .block_size = ((in) + 7) / 8,                                                       \
        .state_size = sizeof(sigmote_photon_context),                                       \
        .parameters = &variant_##digest,                                                    \
        .init = init,                                                                       \
        .update = update,                                                                   \
        .final = final,                                                                     \
    }

ALGORITHM(80, 20, 16, 100, sigmote_present_sbox);
ALGORITHM(128, 16, 16, 144, sigmote_present_sbox);
ALGORITHM(160, 36, 36, 196, sigmote_present_sbox);
ALGORITHM(224, 32, 32, 256, sigmote_present_sbox);
ALGORITHM(256, 32, 32, 288, sigmote_aes_sbox);
