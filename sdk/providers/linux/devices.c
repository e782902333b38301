/* The driver's files, and the system calls on them. */
#include "devices.h"
#include "../tile/tile_status.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

static sigmote_status failure(sigmote_linux *hardware) {
    hardware->error = errno;
    return SIGMOTE_ERR_PROVIDER;
}

static sigmote_status open_devices(sigmote_linux *hardware) {
    hardware->tile = open("/dev/sigmote-tile0", O_RDWR | O_CLOEXEC);
    if (hardware->tile < 0
            ? errno != ENOENT
            : ioctl(hardware->tile, SIGMOTE_IOCTL_TILE_FEATURES, &hardware->features) != 0) {
        return failure(hardware);
    }
    char path[] = "/dev/sigmote-block0";
    for (; hardware->block_count < SIGMOTE_LINUX_BLOCKS_MAX; path[sizeof path - 2]++) {
        int fd = open(path, O_RDWR | O_CLOEXEC);
        if (fd < 0) {
            return errno == ENOENT ? SIGMOTE_OK : failure(hardware);
        }
        struct sigmote_block_info info = {0};
        int result = ioctl(fd, SIGMOTE_IOCTL_BLOCK_INFO, &info);
        hardware->blocks[hardware->block_count++] = (sigmote_linux_block){fd, info.functions, -1};
        if (result != 0) {
            return failure(hardware);
        }
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_linux_open(sigmote_linux *hardware, uint8_t *buffer, size_t size) {
    *hardware = (sigmote_linux){.tile = -1, .buffer = buffer, .buffer_size = size};
    if (size < SIGMOTE_LINUX_BUFFER_MIN) {
        return SIGMOTE_ERR_SPACE;
    }
    for (size_t i = 0; i < SIGMOTE_LINUX_FUNCTIONS; i++) {
        hardware->break_even[i] = SIGMOTE_LINUX_UNMEASURED;
    }
    sigmote_status status = open_devices(hardware);
    if (status != SIGMOTE_OK) {
        sigmote_linux_close(hardware);
    }
    return status;
}

void sigmote_linux_close(sigmote_linux *hardware) {
    if (hardware->tile >= 0) {
        close(hardware->tile);
    }
    while (hardware->block_count > 0) {
        close(hardware->blocks[--hardware->block_count].fd);
    }
    hardware->tile = -1;
    hardware->features = 0;
}

bool sigmote_linux_tile_has(const sigmote_linux *hardware, sigmote_linux_function function) {
    /* The tile derives a signature's nonce with its hash unit. */
    uint32_t units = is_hash(function) ? SIGMOTE_TILE_FEATURES_HASH
                     : function == SIGMOTE_LINUX_MULTIPLY
                         ? SIGMOTE_TILE_FEATURES_ECC | SIGMOTE_TILE_FEATURES_HASH
                         : SIGMOTE_TILE_FEATURES_AES;
    return (hardware->features & units) == units;
}

bool sigmote_linux_has(const sigmote_linux *hardware, sigmote_linux_function function) {
    if ((unsigned)function >= SIGMOTE_LINUX_FUNCTIONS) {
        return false;
    }
    bool found = sigmote_linux_tile_has(hardware, function);
    for (size_t i = 0; i < hardware->block_count; i++) {
        found |= hardware->blocks[i].functions >> function & 1;
    }
    return found;
}

sigmote_linux_block *sigmote_linux_find(sigmote_linux *hardware, sigmote_linux_function function) {
    for (size_t i = 0; i < hardware->block_count; i++) {
        if (hardware->blocks[i].functions >> function & 1) {
            return &hardware->blocks[i];
        }
    }
    return NULL;
}

sigmote_status sigmote_linux_run(sigmote_linux *hardware, struct sigmote_tile_request *request) {
    if (hardware->tile < 0) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    if (ioctl(hardware->tile, SIGMOTE_IOCTL_TILE_RUN, request) == 0) {
        return SIGMOTE_OK;
    }
    hardware->error = errno;
    /* The driver can fail after the tile has succeeded. */
    return request->code == SIGMOTE_TILE_CODE_OK ? SIGMOTE_ERR_PROVIDER
                                                 : status_of_code(request->code);
}

sigmote_status sigmote_linux_set_up(sigmote_linux *hardware, sigmote_linux_block *block, int tag,
                                    const struct sigmote_block_setup *setup) {
    block->setup = -1;
    if (ioctl(block->fd, SIGMOTE_IOCTL_BLOCK_SETUP, setup) != 0) {
        return failure(hardware);
    }
    block->setup = tag;
    return SIGMOTE_OK;
}

sigmote_status sigmote_linux_write(sigmote_linux *hardware, sigmote_linux_block *block,
                                   const uint8_t *data, size_t *size) {
    ssize_t taken = write(block->fd, data, *size);
    if (taken <= 0) {
        block->setup = -1;
        return failure(hardware);
    }
    *size = (size_t)taken;
    return SIGMOTE_OK;
}

sigmote_status sigmote_linux_read(sigmote_linux *hardware, sigmote_linux_block *block, uint8_t *out,
                                  size_t size) {
    if (read(block->fd, out, size) != (ssize_t)size) {
        block->setup = -1;
        return failure(hardware);
    }
    return SIGMOTE_OK;
}

static bool is_in_memory(const sigmote_source *source) {
    return source->read == sigmote_source_buffer(NULL, 0).read;
}

size_t sigmote_linux_view_limit(const sigmote_linux *hardware, const sigmote_source *source) {
    return is_in_memory(source) ? LINUX_PART_MAX : min_size(hardware->buffer_size, LINUX_PART_MAX);
}

sigmote_status sigmote_linux_view(sigmote_linux *hardware, const uint8_t **out,
                                  const sigmote_source *source, size_t offset, size_t size) {
    if (size > 0 && is_in_memory(source)) {
        *out = (const uint8_t *)source->context + source->base + offset;
        return SIGMOTE_OK;
    }
    *out = hardware->buffer;
    return sigmote_source_read(source, hardware->buffer, offset, size);
}
