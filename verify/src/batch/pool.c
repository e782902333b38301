#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "batch/pool.h"
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct task {
    part_function *run;
    void *context;
    size_t parts;
    atomic_size_t next_part;
    unsigned wanted, working; /* Helpers. The task is queued while it wants any. */
    struct task *next;
} task;

struct thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t queued, finished;
    task *queue;
    bool closing;
    int callers_core; /* Where the last task came from */
    pid_t owner;      /* A forked child has none of the threads. */
    unsigned started, most;
    pthread_t threads[];
};

static void take_parts(task *t) {
    for (size_t part; (part = t->next_part++) < t->parts;) {
        t->run(t->context, part);
    }
}

/* The link that leads to `t`; for NULL, the end of the queue. */
static task **link_to(thread_pool *pool, const task *t) {
    task **link = &pool->queue;
    while (*link != t && *link != NULL) {
        link = &(*link)->next;
    }
    return link;
}

#ifdef __linux__
static int current_core(void) {
    return sched_getcpu();
}

/* A scheduler that packs threads onto few cores wakes a helper on its caller's own, and leaves it
 * there for milliseconds. So a helper gives that core up while it sleeps, and only then. */
static void wait_for_task(thread_pool *pool) {
    cpu_set_t allowed, others, now;
    int avoided = pool->callers_core;
    pthread_mutex_unlock(&pool->lock);
    bool away = avoided >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    if (away) {
        others = allowed;
        CPU_CLR((size_t)avoided, &others);
        away = CPU_COUNT(&others) > 0 && sched_setaffinity(0, sizeof others, &others) == 0;
    }
    pthread_mutex_lock(&pool->lock);
    if (pool->queue == NULL && !pool->closing) {
        pthread_cond_wait(&pool->queued, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    /* Cores that were chosen from outside in the meantime stay. */
    if (away && sched_getaffinity(0, sizeof now, &now) == 0 && CPU_EQUAL(&now, &others)) {
        (void)sched_setaffinity(0, sizeof allowed, &allowed);
    }
    pthread_mutex_lock(&pool->lock);
}
#else
static int current_core(void) {
    return -1;
}

static void wait_for_task(thread_pool *pool) {
    pthread_cond_wait(&pool->queued, &pool->lock);
}
#endif

static void *help(void *argument) {
    thread_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        task *t = pool->queue;
        if (t == NULL) {
            wait_for_task(pool);
            continue;
        }
        if (--t->wanted == 0) {
            pool->queue = t->next;
        }
        t->working++;
        pthread_mutex_unlock(&pool->lock);
        take_parts(t);
        pthread_mutex_lock(&pool->lock);
        if (--t->working == 0) {
            pthread_cond_broadcast(&pool->finished);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* With signals blocked, since those are for the application's threads. */
static void start_helpers(thread_pool *pool, unsigned count) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool->started < count &&
           pthread_create(&pool->threads[pool->started], NULL, help, pool) == 0) {
        pool->started++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void sigmote_pool_run(thread_pool *pool, part_function *run, void *context, size_t parts) {
    task t = {.run = run, .context = context, .parts = parts};
    if (parts < 2 || pool->most == 0 || getpid() != pool->owner) {
        take_parts(&t);
        return;
    }
    unsigned helpers = parts - 1 < pool->most ? (unsigned)(parts - 1) : pool->most;
    pthread_mutex_lock(&pool->lock);
    pool->callers_core = current_core();
    if (pool->started < helpers) {
        start_helpers(pool, helpers);
    }
    t.wanted = helpers;
    *link_to(pool, NULL) = &t;
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < helpers; i++) {
        pthread_cond_signal(&pool->queued);
    }

    take_parts(&t);

    pthread_mutex_lock(&pool->lock);
    if (t.wanted > 0) {
        *link_to(pool, &t) = t.next;
    }
    while (t.working > 0) {
        pthread_cond_wait(&pool->finished, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

thread_pool *sigmote_pool_new(unsigned helpers) {
    thread_pool *pool = calloc(1, sizeof *pool + helpers * sizeof(pthread_t));
    if (pool != NULL) {
        pthread_mutex_init(&pool->lock, NULL);
        pthread_cond_init(&pool->queued, NULL);
        pthread_cond_init(&pool->finished, NULL);
        pool->owner = getpid();
        pool->most = helpers;
    }
    return pool;
}

void sigmote_pool_free(thread_pool *pool) {
    if (pool != NULL && getpid() == pool->owner) {
        pthread_mutex_lock(&pool->lock);
        pool->closing = true;
        pthread_cond_broadcast(&pool->queued);
        pthread_mutex_unlock(&pool->lock);
        for (unsigned i = 0; i < pool->started; i++) {
            pthread_join(pool->threads[i], NULL);
        }
        pthread_cond_destroy(&pool->finished);
        pthread_cond_destroy(&pool->queued);
        pthread_mutex_destroy(&pool->lock);
    }
    free(pool);
}

unsigned sigmote_core_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (unsigned)CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}
