/* The steps of a round of Keccak-f[1600] in assembly, for 32-bit cores with few registers. Theta,
 * rho and pi take the lanes from the state to the start of the frame, and chi brings them back.
 *
 * The including file names six registers, D0, D1, X0, X1, Y0 and Y1, and defines these macros:
 *
 *   load, store register, base, offset
 *   state_load register, offset
 *   xor_into register, other
 *   rotate bits, low, high     left, by 1 to 31 bits, into Y0 and Y1
 *   chi offset, a, b, c        stores a ^ (~b & c) in the row at hand */
.set PARITY, 200 /* In the frame, after the lanes */
.set KECCAK_FRAME, 240

.macro parities
    .irp at, 0, 4, 8, 12, 16, 20, 24, 28, 32, 36
    state_load D0, \at
    .irp above, 40, 80, 120, 160
    state_load X0, (\at + \above)
    xor_into D0, X0
    .endr
    store D0, sp, (PARITY + \at)
    .endr
.endm

.macro column x, rotations:vararg
    load X0, sp, (PARITY + 8 * ((\x + 1) % 5))
    load X1, sp, (PARITY + 8 * ((\x + 1) % 5) + 4)
    rotate 1, X0, X1
    load D0, sp, (PARITY + 8 * ((\x + 4) % 5))
    load D1, sp, (PARITY + 8 * ((\x + 4) % 5) + 4)
    xor_into D0, Y0
    xor_into D1, Y1
    .set .Ly, 0
    .irp rho, \rotations
    state_load X0, (8 * \x + 40 * .Ly)
    state_load X1, (8 * \x + 40 * .Ly + 4)
    xor_into X0, D0
    xor_into X1, D1
    .set .Lto, 8 * .Ly + 40 * ((2 * \x + 3 * .Ly) % 5)
    .if \rho == 0
    store X0, sp, .Lto
    store X1, sp, (.Lto + 4)
    .else
    rotate (\rho % 32), X0, X1 /* A rotation by 32 is a swap of the halves. */
    store Y0, sp, (.Lto + 4 * (\rho / 32))
    store Y1, sp, (.Lto + 4 - 4 * (\rho / 32))
    .endif
    .set .Ly, .Ly + 1
    .endr
.endm

.macro theta_rho_pi
    parities
    column 0, 0, 36, 3, 41, 18
    column 1, 1, 44, 10, 45, 2
    column 2, 62, 6, 43, 15, 61
    column 3, 28, 55, 25, 21, 56
    column 4, 27, 20, 39, 8, 14
.endm

.macro chi_of_row from, a, b, c, d, e
    .irp half, 0, 4
    .set .Lat, \half
    .irp lane, \a, \b, \c, \d, \e
    load \lane, \from, .Lat
    .set .Lat, .Lat + 8
    .endr
    chi \half, \a, \b, \c
    chi (\half + 8), \b, \c, \d
    chi (\half + 16), \c, \d, \e
    chi (\half + 24), \d, \e, \a
    chi (\half + 32), \e, \a, \b
    .endr
.endm
