// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* /dev/sigmote-tileN: one system call runs one whole job. */

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <sigmote/linux_ioctl.h>

#include "tile.h"

/* Up to here a copy costs less than pinning pages. */
#define COPY_LIMIT 1024
#define DRIVER_FLAGS (SIGMOTE_TILE_FLAG_INTERRUPT | SIGMOTE_TILE_FLAG_SOURCE_LIST | \
		      SIGMOTE_TILE_FLAG_DESTINATION_LIST | SIGMOTE_TILE_FLAG_AAD_LIST)

/* A buffer of the process: either its own pages, pinned, or a copy. */
struct span {
	u8 __user *user;
	u32 size;
	u8 *copy;
	struct page **pages;
	int pinned;
};

struct call {
	struct tile_waiter waiter;
	struct sigmote_tile_request request;
	struct span spans[TILE_LISTS];
	u8 result[TILE_PART_SIZE];
};

static bool checks_tag(const struct sigmote_tile_request *request)
{
	return request->flags & SIGMOTE_TILE_FLAG_DECRYPT && request->tag_size;
}

static int add_copy(struct tile_job *job, enum tile_list list, struct span *span)
{
	u32 at, now;
	int err = 0;

	/* Zeroed, so a job that writes less than it said gives nothing away. */
	span->copy = kvzalloc(span->size, GFP_KERNEL);
	if (!span->copy)
		return -ENOMEM;
	if (list != TILE_DESTINATION && copy_from_user(span->copy, span->user, span->size))
		return -EFAULT;
	for (at = 0; at < span->size && !err; at += now) {
		u8 *byte = span->copy + at;

		now = min_t(u32, span->size - at, PAGE_SIZE - offset_in_page(byte));
		err = tile_job_add_page(job, list, is_vmalloc_addr(byte) ?
					vmalloc_to_page(byte) : virt_to_page(byte),
					offset_in_page(byte), now);
	}
	return err;
}

static int add_pinned(struct tile_job *job, enum tile_list list, struct span *span)
{
	u32 offset = offset_in_page(span->user), left = span->size;
	int count = DIV_ROUND_UP(offset + left, PAGE_SIZE);
	int i, err = 0;

	span->pages = kvmalloc_array(count, sizeof(*span->pages), GFP_KERNEL);
	if (!span->pages)
		return -ENOMEM;
	span->pinned = pin_user_pages_fast((unsigned long)span->user & PAGE_MASK, count,
					   list == TILE_DESTINATION ? FOLL_WRITE : 0,
					   span->pages);
	if (span->pinned != count)
		return -EFAULT;
	for (i = 0; i < count && !err; i++, offset = 0) {
		u32 now = min_t(u32, left, PAGE_SIZE - offset);

		err = tile_job_add_page(job, list, span->pages[i], offset, now);
		left -= now;
	}
	return err;
}

static void release(struct span *span, bool written)
{
	if (span->pinned > 0)
		unpin_user_pages_dirty_lock(span->pages, span->pinned, written);
	if (span->pages)
		kvfree(span->pages);
	if (span->copy)
		kvfree_sensitive(span->copy, span->size);
}

static int take_part(u8 *to, u64 address, u32 size)
{
	return address && copy_from_user(to, u64_to_user_ptr(address), size) ? -EFAULT : 0;
}

static int build(struct tile_job *job, struct call *call)
{
	const struct sigmote_tile_request *r = &call->request;
	struct sigmote_tile_descriptor *d = &job->descriptor;
	enum tile_list list;
	int err;

	*d = (struct sigmote_tile_descriptor){
		.op = r->op, .algorithm = r->algorithm, .flags = r->flags, .slot = r->slot,
		.key_size = r->key_size, .tag_size = r->tag_size, .size = r->size,
		.iv_size = r->flags & SIGMOTE_TILE_FLAG_RESTORE ? 0 : r->iv_size,
		.aad_size = r->aad_size, .hash = r->hash, .purpose = r->purpose,
	};
	err = take_part(job->shared.key, r->key, r->key_size) ?:
	      take_part(job->shared.iv, r->iv, r->iv_size) ?:
	      take_part(job->shared.result, r->result, checks_tag(r) ? r->result_size : 0);
	for (list = 0; list < TILE_LISTS && !err; list++) {
		struct span *span = &call->spans[list];

		if (!span->size)
			continue;
		/* Plaintext reaches the process only once its tag has held. */
		if (span->size <= COPY_LIMIT || (list == TILE_DESTINATION && checks_tag(r)))
			err = add_copy(job, list, span);
		else
			err = add_pinned(job, list, span);
	}
	return err;
}

