/* Signing ahead and the hardened keys, with the functions of ours.c. The flash is RAM, so the time
 * that a real one takes to program is not counted. */
#include <sigmote/ahead.h>
#include <sigmote/hardened.h>
#include <sigmote/sha2.h>
#include <string.h>

enum { SECTOR = 4096, SECTORS = 2, UNIT = 8 };

static uint8_t cells[SECTORS * SECTOR];

static sigmote_status read_flash(void *context, uint8_t *out, uint32_t address, size_t size) {
    (void)context;
    memcpy(out, cells + address, size);
    return SIGMOTE_OK;
}

static sigmote_status program(void *context, uint32_t address, const uint8_t *data, size_t size) {
    (void)context;
    memcpy(cells + address, data, size);
    return SIGMOTE_OK;
}

static sigmote_status erase(void *context, uint32_t sector) {
    (void)context;
    memset(cells + (size_t)sector * SECTOR, 0xff, SECTOR);
    return SIGMOTE_OK;
}

typedef struct signer {
    sigmote_software_key software;
    sigmote_entropy entropy;
    sigmote_ahead_key ahead;
    sigmote_checked_key checked;
    uint8_t noise[32];
} signer;

static sigmote_status read_noise(void *noise, uint8_t *out, size_t size) {
    memcpy(out, noise, size);
    return SIGMOTE_OK;
}

void secp256k1_open(signer *keys, const uint8_t secret[32]) {
    static sigmote_flash flash = {.read = read_flash,
                                  .program = program,
                                  .erase = erase,
                                  .sector_size = SECTOR,
                                  .sector_count = SECTORS,
                                  .unit_size = UNIT};
    memset(cells, 0xff, sizeof cells);
    sigmote_sha256(keys->noise, secret, 32);
    keys->entropy = (sigmote_entropy){keys->noise, read_noise};
    sigmote_software_key_init(&keys->software, sigmote_secp256k1(), secret);
    sigmote_ahead_key_init(&keys->ahead, &keys->software, &flash, &keys->entropy);
#ifdef PREPARED
    sigmote_ahead_key_prepare(&keys->ahead);
#endif
}

/* Each build defines one of PREPARED, PREPARING, BLINDED and CHECKED. */
void sign(signer *keys, sigmote_signature *out, const uint8_t digest[32]) {
#if defined(BLINDED)
    (void)sigmote_sign_blinded(&keys->software, out, digest, &keys->entropy);
#elif defined(CHECKED)
    sigmote_checked_key_init(&keys->checked, &keys->software.key, keys->software.curve);
    (void)sigmote_sign_digest(&keys->checked.key, out, digest);
#else
#ifdef PREPARING
    sigmote_ahead_key_prepare(&keys->ahead);
#endif
    (void)sigmote_sign_digest(&keys->ahead.key, out, digest);
#endif
}
