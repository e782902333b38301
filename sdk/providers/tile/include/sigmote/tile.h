/* The crypto tile without an operating system. See docs/hardware/tile.md.
 *
 *     sigmote_tile tile;
 *     sigmote_tile_init(&tile, sigmote_tile_at(registers), 0, SIGMOTE_TILE_DMA);
 *     sigmote_tile_allow(&tile, 0, ram, ram_size);
 *     sigmote_tile_key_generate(&tile, 0, SIGMOTE_TILE_OP_SIGN, SIGMOTE_SECP256K1, 32);
 *     sigmote_tile_key_init(&device, &tile, 0, SIGMOTE_SECP256K1, memory, sizeof memory);
 *     sigmote_eth_tx_sign(&device.key, &signature, &tx);
 *
 * Unless the port has `wait`, each call that runs a job may answer SIGMOTE_PENDING: call again with
 * the same arguments, and leave its buffers alone meanwhile. Outputs are zeroed on failure. */
#ifndef SIGMOTE_TILE_H
#define SIGMOTE_TILE_H

#include <sigmote/aes.h>
#include <sigmote/key.h>
#include <sigmote/port.h>
#include <sigmote/tile_descriptor.h>
#include <sigmote/tile_regs.h>
#include <stdalign.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The CPU and the tile must see the same memory: no cache between them, or a coherent one. */
typedef struct sigmote_tile_port {
    void *context;
    /* Each keeps its place among the CPU's accesses to memory. */
    uint32_t (*read)(void *context, uint32_t offset);
    void (*write)(void *context, uint32_t offset, uint32_t value);
    /* Where the tile finds `memory`. */
    uint32_t (*address)(void *context, const void *memory);
    /* Optional: sleep until the tile's interrupt, or less. Any answer but SIGMOTE_OK cancels the
     * job and is passed on. With it, no call answers SIGMOTE_PENDING. */
    sigmote_status (*wait)(void *context);
} sigmote_tile_port;

/* The port of a tile whose registers are mapped at `registers`, and that shares the CPU's
 * addresses. */
sigmote_tile_port sigmote_tile_at(void *registers);

typedef enum sigmote_tile_path { SIGMOTE_TILE_DMA, SIGMOTE_TILE_PIO } sigmote_tile_path;

/* A descriptor, with pointers. docs/hardware/tile.md says what each operation takes. Zero the rest.
 */
typedef struct sigmote_tile_job {
    uint8_t op, algorithm, slot, hash, purpose;
    uint16_t flags;
    const void *key, *iv, *aad, *source;
    const void *tag; /* To be checked; of `result_size` bytes */
    void *destination, *result;
    size_t key_size, iv_size, aad_size, size, result_size;
} sigmote_tile_job;

/* One queue, which runs one job at a time. With DMA it must lie in a window, and stay in place. */
typedef struct sigmote_tile {
    alignas(SIGMOTE_TILE_DESCRIPTOR_SIZE) sigmote_tile_descriptor descriptor;
    sigmote_tile_port port;
    uint8_t code; /* The SIGMOTE_TILE_CODE_* of the last job */
    /* The rest is for the driver. */
    uint8_t queue;
    bool pio, started, active;
    uint16_t tail;
    sigmote_tile_job job;
    size_t sent, received;
} sigmote_tile;

/* Takes a queue, from privileged code. SIGMOTE_ERR_VERSION if no such tile is there,
 * SIGMOTE_ERR_ARGUMENT if it lacks the queue, and SIGMOTE_ERR_PROVIDER, with the code
 * SIGMOTE_TILE_CODE_PRIVILEGE, if the bus shows it no privilege. Until it succeeds, other calls
 * answer SIGMOTE_ERR_NOT_STARTED. Call it again after the tile has been reset. */
sigmote_status sigmote_tile_init(sigmote_tile *tile, sigmote_tile_port port, unsigned queue,
                                 sigmote_tile_path path);

/* Lets DMA read and write `memory`, widened to multiples of 16 bytes, through window 0 to 3. */
sigmote_status sigmote_tile_allow(sigmote_tile *tile, unsigned window, const void *memory,
                                  size_t size);

/* Runs any job without lists. If another is in flight, that one is finished first and dropped. */
sigmote_status sigmote_tile_run(sigmote_tile *tile, const sigmote_tile_job *job);

/* Stops the job in flight and zeroes its outputs, after which its buffers are free.
 * SIGMOTE_ERR_TIMEOUT if they are not, because memory does not answer the tile. */
sigmote_status sigmote_tile_cancel(sigmote_tile *tile);

/* `hash` is a SIGMOTE_TILE_HASH_*, and `out` has room for its digest. */
sigmote_status sigmote_tile_hash(sigmote_tile *tile, uint8_t *out, uint8_t hash, const void *data,
                                 size_t size);
sigmote_status sigmote_tile_hmac(sigmote_tile *tile, uint8_t *out, uint8_t hash, uint8_t slot,
                                 const void *data, size_t size);

/* Like sigmote_aes_gcm_seal and its kin, with a slot's key. `mode` is SIGMOTE_TILE_MODE_GCM or
 * _CCM. Nothing in `out` may be used before SIGMOTE_OK. */
sigmote_status sigmote_tile_seal(sigmote_tile *tile, uint8_t *out, const uint8_t *in, size_t size,
                                 uint8_t mode, uint8_t slot, const sigmote_aead *aead);
sigmote_status sigmote_tile_open(sigmote_tile *tile, uint8_t *out, const uint8_t *in, size_t size,
                                 uint8_t mode, uint8_t slot, const sigmote_aead *aead);

/* From 1 to 65,536 bytes. */
sigmote_status sigmote_tile_random(sigmote_tile *tile, uint8_t *out, size_t size);

/* New keys are privileged. `purpose` is a SIGMOTE_TILE_OP_*, and `algorithm` its hash, mode or
 * curve. SIGMOTE_ERR_FULL if the slot holds a key. */
sigmote_status sigmote_tile_key_load(sigmote_tile *tile, uint8_t slot, uint8_t purpose,
                                     uint8_t algorithm, const uint8_t *key, size_t size);
sigmote_status sigmote_tile_key_generate(sigmote_tile *tile, uint8_t slot, uint8_t purpose,
                                         uint8_t algorithm, size_t size);
sigmote_status sigmote_tile_key_erase(sigmote_tile *tile, uint8_t slot);
/* A wrapped key may be stored anywhere. Only a tile with the same root secret unwraps it. */
sigmote_status sigmote_tile_key_wrap(sigmote_tile *tile, uint8_t out[SIGMOTE_TILE_WRAPPED_KEY_SIZE],
                                     uint8_t slot);
sigmote_status sigmote_tile_key_unwrap(sigmote_tile *tile, uint8_t slot,
                                       const uint8_t wrapped[SIGMOTE_TILE_WRAPPED_KEY_SIZE]);

/* A slot's signing key, as a key of the SDK. */
typedef struct sigmote_tile_key {
    sigmote_key key;
    sigmote_tile *tile;
    uint8_t *message; /* The copy that the tile reads */
    uint8_t slot;
    uint8_t answer[SIGMOTE_TILE_SIGNATURE_SIZE];
} sigmote_tile_key;

/* `memory` has at least 64 bytes. The tile hashes and signs a message of up to half its size in one
 * job; the SDK hashes a longer one. With DMA, `key` and `memory` must lie in a window. */
sigmote_status sigmote_tile_key_init(sigmote_tile_key *key, sigmote_tile *tile, uint8_t slot,
                                     sigmote_curve_id curve, uint8_t *memory, size_t size);

#ifdef __cplusplus
}
#endif
#endif
