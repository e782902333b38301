/* What the provider's files share. */
#ifndef SIGMOTE_PROVIDERS_LINUX_DEVICES_H
#define SIGMOTE_PROVIDERS_LINUX_DEVICES_H

#include "base/bytes.h"
#include <sigmote/linux.h>
#include <sigmote/linux_ioctl.h>
#include <sigmote/tile_descriptor.h>
#include <sigmote/tile_regs.h>

/* The most that one job of the tile is given. */
#define LINUX_PART_MAX ((size_t)8 << 20)

static inline uint64_t address_of(const void *pointer) {
    return (uintptr_t)pointer;
}

static inline bool is_hash(sigmote_linux_function function) {
    return function <= SIGMOTE_LINUX_KECCAK256;
}

bool sigmote_linux_tile_has(const sigmote_linux *hardware, sigmote_linux_function function);
bool sigmote_linux_pays(sigmote_linux *hardware, sigmote_linux_function function, size_t size);
sigmote_status sigmote_linux_run(sigmote_linux *hardware, struct sigmote_tile_request *request);

/* The block accelerator that has the function, or NULL. */
sigmote_linux_block *sigmote_linux_find(sigmote_linux *hardware, sigmote_linux_function function);
/* `tag` names the set-up, so that it is not sent twice; -1 for one that holds a secret. */
sigmote_status sigmote_linux_set_up(sigmote_linux *hardware, sigmote_linux_block *block, int tag,
                                    const struct sigmote_block_setup *setup);
/* Writes as much of `*size` as the accelerator takes, and says how much that was. */
sigmote_status sigmote_linux_write(sigmote_linux *hardware, sigmote_linux_block *block,
                                   const uint8_t *data, size_t *size);
sigmote_status sigmote_linux_read(sigmote_linux *hardware, sigmote_linux_block *block, uint8_t *out,
                                  size_t size);

/* So much of a source in one piece: where it lies if that is memory, else in the buffer. */
sigmote_status sigmote_linux_view(sigmote_linux *hardware, const uint8_t **out,
                                  const sigmote_source *source, size_t offset, size_t size);
size_t sigmote_linux_view_limit(const sigmote_linux *hardware, const sigmote_source *source);

/* RFC 6979 in software, around the hardware's point multiplication. */
sigmote_status sigmote_linux_sign_multiplying(sigmote_linux_key *key, sigmote_signature *out,
                                              const uint8_t digest[32]);

#endif
