/* A virtio 1.0 network device over MMIO, polled. Each descriptor keeps its own buffer. */
#include "board.h"
#include <stdatomic.h>
#include <string.h>

extern volatile uint32_t virtio[];

enum {
    DRIVER_FEATURES = 0x20 / 4,
    DRIVER_FEATURES_SEL = 0x24 / 4,
    QUEUE_SEL = 0x30 / 4,
    QUEUE_NUM = 0x38 / 4,
    QUEUE_READY = 0x44 / 4,
    QUEUE_NOTIFY = 0x50 / 4,
    STATUS = 0x70 / 4,
    QUEUE_DESC = 0x80 / 4,
    QUEUE_DRIVER = 0x90 / 4,
    QUEUE_DEVICE = 0xa0 / 4
};
enum { ACKNOWLEDGE = 1, DRIVER = 2, DRIVER_OK = 4, FEATURES_OK = 8 };
enum { FEATURE_VERSION_1 = 32, DEVICE_WRITES = 2 };
enum { RECEIVE, TRANSMIT };
enum { SLOTS = 4, HEADER_SIZE = 12 };

typedef struct queue {
    _Alignas(16) struct {
        uint64_t address;
        uint32_t size;
        uint16_t flags, next;
    } descriptors[SLOTS];
    struct {
        uint16_t flags, index, ring[SLOTS], event;
    } available;
    volatile struct {
        uint16_t flags, index;
        struct {
            uint32_t slot, size;
        } ring[SLOTS];
        uint16_t event;
    } used;
    uint8_t buffers[SLOTS][HEADER_SIZE + ETHERNET_FRAME_MAX];
} queue;

static queue queues[2];

static void offer(unsigned which, unsigned slot, size_t size) {
    queue *q = &queues[which];
    q->descriptors[slot].address = (uintptr_t)q->buffers[slot];
    q->descriptors[slot].size = size;
    q->descriptors[slot].flags = which == RECEIVE ? DEVICE_WRITES : 0;
    q->available.ring[q->available.index % SLOTS] = (uint16_t)slot;
    atomic_thread_fence(memory_order_seq_cst);
    q->available.index++;
    atomic_thread_fence(memory_order_seq_cst);
    virtio[QUEUE_NOTIFY] = which;
}

/* Without a filter, the device takes frames for any address. */
void ethernet_init(const uint8_t address[6]) {
    (void)address;
    virtio[STATUS] = 0;
    virtio[STATUS] = ACKNOWLEDGE | DRIVER;
    virtio[DRIVER_FEATURES_SEL] = FEATURE_VERSION_1 / 32;
    virtio[DRIVER_FEATURES] = 1 << FEATURE_VERSION_1 % 32;
    virtio[STATUS] |= FEATURES_OK;
    for (unsigned which = RECEIVE; which <= TRANSMIT; which++) {
        virtio[QUEUE_SEL] = which;
        virtio[QUEUE_NUM] = SLOTS;
        virtio[QUEUE_DESC] = (uintptr_t)queues[which].descriptors;
        virtio[QUEUE_DRIVER] = (uintptr_t)&queues[which].available;
        virtio[QUEUE_DEVICE] = (uintptr_t)&queues[which].used;
        virtio[QUEUE_READY] = 1;
    }
    virtio[STATUS] |= DRIVER_OK;
    for (unsigned slot = 0; slot < SLOTS; slot++) {
        offer(RECEIVE, slot, sizeof queues[RECEIVE].buffers[slot]);
    }
}

void ethernet_send(const uint32_t frame[ETHERNET_FRAME_MAX / 4], size_t size) {
    queue *q = &queues[TRANSMIT];
    while ((uint16_t)(q->available.index - q->used.index) == SLOTS) {
        board_idle();
    }
    unsigned slot = q->available.index % SLOTS;
    memcpy(q->buffers[slot] + HEADER_SIZE, frame, size);
    offer(TRANSMIT, slot, HEADER_SIZE + size);
}

size_t ethernet_receive(uint32_t frame[ETHERNET_FRAME_MAX / 4]) {
    static uint16_t taken;
    queue *q = &queues[RECEIVE];
    if (q->used.index == taken) {
        return 0;
    }
    atomic_thread_fence(memory_order_seq_cst);
    unsigned at = taken++ % SLOTS, slot = q->used.ring[at].slot;
    size_t size = q->used.ring[at].size - HEADER_SIZE;
    memcpy(frame, q->buffers[slot] + HEADER_SIZE, size);
    offer(RECEIVE, slot, sizeof q->buffers[slot]);
    return size;
}
