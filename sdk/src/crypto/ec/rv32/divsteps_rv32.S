/* A batch of 30 division steps, as in invert.c, in two halves. After 15 steps each entry of the
 * matrix is above -2^15 and at most 2^15, so a row fits one register, as u + 2^16 v. */
#include "base/config.h"

#if SIGMOTE_RV32
#include "base/rv32.inc"

#define BATCH a0
#define ZETA a1 /* ~(delta / 2), which is negative when a swap is due */
#define F a2
#define G a3
#define F_ROW a4
#define G_ROW a5
#define FACTOR t0 /* Of f, in what is added to g: 0, 1 or -1 */
#define SWAP t1
#define SCRATCH t2
#define COUNT t3

.macro STEP
    srai FACTOR, ZETA, 31
    ori FACTOR, FACTOR, 1
    andi SCRATCH, G, 1
    mul FACTOR, FACTOR, SCRATCH
    srai SWAP, FACTOR, 31
    mul SCRATCH, F, FACTOR
    add G, G, SCRATCH
    mul SCRATCH, F_ROW, FACTOR
    add G_ROW, G_ROW, SCRATCH
    and SCRATCH, G, SWAP
    add F, F, SCRATCH
    and SCRATCH, G_ROW, SWAP
    add F_ROW, F_ROW, SCRATCH
    slli F_ROW, F_ROW, 1
    srli G, G, 1
    xor ZETA, ZETA, SWAP
    addi ZETA, ZETA, -1
.endm

.macro HALF
    li F_ROW, 1
    li G_ROW, 1 << 16
    li COUNT, 5
1:  STEP
    STEP
    STEP
    addi COUNT, COUNT, -1
    bnez COUNT, 1b
.endm

/* Overwrites `row`. SCRATCH is the bias that makes both entries unsigned. */
.macro UNPACK left, right, row
    li SCRATCH, 0x7fff7fff
    add \row, \row, SCRATCH
    srli SCRATCH, SCRATCH, 16
    srli \right, \row, 16
    sub \right, \right, SCRATCH
    slli \row, \row, 16
    srli \row, \row, 16
    sub \left, \row, SCRATCH
.endm

/* A row of the second half times the first half's matrix, which is (a6, a7; t4, t5). */
.macro STORE_ROW offset, row
    UNPACK F, G, \row
    mul t0, F, a6
    mul t1, G, t4
    add t0, t0, t1
    mul F, F, a7
    mul G, G, t5
    add F, F, G
    WORDS sw, \offset, BATCH, t0, F
.endm

/* Arguments: batch, delta, f, g. Returns the next delta. */
FUNCTION sigmote_divsteps_rv32
    srai ZETA, ZETA, 1
    not ZETA, ZETA
    HALF
    UNPACK a6, a7, F_ROW
    UNPACK t4, t5, G_ROW
    HALF
    STORE_ROW 0, F_ROW
    STORE_ROW 8, G_ROW
    slli ZETA, ZETA, 1
    not a0, ZETA
END sigmote_divsteps_rv32
#endif

#if defined(__linux__) && defined(__ELF__)
.section .note.GNU-stack, "", %progbits
#endif
