// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* The tile's queues: handing jobs over, waiting, and completing them. */

#include <linux/bitfield.h>
#include <linux/dma-mapping.h>
#include <linux/io.h>
#include <linux/iopoll.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/timekeeping.h>

#include "tile.h"

#define HALT_CHECK_SPINS 0x10000
#define STOP_TIMEOUT_US 10000

struct sigmote_tile *crypto_tile;

static int errno_of(u32 code)
{
	switch (code) {
	case SIGMOTE_TILE_CODE_OK:
		return 0;
	case SIGMOTE_TILE_CODE_BAD_DESCRIPTOR:
	case SIGMOTE_TILE_CODE_BAD_KEY:
	case SIGMOTE_TILE_CODE_BAD_POINT:
		return -EINVAL;
	case SIGMOTE_TILE_CODE_UNSUPPORTED:
		return -EOPNOTSUPP;
	case SIGMOTE_TILE_CODE_PRIVILEGE:
	case SIGMOTE_TILE_CODE_PURPOSE:
		return -EACCES;
	case SIGMOTE_TILE_CODE_SLOT_EMPTY:
		return -ENOKEY;
	case SIGMOTE_TILE_CODE_SLOT_FULL:
		return -EEXIST;
	case SIGMOTE_TILE_CODE_TAG:
	case SIGMOTE_TILE_CODE_BAD_SIGNATURE:
		return -EBADMSG;
	default:
		return -EIO;
	}
}

static bool is_bulk(const struct tile_job *job)
{
	return job->descriptor.op <= SIGMOTE_TILE_OP_RANDOM;
}

static struct sigmote_pace *pace_of(const struct tile_job *job)
{
	return &job->tile->pace[job->descriptor.op][job->descriptor.algorithm % 16];
}

/* Work on a curve is one unit, with a message's hash as a small part of it. */
static u32 units_of(const struct tile_job *job)
{
	return 1 + (job->descriptor.size + job->descriptor.aad_size) / (is_bulk(job) ? 64 : 8192);
}

static void start_queue(struct tile_queue *queue)
{
	void __iomem *regs = queue->tile->core.regs;
	u32 status;

	writel(0, regs + SIGMOTE_TILE_QUEUE_SETUP(queue->number));
	if (readl_poll_timeout_atomic(regs + SIGMOTE_TILE_QUEUE_STATUS(queue->number), status,
				      !(status & SIGMOTE_TILE_QUEUE_STATUS_BUSY),
				      1, STOP_TIMEOUT_US))
		dev_err(queue->tile->core.dev, "queue %u does not stop\n", queue->number);
	writel(queue->ring_dma, regs + SIGMOTE_TILE_QUEUE_BASE(queue->number));
	writel(SIGMOTE_TILE_QUEUE_SETUP_ENABLE |
	       TILE_RING_ORDER << SIGMOTE_TILE_QUEUE_SETUP_ORDER_SHIFT,
	       regs + SIGMOTE_TILE_QUEUE_SETUP(queue->number));
}

/* Moves jobs from the backlog into the ring, and rings the doorbell once. */
static void fill_ring(struct tile_queue *queue)
{
	u16 old_tail = queue->tail;
	struct tile_job *job;

	while (!list_empty(&queue->backlog) &&
	       (u16)(queue->tail - queue->head) < TILE_RING_SIZE) {
		job = list_first_entry(&queue->backlog, struct tile_job, node);
		list_del(&job->node);
		queue->jobs[queue->tail % TILE_RING_SIZE] = job;
		queue->ring[queue->tail % TILE_RING_SIZE] = job->descriptor;
		WRITE_ONCE(queue->tail, queue->tail + 1);
	}
	if (queue->tail != old_tail)
		writel(queue->tail, queue->tile->core.regs +
		       SIGMOTE_TILE_QUEUE_TAIL(queue->number));
}

static u32 head_status(const struct tile_queue *queue)
{
	return READ_ONCE(queue->ring[READ_ONCE(queue->head) % TILE_RING_SIZE].status);
}

static void retire_head(struct tile_queue *queue, u32 code, struct list_head *ended)
{
	struct tile_job *job = queue->jobs[queue->head % TILE_RING_SIZE];

	WRITE_ONCE(queue->head, queue->head + 1);
	job->code = code;
	if (job->polled)
		smp_store_release(&job->ended, true); /* Pairs with tile_submit(). */
	else
		list_add_tail(&job->node, ended);
}

static int finish(struct tile_job *job, int err)
{
	tile_job_unmap(job);
	err = job->finish(job, err);
	tile_job_free(job);
	return err;
}

