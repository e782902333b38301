// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* AES in ECB, CBC, CTR and XTS for the Crypto API, on the tile. */

#include <crypto/aes.h>
#include <crypto/internal/skcipher.h>
#include <crypto/scatterwalk.h>
#include <crypto/xts.h>
#include <linux/module.h>

#include "tile.h"

struct tile_cipher {
	u8 mode;
	struct skcipher_alg alg;
};

struct cipher_key {
	u8 bytes[2 * AES_MAX_KEY_SIZE];
	u8 size; /* 0 for AES-192, which the tile leaves to the kernel's software */
	struct crypto_sync_skcipher *software;
};

static u8 mode_of(struct crypto_skcipher *tfm)
{
	return container_of(crypto_skcipher_alg(tfm), struct tile_cipher, alg)->mode;
}

static int set_software_key(struct crypto_skcipher *tfm, const u8 *bytes, u32 size)
{
	struct cipher_key *key = crypto_skcipher_ctx(tfm);
	struct crypto_sync_skcipher *software = key->software;

	if (!software)
		software = crypto_alloc_sync_skcipher(crypto_tfm_alg_name(&tfm->base), 0,
						      CRYPTO_ALG_NEED_FALLBACK);
	if (IS_ERR(software))
		return PTR_ERR(software);
	key->software = software;
	key->size = 0;
	return crypto_sync_skcipher_setkey(software, bytes, size);
}

static int cipher_setkey(struct crypto_skcipher *tfm, const u8 *bytes, unsigned int size)
{
	struct cipher_key *key = crypto_skcipher_ctx(tfm);
	bool xts = mode_of(tfm) == SIGMOTE_TILE_MODE_XTS;
	u32 each = xts ? size / 2 : size;

	if (aes_check_keylen(each) || (xts && xts_verify_key(tfm, bytes, size)))
		return -EINVAL;
	if (each == AES_KEYSIZE_192)
		return set_software_key(tfm, bytes, size);
	memcpy(key->bytes, bytes, size);
	key->size = size;
	return 0;
}

static int run_in_software(struct skcipher_request *req, struct crypto_sync_skcipher *tfm,
			   bool decrypt)
{
	SYNC_SKCIPHER_REQUEST_ON_STACK(inner, tfm);
	int err;

	skcipher_request_set_sync_tfm(inner, tfm);
	skcipher_request_set_callback(inner, req->base.flags, NULL, NULL);
	skcipher_request_set_crypt(inner, req->src, req->dst, req->cryptlen, req->iv);
	err = decrypt ? crypto_skcipher_decrypt(inner) : crypto_skcipher_encrypt(inner);
	skcipher_request_zero(inner);
	return err;
}

static void advance_counter(u8 *counter, u32 blocks)
{
	u64 low = get_unaligned_be64(counter + 8) + blocks;

	put_unaligned_be64(get_unaligned_be64(counter) + (low < blocks), counter);
	put_unaligned_be64(low, counter + 8);
}

/* The API wants the IV moved on, so that a message may come in parts. */
static int finish_cipher(struct tile_job *job, int err)
{
	struct skcipher_request *req = job->context;

	if (err)
		return err;
	if (job->descriptor.algorithm == SIGMOTE_TILE_MODE_CBC)
		memcpy(req->iv, job->shared.result, AES_BLOCK_SIZE);
	else if (job->descriptor.algorithm == SIGMOTE_TILE_MODE_CTR)
		advance_counter(req->iv, DIV_ROUND_UP(req->cryptlen, AES_BLOCK_SIZE));
	return 0;
}

static void complete_cipher(void *req, int err)
{
	skcipher_request_complete(req, err);
}

