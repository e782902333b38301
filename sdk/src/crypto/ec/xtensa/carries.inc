/* Sums of two numbers, limb by limb. There is no carry flag, and a comparison is a branch. */
#include "crypto/ec/xtensa/columns.inc"

#define OUT a2
#define CARRY a5 /* 0 or 1 */

/* limb += a6 + CARRY, or the same with minus. The operands' top bits tell the carry, or else the
 * result's does. These overwrite a6 and a7. */
.macro add_next limb, is_first=0
    xor a7, \limb, a6
    add \limb, \limb, a6
    .if !\is_first
    add \limb, \limb, CARRY
    .endif
    or a6, a6, a7
    and a7, a7, \limb
    xor a6, a6, a7
    extui CARRY, a6, 31, 1
.endm

.macro sub_next limb, is_first=0
    xor a7, \limb, a6
    sub \limb, \limb, a6
    .if !\is_first
    sub \limb, \limb, CARRY
    .endif
    movgez a6, \limb, a7
    extui CARRY, a6, 31, 1
.endm

/* EIGHT and CARRY = a + b or a - b, of the function's arguments. */
.macro combine step
    words l32i, a3, 0, EIGHT
    .set .Lat, 0
    .irp limb, EIGHT
    l32i a6, a4, .Lat
    \step \limb, (.Lat == 0)
    .set .Lat, .Lat + 4
    .endr
.endm
