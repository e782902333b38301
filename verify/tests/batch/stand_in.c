#include "stand_in.h"
#include "support/check.h"

bool stand_in_is_faulty;

__attribute__((no_sanitize("address", "undefined"))) static uint64_t
largest_limb(const int64_t *limbs, int lane_count, int radix) {
    uint64_t largest = 0;
    for (int i = 0; i < (256 / radix + 1) * lane_count; i++) {
        uint64_t size = radix == 29 && limbs[i] < 0 ? 0 - (uint64_t)limbs[i] : (uint64_t)limbs[i];
        largest = size > largest ? size : largest;
    }
    return largest;
}

void check_factors(const void *a, const void *b, int lane_count, int radix) {
    uint64_t of_a = largest_limb(a, lane_count, radix), of_b = largest_limb(b, lane_count, radix);
    if (radix == 52) {
        CHECK((of_a | of_b) >> 52 == 0 || stand_in_is_faulty);
    } else {
        CHECK((of_a | of_b) >> 31 == 0 && of_a * of_b <= (uint64_t)3 << 58);
    }
}
