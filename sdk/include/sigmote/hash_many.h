/* Many messages at once, one in each lane of the CPU's vectors: the leaves of a Merkle tree, the
 * transactions of a block. Sizes may differ. Stack use is up to 6 KB, and nothing is wiped, so
 * these are for public data. */
#ifndef SIGMOTE_HASH_MANY_H
#define SIGMOTE_HASH_MANY_H

#include <sigmote/cpu.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sigmote_hash_message {
    const uint8_t *data;
    size_t size;
} sigmote_hash_message;

/* `out` takes 32 bytes for each message, in order, and may not overlap a message. `cpu` is
 * `sigmote_cpu_detect()`, or fewer of its bits to force a back end. */
void sigmote_keccak256_many(sigmote_cpu cpu, uint8_t *out, const sigmote_hash_message *messages,
                            size_t count);
void sigmote_sha256_many(sigmote_cpu cpu, uint8_t *out, const sigmote_hash_message *messages,
                         size_t count);

#ifdef __cplusplus
}
#endif
#endif
