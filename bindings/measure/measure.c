#include "include/sigmote/measure.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STACK_SIZE = 1 << 18, PAINT = 0xa5, CHAIN_LOOPS = 50000 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

typedef struct probe {
    const sigmote_hash_algorithm *algorithm;
    sigmote_cpu cpu;
    const uint8_t *data;
    size_t size;
    sigmote_hash hash;
    uint8_t digest[SIGMOTE_HASH_MAX_DIGEST];
    uint8_t *stack;
    size_t depth;
} probe;

static void hash_once(probe *run) {
    sigmote_hash_init(&run->hash, run->algorithm, run->cpu);
    sigmote_hash_update(&run->hash, run->data, run->size);
    sigmote_hash_final(&run->hash, run->digest);
}

double sigmote_measure_hash_time(const sigmote_hash_algorithm *algorithm, sigmote_cpu cpu,
                                 const uint8_t *data, size_t size, size_t calls) {
    probe run = {.algorithm = algorithm, .cpu = cpu, .data = data, .size = size};
    double start = now();
    for (size_t i = 0; i < calls; i++) {
        hash_once(&run);
    }
    return now() - start;
}

/* Looks at the paint at once, before the thread's own ending can disturb it. */
static void *hash_on_painted_stack(void *argument) {
    probe *run = argument;
    hash_once(run);
    const uint8_t *lowest = run->stack;
    while (*lowest == PAINT) {
        lowest++;
    }
    run->depth = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return NULL;
}

size_t sigmote_measure_hash_stack(const sigmote_hash_algorithm *algorithm, sigmote_cpu cpu,
                                  const uint8_t *data, size_t size) {
    probe run = {.algorithm = algorithm, .cpu = cpu, .data = data, .size = size};
    hash_once(&run); /* Binds symbols, which takes stack. */
    pthread_attr_t attributes;
    pthread_t thread;
    run.stack = aligned_alloc(STACK_SIZE, STACK_SIZE);
    if (run.stack != NULL && pthread_attr_init(&attributes) == 0) {
        memset(run.stack, PAINT, STACK_SIZE);
        if (pthread_attr_setstack(&attributes, run.stack, STACK_SIZE) == 0 &&
            pthread_create(&thread, &attributes, hash_on_painted_stack, &run) == 0) {
            pthread_join(thread, NULL);
        }
        pthread_attr_destroy(&attributes);
    }
    free(run.stack);
    return run.depth;
}

double sigmote_measure_cycle_time(void) {
    uint64_t value = 1, step = 3;
    double start = now();
    for (size_t i = 0; i < CHAIN_LOOPS; i++) {
#pragma GCC unroll 8
        for (size_t j = 0; j < 8; j++) {
            value += step;
            __asm__ __volatile__("" : "+r"(value), "+r"(step));
        }
    }
    return (now() - start) / (8.0 * CHAIN_LOOPS);
}
