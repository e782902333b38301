/* The product of two 256-bit numbers, in four blocks of 4 by 4 limbs.
 *
 * UMAAL lo, hi, a, b gives a b + lo + hi, which never overflows, so no carry flag is involved. */

/* Adds `limb` times r9-r12 to the window w0-w3. What `top` holds is added at w0, and it leaves as
 * the limb above w3. */
.macro row limb, top, w0, w1, w2, w3
    umaal \w0, \top, \limb, r9
    umaal \w1, \top, \limb, r10
    umaal \w2, \top, \limb, r11
    umaal \w3, \top, \limb, r12
.endm

.macro fresh_row limb, top, w0, w1, w2, w3
    movs \top, #0
    row \limb, \top, \w0, \w1, \w2, \w3
.endm

/* Adds the next four limbs at r0, times r9-r12, to w0-w3, and carries into t0-t3. Until its turn,
 * each of t1-t3 holds a limb. */
.macro block w0, w1, w2, w3, t0, t1, t2, t3
    ldm r0!, {\t1, \t2, \t3, lr}
    fresh_row \t1, \t0, \w0, \w1, \w2, \w3
    fresh_row \t2, \t1, \w1, \w2, \w3, \t0
    fresh_row \t3, \t2, \w2, \w3, \t0, \t1
    fresh_row lr, \t3, \w3, \t0, \t1, \t2
.endm

.macro spill offset, registers:vararg
    .set at, \offset
    .irp register, \registers
    str \register, [sp, #at]
    .set at, at + 4
    .endr
.endm

/* [r0] times [r1]. Leaves the high half in r1-r8. The stack then holds the low half, PRODUCT_SPARE
 * bytes that are free, and the return address. */
.set PRODUCT_SPARE, 20
.macro product
    push {r1, lr}
    sub sp, #48
    ldm r1, {r9-r12}
    movs r1, #0
    movs r2, #0
    movs r3, #0
    movs r4, #0
    block r1, r2, r3, r4, r5, r6, r7, r8
    spill 0, r1, r2, r3, r4
    block r5, r6, r7, r8, r1, r2, r3, r4
    spill 32, r1, r2, r3, r4

    ldr r1, [sp, #48]
    ldr r9, [r1, #16]
    ldr r10, [r1, #20]
    ldr r11, [r1, #24]
    ldr r12, [r1, #28]
    subs r0, #32
    block r5, r6, r7, r8, r1, r2, r3, r4
    spill 16, r5, r6, r7, r8

    /* The last block also takes in limbs 8 to 11 of the first pass. */
    ldr r5, [sp, #32]
    ldr r6, [r0]
    ldr r7, [r0, #4]
    ldr r8, [r0, #8]
    ldr lr, [r0, #12]
    ldr r0, [sp, #36]
    row r6, r5, r1, r2, r3, r4
    mov r6, r0
    row r7, r6, r2, r3, r4, r5
    ldr r7, [sp, #40]
    row r8, r7, r3, r4, r5, r6
    ldr r8, [sp, #44]
    row lr, r8, r4, r5, r6, r7
.endm

/* The six products of two different limbs of r9-r12, added to r2-r4 and carried into r5-r8. */
.macro triangle
    movs r5, #0
    movs r6, #0
    movs r7, #0
    mov r8, #0
    umaal r2, r5, r9, r10
    umaal r3, r5, r9, r11
    umaal r4, r5, r9, r12
    umaal r4, r6, r10, r11
    umaal r5, r6, r10, r12
    umaal r6, r7, r11, r12
.endm

/* Doubles two limbs, with the carry flag, and adds a limb's square, with lr as its carry. */
.macro diagonal low, high, limb, zero
    adcs \low, \low, \low
    umaal \low, lr, \limb, \limb
    adcs \high, \high, \high
    umaal \high, lr, \zero, \zero
.endm

/* [r0] squared, left as `product` leaves it. Nothing between the doublings changes the carry. */
.macro square_product
    push {r1, lr}
    sub sp, #48
    ldm r0!, {r9-r12}
    movs r2, #0
    movs r3, #0
    movs r4, #0
    triangle
    umull r1, lr, r9, r9
    adds r2, r2, r2
    umaal r2, lr, r8, r8
    diagonal r3, r4, r10, r8
    spill 0, r1, r2, r3, r4
    str lr, [sp, #32]

    block r5, r6, r7, r8, r1, r2, r3, r4
    ldr lr, [sp, #32]
    mov r9, #0
    diagonal r5, r6, r11, r9
    diagonal r7, r8, r12, r9
    spill 16, r5, r6, r7, r8

    ldmdb r0, {r9-r12}
    triangle
    diagonal r1, r2, r9, r8
    diagonal r3, r4, r10, r8
    diagonal r5, r6, r11, r8
    adcs r7, r7, r7
    umaal r7, lr, r12, r12
    adc r8, r8, lr
.endm
