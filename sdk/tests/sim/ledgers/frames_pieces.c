#include "frames_pieces.h"
#include "base/bytes.h"

typedef struct run {
    uint64_t rows;
    unsigned lack;
} run;

static gathered all[MOST_MESSAGES];
static size_t used;
static double lost, sent;
static uint8_t powers[510], logs[256];

static uint8_t times(uint8_t a, uint8_t b) {
    return a != 0 && b != 0 ? powers[logs[a] + logs[b]] : 0;
}

static uint8_t inverse(unsigned a) {
    return powers[255 - logs[a]];
}

void pieces_forget(void) {
    for (unsigned i = 0, power = 1; i < 255; i++) {
        powers[i] = powers[i + 255] = (uint8_t)power;
        logs[power] = (uint8_t)i;
        power ^= power << 1 ^ (power & 0x80 ? 0x11b : 0);
    }
    used = 0;
    lost = sent = 0;
}

gathered *pieces_at(size_t index) {
    return index < used ? &all[index] : NULL;
}

static void count_loss(gathered *message) {
    unsigned plain = (unsigned)__builtin_popcountll(message->plain);
    for (unsigned i = 0; i < message->count && !message->counted && (plain || message->count <= 2);
         i++) {
        lost = lost * 0.99 + (double)(message->count - plain) / message->count;
        sent = sent * 0.99 + 1;
    }
    message->counted = true;
}

void pieces_drop(gathered *message) {
    count_loss(message);
    message->count = 0;
}

unsigned pieces_loss(void) {
    return sent > 0 ? (unsigned)min_size(7, (size_t)(16 * lost / sent + 0.5 + 1e-9)) : 3;
}

static gathered *find_or_make(const gathered *name) {
    gathered *spare = NULL;
    for (gathered *each = all; each < all + used; each++) {
        if (each->session == name->session && each->first == name->first &&
            each->variant == name->variant && each->count == name->count &&
            each->size == name->size) {
            return each;
        }
        spare = each->count == 0 ? each : spare;
    }
    spare = spare != NULL ? spare : used < MOST_MESSAGES ? &all[used++] : &all[name->first % used];
    *spare = *name;
    return spare;
}

bool pieces_add(const gathered *name, uint8_t index, const uint8_t *piece) {
    CHECK(name->count <= MOST_PIECES && (index < name->count || index >= 128));
    gathered *message = find_or_make(name);
    message->plain |= index < MOST_PIECES ? UINT64_C(1) << index : 0;
    if (message->have == message->count || memchr(message->indexes, index, message->have) != NULL) {
        return false;
    }
    message->indexes[message->have] = index;
    memcpy(message->pieces[message->have++], piece, message->size);
    return message->have == message->count;
}

/* By Gauss and Jordan, on each piece's weights with the piece behind them. */
size_t pieces_decode(uint8_t out[MOST_PIECES * PIECE_ROOM], const gathered *message) {
    static uint8_t rows[MOST_PIECES + 1][MOST_PIECES + PIECE_ROOM];
    unsigned count = message->count, width = count + message->size;
    for (unsigned row = 0; row < count; row++) {
        unsigned index = message->indexes[row];
        for (unsigned part = 0; part < count; part++) {
            rows[row][part] = index < count ? index == part : inverse(index ^ part);
        }
        memcpy(rows[row] + count, message->pieces[row], message->size);
    }
    for (unsigned at = 0; at < count; at++) {
        unsigned found = at;
        while (rows[found][at] == 0) {
            CHECK(++found < count);
        }
        uint8_t *pivot = rows[MOST_PIECES], scale = inverse(rows[found][at]);
        for (unsigned i = 0; i < width; i++) {
            pivot[i] = times(rows[found][i], scale);
        }
        memmove(rows[found], rows[at], width);
        memcpy(rows[at], pivot, width);
        for (unsigned row = 0; row < count; row++) {
            uint8_t factor = row == at ? 0 : rows[row][at];
            for (unsigned i = 0; i < width && factor != 0; i++) {
                rows[row][i] ^= times(pivot[i], factor);
            }
        }
    }
    size_t size = 0;
    for (unsigned row = 0; row < count; row++, size += message->size) {
        memcpy(out + size, rows[row] + count, message->size);
    }
    while (size > 0 && out[size - 1] == 0) {
        size--;
    }
    return size > 67 && out[size - 1] == 0x80 ? size - 1 : 0;
}

/* The run that starts at `first`. It ends where another message starts, at the latest. */
static run run_from(unsigned session, uint64_t first, uint64_t tip) {
    uint8_t whole[MOST_PIECES * PIECE_ROOM];
    run found = {tip - first, LACKS_EVERYTHING};
    unsigned variants = 0;
    for (gathered *each = all; each < all + used; each++) {
        if (each->count == 0 || each->session != session || each->first < first) {
            continue;
        }
        if (each->first > first) {
            found.rows = min_u64(found.rows, each->first - first);
        } else if (each->have == each->count && pieces_decode(whole, each) > 0) {
            found = (run){min_u64(found.rows, max_u64(1, whole[65] * 256U + whole[66])), 0};
        } else if (found.lack > 0) {
            count_loss(each);
            size_t lack = min_size(each->count - each->have, LACKS_EVERYTHING);
            found.lack = variants++ == 0 && lack > 0 ? (unsigned)lack : LACKS_EVERYTHING;
        }
    }
    return found;
}

/* Those that do not fit wait for a later acknowledgement. */
size_t pieces_lacks(uint8_t out[12], unsigned session, uint64_t final, uint64_t held,
                    uint64_t tip) {
    size_t size = 0, needed = 0;
    for (run last = {held - final, 0};;) {
        run next = held < tip ? run_from(session, held, tip) : (run){0, LACKS_EVERYTHING + 1};
        held += next.rows;
        if (next.lack == last.lack || last.rows == 0) {
            last = (run){last.rows + next.rows, next.lack};
        } else {
            uint64_t value = last.rows << 4 | last.lack;
            for (int shift = value >> 14 ? 14 : value >> 7 ? 7 : 0; shift >= 0; shift -= 7) {
                if (size == 12) {
                    return needed;
                }
                out[size++] = (uint8_t)((value >> shift & 0x7f) | (shift > 0 ? 0x80 : 0));
            }
            needed = last.lack > 0 ? size : needed;
            last = next;
        }
        if (next.rows == 0) {
            return needed;
        }
    }
}