static int cipher_run(struct skcipher_request *req, bool decrypt)
{
	struct crypto_skcipher *tfm = crypto_skcipher_reqtfm(req);
	const struct cipher_key *key = crypto_skcipher_ctx(tfm);
	struct sigmote_tile_descriptor *d;
	u32 size = req->cryptlen;
	u8 mode = mode_of(tfm);
	struct tile_job *job;
	int err;

	if (!key->size)
		return run_in_software(req, key->software, decrypt);
	if (mode == SIGMOTE_TILE_MODE_XTS ? size < AES_BLOCK_SIZE :
					    size % crypto_skcipher_blocksize(tfm))
		return -EINVAL;
	if (!size)
		return 0;

	job = tile_job_new(crypto_tile,
			   tile_count_sg(req->src, size) + tile_count_sg(req->dst, size),
			   tile_gfp(&req->base));
	if (!job)
		return -ENOMEM;
	d = &job->descriptor;
	d->op = SIGMOTE_TILE_OP_AES;
	d->algorithm = mode;
	d->flags = (decrypt ? SIGMOTE_TILE_FLAG_DECRYPT : 0) |
		   (mode == SIGMOTE_TILE_MODE_CBC ? SIGMOTE_TILE_FLAG_SAVE : 0);
	d->size = size;
	d->key_size = key->size;
	d->iv_size = crypto_skcipher_ivsize(tfm);
	memcpy(job->shared.key, key->bytes, key->size);
	if (d->iv_size)
		memcpy(job->shared.iv, req->iv, AES_BLOCK_SIZE);
	err = tile_job_add_data(job, req->dst, req->src, 0, size);
	if (err) {
		tile_job_free(job);
		return err;
	}
	job->finish = finish_cipher;
	job->complete = complete_cipher;
	job->context = req;
	return tile_submit(job);
}

static int cipher_encrypt(struct skcipher_request *req)
{
	return cipher_run(req, false);
}

static int cipher_decrypt(struct skcipher_request *req)
{
	return cipher_run(req, true);
}

static void cipher_exit(struct crypto_skcipher *tfm)
{
	struct cipher_key *key = crypto_skcipher_ctx(tfm);

	if (key->software)
		crypto_free_sync_skcipher(key->software);
}

#define CIPHER(name, MODE, block, iv, keys) {				\
	.mode = SIGMOTE_TILE_MODE_##MODE,				\
	.alg = {							\
		.base.cra_name = name "(aes)",				\
		.base.cra_driver_name = name "(aes)-sigmote-tile",	\
		.base.cra_priority = TILE_PRIORITY,			\
		.base.cra_flags = TILE_ALG_FLAGS | CRYPTO_ALG_NEED_FALLBACK, \
		.base.cra_blocksize = (block),				\
		.base.cra_ctxsize = sizeof(struct cipher_key),		\
		.base.cra_module = THIS_MODULE,				\
		.setkey = cipher_setkey,				\
		.encrypt = cipher_encrypt,				\
		.decrypt = cipher_decrypt,				\
		.exit = cipher_exit,					\
		.ivsize = (iv),						\
		.chunksize = AES_BLOCK_SIZE,				\
		.min_keysize = (keys) * AES_MIN_KEY_SIZE,		\
		.max_keysize = (keys) * AES_MAX_KEY_SIZE,		\
	},								\
}

static struct tile_cipher ciphers[] = {
	CIPHER("ecb", ECB, AES_BLOCK_SIZE, 0, 1),
	CIPHER("cbc", CBC, AES_BLOCK_SIZE, AES_BLOCK_SIZE, 1),
	CIPHER("ctr", CTR, 1, AES_BLOCK_SIZE, 1),
	CIPHER("xts", XTS, AES_BLOCK_SIZE, AES_BLOCK_SIZE, 2),
};

static void unregister_cipher(void *alg)
{
	crypto_unregister_skcipher(alg);
}

int tile_register_ciphers(struct device *dev)
{
	int i, err = 0;

	for (i = 0; i < ARRAY_SIZE(ciphers) && !err; i++)
		err = crypto_register_skcipher(&ciphers[i].alg) ?:
		      devm_add_action_or_reset(dev, unregister_cipher, &ciphers[i].alg);
	return err;
}
