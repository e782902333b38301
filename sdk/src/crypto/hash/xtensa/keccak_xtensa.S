/* Keccak-f[1600] on Xtensa, whose funnel shift gives each half of a rotated lane. */
#include "base/config.h"

#if SIGMOTE_XTENSA
#include "base/xtensa.inc"

#define D0 a4
#define D1 a5
#define X0 a6
#define X1 a7
#define Y0 a8
#define Y1 a9

.macro state_load register, offset
    l32i \register, a2, \offset
.endm

.macro load register, base, offset
    l32i \register, \base, \offset
.endm

.macro store register, base, offset
    s32i \register, \base, \offset
.endm

.macro xor_into register, other
    xor \register, \register, \other
.endm

.macro rotate bits, low, high
    ssai 32 - \bits
    src Y0, \low, \high
    src Y1, \high, \low
.endm

#include "crypto/hash/keccak_halves.inc"

/* There is no AND NOT. */
.macro chi at, a, b, c
    or a9, \b, \c
    xor a9, a9, \b
    xor a9, a9, \a
    s32i a9, a2, \at
.endm

/* Arguments: lanes, constants. */
function sigmote_keccak_f1600_xtensa, KECCAK_FRAME
    movi a12, 8 * 24
    movi a13, 200
    add a11, a3, a12
    add a12, a1, a13
1:  theta_rho_pi
    mov a10, a1
2:  chi_of_row a10, a4, a5, a6, a7, a8
    addi a2, a2, 40
    addi a10, a10, 40
    bne a10, a12, 2b
    sub a2, a2, a13
    words l32i, a2, 0, a4, a5
    words l32i, a3, 0, a6, a7
    xor a4, a4, a6
    xor a5, a5, a7
    words s32i, a2, 0, a4, a5
    addi a3, a3, 8
    bne a3, a11, 1b
    wipe_frame
    leave
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
