/* Rows kept in flash until a ledger holds them for good. See docs/device/delivery.md and
 * docs/reference/formats/outbox.md. */
#ifndef SIGMOTE_OUTBOX_H
#define SIGMOTE_OUTBOX_H

#include <sigmote/link.h>
#include <sigmote/port.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_OUTBOX_VERSION 2
#define SIGMOTE_SECTOR_HEADER_SIZE 64
#define SIGMOTE_MIN_SECTOR_SIZE 2048
#define SIGMOTE_MAX_SECTOR_SIZE 0x1000000
#define SIGMOTE_MIN_SECTORS 6
#ifndef SIGMOTE_MAX_FLIGHTS /* A whole build may have fewer, down to 1, to save 88 bytes of RAM \
                               each. */
#define SIGMOTE_MAX_FLIGHTS 8
#endif
#define SIGMOTE_MAX_DATINGS 4
#define SIGMOTE_MAX_MENDED 4

typedef enum sigmote_queue { SIGMOTE_QUEUE_PENDING, SIGMOTE_QUEUE_ASIDE } sigmote_queue;
typedef enum sigmote_note { SIGMOTE_NOTE_TLS, SIGMOTE_NOTE_APPLICATION } sigmote_note;

/* The structures down to `sigmote_outbox` are here for their size. Read them; do not write them. */

/* A record's payload within its sector; `offset` is 0 where there is none. */
typedef struct sigmote_extent {
    uint32_t offset;
    uint32_t size;
} sigmote_extent;

typedef struct sigmote_place {
    uint32_t sector;
    uint32_t serial; /* Counts the sectors ever opened, from 1. */
    uint32_t offset;
} sigmote_place;

/* A chain of sectors that hold rows. */
typedef struct sigmote_log {
    sigmote_place tail;
    sigmote_place head; /* Where the next record goes. */
    uint32_t kept;      /* The tail's serial in the last checkpoint; older sectors are free. */
    uint32_t sectors;
    bool closed;    /* A write to the head sector failed, so it takes no more. */
    uint64_t first; /* No earlier row is stored. */
    uint64_t next;
    uint64_t since; /* The first row that has the current names. */
    sigmote_extent names;
} sigmote_log;

/* The head that a batch leads to and, for a gap marker, why its rows were given up. */
typedef struct sigmote_outcome {
    sigmote_head head;
    uint8_t gap;
} sigmote_outcome;

/* A batch on its way to the ledger, with the latest transaction that carries it. */
typedef struct sigmote_flight {
    sigmote_outcome outcome;
    sigmote_terms terms;
    sigmote_extent batch;
    sigmote_extent transaction;
} sigmote_flight;

/* Rows from `first` up to `end` hold ticks of one boot, which began at `boot_ns`. */
typedef struct sigmote_dating {
    uint64_t first;
    uint64_t end;
    uint64_t boot_ns;
} sigmote_dating;

/* A byte of flash that has a flipped bit, and what it should be. */
typedef struct sigmote_mended {
    uint32_t address;
    uint8_t value;
} sigmote_mended;

/* What one checkpoint stores, all or nothing. Its heads count the outbox's rows, also in a sequel,
 * where the ledger counts from `origin`. */
