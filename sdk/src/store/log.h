/* The two logs of rows: those that are pending and those that were set aside. */
#ifndef SIGMOTE_STORE_LOG_H
#define SIGMOTE_STORE_LOG_H

#include "base/config.h"
#include <sigmote/outbox.h>

/* The logs leave these for the journal to move between. */
enum { JOURNAL_SECTORS = 2 };

/* In place of a time, a run has its number of rows, and above RUN_BITS how many it passes over. */
typedef enum log_time { TIME_NONE, TIME_UNIX_NS, TIME_TICKS_MS, TIME_RUN } log_time;
enum { RUN_BITS = 16 };

static inline uint32_t sigmote_entry_rows(const sigmote_entry *entry) {
    return SIGMOTE_HOSTED && entry->run > 0 ? entry->run : 1;
}

/* A row to be stored. Its values come from `row`, or if that is NULL, coded already from `values`.
 */
typedef struct log_row {
    uint64_t sequence;
    uint64_t mark;
    log_time time_kind;
    uint64_t time;
    size_t channels;
    sigmote_source names;
    const sigmote_row *row;
    sigmote_source values;
} log_row;

static inline uint64_t sigmote_pending_next(const sigmote_outbox *outbox) {
    return outbox->logs[SIGMOTE_QUEUE_PENDING].next;
}

/* Finds the log's sectors from `kept` on, and its end. */
sigmote_status sigmote_log_open(sigmote_outbox *outbox, sigmote_queue queue);

/* Has the next row send its names unless they are the log's latest. Call it when they may differ.
 */
sigmote_status sigmote_log_check_names(sigmote_outbox *outbox, sigmote_queue queue,
                                       const log_row *row);

/* Whether the log is in the last sector that it may have. */
bool sigmote_log_at_limit(const sigmote_outbox *outbox, sigmote_queue queue);

/* SIGMOTE_ERR_FULL if it needs a sector that the log may not have. */
sigmote_status sigmote_log_append(sigmote_outbox *outbox, sigmote_queue queue, const log_row *row,
                                  bool sync);

/* The next sound row whose sequence number is at least `from`; SIGMOTE_END after the last. */
sigmote_status sigmote_log_read(const sigmote_outbox *outbox, sigmote_cursor *cursor,
                                sigmote_entry *entry, sigmote_queue queue, uint64_t from);

/* Gives up to `most` of the oldest sectors back, of those that hold only rows before `below`. They
 * are free after the next commit. The head sector stays. */
sigmote_status sigmote_log_release(sigmote_outbox *outbox, sigmote_queue queue, uint64_t below,
                                   uint32_t most);

/* Gives the head sector back too, if it is the last and holds only rows before `below`. */
void sigmote_log_retire(sigmote_outbox *outbox, sigmote_queue queue, uint64_t below);

#endif
