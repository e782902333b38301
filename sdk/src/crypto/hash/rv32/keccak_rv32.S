/* Keccak-f[1600] on pairs of registers. RV32I cannot rotate, so interleaving bits gains nothing.
 *
 * It has no and-not either. So six lanes are held complemented, as in Bertoni and others, "Keccak
 * implementation overview", 2012, and the assembler works out where chi still needs a `not`. */
#include "base/config.h"

#if SIGMOTE_RV32
#include "base/rv32.inc"

#define FROM a0
#define TO a1
#define SCRATCH a2
#define LOW a3
#define HIGH a4
#define CONSTANT ra

/* Low half, high half. R holds the columns' parities, and later a row; D is what theta adds. */
#define R0 a5, a6
#define R1 a7, t0
#define R2 t1, t2
#define R3 t3, t4
#define R4 t5, t6
#define D0 s0, s1
#define D1 s2, s3
#define D2 s4, s5
#define D3 s6, s7
#define D4 s8, s9

#define SAVED s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, ra
#define SPARE 56
#define FRAME 256

/* Lane (x, y) is number x + 5y. Theta adds a complemented value to columns 0 and 3. */
#define COMPLEMENTED 1, 2, 8, 12, 17, 20
.set .Lheld, 0
.irp lane, COMPLEMENTED
    .set .Lheld, .Lheld | (1 << \lane)
.endr
.set .Lmixed, .Lheld ^ (0x108421 * 0b01001)

.macro COMPLEMENT
    .irp lane, COMPLEMENTED
        WORDS lw, 8 * \lane, FROM, LOW, HIGH
        not LOW, LOW
        not HIGH, HIGH
        WORDS sw, 8 * \lane, FROM, LOW, HIGH
    .endr
.endm

.macro PARITY column, low, high
    WORDS lw, 8 * \column, FROM, \low, \high
    .irp y, 1, 2, 3, 4
        WORDS lw, 8 * (\column + 5 * \y), FROM, LOW, HIGH
        xor \low, \low, LOW
        xor \high, \high, HIGH
    .endr
.endm

/* The high half of (top, bottom) shifted left. */
.macro FUNNEL to, top, bottom, bits
    slli \to, \top, \bits
    srli SCRATCH, \bottom, 32 - (\bits)
    or \to, \to, SCRATCH
.endm

.macro THETA low, high, left_low, left_high, right_low, right_high
    FUNNEL \low, \right_low, \right_high, 1
    FUNNEL \high, \right_high, \right_low, 1
    xor \low, \low, \left_low
    xor \high, \high, \left_high
.endm

/* Theta, rho and pi: a lane becomes place x of the row. Bit x of .Lrow: it is complemented. */
.macro GATHER x, low, high, lane, theta_low, theta_high, bits
    .set .Lrow, (.Lrow & ~(1 << \x)) | (((.Lmixed >> \lane) & 1) << \x)
    WORDS lw, 8 * \lane, FROM, LOW, HIGH
    .if \bits == 0
        xor \low, LOW, \theta_low
        xor \high, HIGH, \theta_high
    .else
        xor LOW, LOW, \theta_low
        xor HIGH, HIGH, \theta_high
        .if \bits < 32
            FUNNEL \low, LOW, HIGH, \bits
            FUNNEL \high, HIGH, LOW, \bits
        .else
            FUNNEL \low, HIGH, LOW, (\bits - 32)
            FUNNEL \high, LOW, HIGH, (\bits - 32)
        .endif
    .endif
.endm

/* Stores half of a ^ (~b & c), held as that lane should be. `and` gives the second term from ~b and
 * c, and `or` gives its complement from b and ~c. */
