/* What a board supplies: a byte stream, flash, a clock and entropy. */
#ifndef SIGMOTE_PORT_H
#define SIGMOTE_PORT_H

#include <sigmote/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One connection to one server, whose address the context holds. No call blocks: each answers
 * SIGMOTE_PENDING instead. TLS is a stream that wraps another. */
typedef struct sigmote_stream {
    void *context;
    /* SIGMOTE_OK once connected. After any failure the caller calls `close`. */
    sigmote_status (*connect)(void *context);
    /* SIGMOTE_OK with at least one byte moved; SIGMOTE_ERR_CLOSED once the peer has gone. */
    sigmote_status (*send)(void *context, size_t *sent, const uint8_t *data, size_t size);
    sigmote_status (*receive)(void *context, size_t *received, uint8_t *out, size_t capacity);
    /* Safe at any time; `connect` may follow. */
    void (*close)(void *context);
} sigmote_stream;

/* A mutex. It is never taken twice by one task, nor from an interrupt handler. */
typedef struct sigmote_lock {
    void *context;
    void (*take)(void *context);
    void (*give)(void *context);
} sigmote_lock;

/* Raw NOR flash, which erases to 0xff a sector at a time. `program` is given whole, aligned units,
 * and each unit at most once between erases. SIGMOTE_OK means that the change survives a power cut.
 */
typedef struct sigmote_flash {
    void *context;
    sigmote_status (*read)(void *context, uint8_t *out, uint32_t address, size_t size);
    sigmote_status (*program)(void *context, uint32_t address, const uint8_t *data, size_t size);
    sigmote_status (*erase)(void *context, uint32_t sector);
    /* Optional: where programs are cached, as in a file, this is what makes them last. */
    sigmote_status (*sync)(void *context);
    uint32_t sector_size;
    uint32_t sector_count;
    uint32_t unit_size; /* 1, 2, 4, 8, 16 or 32 */
    /* Optional: lets the tasks that share an outbox wait for each other. See
     * docs/device/delivery.md. */
    const sigmote_lock *lock;
} sigmote_flash;

typedef struct sigmote_clock {
    void *context;
    /* Milliseconds since boot. The outbox and the client allow for a count that wraps. */
    uint64_t (*ticks_ms)(void *context);
    /* Nanoseconds since 1970 UTC; false while the clock has not been set. */
    bool (*unix_ns)(void *context, int64_t *out);
    /* Optional, for a board that counts time through deep sleep. `run` is a random number, not 0,
     * that is drawn whenever that count starts afresh, and `boot_ms` is the count at this boot. */
    uint32_t run;
    uint64_t boot_ms;
} sigmote_clock;

typedef struct sigmote_entropy {
    void *context;
    sigmote_status (*read)(void *context, uint8_t *out, size_t size);
} sigmote_entropy;

#ifdef __cplusplus
}
#endif
#endif
