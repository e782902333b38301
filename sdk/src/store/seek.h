#ifndef SIGMOTE_STORE_SEEK_H
#define SIGMOTE_STORE_SEEK_H

#include "base/bytes.h"
#include "store/sector.h"

/* The start of the last sector that begins at or before row `from`. Rows that wait to be final may
 * fill many sectors before it. */
static inline sigmote_status seek(const sigmote_outbox *outbox, sigmote_cursor *cursor,
                                  sigmote_queue queue, uint64_t from) {
    const sigmote_log *log = &outbox->logs[queue];
    *cursor =
        (sigmote_cursor){.place = {log->tail.sector, log->tail.serial, SIGMOTE_SECTOR_HEADER_SIZE}};
    while (cursor->place.serial != log->head.serial) {
        sigmote_place following;
        sector_header header;
        TRY(sigmote_sector_after(outbox, &following, &header, queue, &cursor->place));
        if (header.first > from) {
            break;
        }
        cursor->place = following;
    }
    return SIGMOTE_OK;
}

#endif
