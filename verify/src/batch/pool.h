/* Threads that help callers with the parts of their calls. They start when first wanted. */
#ifndef SIGMOTE_VERIFY_POOL_H
#define SIGMOTE_VERIFY_POOL_H

#include <stddef.h>

typedef struct thread_pool thread_pool;
typedef void part_function(void *context, size_t part);

/* NULL without memory. */
thread_pool *sigmote_pool_new(unsigned helpers);
void sigmote_pool_free(thread_pool *pool);

/* Returns when every part has run. The caller takes parts too, so it needs no helper to finish. */
void sigmote_pool_run(thread_pool *pool, part_function *run, void *context, size_t parts);

/* How many cores this process may use. */
unsigned sigmote_core_count(void);

#endif
