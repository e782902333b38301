/* The accelerators under Linux, through their driver. See docs/hardware/models.md.
 *
 *     sigmote_linux hardware;
 *     sigmote_linux_open(&hardware, buffer, sizeof buffer);
 *     sigmote_linux_key device;
 *     sigmote_linux_key_generate(&device, &hardware, sigmote_secp256k1(), 0);
 *     sigmote_eth_tx_sign(&device.key, &signature, &tx);
 *
 * Calls block until the job is done. Each thread needs a `sigmote_linux` of its own. */
#ifndef SIGMOTE_LINUX_H
#define SIGMOTE_LINUX_H

#include <sigmote/aes.h>
#include <sigmote/ecdsa.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Up to MULTIPLY, these are the numbers of a block accelerator's functions. */
typedef enum sigmote_linux_function {
    SIGMOTE_LINUX_SHA224,
    SIGMOTE_LINUX_SHA256,
    SIGMOTE_LINUX_SHA384,
    SIGMOTE_LINUX_SHA512,
    SIGMOTE_LINUX_SHA3_224,
    SIGMOTE_LINUX_SHA3_256,
    SIGMOTE_LINUX_SHA3_384,
    SIGMOTE_LINUX_SHA3_512,
    SIGMOTE_LINUX_KECCAK256,
    SIGMOTE_LINUX_AES_ECB,
    SIGMOTE_LINUX_AES_CBC,
    SIGMOTE_LINUX_AES_CTR,
    SIGMOTE_LINUX_MULTIPLY, /* Signing with a key that is not locked */
    SIGMOTE_LINUX_AES_GCM,
    SIGMOTE_LINUX_FUNCTIONS
} sigmote_linux_function;

#define SIGMOTE_LINUX_BLOCKS_MAX 8
#define SIGMOTE_LINUX_BUFFER_MIN 1024
#define SIGMOTE_LINUX_WRAPPED_SIZE 112
#define SIGMOTE_LINUX_NEVER SIZE_MAX
#define SIGMOTE_LINUX_UNMEASURED (SIZE_MAX - 1)

typedef struct sigmote_linux_block {
    int fd;
    uint32_t functions;
    int setup; /* What it is set up for, or -1 */
} sigmote_linux_block;

typedef struct sigmote_linux {
    /* Fewer bytes than this stay in software. Each is measured when it is first needed, which
     * takes some milliseconds; set it to skip that, or to 0 or NEVER to force the choice. */
    size_t break_even[SIGMOTE_LINUX_FUNCTIONS];
    int error; /* errno of the latest failure */
    /* Private */
    int tile;
    uint32_t features;
    sigmote_linux_block blocks[SIGMOTE_LINUX_BLOCKS_MAX];
    size_t block_count;
    uint8_t *buffer;
    size_t buffer_size;
    uint8_t generators[2][65];
} sigmote_linux;

/* Opens whichever accelerators there are; with none, all runs in software. It keeps `buffer`, in
 * which it lays out messages: a transaction that fits is hashed and signed in one job. */
sigmote_status sigmote_linux_open(sigmote_linux *hardware, uint8_t *buffer, size_t size);
void sigmote_linux_close(sigmote_linux *hardware);

bool sigmote_linux_has(const sigmote_linux *hardware, sigmote_linux_function function);

/* The least size, a power of two up to 16 KiB, from which the hardware is the faster. */
size_t sigmote_linux_break_even(sigmote_linux *hardware, sigmote_linux_function function);

sigmote_status sigmote_linux_hash(sigmote_linux *hardware, uint8_t *out,
                                  sigmote_linux_function hash, const sigmote_source *message);

typedef struct sigmote_linux_cipher {
    sigmote_linux_function mode;
    bool decrypt;
    const uint8_t *key;
    size_t key_size;   /* 16 or 32 */
    const uint8_t *iv; /* CBC and CTR */
    sigmote_aead aead; /* GCM, whose tag follows the ciphertext */
} sigmote_linux_cipher;

/* One whole message, as in sigmote/aes.h. `size` is the plaintext's. */
sigmote_status sigmote_linux_aes(sigmote_linux *hardware, uint8_t *out, const uint8_t *in,
                                 size_t size, const sigmote_linux_cipher *cipher);

/* x and y of the scalar times the generator. SIGMOTE_ERR_UNSUPPORTED without such hardware. */
sigmote_status sigmote_linux_multiply(sigmote_linux *hardware, uint8_t out[64],
                                      const sigmote_curve *curve, const uint8_t scalar[32]);

/* As `sigmote_verify`, and on the tile if there is one. */
sigmote_status sigmote_linux_verify(sigmote_linux *hardware, const sigmote_curve *curve,
                                    const uint8_t public_key[65], const uint8_t digest[32],
                                    const sigmote_signature *signature);

/* It signs as the software provider does, byte for byte. */
typedef struct sigmote_linux_key {
    sigmote_key key;
    sigmote_linux *hardware;
    int slot; /* -1: the secret is in `software`. */
    sigmote_software_key software;
} sigmote_linux_key;

/* A key that stays in the process, and is lent to whichever accelerators pay. Wipe it when done. */
sigmote_status sigmote_linux_key_init(sigmote_linux_key *key, sigmote_linux *hardware,
                                      const sigmote_curve *curve, const uint8_t secret[32]);

/* Keys locked in a slot of the tile, where they stay until they are erased or the power goes.
 * SIGMOTE_ERR_UNSUPPORTED without a tile, SIGMOTE_ERR_FULL if the slot holds a key already, and
 * SIGMOTE_ERR_NOT_FOUND if it should and does not. */
sigmote_status sigmote_linux_key_generate(sigmote_linux_key *key, sigmote_linux *hardware,
                                          const sigmote_curve *curve, uint8_t slot);
sigmote_status sigmote_linux_key_seal(sigmote_linux_key *key, sigmote_linux *hardware,
                                      const sigmote_curve *curve, uint8_t slot,
                                      const uint8_t secret[32]);
sigmote_status sigmote_linux_key_open(sigmote_linux_key *key, sigmote_linux *hardware,
                                      const sigmote_curve *curve, uint8_t slot);
sigmote_status sigmote_linux_key_erase(sigmote_linux *hardware, uint8_t slot);

/* A wrapped key may be stored anywhere: only the same chip can unwrap it. */
sigmote_status sigmote_linux_key_wrap(const sigmote_linux_key *key,
                                      uint8_t out[SIGMOTE_LINUX_WRAPPED_SIZE]);
sigmote_status sigmote_linux_key_unwrap(sigmote_linux_key *key, sigmote_linux *hardware,
                                        const sigmote_curve *curve, uint8_t slot,
                                        const uint8_t wrapped[SIGMOTE_LINUX_WRAPPED_SIZE]);

#ifdef __cplusplus
}
#endif
#endif
