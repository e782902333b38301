/* A curve's leaves. Its file defines LEAF(name), A_IS_ZERO and three macros, then includes this:
 *
 *   reduce         from what `product` leaves to a field element in r0-r7, and returns
 *   take_p         r0-r7 less p, with the borrow in the carry flag
 *   restore_p      r0-r7 plus p under the mask r8
 *
 * The inner functions keep a field element in r0-r7, and preserve no other register.
 *
 * With VARIABLE_TIME the leaves are for public numbers: they may branch, and end in `_var`. The
 * curve then defines `add_p` too, which has the carry in the flag. */

#ifdef VARIABLE_TIME
#define NAMED(name) LEAF(name##_umaal_var)

/* Reduces r0-r7 and the carry flag above them, which together are below 2p. Without a carry, only
 * a top limb of all ones can be too much. */
.macro reduce_once
    bcs 1f
    cmn r7, #1
    bcc 2f
    take_p
    bcs 2f
    add_p
    b 2f
1:  take_p
2:
.endm
#else
#define NAMED(name) LEAF(name##_umaal)

/* Reduces r0-r7 and the carry flag above them, which together are below 2p. */
.macro reduce_once
    mov r8, #0
    adc r8, r8, #0
    take_p
    sbc r8, r8, #0
    restore_p
.endm
#endif

local_function multiply /* [r0] times [r1] */
    product
.Lreduce:
    reduce

    .type square, %function
    .thumb_func
square: /* Of [r0]. It shares the reduction, and so the section. */
    square_product
    b .Lreduce

/* Applies a chain of carries to r0-r7 and [r8]. */
.macro chain first, next
    ldm r8!, {r9-r12}
    \first r0, r0, r9
    \next r1, r1, r10
    \next r2, r2, r11
    \next r3, r3, r12
    ldm r8, {r9-r12}
    \next r4, r4, r9
    \next r5, r5, r10
    \next r6, r6, r11
    \next r7, r7, r12
.endm

local_function subtract /* less [r8] */
    chain subs, sbcs
#ifdef VARIABLE_TIME
    it cs
    bxcs lr
    add_p
#else
    sbc r8, r8, r8
    restore_p
#endif
    bx lr

local_function increase /* plus [r8] */
    chain adds, adcs
    reduce_once
    bx lr

.macro store_and_return
    ldr r8, [sp], #4
    stm r8, {r0-r7}
    pop {r4-r11, pc}
.endm

function NAMED(sqr)
    push {r0, r4-r11, lr}
    mov r0, r1
    bl square
    store_and_return

function NAMED(mul)
    push {r0, r4-r11, lr}
    mov r0, r2
    bl multiply
    store_and_return

.macro linear_leaf name, inner
function \name
    push {r0, r4-r11, lr}
    mov r8, r2
    ldm r1, {r0-r7}
    bl \inner
    store_and_return
.endm
linear_leaf NAMED(add), increase
linear_leaf NAMED(sub), subtract

/* The formulas of point.c. An operand is one of three temporaries, or a coordinate of the first or
 * the second point, whose addresses are above the temporaries. */
.set T0, 0
.set T1, 32
.set T2, 64
.set TEMPORARIES, 96
.set X, 0x100
.set Y, 0x120
.set Z, 0x140
.set QX, 0x200
.set QY, 0x220

.macro address register, operand
    .if \operand < X
    add \register, sp, #\operand
    .else
    ldr \register, [sp, #TEMPORARIES + 4 * (\operand / X - 1)]
    .if \operand % X
    add \register, \register, #\operand % X
    .endif
    .endif
.endm

.macro times a, b
    address r0, \a
    .if \a == \b
    bl square
    .else
    address r1, \b
    bl multiply
    .endif
.endm

.macro plus operand
    address r8, \operand
    bl increase
.endm

.macro minus operand
    address r8, \operand
    bl subtract
.endm

.macro take operand
    address r0, \operand
    ldm r0, {r0-r7}
.endm

.macro into operand
    address r8, \operand
    stm r8, {r0-r7}
.endm

.macro halve
    lsrs r8, r0, #1
    bcc 1f
    add_p
1:  .irp limb, r7, r6, r5, r4, r3, r2, r1, r0
    rrxs \limb, \limb
    .endr
.endm

.macro enter
    push {r1, r2, r4-r11, lr}
    sub sp, #TEMPORARIES
.endm

.macro leave
    add sp, #TEMPORARIES + 8
    pop {r4-r11, pc}
.endm

.set H, T0
.set R, T1
.set V, T2
function NAMED(add_affine)
    enter
    times Z, Z;  into H
    times H, Z;  into R
    times H, QX; minus X; into H
    times R, QY; minus Y; into R
    times H, H;  into V
    times Z, H;  into Z
    times V, H;  into H /* Now its cube */
    times V, X;  into V
    times R, R;  minus H; minus V; minus V; into X
    take V;      minus X; into V
    times H, Y;  into H
    times V, R;  minus H; into Y
    leave

.set S, T0
.set T, T1
.set SLOPE, T2
function NAMED(twice)
    enter
#if A_IS_ZERO
    times X, X
#else
    times Z, Z;  into T; plus X; into S
    take X;      minus T; into T
    times S, T
#endif
#ifdef VARIABLE_TIME /* The same point with half the z, which takes fewer sums */
    into SLOPE;  halve; plus SLOPE; into SLOPE
    times Z, Y;  into Z
    times Y, Y;  into T
    times T, X;  into S /* x y^2 */
    times T, T;  into T /* y^4 */
#else
    into SLOPE;  plus SLOPE; plus SLOPE; into SLOPE
    take Y;      plus Y; into S
    times Z, S;  into Z
    times S, Y;  into T; plus T; into S
    times T, S;  into T /* 8 y^4 */
    times S, X;  into S /* 4 x y^2 */
#endif
    times SLOPE, SLOPE; minus S; minus S; into X
    take S;      minus X; into S
    times S, SLOPE; minus T; into Y
    leave
