#include <sigmote/prints.h>
#include <string.h>

/* The finaliser of SplitMix64. */
static uint64_t stir(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static uint32_t print_at(int64_t time, uint64_t content) {
    uint32_t print = (uint32_t)(stir(content + (uint64_t)time * 0x9e3779b97f4a7c15) >> 32);
    return print != 0 ? print : 1;
}

void sigmote_prints_of_values(uint32_t *prints, size_t rows, const int64_t *times,
                              const int64_t *mantissas, const int8_t *exponents,
                              const uint8_t *present) {
    for (size_t row = 0; row < rows; row++) {
        int64_t mantissa = mantissas[row], exponent = mantissa != 0 ? exponents[row] : 0;
        for (; mantissa != 0 && mantissa % 10 == 0; mantissa /= 10) {
            exponent++;
        }
        uint64_t content = stir((uint64_t)mantissa) + (uint64_t)exponent;
        prints[row] = present[row] ? print_at(times[row], content) : 0;
    }
}

static uint64_t stir_word(const uint8_t *word, size_t size) {
    uint64_t hash = stir(size);
    for (size_t at = 0; at < size; at += 8) {
        uint64_t piece = 0;
        for (size_t i = at; i < size && i < at + 8; i++) {
            piece = piece << 8 | word[i];
        }
        hash = stir(hash ^ piece);
    }
    return hash;
}

void sigmote_prints_add_words(uint32_t *prints, size_t rows, const int64_t *times,
                              const int32_t *codes, const int32_t *offsets, const uint8_t *data,
                              const uint32_t *filled) {
    int32_t last = 0;
    uint64_t hash = 0;
    for (size_t row = 0; row < rows; row++) {
        const int32_t *ends = offsets + codes[row];
        if (ends[0] == ends[1] || (filled != NULL && filled[row] == 0 && prints[row] == 0)) {
            continue;
        }
        if (codes[row] != last) {
            last = codes[row];
            hash = stir_word(data + ends[0], (size_t)(ends[1] - ends[0])) + (filled != NULL);
        }
        prints[row] = print_at(times[row], hash + ((uint64_t)prints[row] << 32));
    }
}

void sigmote_prints_fold(uint64_t *keys, size_t rows, const uint32_t *prints, uint64_t label) {
    for (size_t row = 0; row < rows; row++) {
        keys[row] += prints[row] != 0 ? stir(label + prints[row]) : 0;
    }
}

size_t sigmote_prints_span(int64_t span[2], size_t rows, const int64_t *times) {
    int64_t since = INT64_MAX, until = INT64_MIN;
    size_t timeless = 0;
    for (size_t row = 0; row < rows; row++) {
        timeless += times[row] == INT64_MIN;
        since = times[row] != INT64_MIN && times[row] < since ? times[row] : since;
        until = times[row] > until ? times[row] : until;
    }
    span[0] = since;
    span[1] = until;
    return timeless;
}

/* A slot names a row with its key, counted from 1. After the slots, each row names the next with
 * the same key. */
static size_t slot_of(const uint32_t *table, size_t slots, const uint64_t *keys, uint64_t key) {
    size_t slot = (size_t)stir(key) & (slots - 1);
    while (table[slot] != 0 && keys[table[slot] - 1] != key) {
        slot = (slot + 1) & (slots - 1);
    }
    return slot;
}

void sigmote_prints_index(uint32_t *table, size_t slots, const sigmote_prints_side *side) {
    for (size_t row = side->rows; row-- > 0;) {
        if (side->marks[row] == 0 && side->times[row] != INT64_MIN) {
            size_t slot = slot_of(table, slots, side->keys, side->keys[row]);
            table[slots + row] = table[slot];
            table[slot] = (uint32_t)row + 1;
        }
    }
}

void sigmote_prints_pair(uint32_t *table, size_t slots, const sigmote_prints_side *indexed,
                         const sigmote_prints_side *other) {
    for (size_t row = 0; row < other->rows; row++) {
        if (other->marks[row] != 0 || other->times[row] == INT64_MIN) {
            continue;
        }
        uint32_t *first = &table[slot_of(table, slots, indexed->keys, other->keys[row])];
        while (*first != 0 && indexed->marks[*first - 1] != 0 && table[slots + *first - 1] != 0) {
            *first = table[slots + *first - 1];
        }
        if (*first != 0 && indexed->marks[*first - 1] == 0 &&
            indexed->times[*first - 1] == other->times[row]) {
            indexed->marks[*first - 1] = other->marks[row] = 1;
        }
    }
}

void sigmote_prints_meet(const uint32_t *table, size_t slots, const sigmote_prints_side *indexed,
                         const sigmote_prints_side *other) {
    for (size_t row = 0; row < other->rows; row++) {
        other->marks[row] |= table[slot_of(table, slots, indexed->keys, other->keys[row])] != 0;
    }
}

void sigmote_prints_take(uint8_t *out, size_t rows, const uint8_t *items, size_t width,
                         const uint8_t *marks) {
    for (size_t row = 0; row < rows; row++) {
        if (marks[row] != 0) {
            memcpy(out, items + row * width, width);
            out += width;
        }
    }
}
