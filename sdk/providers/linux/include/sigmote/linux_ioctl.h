/* The character devices of the Linux driver, which includes this file too. See
 * docs/hardware/models.md. */
#ifndef SIGMOTE_LINUX_IOCTL_H
#define SIGMOTE_LINUX_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* /dev/sigmote-tileN. One whole job, as in docs/hardware/tile.md but with the process's own
 * addresses. */
struct sigmote_tile_request {
    __u8 op;
    __u8 algorithm;
    __u16 flags; /* Not INTERRUPT or the _LIST flags, which are the driver's */
    __u8 slot;
    __u8 hash;
    __u8 purpose;
    __u8 tag_size;
    __u16 key_size;
    __u16 iv_size;     /* With RESTORE, the size of the state */
    __u16 result_size; /* Up to 256 */
    __u16 code;        /* Out: SIGMOTE_TILE_CODE_* */
    __u32 size;
    __u32 aad_size;
    __u64 key; /* This and the other addresses are 0 where the job has no such part. */
    __u64 iv;
    __u64 source;
    __u64 aad;
    __u64 destination;
    __u64 result;
};

/* The FEATURES register */
#define SIGMOTE_IOCTL_TILE_FEATURES _IOR(0xE7, 0, __u32)
/* Fails with EBADMSG for a wrong tag or signature, and `code` gives the tile's own word. */
#define SIGMOTE_IOCTL_TILE_RUN _IOWR(0xE7, 1, struct sigmote_tile_request)

/* /dev/sigmote-blockN. Choose a function, write() its input and read() its output. */
struct sigmote_block_info {
    __u32 functions; /* A bit for each SIGMOTE_BLOCK_* function */
    __u32 depth;     /* The blocks that one start of the accelerator takes */
};

struct sigmote_block_setup {
    __u32 function;
    __u16 decrypt;
    __u16 key_size;
    __u8 key[32];
    __u8 iv[16];
    __u8 curve[96]; /* p, a and b */
};

#define SIGMOTE_IOCTL_BLOCK_INFO _IOR(0xE7, 2, struct sigmote_block_info)
#define SIGMOTE_IOCTL_BLOCK_SETUP _IOW(0xE7, 3, struct sigmote_block_setup)

#endif
