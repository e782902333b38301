// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/*
 * The protocol of Kromes and Verdier: write the input, write the control
 * register, sleep until the interrupt, read the output.
 */

#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/jiffies.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/timekeeping.h>

#include "block.h"

#define TIMEOUT HZ

const struct block_function block_functions[SIGMOTE_BLOCK_FUNCTION_COUNT] = {
	[SIGMOTE_BLOCK_SHA224] = { 64, 32, 28 },
	[SIGMOTE_BLOCK_SHA256] = { 64, 32, 32 },
	[SIGMOTE_BLOCK_SHA384] = { 128, 64, 48 },
	[SIGMOTE_BLOCK_SHA512] = { 128, 64, 64 },
	[SIGMOTE_BLOCK_SHA3_224] = { 144, 200, 28 },
	[SIGMOTE_BLOCK_SHA3_256] = { 136, 200, 32 },
	[SIGMOTE_BLOCK_SHA3_384] = { 104, 200, 48 },
	[SIGMOTE_BLOCK_SHA3_512] = { 72, 200, 64 },
	[SIGMOTE_BLOCK_KECCAK256] = { 136, 200, 32 },
	[SIGMOTE_BLOCK_AES_ECB] = { 16, 0, 0 },
	[SIGMOTE_BLOCK_AES_CBC] = { 16, 16, 0 },
	[SIGMOTE_BLOCK_AES_CTR] = { 16, 16, 0 },
	[SIGMOTE_BLOCK_ECPM] = { 96, 0, 64 },
};

static void put(struct sigmote_block *block, u32 offset, u32 value)
{
	if (!block->core.sink)
		writel(value, block->core.regs + offset);
}

static void put_words(struct sigmote_block *block, u32 offset, const u8 *in,
		      u32 size)
{
	void __iomem *to = block->core.regs + offset;
	u32 at;

	if (block->core.sink)
		return;
	for (at = 0; at < size; at += 4)
		writel_relaxed(get_unaligned_le32(in + at), to + at);
}

static void get_words(struct sigmote_block *block, u8 *out, u32 offset, u32 size)
{
	void __iomem *from = block->core.regs + offset;
	u32 at;

	if (block->core.sink)
		return;
	for (at = 0; at < size; at += 4)
		put_unaligned_le32(readl_relaxed(from + at), out + at);
}

/* Returns the status register once the run is done, or 0 if it never is. */
static u32 poll_status(struct sigmote_block *block)
{
	unsigned long deadline = jiffies + TIMEOUT;
	u32 status;

	if (block->core.sink)
		return SIGMOTE_BLOCK_STATUS_DONE;
	do {
		status = readl(block->core.regs + SIGMOTE_BLOCK_STATUS);
		if (status & SIGMOTE_BLOCK_STATUS_DONE)
			return status;
		cpu_relax();
	} while (time_before(jiffies, deadline));
	return 0;
}

/* Ends the run in flight, whoever started it. */
static void settle(struct sigmote_block *block)
{
	struct block_context *ctx = block->owner;
	u32 status, from;

	if (!block->running)
		return;
	status = poll_status(block);
	from = ctx->setup->function == SIGMOTE_BLOCK_ECPM ?
	       SIGMOTE_BLOCK_STATE : SIGMOTE_BLOCK_BUFFER;
	if (!status)
		ctx->error = -ETIMEDOUT;
	else if (status & SIGMOTE_BLOCK_STATUS_ERROR)
		ctx->error = -EINVAL;
	else
		get_words(block, ctx->output, from, ctx->output_size);
	WRITE_ONCE(block->running, false);
}

static void claim(struct sigmote_block *block, struct block_context *ctx)
{
	const struct sigmote_block_setup *setup = ctx->setup;
	struct block_context *last = block->owner;

	if (last == ctx)
		return;
	if (last) {
		settle(block);
		get_words(block, last->state, SIGMOTE_BLOCK_STATE,
			  block_functions[last->setup->function].state_size);
	}
	WRITE_ONCE(block->owner, ctx);
	/* Our start will clear the interrupt that the last owner sleeps on. */
	if (last)
		wake_up(&block->sleepers);

	put(block, SIGMOTE_BLOCK_FUNCTION, setup->function);
	if (setup->function == SIGMOTE_BLOCK_ECPM) {
		put_words(block, SIGMOTE_BLOCK_CURVE, setup->curve, sizeof(setup->curve));
	} else if (!block_is_hash(setup->function)) {
		put(block, SIGMOTE_BLOCK_KEY_BYTES, setup->key_size);
		put_words(block, SIGMOTE_BLOCK_KEY, setup->key, setup->key_size);
	}
	if (ctx->started || !block_is_hash(setup->function))
		put_words(block, SIGMOTE_BLOCK_STATE, ctx->state,
			  block_functions[setup->function].state_size);
}

static void start(struct sigmote_block *block, struct block_context *ctx,
		  const u8 *in, u32 blocks, bool interrupt)
{
	u32 function = ctx->setup->function;
	u32 control = SIGMOTE_BLOCK_CONTROL_START;

	claim(block, ctx);
	if (blocks != block->blocks && !block->core.sink) {
		put(block, SIGMOTE_BLOCK_BLOCKS, blocks);
		block->blocks = blocks;
	}
	put_words(block, SIGMOTE_BLOCK_BUFFER, in,
		  blocks * block_functions[function].block_size);
	if (block_is_hash(function) && !ctx->started)
		control |= SIGMOTE_BLOCK_CONTROL_INIT;
	if (ctx->setup->decrypt)
		control |= SIGMOTE_BLOCK_CONTROL_DECRYPT;
	if (interrupt) {
		control |= SIGMOTE_BLOCK_CONTROL_IRQ;
		WRITE_ONCE(block->interrupted, false);
	}
	ctx->started = true;
	WRITE_ONCE(block->running, true);
	put(block, SIGMOTE_BLOCK_CONTROL, control);
}

