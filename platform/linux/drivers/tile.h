/* SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0 */
/* The crypto tile: whole jobs by DMA. Its programming model is in docs/hardware/tile.md. */
#ifndef SIGMOTE_LINUX_TILE_H
#define SIGMOTE_LINUX_TILE_H

#include <linux/completion.h>
#include <linux/crypto.h>
#include <linux/dma-direction.h>
#include <linux/hw_random.h>
#include <linux/interrupt.h>
#include <linux/scatterlist.h>
#include <sigmote/tile_descriptor.h>
#include <sigmote/tile_regs.h>

#include "core.h"

#define TILE_RING_ORDER 5
#define TILE_RING_SIZE BIT(TILE_RING_ORDER)
#define TILE_QUEUES 2
#define TILE_PART_SIZE SIGMOTE_TILE_STATE_ROOM
#define TILE_MAX_BLOCK 144
#define TILE_PRIORITY 400
#define TILE_ALG_FLAGS \
	(CRYPTO_ALG_ASYNC | CRYPTO_ALG_KERN_DRIVER_ONLY | CRYPTO_ALG_ALLOCATES_MEMORY)

enum tile_list { TILE_SOURCE, TILE_AAD, TILE_DESTINATION, TILE_LISTS };

struct tile_job;

/* Called once, perhaps in a softirq. The job is freed afterwards. */
typedef int tile_finish_fn(struct tile_job *job, int err);

struct tile_job {
	struct sigmote_tile *tile;
	struct list_head node;
	struct sigmote_tile_descriptor descriptor;
	tile_finish_fn *finish;
	/* Told what `finish` said, if the job was left running. Without it, we poll. */
	void (*complete)(void *context, int err);
	void *context;
	bool in_place; /* The source is the destination too. */
	bool mapped, polled, ended;
	u32 code;
	u64 started_ns;
	dma_addr_t shared_dma;
	u32 capacity, count;
	struct {
		u32 first, count;
	} lists[TILE_LISTS];
	/* The tile reaches these, as one mapping. */
	struct {
		u8 key[TILE_PART_SIZE];
		u8 iv[TILE_PART_SIZE];
		u8 result[TILE_PART_SIZE];
		u8 prefix[TILE_MAX_BLOCK]; /* What a hash had left over */
	} shared ____cacheline_aligned;
	struct sigmote_tile_segment segments[] __aligned(8);
};

/* The `context` of a job that tile_run() runs. Embed it to pass more. */
struct tile_waiter {
	struct completion done;
	int err;
};

struct tile_queue {
	struct sigmote_tile *tile;
	u32 number;
	struct sigmote_tile_descriptor *ring;
	dma_addr_t ring_dma;
	spinlock_t lock; /* Guards the ring and all below. */
	struct tile_job *jobs[TILE_RING_SIZE];
	u16 head, tail;
	struct list_head backlog;
};

struct sigmote_tile {
	struct sigmote_core core;
	u32 features;
	u32 queue_count;
	struct tile_queue queues[TILE_QUEUES];
	struct tasklet_struct reaper;
	struct sigmote_pace pace[SIGMOTE_TILE_OP_KEY_UNWRAP + 1][16];
	struct hwrng rng;
};

/* The tile that serves the Crypto API */
extern struct sigmote_tile *crypto_tile;

/* tile_job.c. Each list is built in one piece, and then the next. */
struct tile_job *tile_job_new(struct sigmote_tile *tile, u32 segments, gfp_t gfp);
int tile_job_add_page(struct tile_job *job, enum tile_list list, struct page *page,
		      u32 offset, u32 size);
int tile_job_add_sg(struct tile_job *job, enum tile_list list,
		    struct scatterlist *sg, u32 skip, u32 size);
int tile_job_add_data(struct tile_job *job, struct scatterlist *dst,
		      struct scatterlist *src, u32 skip, u32 size);
int tile_job_map(struct tile_job *job);
void tile_job_unmap(struct tile_job *job);
void tile_job_free(struct tile_job *job);
u32 tile_count_sg(struct scatterlist *sg, u32 size);
gfp_t tile_gfp(const struct crypto_async_request *req);

/* tile.c. Both take the job over, and give what `finish` says. */
int tile_submit(struct tile_job *job); /* Or -EINPROGRESS */
int tile_run(struct tile_job *job, struct tile_waiter *waiter); /* Sleeps */

extern const struct file_operations tile_fops;
int tile_register_hashes(struct device *dev);
int tile_register_ciphers(struct device *dev);
int tile_register_aeads(struct device *dev);

#endif
