/* The field of p = 2^256 - C, where C = 2^32 + 977. */
#include "base/config.h"

#if SIGMOTE_XTENSA
#include "crypto/ec/xtensa/carries.inc"

/* CARRY = the carry of a sum with a small number, where `before` is the other term. With the two
 * swapped, the borrow of a difference. */
.macro small_carry before, after
    or CARRY, \before, \after
    xor CARRY, CARRY, \after
    extui CARRY, CARRY, 31, 1
.endm

/* Adds or subtracts C times a3, which is small, in the low two limbs of EIGHT. CARRY is what comes
 * out. If `stores`, the two limbs go to OUT. */
.macro low_limbs operation, stores
    movi a6, 977
    mull a6, a6, a3
    .irp r, 8, 9
    \operation a7, a\r, a6
    .if \stores
    s32i a7, OUT, 4 * (\r - 8)
    .endif
    .ifc \operation, add
    small_carry a\r, a7
    .else
    small_carry a7, a\r
    .endif
    .if \r == 8
    add a6, a3, CARRY
    .endif
    .endr
.endm

/* Stores EIGHT plus or minus C times a3, modulo 2^256. A carry goes on through a limb that it makes
 * 0, and a borrow through one that was 0. a4 is 0. */
.macro store_with_multiple operation
    low_limbs \operation, 1
    .irp r, 10, 11, 12, 13, 14, 15
    \operation a7, a\r, CARRY
    s32i a7, OUT, 4 * (\r - 8)
    .if \r < 15
    .ifc \operation, add
    movnez CARRY, a4, a7
    .else
    movnez CARRY, a4, a\r
    .endif
    .endif
    .endr
.endm

/* Stores EIGHT + 2^256 (a3 - 1), reduced. One more C carries out just where p must come off, and
 * then takes it off. */
.macro store_sum
    low_limbs add, 0
    and a7, a10, a11
    .irp limb, a12, a13, a14, a15
    and a7, a7, \limb
    .endr
    addi a7, a7, 1
    movi a4, 0
    movnez CARRY, a4, a7
    addi a3, a3, -1
    add a3, a3, CARRY
    store_with_multiple add
.endm

/* A borrow stood for 2^256, which is p + C. */
function sigmote_secp256k1_sub_xtensa
    combine sub_next
    mov a3, CARRY
    movi a4, 0
    store_with_multiple sub
    leave

function sigmote_secp256k1_add_xtensa
    combine add_next
    addi a3, CARRY, 1
    store_sum
    leave

/* The product's high half is made first, in the frame. C times it then joins the low columns. */
.set HIGH, 32
.set SAVED_OUT, 64

/* C times a high limb falls in two columns. FACTOR keeps the limb between them, and a2 is 977. */
.macro lower_part limb
    l32i FACTOR, a1, HIGH + 4 * \limb
    .set .Lheld, -1
    mull TERM, FACTOR, a2
    term SUM, TERM
.endm

.macro product name, kind
function \name, 80
    s32i OUT, a1, SAVED_OUT
    words l32i, a3, 0, EIGHT
    .ifc \kind, product_column
    l32i a2, a4, 28
    .set .Lin_a2, 7
    .endif
    columns \kind, 8, a1
    .set .Lin_a2, -1
    movi a2, 977
    movi SUM, 0
    .irp column, 0, 1, 2, 3, 4, 5, 6, 7
    .if \column == 0
    \kind 0
    lower_part 7 /* The top limb's upper part is beyond 256 bits, and folds again. */
    .else
    muluh TERM, FACTOR, a2
    sub SUM, TERM, SUM
    term SUM, FACTOR
    \kind \column
    .endif
    .if \column == 1
    l32i FACTOR, a1, HIGH + 28
    muluh TERM, FACTOR, a2
    add SUM, SUM, TERM
    term SUM, FACTOR
    .endif
    lower_part \column
    s32i SUM, a1, 4 * \column
    carry_out SUM, SUM
    .endr
    muluh TERM, FACTOR, a2
    sub a3, TERM, SUM
    addi a3, a3, 1
    words l32i, a1, 0, EIGHT
    l32i OUT, a1, SAVED_OUT
    store_sum
    leave
.endm

product sigmote_secp256k1_mul_xtensa, product_column
#if !SIGMOTE_TINY
product sigmote_secp256k1_sqr_xtensa, square_column
#endif
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
