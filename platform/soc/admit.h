/* The boot ROM's judgement of an image. It is plain C, so that a computer can test it too. */
#ifndef SOC_ADMIT_H
#define SOC_ADMIT_H

#include <stdint.h>

#define FUSE_WORDS 8
#define MAX_BODY (112 * 1024)

typedef struct fuse_bank {
    uint32_t key_hash[FUSE_WORDS], counter[FUSE_WORDS];
} fuse_bank;

/* In the order of src/sigmote/soc/simulation.py. */
typedef enum verdict { ACCEPTED, NO_IMAGE, OTHER_KEY, TOO_OLD, CHANGED, NOT_BURNT } verdict;

/* Copies the image's code to `ram` and checks the copy, so that a flash which answers differently
 * the second time gains nothing. Only a genuine image raises the counter. */
verdict admit(uint32_t ram[MAX_BODY / 4], volatile fuse_bank *fuses,
              const volatile uint32_t *flash);

#endif
