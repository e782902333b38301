/* What the two curves' assembly shares. A number lives in r12..r15 (results) or at `N(REG)`, an
 * operand written so that `8+` may go before it. Macros may overwrite rax, rbx, rdx and r8..r15,
 * and rbp is 0.
 *
 * A curve defines REDUCE, which takes the product in r8..r15 to a field element in r12..r15;
 * ADD_P_IF_BORROW; and REDUCE_ONCE, which reduces r12..r15 with its carry in rax.
 *
 * With VARIABLE_TIME the functions are for public numbers: they may branch, and end in `_var`. The
 * curve then defines ADD_P_IF_ODD too, which leaves the carry in the flag. */

#include "crypto/ec/x86_64/scan.inc"

.macro LOAD a
    mov     \a, %r12
    mov     8+\a, %r13
    mov     16+\a, %r14
    mov     24+\a, %r15
.endm

.macro STORE out
    mov     %r12, \out
    mov     %r13, 8+\out
    mov     %r14, 16+\out
    mov     %r15, 24+\out
.endm

/* t0..t4 = t0..t3 + rdx * a, on two carry chains. */
.macro ROW a, t0, t1, t2, t3, t4
    xor     %eax, %eax
    mulx    \a, %rax, %rbx
    adox    %rax, \t0
    adcx    %rbx, \t1
    mulx    8+\a, %rax, %rbx
    adox    %rax, \t1
    adcx    %rbx, \t2
    mulx    16+\a, %rax, %rbx
    adox    %rax, \t2
    adcx    %rbx, \t3
    mulx    24+\a, %rax, \t4
    adox    %rax, \t3
    adcx    %rbp, \t4
    adox    %rbp, \t4
.endm

.macro FE_MUL a, b
    mov     \b, %rdx
    mulx    \a, %r8, %r9
    mulx    8+\a, %rax, %r10
    add     %rax, %r9
    mulx    16+\a, %rax, %r11
    adc     %rax, %r10
    mulx    24+\a, %rax, %r12
    adc     %rax, %r11
    adc     $0, %r12
    mov     8+\b, %rdx
    ROW     \a, %r9, %r10, %r11, %r12, %r13
    mov     16+\b, %rdx
    ROW     \a, %r10, %r11, %r12, %r13, %r14
    mov     24+\b, %rdx
    ROW     \a, %r11, %r12, %r13, %r14, %r15
    REDUCE
.endm

/* Doubles two limbs on one carry chain, and adds a square to them on the other. */
.macro DIAGONAL limb, low, high
    mov     \limb, %rdx
    mulx    %rdx, %rax, %rbx
    adcx    \low, \low
    adox    %rax, \low
    adcx    \high, \high
    adox    %rbx, \high
.endm

.macro FE_SQR a
    mov     \a, %rdx                /* The six products of different limbs, in r9..r14 */
    mulx    8+\a, %r9, %r10
    mulx    16+\a, %rax, %r11
    add     %rax, %r10
    mulx    24+\a, %rax, %r12
    adc     %rax, %r11
    mov     24+\a, %rdx
    mulx    8+\a, %rax, %r13
    adc     %rax, %r12
    mulx    16+\a, %rax, %r14
    adc     %rax, %r13
    adc     $0, %r14
    mov     8+\a, %rdx
    mulx    16+\a, %rax, %rbx
    add     %rax, %r11
    adc     %rbx, %r12
    adc     $0, %r13
    adc     $0, %r14
    xor     %r15d, %r15d
    mov     \a, %rdx
    mulx    %rdx, %r8, %rbx
    adcx    %r9, %r9
    adox    %rbx, %r9
    DIAGONAL 8+\a, %r10, %r11
    DIAGONAL 16+\a, %r12, %r13
    DIAGONAL 24+\a, %r14, %r15
    REDUCE
.endm

/* Adds `b` to the number in r12..r15. */
.macro FE_ADD b
    xor     %eax, %eax
    add     \b, %r12
    adc     8+\b, %r13
    adc     16+\b, %r14
    adc     24+\b, %r15
    adc     $0, %eax
    REDUCE_ONCE
