#include "base/bytes.h"
#include <sigmote/hmac.h>
#include <sigmote/hpke.h>
#include <sigmote/sealed.h>

enum {
    HEADER = SIGMOTE_BATCH_HEADER_SIZE,
    AT_SUITE = HEADER,
    AT_RECIPIENT = AT_SUITE + 1,
    AT_ENC = AT_RECIPIENT + SIGMOTE_RECIPIENT_ID_SIZE,
    AT_CIPHER = AT_ENC + SIGMOTE_HPKE_ENC_SIZE,
    SUITE = 1
};
_Static_assert(AT_CIPHER + SIGMOTE_HPKE_TAG_SIZE == HEADER + SIGMOTE_SEALED_OVERHEAD, "layout");

static const uint8_t info[] = "sigmote sealed batch 1";

void sigmote_recipient_id(uint8_t id[4], const uint8_t public_key[65]) {
    uint8_t digest[32];
    sigmote_sha256(digest, public_key, 65);
    memcpy(id, digest, SIGMOTE_RECIPIENT_ID_SIZE);
}

static sigmote_status read_kind(sigmote_batch_header *header, uint8_t kind, const uint8_t *batch,
                                size_t size) {
    TRY(sigmote_batch_header_read(header, batch, size));
    if (kind == SIGMOTE_BATCH_ROWS) { /* The body must say its kind, since sealing hides that. */
        kind = sigmote_body_kind(batch + HEADER, size - HEADER);
    }
    return header->kind == kind ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT;
}

/* The batch goes into the seed too. Should the generator repeat itself, as a restored snapshot's
 * does, different batches still get different keys. */
static sigmote_status start_sender(const sigmote_sealer *sealer, sigmote_hpke *hpke,
                                   uint8_t enc[65], const uint8_t *batch, size_t size) {
    uint8_t seed[32];
    sigmote_status status = sealer->entropy.read(sealer->entropy.context, seed, sizeof seed);
    if (status == SIGMOTE_OK) {
        sigmote_hmac_sha256(seed, seed, sizeof seed, batch, size);
        status = sigmote_hpke_sender(hpke, enc, sealer->recipient, seed, info, sizeof info - 1);
    } else if (status != SIGMOTE_PENDING) {
        status = SIGMOTE_ERR_ENTROPY;
    }
    sigmote_wipe(seed, sizeof seed);
    return status;
}

sigmote_status sigmote_batch_seal(const sigmote_sealer *sealer, uint8_t *batch, size_t *size) {
    sigmote_batch_header header;
    sigmote_hpke hpke;
    uint8_t enc[SIGMOTE_HPKE_ENC_SIZE];
    TRY(read_kind(&header, SIGMOTE_BATCH_ROWS, batch, *size));
    TRY(start_sender(sealer, &hpke, enc, batch, *size));

    size_t body = *size - HEADER;
    uint8_t *cipher = batch + AT_CIPHER;
    memmove(cipher, batch + HEADER, body);
    header.kind = SIGMOTE_BATCH_SEALED;
    sigmote_batch_header_write(batch, &header);
    batch[AT_SUITE] = SUITE;
    sigmote_recipient_id(batch + AT_RECIPIENT, sealer->recipient);
    memcpy(batch + AT_ENC, enc, sizeof enc);
    *size += SIGMOTE_SEALED_OVERHEAD;
    sigmote_status status = sigmote_hpke_seal(&hpke, cipher, cipher, body, batch, HEADER);
    sigmote_wipe(&hpke, sizeof hpke);
    return status;
}

static sigmote_status wrap(void *context, uint8_t *batch, size_t *size, size_t *committed) {
    sigmote_status status = sigmote_batch_seal(context, batch, size);
    *committed = *size;
    return status;
}

sigmote_status sigmote_sealer_init(sigmote_sealer *sealer, const uint8_t recipient[65],
                                   const sigmote_entropy *entropy) {
    /* If the key is refused, the wrapper is still one, and refuses every batch. */
    *sealer = (sigmote_sealer){.wrapper = {.context = sealer,
                                           .overhead = SIGMOTE_SEALED_OVERHEAD,
                                           .wrap = wrap,
                                           .repeat_names = true},
                               .entropy = *entropy};
    return sigmote_public_key_parse(sigmote_p256(), sealer->recipient, recipient, 65);
}

static sigmote_status read_sealed(sigmote_batch_header *header, const uint8_t *batch, size_t size) {
    TRY(read_kind(header, SIGMOTE_BATCH_SEALED, batch, size));
    if (size > AT_SUITE && batch[AT_SUITE] != SUITE) {
        return SIGMOTE_ERR_VERSION;
    }
    return size < HEADER + SIGMOTE_SEALED_OVERHEAD ? SIGMOTE_ERR_TRUNCATED : SIGMOTE_OK;
}

sigmote_status sigmote_batch_recipient(uint8_t id[4], const uint8_t *batch, size_t size) {
    sigmote_batch_header header;
    memset(id, 0, SIGMOTE_RECIPIENT_ID_SIZE);
    TRY(read_sealed(&header, batch, size));
    memcpy(id, batch + AT_RECIPIENT, SIGMOTE_RECIPIENT_ID_SIZE);
    return SIGMOTE_OK;
}

sigmote_status sigmote_batch_secret(uint8_t secret[32], const sigmote_software_key *key,
                                    const uint8_t *batch, size_t size) {
    sigmote_batch_header header;
    uint8_t id[SIGMOTE_RECIPIENT_ID_SIZE];
    TRY(read_sealed(&header, batch, size));
    sigmote_recipient_id(id, key->key.public_key);
    if (memcmp(id, batch + AT_RECIPIENT, sizeof id) != 0) {
        return SIGMOTE_ERR_KEY;
    }
    sigmote_status status = sigmote_hpke_shared_secret(secret, key, batch + AT_ENC);
    return status == SIGMOTE_OK ? SIGMOTE_OK : SIGMOTE_ERR_TAG;
}

sigmote_status sigmote_batch_unseal_with(const uint8_t secret[32], uint8_t *batch, size_t *size) {
    sigmote_batch_header header;
    sigmote_hpke hpke;
    TRY(read_sealed(&header, batch, *size));
    TRY(sigmote_hpke_from_secret(&hpke, secret, info, sizeof info - 1));
    size_t body = *size - HEADER - SIGMOTE_SEALED_OVERHEAD;
    uint8_t *cipher = batch + AT_CIPHER;
    sigmote_status status = sigmote_hpke_open(&hpke, cipher, cipher, body, batch, HEADER);
    sigmote_wipe(&hpke, sizeof hpke);
    TRY(status);

    memmove(batch + HEADER, cipher, body);
    header.kind = sigmote_body_kind(batch + HEADER, body);
    sigmote_batch_header_write(batch, &header);
    *size = HEADER + body;
    sigmote_wipe(batch + *size, SIGMOTE_SEALED_OVERHEAD);
    return SIGMOTE_OK;
}

sigmote_status sigmote_batch_unseal(const sigmote_software_key *key, uint8_t *batch, size_t *size) {
    uint8_t secret[32];
    TRY(sigmote_batch_secret(secret, key, batch, *size));
    sigmote_status status = sigmote_batch_unseal_with(secret, batch, size);
    sigmote_wipe(secret, sizeof secret);
    return status;
}
