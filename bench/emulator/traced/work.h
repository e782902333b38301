/* What passes between a traced program and __init__.py. */
#ifndef SIGMOTE_BENCH_TRACED_WORK_H
#define SIGMOTE_BENCH_TRACED_WORK_H

#include <stdint.h>

typedef struct request {
    char name[16];
    uint32_t is_p256;
    uint8_t key[32], digest[32], noise[32];
    uint8_t peer[68]; /* A public key, padded */
} request;

typedef struct answer {
    uint32_t status;
    uint8_t bytes[128];
} answer;

/* Returns 0, or the line of the call that failed. */
uint32_t work(uint8_t out[128], const request *asked);

#endif
