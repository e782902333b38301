/* Picks one entry of a table into ymm0 and ymm1, reading all of them. Uses ymm2 to ymm6. */

.macro START_SCAN index
    vmovd   \index, %xmm2
    vpbroadcastd %xmm2, %ymm2
    vpxor   %xmm0, %xmm0, %xmm0
    vpxor   %xmm1, %xmm1, %xmm1
    vpxor   %xmm3, %xmm3, %xmm3
    vpcmpeqd %ymm4, %ymm4, %ymm4
.endm

/* Keeps the entry at which ymm2 has counted down to zero, and moves `table` on. */
.macro SCAN_FOUR table
    .irp offset, 0, 64, 128, 192
    vpcmpeqd %ymm2, %ymm3, %ymm5
    vpaddd  %ymm4, %ymm2, %ymm2
    vpand   \offset(\table), %ymm5, %ymm6
    vpand   \offset+32(\table), %ymm5, %ymm5
    vpor    %ymm6, %ymm0, %ymm0
    vpor    %ymm5, %ymm1, %ymm1
    .endr
    add     $256, \table
.endm
