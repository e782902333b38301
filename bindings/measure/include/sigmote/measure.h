/* What `sigmote hash choose` measures on the host, where a call from Python would cost more than a
 * short hash. This is no part of the SDK. Times are the thread's CPU time, in nanoseconds. */
#ifndef SIGMOTE_MEASURE_H
#define SIGMOTE_MEASURE_H

#include <sigmote/hash.h>

double sigmote_measure_hash_time(const sigmote_hash_algorithm *algorithm, sigmote_cpu cpu,
                                 const uint8_t *data, size_t size, size_t calls);

/* The deepest stack that hashing `data` takes, without the context; 0 if no thread could start. */
size_t sigmote_measure_hash_stack(const sigmote_hash_algorithm *algorithm, sigmote_cpu cpu,
                                  const uint8_t *data, size_t size);

/* The time of one cycle, from a chain of steps that take one each on any recent CPU. */
double sigmote_measure_cycle_time(void);

#endif
