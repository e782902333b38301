/* The table scan of curve.h, with the whole entry in registers. */
#include "base/config.h"

#if SIGMOTE_RV32
#include "crypto/ec/rv32/field.inc"

#define MASK HIGH
#define COUNT a0
#define INDEX s7
#define TABLE a2

/* Arguments: curve, out, table, count, index, negate. */
FUNCTION sigmote_point_lookup_rv32
    ENTER 48, SAVED, a0, a1, a5
    mv COUNT, a3
    mv INDEX, a4
    .irp limb, T, W
        li \limb, 0
    .endr
1:  snez MASK, INDEX
    addi MASK, MASK, -1
    .set .Lfrom, 0
    .irp limb, T, W
        lw LOW, .Lfrom(TABLE)
        and LOW, LOW, MASK
        or \limb, \limb, LOW
        .set .Lfrom, .Lfrom + 4
    .endr
    addi TABLE, TABLE, 64
    addi INDEX, INDEX, -1
    addi COUNT, COUNT, -1
    bnez COUNT, 1b

    /* p - y is ~y + p + 1. The curve's first member points to its constants, which start with p. */
    WORDS lw, 32, sp, a2, OUT, s7
    lw a2, 0(a2)
    andi CARRY, s7, 1
    .set .Lfrom, 0
    .irp limb, W
        lw HIGH, .Lfrom(a2)
        and HIGH, HIGH, s7
        xor \limb, \limb, s7
        ADD_NEXT \limb, HIGH
        .set .Lfrom, .Lfrom + 4
    .endr
    WORDS sw, 0, OUT, T, W
    LEAVE 48, SAVED
END sigmote_point_lookup_rv32
#endif

#if defined(__linux__) && defined(__ELF__)
.section .note.GNU-stack, "", %progbits
#endif
