// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* A job's memory: its small parts, its lists of segments, and their mappings. */

#include <linux/dma-mapping.h>
#include <linux/slab.h>

#include "tile.h"

static size_t shared_size(const struct tile_job *job)
{
	return struct_size(job, segments, job->count) - offsetof(struct tile_job, shared);
}

static enum dma_data_direction direction(const struct tile_job *job, enum tile_list list)
{
	if (list == TILE_DESTINATION || (list == TILE_SOURCE && job->in_place))
		return DMA_BIDIRECTIONAL;
	return DMA_TO_DEVICE;
}

gfp_t tile_gfp(const struct crypto_async_request *req)
{
	return req->flags & CRYPTO_TFM_REQ_MAY_SLEEP ? GFP_KERNEL : GFP_ATOMIC;
}

u32 tile_count_sg(struct scatterlist *sg, u32 size)
{
	return max(sg_nents_for_len(sg, size), 0);
}

struct tile_job *tile_job_new(struct sigmote_tile *tile, u32 segments, gfp_t gfp)
{
	struct tile_job *job = kzalloc(struct_size(job, segments, segments), gfp);

	if (job) {
		job->tile = tile;
		job->capacity = segments;
	}
	return job;
}

int tile_job_add_page(struct tile_job *job, enum tile_list list, struct page *page,
		      u32 offset, u32 size)
{
	struct device *dev = job->tile->core.dev;
	dma_addr_t address;

	if (!size)
		return 0;
	if (job->count == job->capacity)
		return -EINVAL;
	address = dma_map_page(dev, page, offset, size, direction(job, list));
	if (dma_mapping_error(dev, address))
		return -ENOMEM;
	if (!job->lists[list].count++)
		job->lists[list].first = job->count;
	job->segments[job->count++] = (struct sigmote_tile_segment){ address, size };
	return 0;
}

int tile_job_add_sg(struct tile_job *job, enum tile_list list,
		    struct scatterlist *sg, u32 skip, u32 size)
{
	int err;

	for (; size && sg; sg = sg_next(sg)) {
		u32 passed = min(skip, sg->length);
		u32 now = min(size, sg->length - passed);

		err = tile_job_add_page(job, list, sg_page(sg), sg->offset + passed, now);
		if (err)
			return err;
		skip -= passed;
		size -= now;
	}
	return size ? -EINVAL : 0;
}

int tile_job_add_data(struct tile_job *job, struct scatterlist *dst,
		      struct scatterlist *src, u32 skip, u32 size)
{
	job->in_place = dst == src;
	return tile_job_add_sg(job, TILE_SOURCE, src, skip, size) ?:
	       tile_job_add_sg(job, TILE_DESTINATION, dst, skip, job->in_place ? 0 : size);
}

/* Returns the flag if `address` names a list, which one segment does not need. */
static u16 place(const struct tile_job *job, enum tile_list list, u32 *address, u16 flag)
{
	const struct sigmote_tile_segment *first = &job->segments[job->lists[list].first];

	if (job->lists[list].count > 1) {
		*address = job->shared_dma + ((u8 *)first - (u8 *)&job->shared);
		return flag;
	}
	if (job->lists[list].count)
		*address = first->address;
	return 0;
}

/* Fills in the addresses. Those of unused parts point into the job, never at 0. */
int tile_job_map(struct tile_job *job)
{
	struct sigmote_tile_descriptor *d = &job->descriptor;
	struct device *dev = job->tile->core.dev;
	dma_addr_t base;

	if (d->size > SIGMOTE_TILE_MAX_SIZE || d->aad_size > SIGMOTE_TILE_MAX_SIZE)
		return -EMSGSIZE;
	base = dma_map_single(dev, &job->shared, shared_size(job), DMA_BIDIRECTIONAL);
	if (dma_mapping_error(dev, base))
		return -ENOMEM;
	job->shared_dma = base;
	job->mapped = true;
	d->key = base + offsetof(typeof(job->shared), key);
	d->iv = base + offsetof(typeof(job->shared), iv);
	d->result = base + offsetof(typeof(job->shared), result);
	d->source = d->result;
	d->aad = d->result;
	d->destination = d->result;
	d->flags |= place(job, TILE_SOURCE, &d->source, SIGMOTE_TILE_FLAG_SOURCE_LIST) |
		    place(job, TILE_AAD, &d->aad, SIGMOTE_TILE_FLAG_AAD_LIST) |
		    place(job, job->in_place ? TILE_SOURCE : TILE_DESTINATION,
			  &d->destination, SIGMOTE_TILE_FLAG_DESTINATION_LIST);
	return 0;
}

void tile_job_unmap(struct tile_job *job)
{
	struct device *dev = job->tile->core.dev;
	struct sigmote_tile_segment *segment;
	enum tile_list list;

	if (job->mapped)
		dma_unmap_single(dev, job->shared_dma, shared_size(job), DMA_BIDIRECTIONAL);
	job->mapped = false;
	for (list = 0; list < TILE_LISTS; list++) {
		segment = &job->segments[job->lists[list].first];
		for (; job->lists[list].count; job->lists[list].count--, segment++)
			dma_unmap_page(dev, segment->address, segment->size, direction(job, list));
	}
}

void tile_job_free(struct tile_job *job)
{
	tile_job_unmap(job);
	memzero_explicit(&job->shared, sizeof(job->shared));
	kfree(job);
}
