/* The field of p = 2^256 - 2^224 + 2^192 + 2^96 - 1, in Montgomery's form. */
#include "base/config.h"

#if SIGMOTE_RV32
#include "crypto/ec/rv32/field.inc"

/* A borrow stood for 2^256, which is p + C, where C = 2^224 - 2^192 - 2^96 + 1. Its limbs from the
 * lowest are 1, 0, 0, -1, -1, -1, -2, 0. */
.macro REDUCE_DIFFERENCE
    neg HIGH, CARRY
    slli FACTOR, HIGH, 1
    SUB_BORROW W0, W1, W2
    SUB_NEXT W3, HIGH
    SUB_NEXT W4, HIGH
    SUB_NEXT W5, HIGH
    SUB_NEXT W6, FACTOR
    sub W7, W7, CARRY
    WORDS sw, 0, OUT, W
.endm

/* Takes p off, which is adding C, and undoes that unless something carried. */
.macro REDUCE_SUM
    mv FACTOR, CARRY
    li CARRY, 1
    ADD_CARRY W0, W1, W2
    li HIGH, -1
    ADD_NEXT W3, HIGH
    ADD_NEXT W4, HIGH
    ADD_NEXT W5, HIGH
    li HIGH, -2
    ADD_NEXT W6, HIGH
    ADD_CARRY W7
    or CARRY, CARRY, FACTOR
    xori CARRY, CARRY, 1
    REDUCE_DIFFERENCE
.endm

/* As p ends in -1, the multiple of p that clears the lowest limb is that limb itself. It goes in 3
 * and 6 limbs up, and times 2^32 - 1 at 7. Its register becomes the top limb: the quotient is below
 * p + 2^192, so it fits. */
.macro CLEAR lowest, u3, u4, u5, u6, u7
    ADD_FIRST \u3, \lowest
    ADD_CARRY \u4, \u5
    ADD_NEXT \u6, \lowest
    sub CARRY, \lowest, CARRY /* What comes off limb 7. A carry implies that `lowest` is not 0. */
    sltu LOW, \u7, CARRY
    sub \u7, \u7, CARRY
    sub \lowest, \lowest, LOW
.endm

.macro REDUCE
    CLEAR W0, W3, W4, W5, W6, W7
    CLEAR W1, W4, W5, W6, W7, W0
    CLEAR W2, W5, W6, W7, W0, W1
    CLEAR W3, W6, W7, W0, W1, W2
    CLEAR W4, W7, W0, W1, W2, W3
    CLEAR W5, W0, W1, W2, W3, W4
    CLEAR W6, W1, W2, W3, W4, W5
    CLEAR W7, W2, W3, W4, W5, W6
    ADD_FIRST W0, T0
    ADD_NEXT W1, T1
    ADD_NEXT W2, T2
    ADD_NEXT W3, T3
    ADD_NEXT W4, T4
    ADD_NEXT W5, T5
    ADD_NEXT W6, T6
    ADD_NEXT W7, T7
    REDUCE_SUM
.endm

FIELD p256
#endif

#if defined(__linux__) && defined(__ELF__)
.section .note.GNU-stack, "", %progbits
#endif
