#include <sigmote/audit.h>
#include <stdbool.h>

/* A double cannot tell all values of 18 digits apart. */
static bool is_below(const sigmote_audit_point *a, const sigmote_audit_point *b) {
    return a->exponent == b->exponent ? a->mantissa < b->mantissa : a->value < b->value;
}

static double scaled(double value, int exponent) {
    double power = 1, square = 10;
    for (int bits = exponent < 0 ? -exponent : exponent; bits; bits >>= 1) {
        power *= bits & 1 ? square : 1;
        square *= square;
    }
    return exponent < 0 ? value / power : value * power;
}

void sigmote_audit_widen(sigmote_audit_point *points, size_t rows, const int64_t *buckets,
                         const int64_t *places, const sigmote_audit_numbers *numbers) {
    for (size_t row = 0; row < rows; row++) {
        if (!numbers->present[row] || buckets[row] < 0) {
            continue;
        }
        int64_t mantissa = numbers->mantissas[row];
        int8_t exponent = numbers->exponents[row];
        sigmote_audit_point point = {scaled((double)mantissa, exponent), mantissa, exponent,
                                     places[row], true};
        sigmote_audit_point *low = points + buckets[row] * 2, *high = low + 1;
        if (!low->present || is_below(&point, low)) {
            *low = point;
        }
        if (!high->present || is_below(high, &point)) {
            *high = point;
        }
    }
}
