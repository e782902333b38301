#include <sigmote/audit.h>
#include <string.h>

enum { LANES = 2, PIECES = SIGMOTE_AUDIT_WORD_KEYS / LANES - 2 };

static uint64_t weigh(const uint64_t keys[2], uint64_t x) {
    return keys[0] * (uint32_t)x + keys[1] * (x >> 32);
}

static void add(uint64_t sums[LANES], const uint64_t *keys, uint64_t cell, uint32_t more) {
    sums[0] += weigh(keys, cell) + keys[2] * more;
    sums[1] += weigh(keys + 3, cell) + keys[5] * more;
}

void sigmote_audit_add_numbers(uint64_t *sums, size_t rows, const uint64_t *cell_keys,
                               const sigmote_audit_numbers *numbers) {
    for (size_t row = 0; row < rows; row++) {
        if (numbers->present[row]) {
            /* Never 0, so that a zero is not an empty cell. */
            uint32_t scale = (uint32_t)(numbers->exponents[row] + 129);
            add(sums + LANES * row, cell_keys, (uint64_t)numbers->mantissas[row], scale);
        }
    }
}

/* Each stretch is hashed with the hash of those before it. The empty word gives 0. */
static uint64_t hash_word(const uint64_t *keys, const uint8_t *data, size_t size) {
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += PIECES * sizeof(uint32_t)) {
        uint32_t pieces[PIECES] = {0};
        size_t taken = size - at < sizeof pieces ? size - at : sizeof pieces;
        memcpy(pieces, data + at, taken);
        uint64_t sums[LANES] = {weigh(keys, hash), weigh(keys + 2, hash)};
        for (size_t i = 0; i * sizeof(uint32_t) < taken; i++) {
            sums[0] += keys[4 + LANES * i] * pieces[i];
            sums[1] += keys[5 + LANES * i] * pieces[i];
        }
        hash = sums[0] >> 32 << 32 | sums[1] >> 32;
    }
    return hash;
}

void sigmote_audit_add_words(uint64_t *sums, size_t rows, const uint64_t *cell_keys,
                             const sigmote_audit_words *words, const uint64_t *word_keys,
                             uint64_t *scratch) {
    for (size_t word = 0; word < words->count; word++) {
        const int32_t *ends = words->offsets + word;
        scratch[word] = hash_word(word_keys, words->data + ends[0], (size_t)(ends[1] - ends[0]));
    }
    for (size_t row = 0; row < rows; row++) {
        add(sums + LANES * row, cell_keys, scratch[words->codes[row]], 0);
    }
}
