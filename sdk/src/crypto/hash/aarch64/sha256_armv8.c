/* SHA-256 on Armv8's SHA-2 instructions. They are named in assembly, which every compiler takes in
 * a build for a core that may lack them. */
#include "base/config.h"
#include "crypto/hash/sha256.h"

#if SIGMOTE_AARCH64
#include "crypto/hash/bits.h"
#include <arm_neon.h>

#define SHA2 ".arch_extension sha2\n"

void sigmote_sha256_blocks_armv8(uint32_t state[8], const uint8_t *data, size_t count) {
    uint32x4_t abcd = vld1q_u32(state), efgh = vld1q_u32(state + 4);
    for (; count > 0; count--, data += 64) {
        const uint32x4_t first_abcd = abcd, first_efgh = efgh;
        uint32x4_t w[4];
        UNROLLED for (size_t i = 0; i < 16; i++) {
            if (i < 4) {
                w[i] = vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(data + 16 * i)));
            } else {
                __asm__ volatile(SHA2 "sha256su0 %0.4s, %1.4s\n sha256su1 %0.4s, %2.4s, %3.4s"
                                 : "+&w"(w[i % 4])
                                 : "w"(w[(i + 1) % 4]), "w"(w[(i + 2) % 4]), "w"(w[(i + 3) % 4]));
            }
            uint32x4_t sum = vaddq_u32(w[i % 4], vld1q_u32(sigmote_sha256_constants + 4 * i));
            const uint32x4_t before = abcd;
            __asm__ volatile(SHA2 "sha256h %q0, %q1, %2.4s" : "+w"(abcd) : "w"(efgh), "w"(sum));
            __asm__ volatile(SHA2 "sha256h2 %q0, %q1, %2.4s" : "+w"(efgh) : "w"(before), "w"(sum));
        }
        abcd = vaddq_u32(abcd, first_abcd);
        efgh = vaddq_u32(efgh, first_efgh);
    }
    vst1q_u32(state, abcd);
    vst1q_u32(state + 4, efgh);
}
#endif
