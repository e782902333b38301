/* SHA-256's compression function. The schedule is worked out first, on the stack, so that the
 * rounds have every register. A sigma's last rotation is left to the addition that uses it. */
#include "base/config.h"

#if SIGMOTE_ARM
#include "base/thumb.inc"

.set SCHEDULE, 256

/* Writes w[i] at r12, and leaves it in `recent`, which held w[i - 2]. `oldest` is w[i - 16], and
 * `next` becomes w[i - 15]. */
.macro extend recent, oldest, next
    ldr \next, [r12, #-60]
    ldr r0, [r12, #-28]
    add \oldest, \oldest, r0
    eor r0, \next, \next, ror #11
    lsrs r1, \next, #3
    eor r0, r1, r0, ror #7
    add \oldest, \oldest, r0
    eor r0, \recent, \recent, ror #2
    lsrs r1, \recent, #10
    eor r0, r1, r0, ror #17
    adds \recent, \oldest, r0
    str \recent, [r12], #4
.endm

/* `bc` holds b ^ c, and `ab` leaves as the next round's. */
.macro round a, b, d, e, f, g, h, ab, bc
    ldr r0, [r12], #4
    ldr r1, [lr], #4
    add \h, \h, r0
    add \h, \h, r1
    eor r0, \e, \e, ror #5
    eor r0, r0, \e, ror #19
    add \h, \h, r0, ror #6
    eor r0, \f, \g
    ands r0, r0, \e
    eors r0, r0, \g
    add \h, \h, r0
    add \d, \d, \h
    eor r0, \a, \a, ror #11
    eor r0, r0, \a, ror #20
    add \h, \h, r0, ror #2
    eor \ab, \a, \b
    ands \bc, \bc, \ab
    eors \bc, \bc, \b
    add \h, \h, \bc
.endm

.macro until_schedule_ends
    add r0, sp, #SCHEDULE
    cmp r12, r0
    bne 1b
.endm

.macro feed_forward s0, s1, s2, s3
    ldm r12, {r0-r3}
    add r0, r0, \s0
    add r1, r1, \s1
    add r2, r2, \s2
    add r3, r3, \s3
    stm r12!, {r0-r3}
.endm

function sigmote_sha256_compress_arm
    push {r0, r4-r11, lr}
    sub sp, #SCHEDULE
    mov lr, r2
    mov r12, sp
    add r0, r1, #64
1:  .irp word, r2, r3, r4, r5
#ifdef __ARM_FEATURE_UNALIGNED
    ldr \word, [r1], #4 /* The block need not be aligned, which LDM would ask. */
    .endr
    .irp word, r2, r3, r4, r5
    rev \word, \word
#else
    ldrb \word, [r1], #1
    .rept 3
    ldrb r6, [r1], #1
    orr \word, r6, \word, lsl #8
    .endr
#endif
    .endr
    stm r12!, {r2-r5}
    cmp r1, r0
    bne 1b

    ldr r2, [sp]
1:  .rept SIGMOTE_TINY_OR(1, 4)
    extend r4, r2, r3
    extend r5, r3, r2
    .endr
    until_schedule_ends

    ldr r0, [sp, #SCHEDULE]
    ldm r0, {r4-r11}
    mov r12, sp
    eor r3, r5, r6
1:  round r4, r5, r7, r8, r9, r10, r11, r2, r3
    round r11, r4, r6, r7, r8, r9, r10, r3, r2
    round r10, r11, r5, r6, r7, r8, r9, r2, r3
    round r9, r10, r4, r5, r6, r7, r8, r3, r2
    round r8, r9, r11, r4, r5, r6, r7, r2, r3
    round r7, r8, r10, r11, r4, r5, r6, r3, r2
    round r6, r7, r9, r10, r11, r4, r5, r2, r3
    round r5, r6, r8, r9, r10, r11, r4, r3, r2
    until_schedule_ends

    ldr r12, [sp, #SCHEDULE]
    feed_forward r4, r5, r6, r7
    feed_forward r8, r9, r10, r11

    /* The schedule would give the block away. */
    .irp word, r0, r1, r2, r3, r4, r5, r6, r7
    movs \word, #0
    .endr
    mov r12, sp
    .rept SCHEDULE / 32
    stm r12!, {r0-r7}
    .endr
    add sp, #SCHEDULE + 4
    pop {r4-r11, pc}
#endif

#if defined(__ELF__) && defined(__linux__)
    .section .note.GNU-stack, "", %progbits
#endif