.endm

/* Takes `b` from the number in r12..r15. */
.macro FE_SUB b
    sub     \b, %r12
    sbb     8+\b, %r13
    sbb     16+\b, %r14
    sbb     24+\b, %r15
    ADD_P_IF_BORROW
.endm

.macro FUNCTION name
    .section .text.\name, "ax", @progbits
    .globl  \name
    .hidden \name
    .type   \name, @function
    .p2align 5
\name:
    .cfi_startproc
    endbr64
.endm

.macro END name
    ret
    .cfi_endproc
    .size   \name, . - \name
.endm

/* Saves the caller's registers, moves the third argument to rcx, and keeps 0 in rbp. */
.macro SAVE
    .irp register, %rbx, %rbp, %r12, %r13, %r14, %r15
    push    \register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \register, 0
    .endr
    mov     %rdx, %rcx
    xor     %ebp, %ebp
.endm

.macro RESTORE
    .irp register, %r15, %r14, %r13, %r12, %rbp, %rbx
    pop     \register
    .cfi_adjust_cfa_offset -8
    .endr
.endm

/* The formula of sigmote_point_add_affine, with independent products side by side. Its four
 * temporaries fill the red zone. */
#define X 0(%rsi)
#define Y 32(%rsi)
#define Z 64(%rsi)
#define QX 0(%rcx)
#define QY 32(%rcx)
#define H -32(%rsp)
#define R -64(%rsp)
#define HHH -96(%rsp)
#define V -128(%rsp)

.macro ADD_AFFINE
    FE_SQR  Z;          STORE V
    FE_MUL  QY, Z;      STORE R
    FE_MUL  QX, V;      FE_SUB X;           STORE H
    FE_MUL  V, R;       FE_SUB Y;           STORE R
    FE_SQR  H;          STORE V
    FE_MUL  Z, H;       STORE Z
    FE_MUL  H, V;       STORE HHH
    FE_MUL  X, V;       STORE V
    FE_SQR  R;          FE_SUB HHH;         FE_SUB V;           FE_SUB V;           STORE X
    LOAD    V;          FE_SUB X;           STORE V
    FE_MUL  Y, HHH;     STORE HHH
    FE_MUL  R, V;       FE_SUB HHH;         STORE Y
.endm

/* add_and_lookup_function. The products keep the integer units busy and leave the vector units
 * free, so the next term's scan goes between them. That term's place is a temporary until then. */
#define ZZ Z
#define ZZZ 96(%rsi)
#define RR QX

.macro ADD_AND_LOOKUP
    FE_MUL  QX, ZZ;     FE_SUB X;           STORE H;            SCAN_FOUR %rdi
    FE_MUL  QY, ZZZ;    FE_SUB Y;           STORE R;            SCAN_FOUR %rdi
    FE_SQR  H;          STORE V;            SCAN_FOUR %rdi
    FE_SQR  R;          STORE RR;           SCAN_FOUR %rdi
    FE_MUL  H, V;       STORE HHH;          SCAN_FOUR %rdi
    FE_MUL  ZZ, V;      STORE ZZ;           SCAN_FOUR %rdi
    FE_MUL  X, V;       STORE V;            SCAN_FOUR %rdi
    FE_MUL  ZZZ, HHH;   STORE ZZZ;          SCAN_FOUR %rdi
    LOAD    RR;         FE_SUB HHH;         FE_SUB V;           FE_SUB V;           STORE X
    LOAD    V;          FE_SUB X;           STORE V
    vmovdqu %ymm0, QX
    vmovdqu %ymm1, QY
    FE_MUL  Y, HHH;     STORE HHH
    FE_MUL  R, V;       FE_SUB HHH;         STORE Y
    .irp register, %r12d, %r13d, %r14d, %r15d
    xor     \register, \register
    .endr
    FE_SUB  QY
    vmovq   %xmm7, %rax
    test    %rax, %rax
    cmovz   QY, %r12
    cmovz   8+QY, %r13
    cmovz   16+QY, %r14
    cmovz   24+QY, %r15
    STORE   QY
