// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* /dev/sigmote-blockN: write() fills the buffer, and read() awaits the output. */

#include <linux/fs.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "block.h"

struct block_file {
	struct sigmote_block *block;
	struct mutex lock; /* Threads may share a file. */
	struct sigmote_block_setup setup;
	struct block_context ctx;
	u8 state[SIGMOTE_BLOCK_STATE_BYTES];
	u64 total;
	u32 used;
	u32 capacity; /* 0 until a function is chosen */
	u8 buffer[];
};

static void restart(struct block_file *self)
{
	self->ctx = (struct block_context){ .setup = &self->setup, .state = self->state };
	self->total = 0;
	self->used = 0;
}

static int block_open(struct inode *inode, struct file *file)
{
	struct sigmote_block *block =
		container_of(file->private_data, struct sigmote_block, core.misc);
	size_t room = (block->info.depth + 2) * BLOCK_MAX_SIZE;
	struct block_file *self;

	self = kzalloc(struct_size(self, buffer, room), GFP_KERNEL);
	if (!self)
		return -ENOMEM;
	self->block = block;
	mutex_init(&self->lock);
	restart(self);
	file->private_data = self;
	return stream_open(inode, file);
}

static int block_close(struct inode *inode, struct file *file)
{
	struct block_file *self = file->private_data;

	block_release(self->block, &self->ctx, 0);
	kfree_sensitive(self);
	return 0;
}

static int set_up(struct block_file *self, const void __user *from)
{
	const struct sigmote_block_info *info = &self->block->info;
	struct sigmote_block_setup *setup = &self->setup;

	block_release(self->block, &self->ctx, 0);
	restart(self);
	self->capacity = 0;
	if (copy_from_user(setup, from, sizeof(*setup)))
		return -EFAULT;
	if (setup->function >= SIGMOTE_BLOCK_FUNCTION_COUNT ||
	    !(info->functions & BIT(setup->function)))
		return -EOPNOTSUPP;
	if (setup->key_size > sizeof(setup->key) || setup->key_size % 8)
		return -EINVAL;
	memcpy(self->state, setup->iv, sizeof(setup->iv));
	self->capacity = block_functions[setup->function].block_size;
	if (setup->function != SIGMOTE_BLOCK_ECPM)
		self->capacity *= info->depth;
	return 0;
}

static long block_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct block_file *self = file->private_data;
	void __user *user = (void __user *)arg;
	int err;

	switch (command) {
	case SIGMOTE_IOCTL_BLOCK_INFO:
		if (copy_to_user(user, &self->block->info, sizeof(self->block->info)))
			return -EFAULT;
		return 0;
	case SIGMOTE_IOCTL_BLOCK_SETUP:
		mutex_lock(&self->lock);
		err = set_up(self, user);
		mutex_unlock(&self->lock);
		return err;
	default:
		return -ENOTTY;
	}
}

/* A hash takes any length. The others take one bufferful before each read. */
static ssize_t take(struct block_file *self, const char __user *from, size_t size)
{
	struct sigmote_block *block = self->block;
	size_t taken = 0;
	int err;

	if (!self->capacity)
		return -EINVAL;
	while (taken < size && !fatal_signal_pending(current)) {
		u32 now = min_t(size_t, size - taken, self->capacity - self->used);

		if (!now)
			return taken ?: -ENOSPC;
		if (copy_from_user(self->buffer + self->used, from + taken, now))
			return taken ?: -EFAULT;
		self->used += now;
		self->total += now;
		taken += now;
		if (self->used < self->capacity || !block_is_hash(self->setup.function))
			continue;
		self->used = 0;
		err = block_run(block, &self->ctx, NULL, self->buffer, block->info.depth, true);
		if (err)
			return err;
		cond_resched();
	}
	return taken;
}

static ssize_t give(struct block_file *self, char __user *to, size_t room)
{
	u32 function = self->setup.function;
	const struct block_function *f;
	const u8 *output = self->buffer;
	u32 size, blocks;
	int err;

	if (!self->capacity)
		return -EINVAL;
	f = &block_functions[function];
	size = f->output_size ?: self->used;
	if (room < size)
		return -EMSGSIZE;
	if (block_is_hash(function))
		blocks = block_pad(function, self->buffer, self->used, self->total);
	else if (self->used && self->used % f->block_size == 0)
		blocks = self->used / f->block_size;
	else
		return -ENODATA;

	self->used = 0;
	err = block_run(self->block, &self->ctx, self->buffer, self->buffer, blocks, true);
	if (block_is_hash(function)) {
		block_release(self->block, &self->ctx, size);
		restart(self);
		output = self->state;
	}
	if (err)
		return err;
	return copy_to_user(to, output, size) ? -EFAULT : (ssize_t)size;
}

static ssize_t block_write(struct file *file, const char __user *from,
			   size_t size, loff_t *position)
{
	struct block_file *self = file->private_data;
	ssize_t result;

	mutex_lock(&self->lock);
	result = take(self, from, size);
	mutex_unlock(&self->lock);
	return result;
}

static ssize_t block_read(struct file *file, char __user *to, size_t size,
			  loff_t *position)
{
	struct block_file *self = file->private_data;
	ssize_t result;

	mutex_lock(&self->lock);
	result = give(self, to, size);
	mutex_unlock(&self->lock);
	return result;
}

const struct file_operations block_fops = {
	.owner = THIS_MODULE,
	.open = block_open,
	.release = block_close,
	.write = block_write,
	.read = block_read,
	.unlocked_ioctl = block_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
