#include "base/bytes.h"
#include "base/calendar.h"
#include <fcntl.h>
#include <sigmote/posix.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

/* Where there is one, the clock that runs on while the machine is suspended. */
#ifdef CLOCK_BOOTTIME
#define TICKS CLOCK_BOOTTIME
#else
#define TICKS CLOCK_MONOTONIC
#endif

#define GETENTROPY_MAX 256

static uint64_t ticks_ms(void *context) {
    (void)context;
    struct timespec now = {0};
    clock_gettime(TICKS, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static bool unix_ns(void *context, int64_t *out) {
    (void)context;
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return calendar_ns(out, now.tv_sec, now.tv_nsec);
}

/* Linux draws an id at each boot, which is when the ticks start. 0 where there is none. */
static uint32_t run_of_ticks(void) {
    char id[9] = "";
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return 0;
    }
    bool whole = read(file, id, sizeof id - 1) == sizeof id - 1;
    close(file);
    return whole ? (uint32_t)strtoul(id, NULL, 16) : 0;
}

sigmote_clock sigmote_posix_clock(void) {
    return (sigmote_clock){.ticks_ms = ticks_ms, .unix_ns = unix_ns, .run = run_of_ticks()};
}

static sigmote_status read_entropy(void *context, uint8_t *out, size_t size) {
    (void)context;
    for (size_t at = 0; at < size; at += GETENTROPY_MAX) {
        if (getentropy(out + at, min_size(size - at, GETENTROPY_MAX)) != 0) {
            sigmote_wipe(out, size);
            return SIGMOTE_ERR_ENTROPY;
        }
    }
    return SIGMOTE_OK;
}

sigmote_entropy sigmote_posix_entropy(void) {
    return (sigmote_entropy){.read = read_entropy};
}
