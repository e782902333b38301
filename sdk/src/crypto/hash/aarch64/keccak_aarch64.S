/* Keccak-f[1600] with every lane in a register. A logical instruction rotates an operand for
 * nothing, so no lane is rotated for its own sake: each stays short of its place by a fixed number
 * of bits. Becker and Kannwischer, "Hybrid scalar/vector implementations of Keccak and SPHINCS+ on
 * AArch64", 2022. */
#include "base/config.h"

#if SIGMOTE_AARCH64
#include "base/aarch64.inc"

/* Lane i is in Ai. */
.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
A\i .req x\i
.endr
A18 .req x25
.irp i, 19, 20, 21, 22, 23, 24
A\i .req x\i
.endr

#define T0 x26
#define T1 x27
#define T2 x28
#define T3 x30

.set SPILLED, LOCALS /* Two lanes */
.set NEXT_CONSTANT, LOCALS + 16 /* And the constants' end */
.set STATE, LOCALS + 32

/* rhoN is the rotation of the lane that pi brings to N. Chi leaves lane N owing that of its last
 * term. */
.macro rotations a, b, c, d, e, ra, rb, rc, rd, re
    .set rho\a, \ra
    .set rho\b, \rb
    .set rho\c, \rc
    .set rho\d, \rd
    .set rho\e, \re
    .set owed\a, \rc
    .set owed\b, \rd
    .set owed\c, \re
    .set owed\d, \ra
    .set owed\e, \rb
.endm
rotations 0, 1, 2, 3, 4, 0, 44, 43, 21, 14
rotations 5, 6, 7, 8, 9, 28, 20, 3, 45, 61
rotations 10, 11, 12, 13, 14, 1, 6, 25, 8, 18
rotations 15, 16, 17, 18, 19, 27, 36, 10, 15, 56
rotations 20, 21, 22, 23, 24, 62, 55, 39, 41, 2

/* to = x `operation` (y rotated left) */
.macro with operation, to, x, y, bits
    \operation \to, \x, \y, ror #((64 - (\bits)) & 63)
.endm

.macro parity to, top, second, rest:vararg
    with eor, \to, A\top, A\second, (owed\second - owed\top)
    .irp i, \rest
    with eor, \to, \to, A\i, (owed\i - owed\top)
    .endr
    ror \to, \to, #((64 - owed\top) & 63)
.endm

/* Each column's theta is in one of these. */
.macro theta to, from, lane
    .if \lane % 5 == 0
    with eor, \to, T2, \from, owed\lane
    .elseif \lane % 5 == 1
    with eor, \to, A0, \from, owed\lane
    .elseif \lane % 5 == 2
    with eor, \to, T3, \from, owed\lane
    .elseif \lane % 5 == 3
    with eor, \to, T0, \from, owed\lane
    .else
    with eor, \to, T1, \from, owed\lane
    .endif
.endm

/* Pi is one cycle of 24 lanes: each takes the place of the one before it. clang nests only 20
 * macros, so it is walked in two parts. */
.macro theta_and_pi to, from, rest:vararg
    theta A\to, A\from, \from
    .ifnb \rest
    theta_and_pi \from, \rest
    .endif
.endm

.macro and_not to, b, c
    with bic, \to, A\c, A\b, (rho\b - rho\c)
.endm

.macro finish a, term
    with eor, A\a, \term, A\a, (rho\a - owed\a)
.endm

.macro chi a, b, c, d, e
    and_not T0, \b, \c
    and_not T1, \c, \d
    and_not T2, \d, \e
    and_not T3, \e, \a
    finish \c, T2
    and_not T2, \a, \b
    finish \a, T0
    finish \b, T1
    finish \d, T3
    finish \e, T2
.endm

#define LANES \
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24

/* Loads or stores the lanes at T0, two at a time. */
.macro lanes one, two, first, second, rest:vararg
    .ifb \second
    \one A\first, [T0, #8 * \first]
    .else
    \two A\first, A\second, [T0, #8 * \first]
    lanes \one, \two, \rest
    .endif
.endm

/* Arguments: lanes, constants. */
function sigmote_keccak_f1600_arm
    add x2, x1, #8 * 24
    stp x1, x2, [sp, #NEXT_CONSTANT]
    str x0, [sp, #STATE]
    mov T0, x0
    lanes ldr, ldp, LANES
    .irp i, LANES
    ror A\i, A\i, #owed\i
    .endr
1:  stp A0, A1, [sp, #SPILLED]
    parity A0, 0, 5, 10, 15, 20
    parity A1, 1, 6, 11, 16, 21
    parity T0, 2, 7, 12, 17, 22
    parity T1, 3, 8, 13, 18, 23
    parity T2, 4, 9, 14, 19, 24
    with eor, T3, A1, T1, 1
    with eor, T1, T1, A0, 1
    with eor, A0, A0, T0, 1
    with eor, T0, T0, T2, 1
    with eor, T2, T2, A1, 1
    theta_and_pi 1, 6, 9, 22, 14, 20, 2, 12, 13, 19, 23, 15
    theta_and_pi 15, 4, 24, 21, 8, 16, 5, 3, 18, 17, 11, 7, 10
    ldp T0, A10, [sp, #SPILLED]
    theta A10, A10, 1
    theta A0, T0, 0
    chi 0, 1, 2, 3, 4
    chi 5, 6, 7, 8, 9
    chi 10, 11, 12, 13, 14
    chi 15, 16, 17, 18, 19
    chi 20, 21, 22, 23, 24
    ldp T0, T1, [sp, #NEXT_CONSTANT]
    ldr T2, [T0], #8
    str T0, [sp, #NEXT_CONSTANT]
    eor A0, A0, T2, ror #owed0
    cmp T0, T1
    b.ne 1b

    .irp i, LANES
    ror A\i, A\i, #((64 - owed\i) & 63)
    .endr
    ldr T0, [sp, #STATE]
    lanes str, stp, LANES
    stp xzr, xzr, [sp, #SPILLED]
    leave
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
