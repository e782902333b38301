// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* AES-GCM and AES-CCM for the Crypto API, on the tile. */

#include <crypto/aes.h>
#include <crypto/gcm.h>
#include <crypto/internal/aead.h>
#include <crypto/scatterwalk.h>
#include <linux/module.h>

#include "tile.h"

struct aead_key {
	u8 bytes[AES_MAX_KEY_SIZE];
	u8 size; /* 0 for AES-192, which the tile leaves to the kernel's software */
	struct crypto_aead *software;
};

static bool is_gcm(struct crypto_aead *tfm)
{
	return crypto_aead_ivsize(tfm) == GCM_AES_IV_SIZE;
}

static int set_software_key(struct crypto_aead *tfm, const u8 *bytes, u32 size)
{
	struct aead_key *key = crypto_aead_ctx(tfm);
	struct crypto_aead *software = key->software;

	if (!software)
		software = crypto_alloc_aead(crypto_tfm_alg_name(&tfm->base), 0,
					     CRYPTO_ALG_ASYNC | CRYPTO_ALG_NEED_FALLBACK);
	if (IS_ERR(software))
		return PTR_ERR(software);
	key->software = software;
	key->size = 0;
	return crypto_aead_setkey(software, bytes, size) ?:
	       crypto_aead_setauthsize(software, crypto_aead_authsize(tfm));
}

static int aead_setkey(struct crypto_aead *tfm, const u8 *bytes, unsigned int size)
{
	struct aead_key *key = crypto_aead_ctx(tfm);

	if (aes_check_keylen(size))
		return -EINVAL;
	if (size == AES_KEYSIZE_192)
		return set_software_key(tfm, bytes, size);
	memcpy(key->bytes, bytes, size);
	key->size = size;
	return 0;
}

static int aead_setauthsize(struct crypto_aead *tfm, unsigned int size)
{
	struct aead_key *key = crypto_aead_ctx(tfm);

	if (is_gcm(tfm) ? crypto_gcm_check_authsize(size) : size < 4 || size % 2)
		return -EINVAL;
	return key->software ? crypto_aead_setauthsize(key->software, size) : 0;
}

/* Plaintext is written before its tag has been checked. */
static void wipe(struct aead_request *req, u32 size)
{
	sg_zero_buffer(req->dst, tile_count_sg(req->dst, req->assoclen + size),
		       size, req->assoclen);
}

static int run_in_software(struct aead_request *req, struct crypto_aead *tfm, bool decrypt)
{
	struct aead_request *inner = aead_request_alloc(tfm, tile_gfp(&req->base));
	int err;

	if (!inner)
		return -ENOMEM;
	aead_request_set_callback(inner, req->base.flags, NULL, NULL);
	aead_request_set_ad(inner, req->assoclen);
	aead_request_set_crypt(inner, req->src, req->dst, req->cryptlen, req->iv);
	err = decrypt ? crypto_aead_decrypt(inner) : crypto_aead_encrypt(inner);
	aead_request_free(inner);
	if (err == -EBADMSG)
		wipe(req, req->cryptlen - crypto_aead_authsize(tfm));
	return err;
}

static int finish_aead(struct tile_job *job, int err)
{
	const struct sigmote_tile_descriptor *d = &job->descriptor;
	struct aead_request *req = job->context;

	if (err)
		wipe(req, d->size);
	else if (!(d->flags & SIGMOTE_TILE_FLAG_DECRYPT))
		scatterwalk_map_and_copy(job->shared.result, req->dst,
					 d->aad_size + d->size, d->tag_size, 1);
	return err;
}

static void complete_aead(void *req, int err)
{
	aead_request_complete(req, err);
}

static int aead_run(struct aead_request *req, bool decrypt)
{
	struct crypto_aead *tfm = crypto_aead_reqtfm(req);
	const struct aead_key *key = crypto_aead_ctx(tfm);
	u32 tag_size = crypto_aead_authsize(tfm);
	u32 size = req->cryptlen - (decrypt ? tag_size : 0);
	u32 end = req->assoclen + size;
	struct sigmote_tile_descriptor *d;
	struct tile_job *job;
	int err;

	if (!key->size)
		return run_in_software(req, key->software, decrypt);
	/* CCM's IV starts with the size of its length field, less one. */
	if (!is_gcm(tfm) && (req->iv[0] < 1 || req->iv[0] > 7))
		return -EINVAL;

	job = tile_job_new(crypto_tile,
			   1 + tile_count_sg(req->src, end) + tile_count_sg(req->dst, end),
			   tile_gfp(&req->base));
	if (!job)
		return -ENOMEM;
	d = &job->descriptor;
	d->op = SIGMOTE_TILE_OP_AES;
	d->algorithm = is_gcm(tfm) ? SIGMOTE_TILE_MODE_GCM : SIGMOTE_TILE_MODE_CCM;
	d->flags = decrypt ? SIGMOTE_TILE_FLAG_DECRYPT : 0;
	d->size = size;
	d->aad_size = req->assoclen;
	d->tag_size = tag_size;
	d->key_size = key->size;
	d->iv_size = is_gcm(tfm) ? GCM_AES_IV_SIZE : 14 - req->iv[0];
	memcpy(job->shared.key, key->bytes, key->size);
	memcpy(job->shared.iv, is_gcm(tfm) ? req->iv : req->iv + 1, d->iv_size);
	if (decrypt)
		scatterwalk_map_and_copy(job->shared.result, req->src, end, tag_size, 0);
	err = tile_job_add_sg(job, TILE_AAD, req->src, 0, req->assoclen) ?:
	      tile_job_add_data(job, req->dst, req->src, req->assoclen, size);
	if (err) {
		tile_job_free(job);
		return err;
	}
	job->finish = finish_aead;
	job->complete = complete_aead;
	job->context = req;
	return tile_submit(job);
}

static int aead_encrypt(struct aead_request *req)
{
	return aead_run(req, false);
}

static int aead_decrypt(struct aead_request *req)
{
	return aead_run(req, true);
}

static void aead_exit(struct crypto_aead *tfm)
{
	struct aead_key *key = crypto_aead_ctx(tfm);

	if (key->software)
		crypto_free_aead(key->software);
}

#define AEAD(name, iv) {						\
	.base.cra_name = name "(aes)",					\
	.base.cra_driver_name = name "(aes)-sigmote-tile",		\
	.base.cra_priority = TILE_PRIORITY,				\
	.base.cra_flags = TILE_ALG_FLAGS | CRYPTO_ALG_NEED_FALLBACK,	\
	.base.cra_blocksize = 1,					\
	.base.cra_ctxsize = sizeof(struct aead_key),			\
	.base.cra_module = THIS_MODULE,					\
	.setkey = aead_setkey,						\
	.setauthsize = aead_setauthsize,				\
	.encrypt = aead_encrypt,					\
	.decrypt = aead_decrypt,					\
	.exit = aead_exit,						\
	.ivsize = (iv),							\
	.chunksize = AES_BLOCK_SIZE,					\
	.maxauthsize = AES_BLOCK_SIZE,					\
}

static struct aead_alg aeads[] = {
	AEAD("gcm", GCM_AES_IV_SIZE),
	AEAD("ccm", AES_BLOCK_SIZE),
};

static void unregister_aeads(void *unused)
{
	crypto_unregister_aeads(aeads, ARRAY_SIZE(aeads));
}

int tile_register_aeads(struct device *dev)
{
	return crypto_register_aeads(aeads, ARRAY_SIZE(aeads)) ?:
	       devm_add_action_or_reset(dev, unregister_aeads, NULL);
}
