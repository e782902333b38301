/* A job of the crypto tile, as it lies in memory: see docs/hardware/tile.md. The numbers are
 * little-endian, and the codes are in tile_regs.h. Firmware, models and kernel drivers all include
 * this file. */
#ifndef SIGMOTE_TILE_DESCRIPTOR_H
#define SIGMOTE_TILE_DESCRIPTOR_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdint.h>
#endif

#define SIGMOTE_TILE_DESCRIPTOR_SIZE 64 /* Also its alignment */
#define SIGMOTE_TILE_REQUEST_SIZE 48    /* The part that the tile reads */
#define SIGMOTE_TILE_MAX_SIZE 0xffffff  /* Of `size`, `aad_size` and a segment */
#define SIGMOTE_TILE_MAX_KEY 64
#define SIGMOTE_TILE_SIGNATURE_SIZE 65 /* r, s, the recovery id */
#define SIGMOTE_TILE_WRAPPED_KEY_SIZE 112
#define SIGMOTE_TILE_STATE_ROOM 256 /* Enough for any hash state, wrapped or not */

/* Zero the fields that the operation does not use. */
typedef struct sigmote_tile_descriptor {
    uint8_t op;        /* SIGMOTE_TILE_OP_* */
    uint8_t algorithm; /* SIGMOTE_TILE_HASH_*, _MODE_* or _CURVE_* */
    uint16_t flags;    /* SIGMOTE_TILE_FLAG_* */
    uint8_t slot;
    uint8_t key_size;
    uint8_t iv_size;
    uint8_t tag_size;
    uint32_t key; /* This and the other addresses are the bus's, at any alignment. */
    uint32_t iv;
    uint32_t source;
    uint32_t size;
    uint32_t aad;
    uint32_t aad_size;
    uint32_t destination;
    uint32_t result;
    uint8_t hash;    /* Signing and verifying: SIGMOTE_TILE_HASH_*, or 0 if `source` is a digest */
    uint8_t purpose; /* A new key: the SIGMOTE_TILE_OP_* that may use it */
    uint16_t reserved[3];
    /* The tile writes these two, after all other output. */
    uint32_t status; /* SIGMOTE_TILE_CODE_* */
    uint32_t cycles; /* From fetching the descriptor to here */
    /* The tile leaves these to the driver. */
    uint32_t user[2];
} sigmote_tile_descriptor;

/* An entry of a scatter-gather list. A list is aligned to 8 bytes, has no empty entry, and ends
 * where the job has enough bytes. */
typedef struct sigmote_tile_segment {
    uint32_t address;
    uint32_t size;
} sigmote_tile_segment;

#endif