.macro CHI_HALF lane, half, a, b, c
    .set .Lb, (.Lrow >> ((\lane + 1) % 5)) & 1
    .set .Lc, (.Lrow >> ((\lane + 2) % 5)) & 1
    .set .Lflip, ((.Lrow >> (\lane % 5)) ^ (.Lheld >> \lane)) & 1
    .if .Lb != .Lc
        CHI_TERM .Lc, \b, \c
        .if .Lflip != .Lc
            not LOW, LOW
        .endif
    .elseif .Lflip == .Lc
        not LOW, \b
        CHI_TERM .Lflip, LOW, \c
    .else
        not LOW, \c
        CHI_TERM .Lflip, \b, LOW
    .endif
    xor LOW, LOW, \a
    .if \lane == 0 /* Iota */
        lw HIGH, 4 * \half(CONSTANT)
        xor LOW, LOW, HIGH
    .endif
    sw LOW, 8 * \lane + 4 * \half(TO)
.endm

.macro CHI_TERM is_complement, b, c
    .if \is_complement
        or LOW, \b, \c
    .else
        and LOW, \b, \c
    .endif
.endm

.macro CHI lane, a_low, a_high, b_low, b_high, c_low, c_high
    CHI_HALF \lane, 0, \a_low, \b_low, \c_low
    CHI_HALF \lane, 1, \a_high, \b_high, \c_high
.endm

.macro STORE_ROW y
    CHI (5 * \y), R0, R1, R2
    CHI (5 * \y + 1), R1, R2, R3
    CHI (5 * \y + 2), R2, R3, R4
    CHI (5 * \y + 3), R3, R4, R0
    CHI (5 * \y + 4), R4, R0, R1
.endm

/* Argument: lanes. The rounds go back and forth between them and a spare state in the frame. */
FUNCTION sigmote_keccak_f1600_rv32
    ENTER FRAME, SAVED
    COMPLEMENT
    addi TO, sp, SPARE
    la CONSTANT, sigmote_keccak_constants
    .set .Lrow, 0
1:  PARITY 0, R0
    PARITY 1, R1
    PARITY 2, R2
    PARITY 3, R3
    PARITY 4, R4
    THETA D0, R4, R1
    THETA D1, R0, R2
    THETA D2, R1, R3
    THETA D3, R2, R4
    THETA D4, R3, R0

    GATHER 0, R0, 0, D0, 0
    GATHER 1, R1, 6, D1, 44
    GATHER 2, R2, 12, D2, 43
    GATHER 3, R3, 18, D3, 21
    GATHER 4, R4, 24, D4, 14
    STORE_ROW 0

    GATHER 0, R0, 3, D3, 28
    GATHER 1, R1, 9, D4, 20
    GATHER 2, R2, 10, D0, 3
    GATHER 3, R3, 16, D1, 45
    GATHER 4, R4, 22, D2, 61
    STORE_ROW 1

    GATHER 0, R0, 1, D1, 1
    GATHER 1, R1, 7, D2, 6
    GATHER 2, R2, 13, D3, 25
    GATHER 3, R3, 19, D4, 8
    GATHER 4, R4, 20, D0, 18
    STORE_ROW 2

    GATHER 0, R0, 4, D4, 27
    GATHER 1, R1, 5, D0, 36
    GATHER 2, R2, 11, D1, 10
    GATHER 3, R3, 17, D2, 15
    GATHER 4, R4, 23, D3, 56
    STORE_ROW 3

    GATHER 0, R0, 2, D2, 62
    GATHER 1, R1, 8, D3, 55
    GATHER 2, R2, 14, D4, 39
    GATHER 3, R3, 15, D0, 41
    GATHER 4, R4, 21, D1, 2
    STORE_ROW 4

    mv SCRATCH, FROM
    mv FROM, TO
    mv TO, SCRATCH
    addi CONSTANT, CONSTANT, 8
    la SCRATCH, sigmote_keccak_constants + 8 * 24
    bne CONSTANT, SCRATCH, 1b

    COMPLEMENT
    addi SCRATCH, sp, FRAME /* The spare state may hold a secret. */
2:  WORDS sw, 0, TO, zero, zero, zero, zero, zero
    addi TO, TO, 20
    bne TO, SCRATCH, 2b
    LEAVE FRAME, SAVED
END sigmote_keccak_f1600_rv32
#endif

#if defined(__linux__) && defined(__ELF__)
.section .note.GNU-stack, "", %progbits
#endif
