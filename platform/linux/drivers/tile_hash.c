// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* Hashes and HMAC of the Crypto API, on the tile. */

#include <crypto/internal/hash.h>
#include <crypto/scatterwalk.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "tile.h"

#define MAX_STATE 200

static const struct hash_kind {
	const char *name;
	u8 code, block_size, digest_size;
} kinds[] = {
	{ "sha224", SIGMOTE_TILE_HASH_SHA224, 64, 28 },
	{ "sha256", SIGMOTE_TILE_HASH_SHA256, 64, 32 },
	{ "sha384", SIGMOTE_TILE_HASH_SHA384, 128, 48 },
	{ "sha512", SIGMOTE_TILE_HASH_SHA512, 128, 64 },
	{ "sha3-224", SIGMOTE_TILE_HASH_SHA3_224, 144, 28 },
	{ "sha3-256", SIGMOTE_TILE_HASH_SHA3_256, 136, 32 },
	{ "sha3-384", SIGMOTE_TILE_HASH_SHA3_384, 104, 48 },
	{ "sha3-512", SIGMOTE_TILE_HASH_SHA3_512, 72, 64 },
	{ "keccak256", SIGMOTE_TILE_HASH_KECCAK256, 136, 32 },
};

struct hash_alg {
	const struct hash_kind *kind;
	bool keyed;
	struct ahash_alg alg;
};

struct hash_key {
	u8 bytes[TILE_MAX_BLOCK];
	u8 size;
};

/* All that a message in parts needs, so it is also what is exported. */
struct hash_state {
	u8 chain[MAX_STATE];
	u8 tail[TILE_MAX_BLOCK];
	u8 used;
	bool started;
};

static const struct hash_alg *alg_of(struct crypto_ahash *tfm)
{
	return container_of(crypto_hash_alg_common(tfm), struct hash_alg, alg.halg);
}

static int finish_part(struct tile_job *job, int err)
{
	struct ahash_request *req = job->context;
	struct hash_state *state = ahash_request_ctx(req);

	if (err)
		return err;
	if (job->descriptor.flags & SIGMOTE_TILE_FLAG_SAVE)
		memcpy(state->chain, job->shared.result, sizeof(state->chain));
	else
		memcpy(req->result, job->shared.result,
		       crypto_ahash_digestsize(crypto_ahash_reqtfm(req)));
	return 0;
}

static void complete_part(void *req, int err)
{
	ahash_request_complete(req, err);
}

/* Hashes the tail and `size` bytes of the request, and keeps `rest` more. */
static int run_part(struct ahash_request *req, u32 size, u32 rest, bool last)
{
	struct crypto_ahash *tfm = crypto_ahash_reqtfm(req);
	const struct hash_key *key = crypto_ahash_ctx(tfm);
	struct hash_state *state = ahash_request_ctx(req);
	struct sigmote_tile_descriptor *d;
	struct tile_job *job;
	int err;

	job = tile_job_new(crypto_tile, 1 + tile_count_sg(req->src, size), tile_gfp(&req->base));
	if (!job)
		return -ENOMEM;
	d = &job->descriptor;
	d->op = alg_of(tfm)->keyed ? SIGMOTE_TILE_OP_HMAC : SIGMOTE_TILE_OP_HASH;
	d->algorithm = alg_of(tfm)->kind->code;
	d->flags = last ? 0 : SIGMOTE_TILE_FLAG_SAVE;
	d->size = state->used + size;
	d->key_size = key->size;
	memcpy(job->shared.key, key->bytes, key->size);
	if (state->started) {
		d->flags |= SIGMOTE_TILE_FLAG_RESTORE;
		memcpy(job->shared.iv, state->chain, sizeof(state->chain));
	}
	/* The request may be on a stack, where DMA does not reach. */
	memcpy(job->shared.prefix, state->tail, state->used);
	err = tile_job_add_page(job, TILE_SOURCE, virt_to_page(job->shared.prefix),
				offset_in_page(job->shared.prefix), state->used) ?:
	      tile_job_add_sg(job, TILE_SOURCE, req->src, 0, size);
	if (err) {
		tile_job_free(job);
		return err;
	}
	scatterwalk_map_and_copy(state->tail, req->src, size, rest, 0);
	state->used = rest;
	state->started = true;
	job->finish = finish_part;
	job->complete = complete_part;
	job->context = req;
	return tile_submit(job);
}

static int hash_init(struct ahash_request *req)
{
	memset(ahash_request_ctx(req), 0, sizeof(struct hash_state));
	return 0;
}

