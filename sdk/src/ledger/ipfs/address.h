#ifndef SIGMOTE_IPFS_ADDRESS_H
#define SIGMOTE_IPFS_ADDRESS_H

#include <sigmote/cid.h>

/* The address of a block. Version 0 cannot say "raw", so a raw block's is always version 1. */
sigmote_cid sigmote_cid_of_digest(uint8_t version, bool raw, const uint8_t digest[32]);

#endif
