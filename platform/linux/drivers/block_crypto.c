// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/*
 * The Crypto API over programmed I/O, as in Leonardi et al.: synchronous, with
 * the CPU moving each word and polling.
 */

#include <crypto/aes.h>
#include <crypto/internal/hash.h>
#include <crypto/internal/skcipher.h>
#include <linux/module.h>

#include "block.h"

#define PRIORITY 300

static const char *const names[] = {
	[SIGMOTE_BLOCK_SHA224] = "sha224",
	[SIGMOTE_BLOCK_SHA256] = "sha256",
	[SIGMOTE_BLOCK_SHA384] = "sha384",
	[SIGMOTE_BLOCK_SHA512] = "sha512",
	[SIGMOTE_BLOCK_SHA3_224] = "sha3-224",
	[SIGMOTE_BLOCK_SHA3_256] = "sha3-256",
	[SIGMOTE_BLOCK_SHA3_384] = "sha3-384",
	[SIGMOTE_BLOCK_SHA3_512] = "sha3-512",
	[SIGMOTE_BLOCK_KECCAK256] = "keccak256",
	[SIGMOTE_BLOCK_AES_ECB] = "ecb(aes)",
	[SIGMOTE_BLOCK_AES_CBC] = "cbc(aes)",
	[SIGMOTE_BLOCK_AES_CTR] = "ctr(aes)",
};

struct block_alg {
	struct sigmote_block *block;
	struct sigmote_block_setup setup;
	union {
		struct shash_alg hash;
		struct skcipher_alg cipher;
	};
};

/* No larger than the kernel's own SHA-3 state, which bounds those on stacks. */
struct hash_state {
	u8 chain[SIGMOTE_BLOCK_STATE_BYTES];
	u8 tail[BLOCK_MAX_SIZE];
	u64 total;
	u32 used;
};

static struct block_alg *hash_alg(struct shash_desc *desc)
{
	return container_of(crypto_shash_alg(desc->tfm), struct block_alg, hash);
}

static struct block_context hash_context(struct shash_desc *desc)
{
	struct hash_state *state = shash_desc_ctx(desc);

	return (struct block_context){ .setup = &hash_alg(desc)->setup,
				       .state = state->chain,
				       .started = state->total > state->used };
}

static int hash_init(struct shash_desc *desc)
{
	memset(shash_desc_ctx(desc), 0, sizeof(struct hash_state));
	return 0;
}

static int hash_update(struct shash_desc *desc, const u8 *data, unsigned int size)
{
	struct hash_state *state = shash_desc_ctx(desc);
	struct block_context ctx = hash_context(desc);
	struct sigmote_block *block = hash_alg(desc)->block;
	const struct block_function *f = &block_functions[ctx.setup->function];
	int err = 0;

	state->total += size;
	while (size && !err) {
		u32 now = min(size, f->block_size - state->used);

		if (now == f->block_size) {
			now = rounddown(min_t(u32, size, PAGE_SIZE), f->block_size);
			err = block_run(block, &ctx, NULL, data, now / f->block_size, false);
		} else {
			memcpy(state->tail + state->used, data, now);
			state->used = (state->used + now) % f->block_size;
			if (!state->used)
				err = block_run(block, &ctx, NULL, state->tail, 1, false);
		}
		data += now;
		size -= now;
	}
	block_release(block, &ctx, f->state_size);
	return err;
}

static int hash_final(struct shash_desc *desc, u8 *out)
{
	struct hash_state *state = shash_desc_ctx(desc);
	struct block_context ctx = hash_context(desc);
	struct sigmote_block *block = hash_alg(desc)->block;
	u32 size = crypto_shash_digestsize(desc->tfm);
	u8 last[2 * BLOCK_MAX_SIZE];
	u32 blocks;
	int err;

	memcpy(last, state->tail, state->used);
	blocks = block_pad(ctx.setup->function, last, state->used, state->total);
	err = block_run(block, &ctx, NULL, last, blocks, false);
	block_release(block, &ctx, size);
	memcpy(out, state->chain, size);
	memzero_explicit(last, sizeof(last));
	return err;
}

static int cipher_setkey(struct crypto_skcipher *tfm, const u8 *key, unsigned int size)
{
	struct sigmote_block_setup *setup = crypto_skcipher_ctx(tfm);

	if (aes_check_keylen(size))
		return -EINVAL;
	memcpy(setup->key, key, size);
	setup->key_size = size;
	return 0;
}

