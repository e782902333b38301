/* Uses the driver as a firmware would. tb_driver.py joins its port to the simulated tile. Each
 * scenario answers 0, or the line of the check that failed. */
#include <sigmote/ecdsa.h>
#include <sigmote/eth_tx.h>
#include <sigmote/hash.h>
#include <sigmote/hmac.h>
#include <sigmote/tile.h>
#include <string.h>

enum { SIZE = 150, TAG = 16, ROOM = 256 };

/* All that the tile may reach. */
typedef struct board {
    sigmote_tile tile;
    sigmote_tile_key device;
    uint8_t memory[2 * ROOM], secret[32], nonce[12], wrapped[SIGMOTE_TILE_WRAPPED_KEY_SIZE];
    uint8_t plain[SIZE], sealed[SIZE + TAG], out[ROOM + 1];
} board;

#define CHECK(condition) \
    if (!(condition)) {  \
        return __LINE__; \
    }

#define EXPECT(expected, call)                     \
    while ((status = (call)) == SIGMOTE_PENDING) { \
        idle(b->tile.port.context);                \
    }                                              \
    CHECK(status == (expected))

typedef sigmote_status idler(void *context);

static bool is_zero(const uint8_t *bytes, size_t size) {
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

int boot(board *b, const sigmote_tile_port *port, sigmote_tile_path path) {
    for (size_t i = 0; i < sizeof b->plain; i++) {
        b->plain[i] = (uint8_t)(3 * i + 1);
    }
    memcpy(b->secret, b->plain + 7, sizeof b->secret);
    CHECK(sigmote_tile_init(&b->tile, *port, 2, path) == SIGMOTE_ERR_ARGUMENT)
    CHECK(sigmote_tile_init(&b->tile, *port, 1, path) == SIGMOTE_OK)
    CHECK(sigmote_tile_allow(&b->tile, 0, b, sizeof *b) == SIGMOTE_OK)
    return 0;
}

/* The port's writes, its reads or both lack privilege, and its bus does not say so. */
int boot_without_privilege(board *b, const sigmote_tile_port *port, sigmote_tile_path path) {
    CHECK(sigmote_tile_init(&b->tile, *port, 1, path) == SIGMOTE_ERR_PROVIDER)
    CHECK(b->tile.code == SIGMOTE_TILE_CODE_PRIVILEGE)
    CHECK(sigmote_tile_allow(&b->tile, 0, b, sizeof *b) == SIGMOTE_ERR_NOT_STARTED)
    CHECK(sigmote_tile_cancel(&b->tile) == SIGMOTE_ERR_NOT_STARTED)
    memset(b->out, 1, 32);
    CHECK(sigmote_tile_hash(&b->tile, b->out, SIGMOTE_TILE_HASH_SHA256, b->plain, 5) ==
          SIGMOTE_ERR_NOT_STARTED)
    CHECK(is_zero(b->out, 32))
    return 0;
}

/* After a boot that had it. */
int work_without_privilege(board *b) {
    CHECK(sigmote_tile_hash(&b->tile, b->out, SIGMOTE_TILE_HASH_SHA256, b->plain, 5) ==
          SIGMOTE_ERR_KEY)
    CHECK(b->tile.code == SIGMOTE_TILE_CODE_PRIVILEGE)
    CHECK(sigmote_tile_allow(&b->tile, 1, b, sizeof *b) == SIGMOTE_ERR_PROVIDER)
    return 0;
}

/* Signs the fields of `raw`, which another key has signed, with `secret` sealed in the tile. */
int sign_transaction(board *b, idler *idle, uint8_t *out, size_t *room, const uint8_t *secret,
                     const uint8_t *raw, size_t size) {
    sigmote_status status = SIGMOTE_OK;
    sigmote_eth_tx tx;
    sigmote_signature theirs;
    memcpy(b->secret, secret, sizeof b->secret);
    EXPECT(SIGMOTE_OK, sigmote_tile_key_load(&b->tile, 5, SIGMOTE_TILE_OP_SIGN, SIGMOTE_SECP256K1,
                                             b->secret, sizeof b->secret))
    sigmote_wipe(b->secret, sizeof b->secret);
    EXPECT(SIGMOTE_OK, sigmote_tile_key_init(&b->device, &b->tile, 5, SIGMOTE_SECP256K1, b->memory,
                                             sizeof b->memory))
    CHECK(sigmote_eth_tx_decode(&tx, &theirs, raw, size) == SIGMOTE_OK)
    EXPECT(SIGMOTE_OK, sigmote_eth_tx_sign_into(&b->device.key, out, room, &tx))
    CHECK(b->tile.descriptor.hash == SIGMOTE_TILE_HASH_KECCAK256)
    return 0;
}

/* With the key that `sign_transaction` has made. */
int hash_a_payload(board *b) {
    sigmote_key *key = &b->device.key;
    uint8_t digest[64];
    uint8_t expected[64];
    sigmote_source payload = sigmote_source_buffer(b->plain, SIZE);
    CHECK(key->sha512(key, digest, &payload) == SIGMOTE_OK)
    sigmote_hash_digest(&sigmote_hash_sha512, expected, b->plain, SIZE);
    CHECK(memcmp(digest, expected, sizeof expected) == 0)
    payload = sigmote_source_buffer(b->out, ROOM + 1);
    CHECK(key->sha512(key, digest, &payload) == SIGMOTE_ERR_UNSUPPORTED)
    return 0;
}

int hash_and_encrypt(board *b, idler *idle) {
    sigmote_status status = SIGMOTE_OK;
    sigmote_tile *tile = &b->tile;
    uint8_t expected[SIZE + TAG];
    EXPECT(SIGMOTE_OK, sigmote_tile_hash(tile, b->out + 1, SIGMOTE_TILE_HASH_SHA384, b->plain, 99))
    sigmote_hash_digest(&sigmote_hash_sha384, expected, b->plain, 99);
    CHECK(memcmp(b->out + 1, expected, 48) == 0)

    EXPECT(SIGMOTE_ERR_NOT_FOUND,
           sigmote_tile_hmac(tile, b->out, SIGMOTE_TILE_HASH_SHA256, 1, b->plain, 5))
    EXPECT(SIGMOTE_OK, sigmote_tile_key_load(tile, 1, SIGMOTE_TILE_OP_HMAC,
                                             SIGMOTE_TILE_HASH_SHA256, b->secret, 21))
    EXPECT(SIGMOTE_OK, sigmote_tile_hmac(tile, b->out, SIGMOTE_TILE_HASH_SHA256, 1, b->plain, 5))
    sigmote_hmac_sha256(expected, b->secret, 21, b->plain, 5);
    CHECK(memcmp(b->out, expected, 32) == 0)

    const uint8_t gcm = SIGMOTE_TILE_MODE_GCM;
    sigmote_aead aead = {b->nonce, sizeof b->nonce, b->plain, 7, TAG};
    sigmote_aes aes;
    EXPECT(SIGMOTE_OK, sigmote_tile_key_load(tile, 0, SIGMOTE_TILE_OP_AES, gcm, b->secret, 32))
    EXPECT(SIGMOTE_OK, sigmote_tile_seal(tile, b->sealed, b->plain, SIZE, gcm, 0, &aead))
    CHECK(sigmote_aes_init(&aes, b->secret, 32) == SIGMOTE_OK)
    CHECK(sigmote_aes_gcm_seal(&aes, expected, b->plain, SIZE, &aead) == SIGMOTE_OK)
    CHECK(memcmp(b->sealed, expected, sizeof expected) == 0)
    EXPECT(SIGMOTE_OK, sigmote_tile_open(tile, b->out, b->sealed, SIZE, gcm, 0, &aead))
    CHECK(memcmp(b->out, b->plain, SIZE) == 0)

    b->sealed[SIZE] ^= 1;
    EXPECT(SIGMOTE_ERR_TAG, sigmote_tile_open(tile, b->out, b->sealed, SIZE, gcm, 0, &aead))
    CHECK(is_zero(b->out, SIZE))
    EXPECT(SIGMOTE_ERR_TAG, sigmote_tile_open(tile, b->sealed, b->sealed, SIZE, gcm, 0, &aead))
    CHECK(is_zero(b->sealed, SIZE))
    return 0;
}

int keep_an_identity(board *b, idler *idle) {
    sigmote_status status = SIGMOTE_OK;
    sigmote_tile *tile = &b->tile;
    sigmote_key *key = &b->device.key;
    sigmote_signature signature;
    uint8_t digest[32];
    EXPECT(SIGMOTE_OK, sigmote_tile_key_generate(tile, 2, SIGMOTE_TILE_OP_SIGN, SIGMOTE_P256, 32))
    EXPECT(SIGMOTE_OK, sigmote_tile_key_wrap(tile, b->wrapped, 2))
    EXPECT(SIGMOTE_ERR_FULL, sigmote_tile_key_unwrap(tile, 2, b->wrapped))
    EXPECT(SIGMOTE_OK, sigmote_tile_key_erase(tile, 2))
    EXPECT(SIGMOTE_OK, sigmote_tile_key_unwrap(tile, 2, b->wrapped))
    EXPECT(SIGMOTE_OK,
           sigmote_tile_key_init(&b->device, tile, 2, SIGMOTE_P256, b->memory, sizeof b->memory))

    /* The caller gives one message up for another of the same size, which is too long for the room.
     */
    EXPECT(SIGMOTE_OK, sigmote_tile_random(tile, b->out, sizeof b->out))
    sigmote_source message = sigmote_source_buffer(b->out, sizeof b->out);
    CHECK(sigmote_sign_sha256(key, &signature, &message) == SIGMOTE_PENDING)
    b->out[0] ^= 1;
    EXPECT(SIGMOTE_OK, sigmote_sign_sha256(key, &signature, &message))
    sigmote_hash_digest(&sigmote_hash_sha256, digest, b->out, sizeof b->out);
    CHECK(sigmote_verify(sigmote_p256(), key->public_key, 65, digest, &signature) == SIGMOTE_OK)
    return 0;
}

/* `upset` resets the tile or gives up, once the plaintext has begun to appear. */
int lose_a_job(board *b, idler *idle, idler *upset) {
    sigmote_status status = SIGMOTE_OK;
    sigmote_tile *tile = &b->tile;
    const uint8_t gcm = SIGMOTE_TILE_MODE_GCM;
    sigmote_aead aead = {b->nonce, sizeof b->nonce, NULL, 0, TAG};
    EXPECT(SIGMOTE_OK, sigmote_tile_key_erase(tile, 0))
    EXPECT(SIGMOTE_OK, sigmote_tile_key_load(tile, 0, SIGMOTE_TILE_OP_AES, gcm, b->secret, 32))
    memset(b->out, 0, sizeof b->out);
    do {
        status = sigmote_tile_open(tile, b->out, b->memory, ROOM, gcm, 0, &aead);
    } while (status == SIGMOTE_PENDING && is_zero(b->out, ROOM));
    CHECK(status == SIGMOTE_PENDING)
    if (upset(NULL) == SIGMOTE_OK) {
        EXPECT(SIGMOTE_ERR_PROVIDER,
               sigmote_tile_open(tile, b->out, b->memory, ROOM, gcm, 0, &aead))
    } else {
        CHECK(sigmote_tile_cancel(tile) == SIGMOTE_OK)
    }
    idle(NULL);
    CHECK(tile->code == SIGMOTE_TILE_CODE_RESET && is_zero(b->out, ROOM))
    return 0;
}
