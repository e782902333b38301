/* Hooks for unicorn that log what runs. A hook in Python would take a hundred times as long. */
#include <stddef.h>
#include <stdint.h>

/* `count` goes on past `room`, so that the caller can tell that events were lost. */
typedef struct event_log {
    uint64_t *events;
    size_t room, count;
    int (*write_register)(void *engine, int name, const void *value);
    int epsr; /* That register's name on a Cortex-M, and otherwise 0 */
} event_log;

static void record(event_log *log, uint64_t address, uint64_t size) {
    if (log->count < log->room) {
        log->events[log->count] = address << 32 | size;
    }
    log->count++;
}

void on_block(void *engine, uint64_t address, uint32_t size, event_log *log) {
    (void)engine;
    record(log, address, size);
}

void on_access(void *engine, int kind, uint64_t address, int size, int64_t value, event_log *log) {
    (void)value;
    /* Before this hook, unicorn 2.1 stores the state of an IT block, and never clears it: later
     * instructions would become conditional. */
    const uint32_t thumb_only = 1U << 24;
    if (log->epsr != 0) {
        log->write_register(engine, log->epsr, &thumb_only);
    }
    record(log, address, (uint64_t)kind << 8 | (uint64_t)size);
}
