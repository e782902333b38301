/* Registers of the virtual platform's devices. See docs/hardware/models.md.
 * Macros only, so that the kernel, user space and the models can all include it. */
#ifndef SIGMOTE_PLATFORM_H
#define SIGMOTE_PLATFORM_H

#define SIGMOTE_SLOT_BYTES 0x10000
#define SIGMOTE_SLOTS 8

/* The control device, in slot 0. Its accesses take no time and count as no traffic. */
#define SIGMOTE_CONTROL_ID 0x00
#define SIGMOTE_CONTROL_ID_VALUE 0x534d4331
#define SIGMOTE_CONTROL_JOB_SIZE 0x04
#define SIGMOTE_CONTROL_FETCH 0x08   /* Write an offset: the job from there appears in BUFFER. */
#define SIGMOTE_CONTROL_BEGIN 0x0c   /* Starts measuring the next point, in stage 0. */
#define SIGMOTE_CONTROL_STAGE 0x10   /* Time from now on belongs to this stage. */
#define SIGMOTE_CONTROL_END 0x14     /* Write a status; 0 is good. */
#define SIGMOTE_CONTROL_OUTPUT 0x18  /* Write n: n bytes of BUFFER join the point's output. */
#define SIGMOTE_CONTROL_CALL 0x1c    /* Write n to ask the host; read the reply's length. */
#define SIGMOTE_CONTROL_EXIT 0x20    /* Write a status: the simulation ends. */
#define SIGMOTE_CONTROL_TIME_LO 0x24 /* The design's nanoseconds. A read latches TIME_HI. */
#define SIGMOTE_CONTROL_TIME_HI 0x28
#define SIGMOTE_CONTROL_BUFFER 0x8000
#define SIGMOTE_CONTROL_BUFFER_BYTES 0x8000
#define SIGMOTE_CONTROL_STAGES 64

/* The papers' accelerators: fill BUFFER, write CONTROL, wait, read STATE. */
#define SIGMOTE_BLOCK_ID 0x00
#define SIGMOTE_BLOCK_ID_VALUE 0x534d4231
#define SIGMOTE_BLOCK_FUNCTIONS 0x04 /* One bit for each function that it has. */
#define SIGMOTE_BLOCK_DEPTH 0x08     /* The blocks that BUFFER holds. */
#define SIGMOTE_BLOCK_FUNCTION 0x0c
#define SIGMOTE_BLOCK_BLOCKS 0x10
#define SIGMOTE_BLOCK_CONTROL 0x14
#define SIGMOTE_BLOCK_STATUS 0x18
#define SIGMOTE_BLOCK_ACK 0x1c /* A write lowers the interrupt. */
#define SIGMOTE_BLOCK_KEY_BYTES 0x20
#define SIGMOTE_BLOCK_KEY 0x100
#define SIGMOTE_BLOCK_STATE 0x200 /* Chaining value, IV or counter, or the resulting x and y. */
#define SIGMOTE_BLOCK_STATE_BYTES 200
#define SIGMOTE_BLOCK_CURVE 0x400   /* p, a and b; secp256k1 after reset. */
#define SIGMOTE_BLOCK_BUFFER 0x8000 /* Padded blocks, or k, x and y. AES works in place. */
#define SIGMOTE_BLOCK_BUFFER_BYTES 0x8000

#define SIGMOTE_BLOCK_CONTROL_START 1
#define SIGMOTE_BLOCK_CONTROL_INIT 2 /* Load the hash's standard initial value first. */
#define SIGMOTE_BLOCK_CONTROL_IRQ 4
#define SIGMOTE_BLOCK_CONTROL_DECRYPT 8

#define SIGMOTE_BLOCK_STATUS_BUSY 1
#define SIGMOTE_BLOCK_STATUS_DONE 2
#define SIGMOTE_BLOCK_STATUS_ERROR 4

#define SIGMOTE_BLOCK_SHA224 0
#define SIGMOTE_BLOCK_SHA256 1
#define SIGMOTE_BLOCK_SHA384 2
#define SIGMOTE_BLOCK_SHA512 3
#define SIGMOTE_BLOCK_SHA3_224 4
#define SIGMOTE_BLOCK_SHA3_256 5
#define SIGMOTE_BLOCK_SHA3_384 6
#define SIGMOTE_BLOCK_SHA3_512 7
#define SIGMOTE_BLOCK_KECCAK256 8
#define SIGMOTE_BLOCK_AES_ECB 9
#define SIGMOTE_BLOCK_AES_CBC 10
#define SIGMOTE_BLOCK_AES_CTR 11
#define SIGMOTE_BLOCK_ECPM 12
#define SIGMOTE_BLOCK_FUNCTION_COUNT 13

#endif
