/* Theta, rho and pi of Keccak-f[1600] in assembly, for 32-bit cores with few registers. They go
 * from the state to the start of the frame, and chi is left to bring the lanes back.
 *
 * The including file names six registers, D0, D1, X0, X1, Y0 and Y1, and defines these macros:
 *   state_load register, offset       frame_load and frame_store register, offset
 *   xor_into register, other          rotate bits, low, high, which sets Y0 and Y1; bits is below 32
 */
.set PARITY, 200 /* In the frame, after the lanes */
.set KECCAK_FRAME, 240

.macro parities
    .irp at, 0, 4, 8, 12, 16, 20, 24, 28, 32, 36
    state_load D0, \at
    .irp above, 40, 80, 120, 160
    state_load X0, (\at + \above)
    xor_into D0, X0
    .endr
    frame_store D0, (PARITY + \at)
    .endr
.endm

.macro column x, rotations:vararg
    frame_load X0, (PARITY + 8 * ((\x + 1) % 5))
    frame_load X1, (PARITY + 8 * ((\x + 1) % 5) + 4)
    rotate 1, X0, X1
    frame_load D0, (PARITY + 8 * ((\x + 4) % 5))
    frame_load D1, (PARITY + 8 * ((\x + 4) % 5) + 4)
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
    frame_store X0, .Lto
    frame_store X1, (.Lto + 4)
    .else
    rotate (\rho % 32), X0, X1 /* A rotation by 32 is a swap of the halves. */
    frame_store Y0, (.Lto + 4 * (\rho / 32))
    frame_store Y1, (.Lto + 4 - 4 * (\rho / 32))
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
