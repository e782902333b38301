/* The pool of sectors that the two row logs and the journal draw from in turn, which spreads wear.
 */
#ifndef SIGMOTE_STORE_SECTOR_H
#define SIGMOTE_STORE_SECTOR_H

#include <sigmote/outbox.h>

/* A sector's owner is a sigmote_queue, or this. */
enum { OWNER_JOURNAL = 2 };

typedef struct sector_header {
    uint8_t version;
    uint8_t owner;
    uint32_t sector_count; /* Of the flash, when the sector was opened. */
    uint32_t generation;
    uint32_t serial;
    uint32_t previous;     /* The serial of the sector before this one in its log. */
    uint32_t previous_end; /* Whatever that sector holds from here on was never reported stored. */
    uint64_t first;
    uint8_t stream[SIGMOTE_STREAM_ID_SIZE];
} sector_header;

/* `header->serial` is 0 for a sector that has no sound header. */
sigmote_status sigmote_sector_read(const sigmote_flash *flash, sector_header *header,
                                   uint32_t sector);

/* Whether the sector is of this outbox and owner. It may have been freed since. */
bool sigmote_sector_owned(const sigmote_outbox *outbox, const sector_header *header,
                          unsigned owner);

/* Erases a free sector and gives it `header`, of which the caller sets the log's part. A
 * failure that left the header stored sets `place` too, and nothing more may be written there. */
sigmote_status sigmote_sector_open(sigmote_outbox *outbox, sigmote_place *place,
                                   sector_header *header);

/* The sector that follows `from` in a log, of which `from` is not the head. */
sigmote_status sigmote_sector_after(const sigmote_outbox *outbox, sigmote_place *place,
                                    sector_header *header, sigmote_queue queue,
                                    const sigmote_place *from);

#endif