static int hash_update(struct ahash_request *req)
{
	u32 block_size = alg_of(crypto_ahash_reqtfm(req))->kind->block_size;
	struct hash_state *state = ahash_request_ctx(req);
	u32 rest;

	if (req->nbytes < block_size - state->used) {
		scatterwalk_map_and_copy(state->tail + state->used, req->src, 0, req->nbytes, 0);
		state->used += req->nbytes;
		return 0;
	}
	rest = (state->used + req->nbytes) % block_size;
	return run_part(req, req->nbytes - rest, rest, false);
}

static int hash_final(struct ahash_request *req)
{
	return run_part(req, 0, 0, true);
}

static int hash_finup(struct ahash_request *req)
{
	return run_part(req, req->nbytes, 0, true);
}

static int hash_digest(struct ahash_request *req)
{
	return hash_init(req) ?: hash_finup(req);
}

static int hash_export(struct ahash_request *req, void *out)
{
	memcpy(out, ahash_request_ctx(req), sizeof(struct hash_state));
	return 0;
}

static int hash_import(struct ahash_request *req, const void *in)
{
	struct hash_state *state = ahash_request_ctx(req);

	memcpy(state, in, sizeof(*state));
	return state->used < alg_of(crypto_ahash_reqtfm(req))->kind->block_size ? 0 : -EINVAL;
}

static int keep_key(struct tile_job *job, int err)
{
	struct hash_key *key = job->context;

	memcpy(key->bytes, job->shared.result, key->size);
	return err;
}

/* RFC 2104 has a key longer than a block hashed first. */
static int shorten_key(struct hash_key *key, const struct hash_kind *kind,
		       const u8 *bytes, u32 size)
{
	struct tile_job *job = tile_job_new(crypto_tile, 1, GFP_ATOMIC);
	u8 *copy = kmemdup(bytes, size, GFP_ATOMIC);
	int err = -ENOMEM;

	if (job && copy)
		err = tile_job_add_page(job, TILE_SOURCE, virt_to_page(copy),
					offset_in_page(copy), size);
	if (!err) {
		key->size = kind->digest_size;
		job->descriptor.op = SIGMOTE_TILE_OP_HASH;
		job->descriptor.algorithm = kind->code;
		job->descriptor.size = size;
		job->finish = keep_key;
		job->context = key;
		err = tile_submit(job);
	} else if (job) {
		tile_job_free(job);
	}
	kfree_sensitive(copy);
	return err;
}

static int hash_setkey(struct crypto_ahash *tfm, const u8 *bytes, unsigned int size)
{
	const struct hash_kind *kind = alg_of(tfm)->kind;
	struct hash_key *key = crypto_ahash_ctx(tfm);

	if (size > kind->block_size)
		return shorten_key(key, kind, bytes, size);
	memcpy(key->bytes, bytes, size);
	key->size = size;
	return 0;
}

static int hash_init_tfm(struct crypto_ahash *tfm)
{
	crypto_ahash_set_reqsize(tfm, sizeof(struct hash_state));
	return 0;
}

static void unregister_hash(void *alg)
{
	crypto_unregister_ahash(alg);
}

static int register_hash(struct device *dev, const struct hash_kind *kind, bool keyed)
{
	struct hash_alg *hash = devm_kzalloc(dev, sizeof(*hash), GFP_KERNEL);
	struct crypto_alg *base;

	if (!hash)
		return -ENOMEM;
	hash->kind = kind;
	hash->keyed = keyed;
	hash->alg = (struct ahash_alg){
		.init = hash_init,
		.update = hash_update,
		.final = hash_final,
		.finup = hash_finup,
		.digest = hash_digest,
		.export = hash_export,
		.import = hash_import,
		.setkey = keyed ? hash_setkey : NULL,
		.init_tfm = hash_init_tfm,
		.halg.digestsize = kind->digest_size,
		.halg.statesize = sizeof(struct hash_state),
	};
	base = &hash->alg.halg.base;
	snprintf(base->cra_name, sizeof(base->cra_name), keyed ? "hmac(%s)" : "%s", kind->name);
	snprintf(base->cra_driver_name, sizeof(base->cra_driver_name),
		 keyed ? "hmac(%s)-sigmote-tile" : "%s-sigmote-tile", kind->name);
	base->cra_priority = TILE_PRIORITY;
	base->cra_flags = TILE_ALG_FLAGS;
	base->cra_blocksize = kind->block_size;
	base->cra_ctxsize = sizeof(struct hash_key);
	base->cra_module = THIS_MODULE;
	return crypto_register_ahash(&hash->alg) ?:
	       devm_add_action_or_reset(dev, unregister_hash, &hash->alg);
}

int tile_register_hashes(struct device *dev)
{
	int i, err = 0;

	for (i = 0; i < ARRAY_SIZE(kinds) && !err; i++)
		err = register_hash(dev, &kinds[i], false) ?: register_hash(dev, &kinds[i], true);
	return err;
}
