#include "base/bytes.h"
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <sigmote/posix.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FLASH_SIZE_MAX ((uint64_t)1 << 32)

static sigmote_status fail(sigmote_posix_flash *file, int error) {
    file->error = error;
    return SIGMOTE_ERR_FLASH;
}

static bool holds(const sigmote_flash *flash, uint64_t address, size_t size) {
    uint64_t end = (uint64_t)flash->sector_size * flash->sector_count;
    return address <= end && size <= end - address;
}

/* Where `address` lies in the file. Cuts `size` at the next insert. */
static off_t locate(const sigmote_posix_flash *file, uint64_t address, size_t *size) {
    uint64_t offset = address;
    for (size_t i = 0; file->inserts != NULL && i < file->inserts->count; i++) {
        uint64_t start = (uint64_t)file->inserts->sectors[i] * file->flash.sector_size;
        if (start > address) {
            *size = start - address < *size ? (size_t)(start - address) : *size;
            break;
        }
        offset += file->inserts->size;
    }
    return (off_t)offset;
}

static sigmote_status write_all(sigmote_posix_flash *file, uint64_t address, const uint8_t *data,
                                size_t size) {
    for (size_t done = 0; done < size;) {
        size_t part = size - done;
        off_t offset = locate(file, address + done, &part);
        ssize_t count = pwrite(file->fd, data + done, part, offset);
        if (count < 0 && errno != EINTR) {
            return fail(file, errno);
        }
        done += count > 0 ? (size_t)count : 0;
    }
    if (address + size > file->file_size) {
        file->file_size = address + size;
    }
    return SIGMOTE_OK;
}

static sigmote_status write_erased(sigmote_posix_flash *file, uint64_t from, uint64_t to) {
    uint8_t erased[16384];
    if (from < to) {
        memset(erased, 0xff, sizeof erased);
    }
    for (; from < to; from += sizeof erased) {
        TRY(write_all(file, from, erased, to - from < sizeof erased ? to - from : sizeof erased));
    }
    return SIGMOTE_OK;
}

