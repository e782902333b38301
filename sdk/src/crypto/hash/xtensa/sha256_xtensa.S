/* SHA-256's compression on Xtensa. The whole schedule is made first, in the frame. */
#include "base/config.h"

#if SIGMOTE_XTENSA
#include "base/xtensa.inc"

.set END, 256 /* In the frame: where the schedule ends, and then the state's address */

.macro rotate to, x, bits
    ssai \bits
    src \to, \x, \x
.endm

/* `old` comes with b ^ c, and `new` leaves with a ^ b, which is that for the next round. */
.macro rounds at, old, new, a, b, c, d, e, f, g, h
    l32i \new, a3, \at
    l32i a7, a4, \at
    add \h, \h, \new
    add \h, \h, a7
    rotate \new, \e, 25 - 11 /* The two big sigmas share their rotations by 11. */
    xor \new, \new, \e
    rotate a2, \a, 2
    rotate \new, \new, 11
    src a7, \a, \a
    xor a7, a7, a2
    src a7, a7, a7
    xor a2, a2, a7
    rotate a7, \e, 6
    xor \new, \new, a7
    add \h, \h, \new
    xor a7, \f, \g
    and a7, a7, \e
    xor a7, a7, \g
    add \h, \h, a7
    add \d, \d, \h
    add \h, \h, a2
    xor \new, \a, \b
    and \old, \old, \new
    xor \old, \old, \b
    add \h, \h, \old
    .if \at < 28
    rounds (\at + 4), \new, \old, \h, \a, \b, \c, \d, \e, \f, \g
    .endif
.endm

/* Adds the small sigmas of a10 and a11 to a8 and a9, into `first` and `second`. The two share each
 * SSAI. */
.macro small_sigmas first, second, i, j, shift
    srli a12, a10, \shift
    srli a13, a11, \shift
    .irp bits, \i, \j
    rotate a14, a10, \bits
    src a15, a11, a11
    xor a12, a12, a14
    xor a13, a13, a15
    .endr
    add \first, a8, a12
    add \second, a9, a13
.endm

/* Arguments: state, block, constants. The block need not be aligned. */
function sigmote_sha256_compress_xtensa, 272
    addmi a6, a1, 256
    words s32i, a1, END, a6, a2
    mov a5, a1
    addi a7, a1, 64
1:  .irp byte, 8, 9, 10, 11
    l8ui a\byte, a3, \byte - 8
    .endr
    .irp byte, a9, a10, a11
    slli a8, a8, 8
    add a8, a8, \byte
    .endr
    s32i a8, a5, 0
    addi a3, a3, 4
    addi a5, a5, 4
    bne a5, a7, 1b

    mov a3, a1
    addi a6, a6, -64
    words l32i, a3, 56, a10, a11
2:  words l32i, a3, 0, a8, a9
    words l32i, a3, 36, a5, a7
    add a8, a8, a5
    add a9, a9, a7
    small_sigmas a8, a9, 17, 19, 10
    words l32i, a3, 4, a10, a11
    small_sigmas a10, a11, 7, 18, 3
    words s32i, a3, 64, a10, a11
    addi a3, a3, 8
    bne a3, a6, 2b

    words l32i, a2, 0, EIGHT
    mov a3, a1
    xor a5, a9, a10
3:  rounds 0, a5, a6, EIGHT
    l32i a7, a1, END
    addi a3, a3, 32
    addi a4, a4, 32
    bne a3, a7, 3b

    l32i a2, a1, END + 4
    .irp r, 8, 9, 10, 11, 12, 13, 14, 15
    l32i a7, a2, 4 * (\r - 8)
    add a\r, a\r, a7
    .endr
    words s32i, a2, 0, EIGHT
    wipe_frame
    leave
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