.endm

/* The formula of sigmote_point_double. A curve's THIRD_OF_SLOPE may overwrite SLOPE and S. */
#define SLOPE H
#define S R
#define T HHH
#define TWO_Y V

.macro DOUBLE
    LOAD Y;             FE_ADD Y;           STORE TWO_Y
    THIRD_OF_SLOPE;     STORE S;            FE_ADD S;           FE_ADD S;           STORE SLOPE
    FE_MUL Y, TWO_Y;    STORE T;            FE_ADD T;           STORE S
    FE_MUL Z, TWO_Y;    STORE Z
    FE_MUL T, S;        STORE T
    FE_MUL X, S;        STORE S
    FE_SQR SLOPE;       FE_SUB S;           FE_SUB S;           STORE X
    LOAD S;             FE_SUB X;           STORE S
    FE_MUL SLOPE, S;    FE_SUB T;           STORE Y
.endm

/* Halves the number in r12..r15. */
.macro FE_HALVE
    ADD_P_IF_ODD
    sbb     %rax, %rax
    shrd    $1, %r13, %r12
    shrd    $1, %r14, %r13
    shrd    $1, %r15, %r14
    shrd    $1, %rax, %r15
.endm

/* The same point as DOUBLE gives, with half its z, which takes fewer sums. */
#define YY V

.macro DOUBLE_AT_HALF
    THIRD_OF_SLOPE;     STORE S
    FE_SQR Y;           STORE YY
    LOAD S;             FE_HALVE;           FE_ADD S;           STORE SLOPE
    FE_MUL X, YY;       STORE S
    FE_MUL Z, Y;        STORE Z
    FE_SQR SLOPE;       FE_SUB S;           FE_SUB S;           STORE X
    LOAD S;             FE_SUB X;           STORE S
    FE_SQR YY;          STORE T
    FE_MUL SLOPE, S;    FE_SUB T;           STORE Y
.endm

.macro CURVE_FUNCTIONS curve
#ifdef VARIABLE_TIME
    FUNCTIONS \curve, adx_var
#else
    FUNCTIONS \curve, adx
#endif
.endm

.macro FUNCTIONS curve, suffix
FUNCTION sigmote_\curve\()_mul_\suffix
    SAVE
    FE_MUL  0(%rsi), 0(%rcx)
    STORE   0(%rdi)
    RESTORE
END sigmote_\curve\()_mul_\suffix

FUNCTION sigmote_\curve\()_sqr_\suffix
    SAVE
    FE_SQR  0(%rsi)
    STORE   0(%rdi)
    RESTORE
END sigmote_\curve\()_sqr_\suffix

FUNCTION sigmote_\curve\()_add_\suffix
    SAVE
    LOAD    0(%rsi)
    FE_ADD  0(%rcx)
    STORE   0(%rdi)
    RESTORE
END sigmote_\curve\()_add_\suffix

FUNCTION sigmote_\curve\()_sub_\suffix
    SAVE
    LOAD    0(%rsi)
    FE_SUB  0(%rcx)
    STORE   0(%rdi)
    RESTORE
END sigmote_\curve\()_sub_\suffix

FUNCTION sigmote_\curve\()_add_affine_\suffix
    SAVE
    ADD_AFFINE
    RESTORE
END sigmote_\curve\()_add_affine_\suffix

#ifndef VARIABLE_TIME
FUNCTION sigmote_\curve\()_add_and_lookup_\suffix
    START_SCAN %ecx
    vmovq   %r8, %xmm7
    SAVE
    ADD_AND_LOOKUP
    vzeroupper
    RESTORE
END sigmote_\curve\()_add_and_lookup_\suffix
#endif

FUNCTION sigmote_\curve\()_twice_\suffix
    SAVE
#ifdef VARIABLE_TIME
    DOUBLE_AT_HALF
#else
    DOUBLE
#endif
    RESTORE
END sigmote_\curve\()_twice_\suffix
.endm
