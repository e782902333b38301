#include "base/tiny.h"
#include "support/check.h"

static void moves_overlap_either_way(void) {
    char text[] = "abcdef";
    sigmote_move_slowly(text, text + 1, 4);
    CHECK(strcmp(text, "bcdeef") == 0);
    sigmote_move_slowly(text + 2, text, 4);
    CHECK(strcmp(text, "bcbcde") == 0);
}

int main(void) {
    moves_overlap_either_way();
    CHECK(divide_signed(-19, 10) == -1 && divide_signed(INT64_MIN, 1) == INT64_MIN);
    static const uint32_t divisors[] = {1, 3, 1000, 1000000, 1000000000, 0x7fffffff, 0x80000000};
    for (size_t i = 0; i < sizeof divisors / sizeof *divisors; i++) {
        uint64_t divisor = divisors[i], mixed = 1;
        for (unsigned turn = 0; turn < 1000; turn++) {
            mixed = mixed * 6364136223846793005U + 1442695040888963407U;
            uint64_t numbers[] = {turn, UINT64_MAX - turn, mixed >> turn % 64, turn * divisor,
                                  turn * divisor - 1};
            for (size_t j = 0; j < sizeof numbers / sizeof *numbers; j++) {
                CHECK(sigmote_divide_slowly(numbers[j], divisors[i]) == numbers[j] / divisor);
            }
        }
    }
}