/* Completes the jobs that have ended. If `check`, also those of a halted queue. */
static void reap(struct tile_queue *queue, bool check)
{
	struct sigmote_core *core = &queue->tile->core;
	struct tile_job *job, *next;
	LIST_HEAD(ended);
	u32 code;

	local_bh_disable();
	spin_lock(&queue->lock);
	while (queue->head != queue->tail && (code = head_status(queue))) {
		dma_rmb(); /* The status is written after all other output. */
		retire_head(queue, code, &ended);
	}
	if (check && queue->head != queue->tail &&
	    !(readl(core->regs + SIGMOTE_TILE_QUEUE_STATUS(queue->number)) &
	      SIGMOTE_TILE_QUEUE_STATUS_RUNNING)) {
		dev_err_ratelimited(core->dev, "queue %u halted\n", queue->number);
		start_queue(queue);
		while (queue->head != queue->tail)
			retire_head(queue, SIGMOTE_TILE_CODE_RESET, &ended);
		WRITE_ONCE(queue->head, 0);
		WRITE_ONCE(queue->tail, 0);
	}
	fill_ring(queue);
	spin_unlock(&queue->lock);

	list_for_each_entry_safe(job, next, &ended, node) {
		void (*complete)(void *context, int err) = job->complete;
		void *context = job->context;

		sigmote_pace_learn(pace_of(job), units_of(job), job->started_ns);
		complete(context, finish(job, errno_of(job->code)));
	}
	local_bh_enable();
}

int tile_submit(struct tile_job *job)
{
	struct sigmote_tile *tile = job->tile;
	/* Signing has a queue of its own, so it never waits behind a long message. */
	struct tile_queue *queue = &tile->queues[is_bulk(job) ? 0 : tile->queue_count - 1];
	bool poll = sigmote_should_poll(&tile->core, pace_of(job), units_of(job));
	int err = tile_job_map(job);
	u32 spins = 0;

	if (err || tile->core.sink)
		return finish(job, err);

	job->started_ns = ktime_get_ns();
	spin_lock_bh(&queue->lock);
	if (queue->head != queue->tail && READ_ONCE(tile->core.wait) != SIGMOTE_WAIT_POLL)
		poll = false;
	poll = poll || !job->complete;
	job->polled = poll;
	if (!poll)
		job->descriptor.flags |= SIGMOTE_TILE_FLAG_INTERRUPT;
	list_add_tail(&job->node, &queue->backlog);
	fill_ring(queue);
	spin_unlock_bh(&queue->lock);
	if (!poll)
		return -EINPROGRESS;

	/* Pairs with retire_head(), after which the job is ours again. */
	while (!smp_load_acquire(&job->ended)) {
		bool check = ++spins % HALT_CHECK_SPINS == 0;

		if (check || head_status(queue))
			reap(queue, check);
		else
			cpu_relax();
	}
	sigmote_pace_learn(pace_of(job), units_of(job), job->started_ns);
	return finish(job, errno_of(job->code));
}

static void wake(void *context, int err)
{
	struct tile_waiter *waiter = context;

	waiter->err = err;
	complete(&waiter->done);
}

/* No signal ends the wait: the tile uses the job's pages until it is done. */
int tile_run(struct tile_job *job, struct tile_waiter *waiter)
{
	int err;

	init_completion(&waiter->done);
	job->complete = wake;
	job->context = waiter;
	err = tile_submit(job);
	if (err != -EINPROGRESS)
		return err;
	wait_for_completion(&waiter->done);
	return waiter->err;
}

static void tile_reaper(struct tasklet_struct *tasklet)
{
	struct sigmote_tile *tile = from_tasklet(tile, tasklet, reaper);
	u32 number;

	for (number = 0; number < tile->queue_count; number++)
		reap(&tile->queues[number], true);
}

static irqreturn_t tile_interrupt(int irq, void *data)
{
	struct sigmote_tile *tile = data;
	u32 queues = readl(tile->core.regs + SIGMOTE_TILE_IRQ_STATUS);

	if (!queues)
		return IRQ_NONE;
	writel(queues, tile->core.regs + SIGMOTE_TILE_IRQ_STATUS);
	tasklet_schedule(&tile->reaper);
	return IRQ_HANDLED;
}

static int no_more(struct tile_job *job, int err)
{
	return err;
}

static int read_random(struct hwrng *rng, void *data, size_t size, bool wait)
{
	struct sigmote_tile *tile = container_of(rng, struct sigmote_tile, rng);
	struct tile_job *job = tile_job_new(tile, 1, GFP_KERNEL);
	struct tile_waiter waiter;
	int err;

	if (!job)
		return -ENOMEM;
	job->descriptor.op = SIGMOTE_TILE_OP_RANDOM;
	job->descriptor.size = size;
	job->finish = no_more;
	/* The core's buffers come from kmalloc(). */
	err = tile_job_add_page(job, TILE_DESTINATION, virt_to_page(data),
				offset_in_page(data), size);
	if (err) {
		tile_job_free(job);
		return err;
	}
	return tile_run(job, &waiter) ?: size;
}