static int cipher_run(struct skcipher_request *req, bool decrypt)
{
	struct crypto_skcipher *tfm = crypto_skcipher_reqtfm(req);
	struct block_alg *alg = container_of(crypto_skcipher_alg(tfm), struct block_alg, cipher);
	struct sigmote_block_setup setup = *(struct sigmote_block_setup *)crypto_skcipher_ctx(tfm);
	struct block_context ctx = { .setup = &setup };
	u32 function = alg->setup.function;
	struct skcipher_walk walk;
	u8 last[AES_BLOCK_SIZE] = { };
	int err;

	setup.function = function;
	setup.decrypt = decrypt && function != SIGMOTE_BLOCK_AES_CTR;
	err = skcipher_walk_virt(&walk, req, false);
	while (walk.nbytes) {
		u32 blocks = walk.nbytes / AES_BLOCK_SIZE;
		u32 left = walk.nbytes % AES_BLOCK_SIZE;

		ctx.state = walk.iv;
		if (blocks) {
			err = block_run(alg->block, &ctx, walk.dst.virt.addr,
					walk.src.virt.addr, blocks, false);
		} else { /* The end of a CTR message */
			memcpy(last, walk.src.virt.addr, left);
			err = block_run(alg->block, &ctx, last, last, 1, false);
			memcpy(walk.dst.virt.addr, last, left);
			left = 0;
		}
		block_release(alg->block, &ctx, block_functions[function].state_size);
		err = skcipher_walk_done(&walk, err ?: left);
	}
	memzero_explicit(&setup, sizeof(setup));
	memzero_explicit(last, sizeof(last));
	return err;
}

static int cipher_encrypt(struct skcipher_request *req)
{
	return cipher_run(req, false);
}

static int cipher_decrypt(struct skcipher_request *req)
{
	return cipher_run(req, true);
}

static void describe(struct crypto_alg *base, u32 function)
{
	strscpy(base->cra_name, names[function], sizeof(base->cra_name));
	snprintf(base->cra_driver_name, sizeof(base->cra_driver_name),
		 "%s-sigmote-block", names[function]);
	base->cra_priority = PRIORITY;
	base->cra_flags = CRYPTO_ALG_KERN_DRIVER_ONLY;
	base->cra_blocksize = function == SIGMOTE_BLOCK_AES_CTR ?
			      1 : block_functions[function].block_size;
	base->cra_module = THIS_MODULE;
}

static int register_alg(struct block_alg *alg, u32 function)
{
	if (block_is_hash(function)) {
		describe(&alg->hash.base, function);
		alg->hash.init = hash_init;
		alg->hash.update = hash_update;
		alg->hash.final = hash_final;
		alg->hash.descsize = sizeof(struct hash_state);
		alg->hash.digestsize = block_functions[function].output_size;
		return crypto_register_shash(&alg->hash);
	}
	describe(&alg->cipher.base, function);
	alg->cipher.base.cra_ctxsize = sizeof(struct sigmote_block_setup);
	alg->cipher.setkey = cipher_setkey;
	alg->cipher.encrypt = cipher_encrypt;
	alg->cipher.decrypt = cipher_decrypt;
	alg->cipher.min_keysize = AES_MIN_KEY_SIZE;
	alg->cipher.max_keysize = AES_MAX_KEY_SIZE;
	alg->cipher.ivsize = block_functions[function].state_size;
	alg->cipher.chunksize = AES_BLOCK_SIZE;
	return crypto_register_skcipher(&alg->cipher);
}

/* The first accelerator that has a function serves it. */
static unsigned long served;

static void unregister_alg(void *data)
{
	struct block_alg *alg = data;

	if (block_is_hash(alg->setup.function))
		crypto_unregister_shash(&alg->hash);
	else
		crypto_unregister_skcipher(&alg->cipher);
	clear_bit(alg->setup.function, &served);
}

int block_register_crypto(struct sigmote_block *block)
{
	struct device *dev = block->core.dev;
	struct block_alg *alg;
	u32 function;
	int err;

	for (function = 0; function < ARRAY_SIZE(names); function++) {
		if (!(block->info.functions & BIT(function)) ||
		    test_and_set_bit(function, &served))
			continue;
		alg = devm_kzalloc(dev, sizeof(*alg), GFP_KERNEL);
		if (!alg)
			return -ENOMEM;
		alg->block = block;
		alg->setup.function = function;
		err = register_alg(alg, function) ?:
		      devm_add_action_or_reset(dev, unregister_alg, alg);
		if (err)
			return dev_err_probe(dev, err, "cannot register %s\n", names[function]);
	}
	return 0;
}
