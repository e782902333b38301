/* What the bridge, inside QEMU, and the SystemC process say to each other.
 *
 * QEMU owns the clock. It sends a request stamped with the time and blocks; the models run up to
 * that time, ask for any DMA, and answer LINK_DONE. So the two never run at once, and memory that
 * they share needs no lock. Both are built together, from this one header. */
#ifndef PLATFORM_LINK_H
#define PLATFORM_LINK_H

#include "../include/sigmote_platform.h"
#include <stdint.h>

enum link_kind { LINK_READ, LINK_WRITE, LINK_ADVANCE, LINK_DONE, LINK_DMA_READ, LINK_DMA_WRITE };
enum link_access { LINK_SHARED_READ = 1, LINK_SHARED_WRITE = 2 };

#define LINK_NEVER INT64_MAX
#define LINK_NO_POINT (-1)

struct link_message {
    uint32_t kind;
    uint32_t value;   /* A register's content, or the number of DMA bytes that follow. */
    uint64_t address; /* From the start of slot 0; for DMA, physical. */
    int64_t time_ps;  /* Now; in LINK_DONE, the models' next event. */
    int64_t stall_ps; /* In LINK_DONE: what the access took beyond the bus's own time. */
    uint32_t levels;  /* In LINK_DONE: one bit for each slot's interrupt... */
    uint32_t rises;   /* ...and for each that rose since the last answer. */
};

/* Words that behave as plain memory are reached without a message, as with TLM's direct memory
 * interface. They cost the same virtual time. */
struct link_slot {
    int64_t read_ps, write_ps;
    uint8_t access[SIGMOTE_SLOT_BYTES / 4];
    uint32_t words[SIGMOTE_SLOT_BYTES / 4];
};

struct link_shared {
    uint64_t instructions, register_bytes; /* The bridge's running totals. */
    int64_t stall_ps;
    int32_t point; /* Which is being measured. */
    struct link_slot slots[SIGMOTE_SLOTS];
};

#endif