static int keep_result(struct tile_job *job, int err)
{
	struct call *call = container_of(job->context, struct call, waiter);

	call->request.code = job->code;
	memcpy(call->result, job->shared.result, call->request.result_size);
	return err;
}

static int hand_back(const struct call *call)
{
	const struct span *out = &call->spans[TILE_DESTINATION];
	const struct sigmote_tile_request *r = &call->request;

	if (out->copy && copy_to_user(out->user, out->copy, out->size))
		return -EFAULT;
	if (r->result && !checks_tag(r) &&
	    copy_to_user(u64_to_user_ptr(r->result), call->result, r->result_size))
		return -EFAULT;
	return 0;
}

/* Every byte that the tile will touch must lie in a span or in the job. */
static int find_spans(struct call *call)
{
	const struct sigmote_tile_request *r = &call->request;
	bool reads = r->op != SIGMOTE_TILE_OP_RANDOM;
	bool writes = !reads ||
		      (r->op == SIGMOTE_TILE_OP_AES && r->algorithm != SIGMOTE_TILE_MODE_CMAC);

	if (!r->op || r->op > SIGMOTE_TILE_OP_KEY_UNWRAP || r->flags & DRIVER_FLAGS ||
	    r->key_size > U8_MAX || r->iv_size > U8_MAX || r->result_size > TILE_PART_SIZE)
		return -EINVAL;
	if (r->size > SIGMOTE_TILE_MAX_SIZE || r->aad_size > SIGMOTE_TILE_MAX_SIZE)
		return -EMSGSIZE;
	call->spans[TILE_SOURCE] = (struct span){ u64_to_user_ptr(r->source), reads * r->size };
	call->spans[TILE_AAD] = (struct span){ u64_to_user_ptr(r->aad), r->aad_size };
	call->spans[TILE_DESTINATION] =
		(struct span){ u64_to_user_ptr(r->destination), writes * r->size };
	return 0;
}

static int run(struct sigmote_tile *tile, struct call *call)
{
	struct tile_job *job;
	enum tile_list list;
	u32 segments = 0;
	int err;

	err = find_spans(call);
	if (err)
		return err;
	for (list = 0; list < TILE_LISTS; list++)
		segments += call->spans[list].size / PAGE_SIZE + 2;
	job = tile_job_new(tile, segments, GFP_KERNEL);
	if (!job)
		return -ENOMEM;
	job->finish = keep_result;
	err = build(job, call);
	if (err)
		tile_job_free(job);
	else
		err = tile_run(job, &call->waiter) ?: hand_back(call);
	for (list = 0; list < TILE_LISTS; list++)
		release(&call->spans[list], list == TILE_DESTINATION);
	memzero_explicit(call->result, call->request.result_size);
	return err;
}

static long tile_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct sigmote_tile *tile =
		container_of(file->private_data, struct sigmote_tile, core.misc);
	struct sigmote_tile_request __user *user = (void __user *)arg;
	struct call call;
	int err;

	switch (command) {
	case SIGMOTE_IOCTL_TILE_FEATURES:
		return put_user(tile->features, (u32 __user *)arg);
	case SIGMOTE_IOCTL_TILE_RUN:
		if (copy_from_user(&call.request, user, sizeof(call.request)))
			return -EFAULT;
		call.request.code = SIGMOTE_TILE_CODE_PENDING;
		err = run(tile, &call);
		return put_user(call.request.code, &user->code) ?: err;
	default:
		return -ENOTTY;
	}
}

const struct file_operations tile_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = tile_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