typedef struct sigmote_state {
    sigmote_outcome confirmed; /* Delivered. It steps back if the ledger undoes a batch. */
    sigmote_head finalized;    /* The ledger cannot undo this, so the rows before it are freed. */
    uint64_t reached;          /* The furthest that `confirmed` has been in this stream. */
    uint64_t height;           /* The ledger's, when `confirmed` last moved. */
    uint64_t lost; /* Rows that confirmed gap markers passed over, and that were not set aside. */
    uint64_t set_aside;   /* Rows ever set aside, and not discarded. */
    uint64_t aside_from;  /* Earlier ones were queued again or discarded. */
    uint64_t aside_end;   /* No later row has been counted in `set_aside`. */
    uint64_t dropped_end; /* No later row was dropped from a full outbox. */
    /* The share of `lost` under the gaps up to `confirmed`, and up to `finalized`. Both wrap. */
    uint32_t passed, passed_final;
    uint32_t owner; /* As the link last gave it for this stream. */
    uint8_t identity[8];
    bool sealed;  /* Some batch has been encrypted. */
    bool rebuilt; /* The application's note, or every checkpoint, was once lost to damage. */

    bool sequel; /* Rows go to `stream` from `origin` on, and no longer to the first stream. */
    uint8_t stream[SIGMOTE_STREAM_ID_SIZE];
    uint64_t origin;
    sigmote_anchor anchor;

    bool has_terms;
    sigmote_terms terms;   /* For the next batch. */
    uint64_t tip_floor;    /* What it took to get a transaction moving, fading as others land. */
    uint64_t stuck_height; /* The ledger's, when the client last ran out of patience, */
    uint8_t strikes;       /* how often it has since the last progress, */
    uint32_t waiting_s;    /* and when the present wait began: seconds since 1970, or 0. */
    uint32_t row_limit;    /* For a batch, since one was refused; 0 is none. */
    uint8_t refusal;       /* Why the next row is to be set aside, if it is. */

    bool undated;   /* Rows from `undated_from` on hold ticks of the clock's `run`. */
    bool clockless; /* The last wait for the clock was in vain. */
    uint32_t run;
    uint64_t undated_from;
    uint64_t clock_until; /* When the wait for the clock ends, in that run; 0 until it begins. */

    uint8_t flight_count;
    uint8_t dating_count;
    sigmote_flight flights[SIGMOTE_MAX_FLIGHTS];
    sigmote_dating datings[SIGMOTE_MAX_DATINGS];
    sigmote_extent notes[2];
    sigmote_extent trail; /* The newest record of the heads that this outbox has formed. */
    uint32_t trail_count;
} sigmote_state;

typedef struct sigmote_outbox {
    bool drop_oldest; /* Set it after opening: a full outbox then gives up its oldest rows. */

    const sigmote_flash *flash;
    uint8_t stream[SIGMOTE_STREAM_ID_SIZE]; /* Its first; see `sigmote_outbox_stream`. */
    uint32_t generation;
    uint32_t serial;
    uint32_t search; /* The sector at which the search for a free one starts. */
    sigmote_log logs[2];
    sigmote_place journal;
    bool journal_closed;
    bool dirty; /* `state` or a log's tail differs from the last checkpoint. */
    bool names_checked;
    bool clock_seen;
    sigmote_state state;
    const char *const *names;
    size_t channels;
    struct sigmote_text_space *text;
    uint64_t last_ticks;
    uint64_t ticks_lost; /* By wraps of the clock's count. */
    sigmote_mended mended[SIGMOTE_MAX_MENDED];
    uint32_t busy; /* Stands in for a lock, where the flash has none. */
} sigmote_outbox;

/* Reads what `flash` holds and writes nothing. SIGMOTE_ERR_NOT_FOUND if that is no outbox. It may
 * have had another number of sectors: SIGMOTE_ERR_FULL if its rows leave too few for delivery. */
sigmote_status sigmote_outbox_open(sigmote_outbox *outbox, const sigmote_flash *flash);

/* Starts an empty outbox with a new stream, in place of whatever `flash` holds.
 * SIGMOTE_ERR_ENTROPY without a source, or with one that is stuck. */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_create(sigmote_outbox *outbox, const sigmote_flash *flash,
                                     const sigmote_entropy *entropy);

/* Sets the geometry of `flash` from the start of any used sector, to open a dump. */
sigmote_status sigmote_outbox_geometry(sigmote_flash *flash,
                                       const uint8_t header[SIGMOTE_SECTOR_HEADER_SIZE]);

/* Names the channels of the rows that follow. The names must differ, and outlive their use. */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_channels(sigmote_outbox *outbox, const char *const *names,
                                       size_t count);

/* SIGMOTE_OK means stored: the row reaches the ledger once and in order, or leaves a gap there.
 * Its sequence number is what `sigmote_outbox_next` gave before the call. */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_append(sigmote_outbox *outbox, const sigmote_row *row);

/* Appends a row measured now. While the clock is unset, the row keeps its ticks to be dated later.
 */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_append_now(sigmote_outbox *outbox, const sigmote_clock *clock,
                                         const sigmote_value *values);

/* Dates this boot's rows if the clock has been set. The client does this by itself. */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_date(sigmote_outbox *outbox, const sigmote_clock *clock);

/* For many rows on a port that has `sync`: staged rows count as stored after the next sync. */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_stage(sigmote_outbox *outbox, const sigmote_row *row);
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_sync(sigmote_outbox *outbox);

