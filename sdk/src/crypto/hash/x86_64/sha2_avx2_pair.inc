/* Two blocks of SHA-256 or SHA-512. The rounds run in general registers (BMI). The message schedule
 * runs in vectors, one block in each half, between the rounds of the first block; the second block
 * then needs only its rounds. sha2_avx2.c has the prototype.
 *
 * The including file defines WORD (bytes), ROUNDS, the rotations, and these registers at its width:
 * V0 to V7, where the working variables stay while their names move; EVEN and ODD, which take turns
 * at holding b ^ c; and T0 to T2. */
#include <cet.h>

/* Each entry of the table holds 16 bytes of the first block's schedule, then 16 of the second's,
 * with their round constants added. */
#define TABLE %rsi
#define TABLE_BYTES(rounds) (2 * WORD * (rounds))
#define CONSTANTS %rdi
#define POINTER %r14 /* T0, at full width */
#define STATE 0(%rsp)
#define SECOND 8(%rsp)
#define TABLE_END 16(%rsp)
#define SCHEDULE_END 24(%rsp)

/* A round is bound both by its chain through e and by the integer units, so order matters: a search
 * found this one fastest on Zen 3. The first half makes the new e. */
.macro first_half a, d, e, f, g, h, x, addend
    rorx $(ROTATE_A1), \a, T0
    rorx $(ROTATE_E0), \e, \x
    rorx $(ROTATE_E1), \e, T1
    rorx $(ROTATE_E2), \e, T2
    xor T1, \x
    mov \f, T1
    xor T2, \x              /* E1(e) */
    andn \g, \e, T2
    add \addend(TABLE), \h
    add T2, \h
    and \e, T1
    add T1, \h              /* Both halves of Ch(e, f, g) are in. */
    add \x, \h
    add \h, \d
.endm

/* The second half makes the new a in h, and leaves the next round's b ^ c in x. */
.macro second_half a, b, h, x, bc
    mov \a, \x
    rorx $(ROTATE_A2), \a, T1
    rorx $(ROTATE_A0), \a, T2
    xor \b, \x
    xor T0, T2
    and \x, \bc
    xor \b, \bc             /* Maj(a, b, c) */
    xor T1, T2              /* E0(a) */
    add \bc, \h
    add T2, \h
.endm

/* `step`, if given, is a macro with four parts of the schedule to put between the halves. */
.macro two_rounds at, a, b, c, d, e, f, g, h, step, arguments:vararg
    between 0, \step, \arguments
    first_half \a, \d, \e, \f, \g, \h, ODD, \at
    between 1, \step, \arguments
    second_half \a, \b, \h, ODD, EVEN
    between 2, \step, \arguments
    first_half \h, \c, \d, \e, \f, \g, EVEN, \at+WORD
    between 3, \step, \arguments
    second_half \h, \a, \g, EVEN, ODD
.endm

.macro between part, step, arguments:vararg
.ifnb \step
    \step \part, \arguments
.endif
.endm

/* One more term of a small sigma, which grows in ymm9. */
.macro mix_in shift, bits, w
    \shift $(\bits), \w, %ymm10
    vpxor %ymm10, %ymm9, %ymm9
.endm

.macro put_entry i, w
    vbroadcasti128 16*(\i)(CONSTANTS), %ymm8
.if WORD == 4
    vpaddd \w, %ymm8, %ymm8
.else
    vpaddq \w, %ymm8, %ymm8
.endif
    vmovdqu %ymm8, 32*(\i)(TABLE)
.endm

/* The first sixteen words of both blocks go to ymm0 and up. ymm15 holds the byte order. */
.macro load_blocks
    test %rcx, %rcx
    cmovz %rdx, %rcx            /* A lone block is paired with itself. */
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
.if \i < WORD
    vmovdqu 16*\i(%rdx), %xmm\i
    vinserti128 $1, 16*\i(%rcx), %ymm\i, %ymm\i
    vpshufb %ymm15, %ymm\i, %ymm\i
    put_entry \i, %ymm\i
.endif
    .endr
.endm

/* Moves or adds the state to the working variables, and stores the result. */
.macro take_state operation
    mov STATE, POINTER
    .set .Lat, 0
    .irp v, V0, V1, V2, V3, V4, V5, V6, V7
    \operation .Lat(POINTER), \v
    mov \v, .Lat(POINTER)
    .set .Lat, .Lat + WORD
    .endr
    mov V1, EVEN
    xor V2, EVEN
.endm

/* Uses three macros of the including file: load_shuffles, sixteen_rounds_with_schedule and
 * eight_rounds. */
.macro pair_function name
    .section .text.\name, "ax", @progbits
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 6
\name:
    _CET_ENDBR
    .irp saved, %rbx, %rbp, %r12, %r13, %r14, %r15
    push \saved
    .endr
    sub $40, %rsp
    mov %r8, STATE
    mov %rcx, SECOND
    lea TABLE_BYTES(ROUNDS)(TABLE), POINTER
    mov POINTER, TABLE_END
    lea TABLE_BYTES(ROUNDS - 16)(TABLE), POINTER
    mov POINTER, SCHEDULE_END
    load_shuffles
    load_blocks
    take_state mov

    .p2align 4
1:  sixteen_rounds_with_schedule
    add $(TABLE_BYTES(16)), TABLE
    add $(16 * WORD), CONSTANTS
    cmp SCHEDULE_END, TABLE
    jb 1b

    .p2align 4
2:  eight_rounds
    add $(TABLE_BYTES(8)), TABLE
    cmp TABLE_END, TABLE
    jb 2b

    take_state add
    cmpq $0, SECOND
    je 3f
    movq $0, SECOND
    sub $(TABLE_BYTES(ROUNDS) - 16), TABLE /* Back to the start, at the second block's words */
    jmp 2b

3:  vzeroupper
    add $40, %rsp
    .irp saved, %r15, %r14, %r13, %r12, %rbp, %rbx
    pop \saved
    .endr
    ret
    .size \name, . - \name
.endm
