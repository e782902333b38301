/* The field of p = 2^256 - C, where C = 2^32 + 977. */
#include "base/config.h"

#if SIGMOTE_RV32
#include "crypto/ec/rv32/field.inc"

/* A borrow stood for 2^256, which is p + C. */
.macro REDUCE_DIFFERENCE
    mv HIGH, CARRY
    neg FACTOR, CARRY
    andi FACTOR, FACTOR, 977
    SUB_FIRST W0, FACTOR
    add CARRY, CARRY, HIGH
    sw W0, 0(OUT)
    STORE_LESS_BORROW 1, W1, W2, W3, W4, W5, W6, W7
.endm

/* Adding C carries out of 256 bits just when p should come off, and then does that. Otherwise C
 * comes off again. */
.macro REDUCE_SUM
    mv HIGH, CARRY
    li FACTOR, 977
    ADD_FIRST W0, FACTOR
    addi CARRY, CARRY, 1
    ADD_CARRY W1, W2, W3, W4, W5, W6, W7
    or CARRY, CARRY, HIGH
    xori CARRY, CARRY, 1
    REDUCE_DIFFERENCE
.endm

/* limb += 977 high + below + CARRY, which stays under 2^10. */
.macro FOLD limb, high, below
    MAC CARRY, \limb, \high, FACTOR, \limb, CARRY
    add \limb, \limb, \below
    sltu LOW, \limb, \below
    add CARRY, CARRY, LOW
.endm

.macro REDUCE
    li FACTOR, 977
    MAC CARRY, W0, T0, FACTOR, W0
    FOLD W1, T1, T0
    FOLD W2, T2, T1
    FOLD W3, T3, T2
    FOLD W4, T4, T3
    FOLD W5, T5, T4
    FOLD W6, T6, T5
    FOLD W7, T7, T6

    /* What is above 256 bits has 33, and folds to a sum below 2p. One more C goes in with it, as
     * in REDUCE_SUM. The sum is (T2, T7), and 977 times it is (T1, T0). */
    addi CARRY, CARRY, 1
    ADD_CARRY T7
    mv T2, CARRY
    mul T0, T7, FACTOR
    mulhu T1, T7, FACTOR
    neg CARRY, CARRY
    and CARRY, CARRY, FACTOR
    add T1, T1, CARRY

    ADD_FIRST W0, T0
    add CARRY, CARRY, T1
    ADD_NEXT W1, T7
    add CARRY, CARRY, T2
    ADD_CARRY W2, W3, W4, W5, W6, W7
    xori CARRY, CARRY, 1
    REDUCE_DIFFERENCE
.endm

FIELD secp256k1
#endif

#if defined(__linux__) && defined(__ELF__)
.section .note.GNU-stack, "", %progbits
#endif
