/* A batch while the client makes it from stored rows. */
#ifndef SIGMOTE_STORE_DRAFT_H
#define SIGMOTE_STORE_DRAFT_H

#include <sigmote/text.h>

typedef struct sigmote_draft {
    sigmote_batch_header header;
    sigmote_sink out;
    sigmote_cursor cursor;
    uint8_t gap;
    bool fills_journal;    /* The journal limits its size, and not the buffer. */
    uint32_t limit;        /* Of rows. */
    sigmote_value *values; /* For a row that is read. */
    sigmote_row_coder coder;
} sigmote_draft;

/* Counts the row that was written from `start` on, or takes back what did not fit. */
static inline sigmote_status sigmote_draft_keep(sigmote_draft *draft, size_t start) {
    if (draft->out.status == SIGMOTE_OK) {
        draft->header.count++;
    } else {
        draft->out.size = start;
    }
    return draft->out.status;
}

#endif