static sigmote_status read_all(sigmote_posix_flash *file, uint8_t *out, uint32_t address,
                               size_t size) {
    for (size_t done = 0; done < size;) {
        size_t part = size - done;
        off_t offset = locate(file, (uint64_t)address + done, &part);
        ssize_t count = pread(file->fd, out + done, part, offset);
        if (count == 0) {
            memset(out + done, 0xff, size - done);
            break;
        }
        if (count < 0 && errno != EINTR) {
            memset(out, 0, size);
            return fail(file, errno);
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return SIGMOTE_OK;
}

/* The programs were answered as done, so their failure lasts as that of a sync does. */
static sigmote_status write_waiting(sigmote_posix_flash *file) {
    sigmote_posix_cache *cache = file->cache;
    if (cache == NULL) {
        return SIGMOTE_OK;
    }
    if (!file->sync_failed && cache->size > 0) {
        file->sync_failed =
            write_all(file, cache->address, cache->waiting, cache->size) != SIGMOTE_OK;
    }
    cache->size = 0;
    return file->sync_failed ? SIGMOTE_ERR_FLASH : SIGMOTE_OK;
}

static void forget_lines(sigmote_posix_flash *file) {
    if (file->cache != NULL) {
        memset(file->cache->numbers, 0, sizeof file->cache->numbers);
    }
}

static sigmote_status flash_read(void *context, uint8_t *out, uint32_t address, size_t size) {
    sigmote_posix_flash *file = context;
    sigmote_posix_cache *cache = file->cache;
    if (!holds(&file->flash, address, size)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (cache == NULL) {
        return read_all(file, out, address, size);
    }
    for (size_t done = 0, part; done < size; done += part) {
        uint32_t number = (uint32_t)((address + done) / SIGMOTE_POSIX_LINE);
        size_t line = number % SIGMOTE_POSIX_LINES, at = (address + done) % SIGMOTE_POSIX_LINE;
        if (cache->numbers[line] != number + 1) {
            cache->numbers[line] = 0;
            TRY(cache->size > 0 ? write_waiting(file) : SIGMOTE_OK);
            TRY(read_all(file, cache->lines[line], number * SIGMOTE_POSIX_LINE,
                         SIGMOTE_POSIX_LINE));
            cache->numbers[line] = number + 1;
        }
        part = min_size(SIGMOTE_POSIX_LINE - at, size - done);
        memcpy(out + done, cache->lines[line] + at, part);
    }
    return SIGMOTE_OK;
}

static sigmote_status program_cached(sigmote_posix_flash *file, uint32_t address,
                                     const uint8_t *data, size_t size) {
    sigmote_posix_cache *cache = file->cache;
    forget_lines(file);
    if (address != cache->address + cache->size || size > sizeof cache->waiting - cache->size) {
        TRY(write_waiting(file));
        cache->address = address;
    }
    if (size > sizeof cache->waiting) {
        return write_all(file, address, data, size);
    }
    memcpy(cache->waiting + cache->size, data, size);
    cache->size += (uint32_t)size;
    return SIGMOTE_OK;
}

static sigmote_status flash_program(void *context, uint32_t address, const uint8_t *data,
                                    size_t size) {
    sigmote_posix_flash *file = context;
    const sigmote_flash *flash = &file->flash;
    if (!holds(flash, address, size) || address % flash->unit_size != 0 ||
        size % flash->unit_size != 0) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    /* Growing by whole sectors spares most syncs a change of the file's size. */
    uint64_t sectors = ((uint64_t)address + size + flash->sector_size - 1) / flash->sector_size;
    TRY(write_erased(file, file->file_size, sectors * flash->sector_size));
    return file->cache != NULL && file->flash.sync != NULL
               ? program_cached(file, address, data, size)
               : write_all(file, address, data, size);
}

static sigmote_status flash_erase(void *context, uint32_t sector) {
    sigmote_posix_flash *file = context;
    if (sector >= file->flash.sector_count) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    forget_lines(file);
    TRY(write_waiting(file));
    uint64_t start = (uint64_t)sector * file->flash.sector_size;
    uint64_t end = start + file->flash.sector_size;
    return write_erased(file, start, end < file->file_size ? end : file->file_size);
}

/* After a failed sync the kernel drops the unwritten pages, and the next sync succeeds without
 * them. So the failure lasts until the file is opened again. */
static sigmote_status flash_sync(void *context) {
    sigmote_posix_flash *file = context;
    forget_lines(file);
    TRY(write_waiting(file));
    while (!file->sync_failed && fdatasync(file->fd) != 0) {
        file->error = errno;
        file->sync_failed = errno != EINTR;
    }
    return file->sync_failed ? SIGMOTE_ERR_FLASH : SIGMOTE_OK;
}

static sigmote_status refuse_erase(void *context, uint32_t sector) {
    (void)sector;
    return fail(context, EROFS);
}

/* A new file's name lasts only once its folder is synced. */
static sigmote_status sync_folder(sigmote_posix_flash *file, const char *path) {
    char copy[PATH_MAX];
    (void)snprintf(copy, sizeof copy, "%s", path);
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        return fail(file, errno);
    }
    int error = fsync(folder) == 0 ? 0 : errno;
    close(folder);
    /* Some file systems cannot sync a folder, and say so with EINVAL. */
    return error == 0 || error == EINVAL ? SIGMOTE_OK : fail(file, error);
}

static sigmote_status open_file(sigmote_posix_flash *file, const char *path, bool read_only) {
    /* O_NONBLOCK, so that a named pipe is refused below instead of waited for. */
    file->fd = open(path, O_CLOEXEC | O_NONBLOCK | (read_only ? O_RDONLY : O_RDWR | O_CREAT), 0600);
    if (file->fd < 0) {
        return fail(file, errno);
    }
    if (!read_only && flock(file->fd, LOCK_EX | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK ? SIGMOTE_ERR_LOCKED : fail(file, errno);
    }
    struct stat facts;
    if (fstat(file->fd, &facts) != 0) {
        return fail(file, errno);
    }
    if (!S_ISREG(facts.st_mode)) {
        return fail(file, S_ISDIR(facts.st_mode) ? EISDIR : EINVAL);
    }
    file->file_size = (uint64_t)facts.st_size;
    return !read_only && file->file_size == 0 ? sync_folder(file, path) : SIGMOTE_OK;
}

_Static_assert(sizeof(pthread_mutex_t) <= sizeof((sigmote_posix_flash *)0)->mutex, "no room");

static void take(void *mutex) {
    (void)pthread_mutex_lock(mutex);
}

static void give(void *mutex) {
    (void)pthread_mutex_unlock(mutex);
}

static sigmote_status describe(sigmote_posix_flash *file,
                               const sigmote_posix_flash_options *options) {
    const sigmote_posix_inserts *inserts = file->inserts = options->inserts;
    if (inserts != NULL && inserts->count > 0) {
        /* The file may have been cut within the last. */
        uint64_t least = (uint64_t)inserts->sectors[inserts->count - 1] * options->sector_size;
        uint64_t inserted = (uint64_t)inserts->count * inserts->size;
        file->file_size = file->file_size > least + inserted ? file->file_size - inserted : least;
    }
    uint64_t used = (file->file_size + options->sector_size - 1) / options->sector_size;
    uint64_t count = options->sector_count > 0 ? options->sector_count : used;
    if (used > count || count > UINT32_MAX || count * options->sector_size > FLASH_SIZE_MAX) {
        return SIGMOTE_ERR_RANGE;
    }
    file->cache = options->cache;
    if (file->cache != NULL) {
        file->cache->address = file->cache->size = 0;
        forget_lines(file);
    }
    (void)pthread_mutex_init((pthread_mutex_t *)file->mutex, NULL);
    file->lock = (sigmote_lock){file->mutex, take, give};
    file->flash = (sigmote_flash){.context = file,
                                  .read = flash_read,
                                  .program = flash_program,
                                  .erase = options->read_only ? refuse_erase : flash_erase,
                                  .sync = options->read_only ? NULL : flash_sync,
                                  .sector_size = options->sector_size,
                                  .sector_count = (uint32_t)count,
                                  .unit_size = options->unit_size,
                                  .lock = &file->lock};
    return SIGMOTE_OK;
}

sigmote_status sigmote_posix_flash_open(sigmote_posix_flash *file, const char *path,
                                        const sigmote_posix_flash_options *options) {
    *file = (sigmote_posix_flash){.fd = -1};
    uint32_t unit = options->unit_size;
    if (unit == 0 || 32 % unit != 0 || options->sector_size == 0 ||
        options->sector_size % unit != 0 ||
        (uint64_t)options->sector_size * options->sector_count > FLASH_SIZE_MAX) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    sigmote_status status = open_file(file, path, options->read_only);
    if (status == SIGMOTE_OK) {
        status = describe(file, options);
    }
    if (status != SIGMOTE_OK) {
        sigmote_posix_flash_close(file);
    }
    return status;
}

void sigmote_posix_flash_close(sigmote_posix_flash *file) {
    if (file->fd >= 0) {
        (void)write_waiting(file);
        close(file->fd);
    }
    file->fd = -1;
    file->cache = NULL;
}