/* Drops the lock meanwhile, so another user may end the run for us. */
static void wait_unlocked(struct sigmote_block *block, struct block_context *ctx,
			  u32 blocks, bool interrupt)
{
	u64 started = ktime_get_ns();

	spin_unlock_bh(&block->lock);
	if (interrupt)
		wait_event_timeout(block->sleepers,
				   READ_ONCE(block->interrupted) ||
				   READ_ONCE(block->owner) != ctx, TIMEOUT);
	else
		poll_status(block);
	sigmote_pace_learn(&block->pace[ctx->setup->function], blocks, started);
	spin_lock_bh(&block->lock);
}

/* Runs whole blocks, a bufferful at a time. A hash leaves `out` alone. */
int block_run(struct sigmote_block *block, struct block_context *ctx, u8 *out,
	      const u8 *in, u32 blocks, bool may_sleep)
{
	u32 function = ctx->setup->function;
	const struct block_function *f = &block_functions[function];

	may_sleep = may_sleep && !block->core.sink;
	ctx->error = 0;
	ctx->output = out;
	spin_lock_bh(&block->lock);
	while (blocks && !ctx->error) {
		u32 now = min(blocks, block->info.depth);
		bool interrupt = may_sleep &&
			!sigmote_should_poll(&block->core, &block->pace[function], now);

		if (!block_is_hash(function))
			ctx->output_size = f->output_size ?: now * f->block_size;
		start(block, ctx, in, now, interrupt);
		if (may_sleep)
			wait_unlocked(block, ctx, now, interrupt);
		if (block->owner == ctx)
			settle(block);
		in += now * f->block_size;
		ctx->output += ctx->output_size;
		blocks -= now;
	}
	spin_unlock_bh(&block->lock);
	return ctx->error;
}

/* Brings so much of the context's state back to memory, and forgets it. */
void block_release(struct sigmote_block *block, struct block_context *ctx,
		   u32 state_size)
{
	static const u8 zeros[32];
	u32 function = ctx->setup->function;

	spin_lock_bh(&block->lock);
	if (block->owner == ctx) {
		get_words(block, ctx->state, SIGMOTE_BLOCK_STATE, state_size);
		if (!block_is_hash(function))
			put_words(block, function == SIGMOTE_BLOCK_ECPM ?
				  SIGMOTE_BLOCK_BUFFER : SIGMOTE_BLOCK_KEY,
				  zeros, sizeof(zeros));
		WRITE_ONCE(block->owner, NULL);
	}
	spin_unlock_bh(&block->lock);
}

/*
 * Pads a message of `total` bytes, whose last `used` are in `buffer`, and
 * returns the number of blocks there. It needs room for two more.
 */
u32 block_pad(u32 function, u8 *buffer, u32 used, u64 total)
{
	u32 size = block_functions[function].block_size;
	bool sha2 = function <= SIGMOTE_BLOCK_SHA512;
	u32 end = roundup(used + 1 + (sha2 ? size / 8 : 0), size);

	memset(buffer + used, 0, end - used);
	if (sha2) {
		buffer[used] = 0x80;
		put_unaligned_be64(total * 8, buffer + end - 8);
	} else {
		buffer[used] = function == SIGMOTE_BLOCK_KECCAK256 ? 0x01 : 0x06;
		buffer[end - 1] |= 0x80;
	}
	return end / size;
}

static irqreturn_t block_interrupt(int irq, void *data)
{
	struct sigmote_block *block = data;

	writel(1, block->core.regs + SIGMOTE_BLOCK_ACK);
	WRITE_ONCE(block->interrupted, true);
	wake_up(&block->sleepers);
	return IRQ_HANDLED;
}

static int block_probe(struct platform_device *pdev)
{
	static atomic_t count = ATOMIC_INIT(0);
	struct device *dev = &pdev->dev;
	struct sigmote_block *block;
	int irq, err;

	block = devm_kzalloc(dev, sizeof(*block), GFP_KERNEL);
	if (!block)
		return -ENOMEM;
	err = sigmote_core_init(&block->core, pdev);
	if (err)
		return err;
	if (readl(block->core.regs + SIGMOTE_BLOCK_ID) != SIGMOTE_BLOCK_ID_VALUE)
		return dev_err_probe(dev, -ENODEV, "unknown hardware\n");
	block->info.functions = readl(block->core.regs + SIGMOTE_BLOCK_FUNCTIONS);
	block->info.depth = clamp_val(readl(block->core.regs + SIGMOTE_BLOCK_DEPTH),
				      1, SIGMOTE_BLOCK_BUFFER_BYTES / BLOCK_MAX_SIZE);
	spin_lock_init(&block->lock);
	init_waitqueue_head(&block->sleepers);

	irq = platform_get_irq(pdev, 0);
	if (irq < 0)
		return irq;
	return devm_request_irq(dev, irq, block_interrupt, 0, dev_name(dev), block) ?:
	       block_register_crypto(block) ?:
	       sigmote_core_publish(&block->core, "block",
				    atomic_fetch_inc(&count), &block_fops);
}

static const struct of_device_id block_ids[] = {
	{ .compatible = "sigmote,block-accelerator" },
	{ }
};

struct platform_driver sigmote_block_driver = {
	.probe = block_probe,
	.driver = {
		.name = "sigmote-block",
		.of_match_table = block_ids,
		/* Open files and transforms hold the module, and so the device. */
		.suppress_bind_attrs = true,
	},
};
