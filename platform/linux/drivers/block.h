/* SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0 */
/* Accelerators that the CPU feeds through registers, some blocks at a time. */
#ifndef SIGMOTE_BLOCK_H
#define SIGMOTE_BLOCK_H

#include <linux/spinlock.h>
#include <linux/wait.h>
#include <sigmote/linux_ioctl.h>
#include <sigmote_platform.h>

#include "core.h"

#define BLOCK_MAX_SIZE 144

struct block_function {
	u8 block_size;
	u8 state_size;
	u8 output_size;
};

extern const struct block_function block_functions[SIGMOTE_BLOCK_FUNCTION_COUNT];

/* One user's work. Its state stays in the registers until another's comes. */
struct block_context {
	const struct sigmote_block_setup *setup;
	u8 *state;
	bool started;
	/* Of the run in flight */
	u8 *output;
	u32 output_size;
	int error;
};

struct sigmote_block {
	struct sigmote_core core;
	struct sigmote_block_info info;
	struct sigmote_pace pace[SIGMOTE_BLOCK_FUNCTION_COUNT];
	wait_queue_head_t sleepers;
	bool interrupted;
	spinlock_t lock; /* Guards the registers and all below. */
	struct block_context *owner;
	bool running;
	u32 blocks;
};

static inline bool block_is_hash(u32 function)
{
	return function <= SIGMOTE_BLOCK_KECCAK256;
}

int block_run(struct sigmote_block *block, struct block_context *ctx, u8 *out,
	      const u8 *in, u32 blocks, bool may_sleep);
void block_release(struct sigmote_block *block, struct block_context *ctx,
		   u32 state_size);
u32 block_pad(u32 function, u8 *buffer, u32 used, u64 total);

extern const struct file_operations block_fops;
int block_register_crypto(struct sigmote_block *block);

#endif
