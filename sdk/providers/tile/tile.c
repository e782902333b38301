/* Runs jobs on one queue, whose ring is a single descriptor. */
#include "base/bytes.h"
#include "tile_private.h"
#include "tile_status.h"
#include <stdatomic.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The tile's descriptors are little-endian"
#endif

enum { WINDOWS = 4, WORD = 4, CANCEL_READS = 100000 };

#define FIELD(value, name) (((value) & SIGMOTE_TILE_##name##_MASK) >> SIGMOTE_TILE_##name##_SHIFT)

/* C's fences order memory alone, and these must order it with a device too. */
static void fence(void) {
#if defined(__riscv)
    __asm__ volatile("fence iorw, iorw" ::: "memory");
#elif defined(__aarch64__) || (defined(__ARM_ARCH) && __ARM_ARCH >= 7)
    __asm__ volatile("dmb sy" ::: "memory");
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

static uint32_t mapped_read(void *context, uint32_t offset) {
    uint32_t value = ((volatile uint32_t *)context)[offset / WORD];
    fence();
    return value;
}

static void mapped_write(void *context, uint32_t offset, uint32_t value) {
    fence();
    ((volatile uint32_t *)context)[offset / WORD] = value;
}

static uint32_t same_address(void *context, const void *memory) {
    (void)context;
    return (uint32_t)(uintptr_t)memory;
}

sigmote_tile_port sigmote_tile_at(void *registers) {
    return (sigmote_tile_port){registers, mapped_read, mapped_write, same_address, NULL};
}

static uint32_t get(const sigmote_tile *tile, uint32_t offset) {
    return tile->port.read(tile->port.context, offset);
}

static void set(const sigmote_tile *tile, uint32_t offset, uint32_t value) {
    tile->port.write(tile->port.context, offset, value);
}

static uint32_t address_of(const sigmote_tile *tile, const void *memory) {
    return memory == NULL || tile->pio ? 0 : tile->port.address(tile->port.context, memory);
}

/* Without privilege a write is dropped and a read gives 0, and not every bus reports that. */
static sigmote_status set_and_check(sigmote_tile *tile, uint32_t offset, uint32_t value) {
    set(tile, offset, value);
    if (get(tile, offset) != value) {
        tile->code = SIGMOTE_TILE_CODE_PRIVILEGE;
        return SIGMOTE_ERR_PROVIDER;
    }
    return SIGMOTE_OK;
}

static sigmote_status restart(sigmote_tile *tile) {
    uint32_t path = tile->pio ? SIGMOTE_TILE_QUEUE_SETUP_PIO : 0;
    TRY(set_and_check(tile, SIGMOTE_TILE_QUEUE_SETUP(tile->queue),
                      SIGMOTE_TILE_QUEUE_SETUP_ENABLE | path));
    tile->tail = 0;
    for (unsigned i = 0; i < CANCEL_READS; i++) {
        if (!(get(tile, SIGMOTE_TILE_QUEUE_STATUS(tile->queue)) & SIGMOTE_TILE_QUEUE_STATUS_BUSY)) {
            return SIGMOTE_OK;
        }
    }
    return SIGMOTE_ERR_TIMEOUT;
}

sigmote_status sigmote_tile_init(sigmote_tile *tile, sigmote_tile_port port, unsigned queue,
                                 sigmote_tile_path path) {
    *tile = (sigmote_tile){.port = port, .queue = (uint8_t)queue, .pio = path == SIGMOTE_TILE_PIO};
    if (get(tile, SIGMOTE_TILE_ID) != SIGMOTE_TILE_ID_VALUE) {
        return SIGMOTE_ERR_VERSION;
    }
    if (queue >= FIELD(get(tile, SIGMOTE_TILE_FEATURES), FEATURES_QUEUES)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    /* Off first, so that an earlier setting is not taken for ours. */
    TRY(set_and_check(tile, SIGMOTE_TILE_QUEUE_SETUP(queue), 0));
    set(tile, SIGMOTE_TILE_QUEUE_BASE(queue), address_of(tile, &tile->descriptor));
    if (port.wait != NULL && !tile->pio) {
        set(tile, SIGMOTE_TILE_IRQ_ENABLE, get(tile, SIGMOTE_TILE_IRQ_ENABLE) | 1U << queue);
    }
    TRY(restart(tile));
    tile->started = true;
    return SIGMOTE_OK;
}

sigmote_status sigmote_tile_allow(sigmote_tile *tile, unsigned window, const void *memory,
                                  size_t size) {
    if (!tile->started) {
        return SIGMOTE_ERR_NOT_STARTED;
    }
    uint32_t first = tile->port.address(tile->port.context, memory);
    if (window >= WINDOWS || size == 0 || size - 1 > UINT32_MAX - first) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    set(tile, SIGMOTE_TILE_WINDOW_ACCESS(window), 0);
    set(tile, SIGMOTE_TILE_WINDOW_FIRST(window), first);
    set(tile, SIGMOTE_TILE_WINDOW_LAST(window), first + (uint32_t)(size - 1));
    return set_and_check(tile, SIGMOTE_TILE_WINDOW_ACCESS(window),
                         SIGMOTE_TILE_WINDOW_ACCESS_READ | SIGMOTE_TILE_WINDOW_ACCESS_WRITE);
}

static void describe(sigmote_tile *tile, const sigmote_tile_job *job) {
    bool wakes = tile->port.wait != NULL && !tile->pio;
    bool tagged = job->op == SIGMOTE_TILE_OP_AES && !(job->flags & SIGMOTE_TILE_FLAG_SAVE);
    tile->descriptor = (sigmote_tile_descriptor){
        .op = job->op,
        .algorithm = job->algorithm,
        .flags = (uint16_t)(job->flags | (wakes ? SIGMOTE_TILE_FLAG_INTERRUPT : 0)),
        .slot = job->slot,
        .key_size = (uint8_t)job->key_size,
        .iv_size = job->flags & SIGMOTE_TILE_FLAG_RESTORE ? 0 : (uint8_t)job->iv_size,
        .tag_size = tagged ? (uint8_t)job->result_size : 0,
        .key = address_of(tile, job->key),
        .iv = address_of(tile, job->iv),
        .source = address_of(tile, job->source),
        .size = (uint32_t)job->size,
        .aad = address_of(tile, job->aad),
        .aad_size = (uint32_t)job->aad_size,
        .destination = address_of(tile, job->destination),
        .result = address_of(tile, job->tag != NULL ? job->tag : job->result),
        .hash = job->hash,
        .purpose = job->purpose,
    };
}

/* Programmed I/O moves parts, each padded to whole words. */
typedef struct part {
    const uint8_t *bytes;
    size_t size;
} part;

/* The word at `offset` within the parts, as its start and its number of bytes: 0 past the end. */
static part word_at(const part *parts, size_t count, size_t offset) {
    for (size_t i = 0; i < count; i++) {
        size_t size = parts[i].bytes == NULL ? 0 : parts[i].size;
        if (offset < size) {
            return (part){parts[i].bytes + offset, size - offset < WORD ? size - offset : WORD};
        }
        offset -= (size + WORD - 1) / WORD * WORD;
    }
    return (part){NULL, 0};
}

/* Whether any word moved. */
static bool exchange(sigmote_tile *tile, uint32_t status) {
    const sigmote_tile_job *job = &tile->job;
    const part inputs[] = {
        {(const uint8_t *)&tile->descriptor, SIGMOTE_TILE_REQUEST_SIZE},
        {job->key, job->key_size},
        {job->iv, job->iv_size},
        {job->aad, job->aad_size},
        {job->source, job->size},
        {job->tag, job->result_size},
    };
    const part outputs[] = {{job->destination, job->size}, {job->result, job->result_size}};
    size_t before = tile->sent + tile->received;
    for (uint32_t room = FIELD(status, QUEUE_STATUS_ROOM); room > 0; room--) {
        part next = word_at(inputs, sizeof inputs / sizeof *inputs, tile->sent);
        if (next.size == 0) {
            break;
        }
        uint32_t word = 0;
        memcpy(&word, next.bytes, next.size);
        set(tile, SIGMOTE_TILE_QUEUE_DATA_IN(tile->queue), word);
        tile->sent += WORD;
    }
    for (uint32_t ready = FIELD(status, QUEUE_STATUS_READY); ready > 0; ready--) {
        uint32_t word = get(tile, SIGMOTE_TILE_QUEUE_DATA_OUT(tile->queue));
        part next = word_at(outputs, sizeof outputs / sizeof *outputs, tile->received);
        if (next.size > 0) {
            memcpy((uint8_t *)next.bytes, &word, next.size);
        }
        tile->received += WORD;
    }
    return tile->sent + tile->received != before;
}

/* The job's SIGMOTE_TILE_CODE_*, after all that can be done without waiting. */
static uint32_t look(sigmote_tile *tile) {
    if (!tile->pio) {
        uint32_t code = *(volatile uint32_t *)&tile->descriptor.status;
        if (code != SIGMOTE_TILE_CODE_PENDING) {
            fence();
            return code;
        }
    }
    uint32_t status = 0;
    do {
        status = get(tile, SIGMOTE_TILE_QUEUE_STATUS(tile->queue));
    } while (tile->pio && exchange(tile, status));
    /* The tile never shows this status: the read was refused, and so was the doorbell. */
    if (status == 0) {
        return SIGMOTE_TILE_CODE_PRIVILEGE;
    }
    /* A queue that was reset or has halted is not busy either, and its code says so. */
    return status & SIGMOTE_TILE_QUEUE_STATUS_BUSY ? SIGMOTE_TILE_CODE_PENDING
                                                   : FIELD(status, QUEUE_STATUS_CODE);
}

static void zero_outputs(const sigmote_tile_job *job) {
    if (job->destination != NULL) {
        sigmote_wipe(job->destination, job->size);
    }
    if (job->result != NULL) {
        sigmote_wipe(job->result, job->result_size);
    }
}

sigmote_status sigmote_tile_cancel(sigmote_tile *tile) {
    if (!tile->started) {
        return SIGMOTE_ERR_NOT_STARTED;
    }
    sigmote_status status = restart(tile);
    if (tile->active) {
        zero_outputs(&tile->job);
        tile->code = SIGMOTE_TILE_CODE_RESET;
        tile->active = false;
    }
    return status;
}

static sigmote_status finish(sigmote_tile *tile) {
    uint32_t code = SIGMOTE_TILE_CODE_PENDING;
    for (;;) {
        if (tile->descriptor.flags & SIGMOTE_TILE_FLAG_INTERRUPT) {
            set(tile, SIGMOTE_TILE_IRQ_STATUS, 1U << tile->queue);
        }
        code = look(tile);
        if (code != SIGMOTE_TILE_CODE_PENDING) {
            break;
        }
        if (tile->port.wait == NULL) {
            return SIGMOTE_PENDING;
        }
        /* Programmed I/O has no interrupt for room or words, so it must spin. */
        sigmote_status status = tile->pio ? SIGMOTE_OK : tile->port.wait(tile->port.context);
        if (status != SIGMOTE_OK) {
            (void)sigmote_tile_cancel(tile);
            return status;
        }
    }
    tile->active = false;
    tile->code = (uint8_t)code;
    if (code != SIGMOTE_TILE_CODE_OK) {
        zero_outputs(&tile->job);
        if (!tile->pio && tile->descriptor.status == SIGMOTE_TILE_CODE_PENDING) {
            (void)restart(tile); /* It has halted, or was reset. */
        }
    }
    return status_of_code(code);
}

sigmote_status sigmote_tile_settle(sigmote_tile *tile) {
    return tile->active && finish(tile) == SIGMOTE_PENDING ? SIGMOTE_PENDING : SIGMOTE_OK;
}

static bool same(const sigmote_tile_job *a, const sigmote_tile_job *b) {
    return a->op == b->op && a->algorithm == b->algorithm && a->slot == b->slot &&
           a->hash == b->hash && a->purpose == b->purpose && a->flags == b->flags &&
           a->key == b->key && a->iv == b->iv && a->aad == b->aad && a->source == b->source &&
           a->tag == b->tag && a->destination == b->destination && a->result == b->result &&
           a->key_size == b->key_size && a->iv_size == b->iv_size && a->aad_size == b->aad_size &&
           a->size == b->size && a->result_size == b->result_size;
}

sigmote_status sigmote_tile_run(sigmote_tile *tile, const sigmote_tile_job *job) {
    if (!tile->started) {
        zero_outputs(job);
        return SIGMOTE_ERR_NOT_STARTED;
    }
    if (tile->active && same(&tile->job, job)) {
        return finish(tile);
    }
    TRY(sigmote_tile_settle(tile));
    if (job->key_size > UINT8_MAX || job->iv_size > UINT8_MAX || job->result_size > UINT8_MAX ||
        job->size > SIGMOTE_TILE_MAX_SIZE || job->aad_size > SIGMOTE_TILE_MAX_SIZE) {
        zero_outputs(job);
        return SIGMOTE_ERR_LIMIT;
    }
    describe(tile, job);
    tile->job = *job;
    tile->sent = tile->received = 0;
    tile->active = true;
    set(tile, SIGMOTE_TILE_QUEUE_TAIL(tile->queue), ++tile->tail);
    return finish(tile);
}
