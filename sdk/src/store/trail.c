#include "store/trail.h"
#include "base/bytes.h"
#include "store/record.h"

enum { AT_GAP = TRAIL_HASH_SIZE, AT_PASSED = 8, AT_NEXT = 12 };

typedef struct walk {
    sigmote_source record;
    size_t offset;
    sigmote_extent older;
} walk;

void sigmote_trail_record(uint8_t out[TRAIL_LINK_SIZE + TRAIL_MARK_SIZE],
                          const sigmote_state *state, const sigmote_outcome *outcome,
                          uint32_t passed) {
    uint8_t *mark = out + TRAIL_LINK_SIZE;
    store_le32(out, state->trail.offset);
    store_le32(out + 4, state->trail.size);
    memcpy(mark, outcome->head.hash, TRAIL_HASH_SIZE);
    mark[AT_GAP] = outcome->gap;
    store_le32(mark + AT_PASSED, passed);
    store_le32(mark + AT_NEXT, (uint32_t)outcome->head.next);
}

/* SIGMOTE_END after the oldest mark, or at damage: a head that is forgotten only costs a sequel. */
static sigmote_status next_mark(const sigmote_outbox *outbox, walk *at,
                                uint8_t mark[TRAIL_MARK_SIZE]) {
    if (at->offset + TRAIL_MARK_SIZE > at->record.size) {
        sigmote_extent here = at->older;
        sigmote_status status = sigmote_record_verify(outbox, &outbox->journal, here, true);
        if (status == SIGMOTE_ERR_CORRUPT || here.size < TRAIL_LINK_SIZE + TRAIL_MARK_SIZE) {
            return SIGMOTE_END;
        }
        TRY(status);
        at->record = sigmote_record_source(outbox, outbox->journal.sector, here);
        at->offset = TRAIL_LINK_SIZE;
        TRY(sigmote_source_read(&at->record, mark, 0, TRAIL_LINK_SIZE));
        at->older = (sigmote_extent){load_le32(mark), load_le32(mark + 4)};
        at->older.offset = at->older.offset < here.offset ? at->older.offset : 0;
    }
    at->offset += TRAIL_MARK_SIZE;
    return sigmote_source_read(&at->record, mark, at->offset - TRAIL_MARK_SIZE, TRAIL_MARK_SIZE);
}

sigmote_status sigmote_trail_find(const sigmote_outbox *outbox, sigmote_outcome *outcome,
                                  uint32_t *passed) {
    walk at = {.older = outbox->state.trail};
    uint8_t mark[TRAIL_MARK_SIZE];
    /* A true hash beside a higher count would free rows that the ledger lacks. */
    do {
        TRY(next_mark(outbox, &at, mark));
    } while (memcmp(mark, outcome->head.hash, TRAIL_HASH_SIZE) != 0 ||
             load_le32(mark + AT_NEXT) != (uint32_t)outcome->head.next);
    outcome->gap = mark[AT_GAP];
    *passed = load_le32(mark + AT_PASSED);
    return SIGMOTE_OK;
}

sigmote_status sigmote_trail_age(const sigmote_outbox *outbox, uint32_t *age,
                                 const sigmote_head *head) {
    walk at = {.older = outbox->state.trail};
    uint8_t mark[TRAIL_MARK_SIZE];
    for (*age = 0;; ++*age) {
        TRY(next_mark(outbox, &at, mark));
        if (memcmp(mark, head->hash, TRAIL_HASH_SIZE) == 0) {
            return SIGMOTE_OK;
        }
    }
}

sigmote_status sigmote_trail_cut(const sigmote_outbox *outbox, uint64_t *end, uint64_t first) {
    walk at = {.older = outbox->state.trail};
    uint8_t mark[TRAIL_MARK_SIZE];
    sigmote_status status;
    while ((status = next_mark(outbox, &at, mark)) == SIGMOTE_OK) {
        uint32_t rows = load_le32(mark + AT_NEXT) - (uint32_t)first;
        *end = rows > 0 ? min_u64(*end, first + rows) : *end;
    }
    return status == SIGMOTE_END ? SIGMOTE_OK : status;
}

void sigmote_trail_write(sigmote_sink *out, const sigmote_outbox *outbox, uint32_t count) {
    walk at = {.older = outbox->state.trail};
    uint8_t mark[TRAIL_MARK_SIZE] = {0};
    sigmote_sink_write(out, mark, TRAIL_LINK_SIZE);
    for (; count > 0; count--) {
        sigmote_status status = next_mark(outbox, &at, mark);
        if (status != SIGMOTE_OK) {
            memset(mark, 0xff, sizeof mark); /* Zeros would stand for an empty stream. */
        }
        sigmote_sink_fail(out, status == SIGMOTE_END ? SIGMOTE_OK : status);
        sigmote_sink_write(out, mark, sizeof mark);
    }
}