static void stop(void *data)
{
	struct sigmote_tile *tile = data;
	u32 number;

	writel(0, tile->core.regs + SIGMOTE_TILE_IRQ_ENABLE);
	for (number = 0; number < tile->queue_count; number++)
		writel(0, tile->core.regs + SIGMOTE_TILE_QUEUE_SETUP(number));
	writel(0, tile->core.regs + SIGMOTE_TILE_WINDOW_ACCESS(0));
	tasklet_kill(&tile->reaper);
	cmpxchg(&crypto_tile, tile, NULL);
}

static int start(struct sigmote_tile *tile)
{
	void __iomem *regs = tile->core.regs;
	struct tile_queue *queue;
	u32 number;

	/* Only the kernel writes descriptors, so one window covers all memory. */
	writel(0, regs + SIGMOTE_TILE_WINDOW_FIRST(0));
	writel(SIGMOTE_TILE_WINDOW_LAST_ADDRESS_MASK, regs + SIGMOTE_TILE_WINDOW_LAST(0));
	writel(SIGMOTE_TILE_WINDOW_ACCESS_READ | SIGMOTE_TILE_WINDOW_ACCESS_WRITE,
	       regs + SIGMOTE_TILE_WINDOW_ACCESS(0));
	for (number = 0; number < tile->queue_count; number++) {
		queue = &tile->queues[number];
		queue->tile = tile;
		queue->number = number;
		spin_lock_init(&queue->lock);
		INIT_LIST_HEAD(&queue->backlog);
		queue->ring = dmam_alloc_coherent(tile->core.dev,
						  TILE_RING_SIZE * sizeof(*queue->ring),
						  &queue->ring_dma, GFP_KERNEL);
		if (!queue->ring)
			return -ENOMEM;
		start_queue(queue);
	}
	tasklet_setup(&tile->reaper, tile_reaper);
	writel(BIT(tile->queue_count) - 1, regs + SIGMOTE_TILE_IRQ_ENABLE);
	return devm_add_action_or_reset(tile->core.dev, stop, tile);
}

static int register_crypto(struct sigmote_tile *tile)
{
	struct device *dev = tile->core.dev;
	int err = 0;

	if (cmpxchg(&crypto_tile, NULL, tile))
		return 0;
	if (tile->features & SIGMOTE_TILE_FEATURES_HASH)
		err = tile_register_hashes(dev);
	if (!err && tile->features & SIGMOTE_TILE_FEATURES_AES)
		err = tile_register_ciphers(dev) ?: tile_register_aeads(dev);
	if (!err && tile->features & SIGMOTE_TILE_FEATURES_RNG) {
		tile->rng.name = "sigmote-tile";
		tile->rng.read = read_random;
		err = devm_hwrng_register(dev, &tile->rng);
	}
	return err;
}

static int tile_probe(struct platform_device *pdev)
{
	static atomic_t count = ATOMIC_INIT(0);
	struct device *dev = &pdev->dev;
	struct sigmote_tile *tile;
	int irq, err;

	tile = devm_kzalloc(dev, sizeof(*tile), GFP_KERNEL);
	if (!tile)
		return -ENOMEM;
	err = sigmote_core_init(&tile->core, pdev) ?:
	      dma_set_mask_and_coherent(dev, DMA_BIT_MASK(32));
	if (err)
		return err;
	if (readl(tile->core.regs + SIGMOTE_TILE_ID) != SIGMOTE_TILE_ID_VALUE)
		return dev_err_probe(dev, -ENODEV, "unknown hardware\n");
	tile->features = readl(tile->core.regs + SIGMOTE_TILE_FEATURES);
	tile->queue_count = clamp_val(FIELD_GET(SIGMOTE_TILE_FEATURES_QUEUES_MASK, tile->features),
				      1, TILE_QUEUES);

	irq = platform_get_irq(pdev, 0);
	if (irq < 0)
		return irq;
	return start(tile) ?:
	       devm_request_irq(dev, irq, tile_interrupt, 0, dev_name(dev), tile) ?:
	       register_crypto(tile) ?:
	       sigmote_core_publish(&tile->core, "tile", atomic_fetch_inc(&count), &tile_fops);
}

static const struct of_device_id tile_ids[] = {
	{ .compatible = "sigmote,tile" },
	{ }
};

struct platform_driver sigmote_tile_driver = {
	.probe = tile_probe,
	.driver = {
		.name = "sigmote-tile",
		.of_match_table = tile_ids,
		/* Open files and transforms hold the module, and so the device. */
		.suppress_bind_attrs = true,
	},
};