uint64_t sigmote_outbox_next(const sigmote_outbox *outbox);

/* The id of the stream that rows go to now. */
const uint8_t *sigmote_outbox_stream(const sigmote_outbox *outbox);

/* Rows given up for good so far: dropped from a full outbox, found damaged, or discarded. */
uint64_t sigmote_outbox_lost(const sigmote_outbox *outbox);

/* Where an outbox stands. Sequence numbers are the outbox's own, also in a sequel. */
typedef struct sigmote_outbox_facts {
    uint8_t first_stream[SIGMOTE_STREAM_ID_SIZE]; /* The one that its sequels name. */
    uint8_t stream[SIGMOTE_STREAM_ID_SIZE];
    uint8_t identity[8]; /* That of the link that last delivered from it. */
    uint64_t next;
    sigmote_head confirmed;
    uint64_t final;          /* The rows before this one are final. */
    uint64_t lost;           /* As `sigmote_outbox_lost`, */
    uint64_t lost_confirmed; /* and those of them that lie before `confirmed`. */
    uint64_t set_aside;      /* Rows ever set aside, and not discarded. */
    uint32_t flights;
    uint32_t sector_size;
    uint32_t sectors;
    uint32_t sectors_used;
    uint32_t note_size; /* Of the application's. */
    bool sealed;        /* Some batch has been encrypted. */
    bool rebuilt;       /* The application's note was once lost to damage. */
} sigmote_outbox_facts;

sigmote_status sigmote_outbox_progress(const sigmote_outbox *outbox, sigmote_outbox_facts *facts);

/* A batch that is made but not confirmed. */
typedef struct sigmote_flight_facts {
    uint64_t first;
    uint64_t count;
    sigmote_terms terms;
    uint32_t size;
    uint8_t kind;
    uint8_t gap; /* Why its rows were given up, or 0. */
    bool is_signed;
} sigmote_flight_facts;

/* SIGMOTE_END after the last. */
sigmote_status sigmote_outbox_flight(const sigmote_outbox *outbox, sigmote_flight_facts *facts,
                                     size_t index);

/* Moves the oldest set-aside row to the end of the pending ones; SIGMOTE_END if there is none. */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_requeue(sigmote_outbox *outbox);

/* Forgets every set-aside row, and counts it as lost. */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_discard_aside(sigmote_outbox *outbox);

/* Keeps a few bytes across resets. The two notes together may fill a quarter of a sector. */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_note_write(sigmote_outbox *outbox, sigmote_note note,
                                         const uint8_t *data, size_t size);
sigmote_status sigmote_outbox_note_read(const sigmote_outbox *outbox, sigmote_sink *out,
                                        sigmote_note note);

/* A position in a queue; zeroed, it is the start. */
typedef struct sigmote_cursor {
    sigmote_place place;
    uint32_t end;
    sigmote_extent names;
    uint64_t since;
} sigmote_cursor;

/* A stored row, or a run of them. Its sources read the flash, so they hold until the outbox next
 * changes. */
typedef struct sigmote_entry {
    uint64_t sequence;
    uint64_t since;
    uint64_t mark; /* Set aside: the reason, a status. Queued again: its old sequence number + 1. */
    bool has_time;
    /* Not 0 only after `sigmote_outbox_stage_columns`: `values` is then coded as the rows of a
     * batch, with their times, and the entry is the `run` rows that follow the first `skip`. */
    uint16_t run;
    uint16_t skip;
    int64_t time_ns;
    size_t channels;
    sigmote_source names; /* For each channel, a length byte and its name. */
    sigmote_source values;
} sigmote_entry;

/* The next row that is still pending, or set aside; SIGMOTE_END after the last. */
sigmote_status sigmote_outbox_read(const sigmote_outbox *outbox, sigmote_cursor *cursor,
                                   sigmote_entry *entry, sigmote_queue queue);

/* `values` has room for `entry->channels`. `row` points into it and into `attachment`.
 * SIGMOTE_ERR_UNSUPPORTED for a run or a row with words, which `sigmote_text_read` reads. */
sigmote_status sigmote_entry_decode(sigmote_row *row, sigmote_value *values,
                                    uint8_t attachment[SIGMOTE_MAX_ATTACHMENT],
                                    const sigmote_entry *entry);

#ifdef __cplusplus
}
#endif
#endif
