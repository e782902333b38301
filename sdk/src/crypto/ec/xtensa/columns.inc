/* Products, column by column, on a core that has no carry flag and must not branch.
 *
 * Beside a column's sum modulo 2^32 runs ROUGH, the sum of its terms without their low six bits.
 * That is the true sum / 64, less a little. So the low word / 64, less ROUGH, is that little less
 * 2^26 times the carry, and a shift gives minus the carry exactly. A term from 0 to 2^24 need not
 * be in ROUGH. */
#include "base/xtensa.inc"

#define SUM a3
#define ROUGH a5
#define FACTOR a6
#define TERM a7
#define NUMBERS 8, 9, 10, 11, 12, 13, 14, 15 /* Of the registers of EIGHT */

.set DROPPED, 6
.set .Lterms, 0
.set .Lin_a2, -1 /* A limb of the second factor, where a2 can be spared */

/* Counts a word in ROUGH, which the first word of a column sets. This may overwrite TERM. */
.macro rough word
    .if .Lterms
    srli TERM, \word, DROPPED
    add ROUGH, ROUGH, TERM
    .else
    srli ROUGH, \word, DROPPED
    .endif
    .set .Lterms, .Lterms + 1
.endm

.macro term sum, word
    add \sum, \sum, \word
    rough \word
.endm

/* Ends a column, and gives minus its carry. */
.macro carry_out to, sum
    srli TERM, \sum, DROPPED
    sub ROUGH, TERM, ROUGH
    srai \to, ROUGH, 32 - DROPPED
    .set .Lterms, 0
.endm

/* Adds one word of a product. Before a column's first term, SUM is minus the carry. */
.macro product_term multiply, x, y
    \multiply TERM, \x, \y
    .if .Lterms
    add SUM, SUM, TERM
    .else
    sub SUM, TERM, SUM
    .endif
    rough TERM
.endm

/* That for a factor and limb `index` of EIGHT, if there is one. */
.macro times multiply, index, factor=FACTOR
    .irp r, NUMBERS
    .if \r - 8 == \index
    product_term \multiply, a\r, \factor
    .endif
    .endr
.endm

/* Adds a column of EIGHT times the number at a4. FACTOR holds limb .Lheld of that number:
 * going up and down in turn often saves a load. */
.macro product_column column
    .irp step, 0, 1, 2, 3, 4, 5, 6, 7
    .set .Lj, \step ^ (7 * (1 - \column % 2))
    .if \column - .Lj < 0 || \column - .Lj > 8
    .elseif .Lj == .Lin_a2
    times mull, (\column - .Lj), a2
    times muluh, (\column - .Lj - 1), a2
    .else
    .if .Lj != .Lheld
    l32i FACTOR, a4, 4 * .Lj
    .set .Lheld, .Lj
    .endif
    times mull, (\column - .Lj)
    times muluh, (\column - .Lj - 1)
    .endif
    .endr
.endm

/* The same for the square of EIGHT. The products of different limbs are summed in a4 and FACTOR, as
 * in SUM and ROUGH, and then doubled. */
.macro cross_term multiply, x, y
    .if .Lcross
    \multiply TERM, \x, \y
    add a4, a4, TERM
    srli TERM, TERM, DROPPED
    add FACTOR, FACTOR, TERM
    .else
    \multiply a4, \x, \y
    srli FACTOR, a4, DROPPED
    .endif
    .set .Lcross, 1
.endm

.macro square_column column
    .set .Lcross, 0
    .irp x, NUMBERS
    .irp y, NUMBERS
    .if \x < \y && \x + \y - 16 == \column
    cross_term mull, a\x, a\y
    .elseif \x < \y && \x + \y - 15 == \column
    cross_term muluh, a\x, a\y
    .elseif \x == \y && 2 * \x - 16 == \column
    product_term mull, a\x, a\x
    .elseif \x == \y && 2 * \x - 15 == \column
    product_term muluh, a\x, a\x
    .endif
    .endr
    .endr
    .if .Lcross
    addx2 SUM, a4, SUM
    addx2 ROUGH, FACTOR, ROUGH
    .endif
.endm

/* Stores the columns from `first` to 15 at `base`, as if none came before. `kind` is one of the two
 * macros above. */
.macro columns kind, first, base
    .set .Lheld, -1
    movi SUM, 0
    .irp column, 0, 1, 2, 3, 4, 5, 6, 7, NUMBERS
    .if \column >= \first
    \kind \column
    s32i SUM, \base, 4 * \column
    .if \column < 15
    carry_out SUM, SUM
    .endif
    .set .Lterms, 0
    .endif
    .endr
.endm
