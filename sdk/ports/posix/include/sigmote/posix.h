/* The port for Linux and its kin: TCP, a file as flash, the system's clock and entropy. */
#ifndef SIGMOTE_POSIX_H
#define SIGMOTE_POSIX_H

#include <sigmote/http.h>
#include <sigmote/port.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_POSIX_ADDRESSES_MAX 8
#define SIGMOTE_POSIX_WAIT_MAX 64

sigmote_clock sigmote_posix_clock(void);
sigmote_entropy sigmote_posix_entropy(void);

typedef struct sigmote_posix_tcp {
    uint64_t sent, received; /* Bytes on the wire, so with those of TLS. */
    int fd;                  /* -1 while closed */
    short events;            /* What the calls that answered SIGMOTE_PENDING await, for poll(2). */
    /* Private */
    int error, lookup_error;
    uint16_t port;
    uint8_t address_count, address, tried;
    bool connected;
    uint8_t addresses[SIGMOTE_POSIX_ADDRESSES_MAX][28];
    char host[SIGMOTE_HOST_MAX + 1];
} sigmote_posix_tcp;

/* A stream to the URL's host and port, not yet connected. It tries each address of a name in turn.
 * Looking a name up is the one step that can block; a numeric address never does. */
sigmote_stream sigmote_posix_tcp_stream(sigmote_posix_tcp *tcp, const sigmote_url *url);

/* Parses `url` and fills in an endpoint over plain TCP. SIGMOTE_ERR_UNSUPPORTED for https: there,
 * use sigmote_posix_tcp_stream and sigmote_tls_wrap. */
sigmote_status sigmote_posix_endpoint(sigmote_posix_tcp *tcp, sigmote_endpoint *endpoint,
                                      const char *url);

/* The system's words for the latest failure, such as "Connection refused"; or "". */
const char *sigmote_posix_tcp_error(const sigmote_posix_tcp *tcp);

/* Sleeps until a call that answered SIGMOTE_PENDING on one of the streams can go on, or a signal
 * comes (SIGMOTE_OK), or until `deadline_ms` in sigmote_posix_clock's ticks (SIGMOTE_ERR_TIMEOUT).
 * UINT64_MAX is never. Idle streams wake nobody, and `count` may be 0. */
sigmote_status sigmote_posix_wait(sigmote_posix_tcp *const *streams, size_t count,
                                  uint64_t deadline_ms);

#define SIGMOTE_POSIX_LINE 16384
#define SIGMOTE_POSIX_LINES 8

/* Spares a system call for each small read and program. Programs reach the file in order, at the
 * next sync at the latest. What others write to the file shows after a sync. */
typedef struct sigmote_posix_cache {
    /* Private */
    uint32_t address, size;                /* Of what waits to be written. */
    uint32_t numbers[SIGMOTE_POSIX_LINES]; /* Of the lines that were read, from 1. */
    uint8_t waiting[SIGMOTE_POSIX_LINE];
    uint8_t lines[SIGMOTE_POSIX_LINES][SIGMOTE_POSIX_LINE];
} sigmote_posix_cache;

/* Stretches of a file that are no part of its flash, such as the memory of `sigmote send`. One more
 * may be added at any time, at the file's end. */
typedef struct sigmote_posix_inserts {
    uint32_t size; /* Of each. */
    size_t count;
    const uint32_t *sectors; /* Each stands before this sector. They ascend. */
} sigmote_posix_inserts;

/* The file is the start of a flash dump. It grows by whole sectors as they are programmed, and
 * whatever lies past its end reads as erased. */
typedef struct sigmote_posix_flash {
    sigmote_flash flash; /* Refers to this struct, which must stay where it is. */
    uint64_t file_size;  /* Without its inserts. */
    int error;           /* errno of the latest failure */
    int fd;
    bool sync_failed;
    sigmote_posix_cache *cache;
    sigmote_lock lock;
    uint64_t mutex[8]; /* Room for a pthread_mutex_t. */
    const sigmote_posix_inserts *inserts;
} sigmote_posix_flash;

typedef struct sigmote_posix_flash_options {
    uint32_t sector_size;
    uint32_t sector_count; /* 0: as many as the file holds */
    uint32_t unit_size;
    bool read_only; /* Creates nothing, takes no lock, and fails every program and erase. */
    sigmote_posix_cache *cache; /* Optional. Only the holder of the lock may then use the flash. */
    const sigmote_posix_inserts *inserts; /* Optional. It must last as long as the file is open. */
} sigmote_posix_flash_options;

/* Opens `path`, or creates it for its owner alone. SIGMOTE_ERR_LOCKED while another writer has it
 * open, SIGMOTE_ERR_RANGE if the file is longer than the flash, else SIGMOTE_ERR_FLASH with
 * `error`. The flash may be 4 GiB at most. */
sigmote_status sigmote_posix_flash_open(sigmote_posix_flash *file, const char *path,
                                        const sigmote_posix_flash_options *options);

/* Safe after a failed open, and twice. */
void sigmote_posix_flash_close(sigmote_posix_flash *file);

#ifdef __cplusplus
}
#endif
#endif
