/* The arithmetic under the back ends. */
#include "stand_in.h"

#define sigmote_verify_portable another_portable
#include "batch/portable.c" /* NOLINT(bugprone-suspicious-include) */

#define CHECK_FIELDS check_portable_fields
#include "field_checks.h"

static void check_inverse(const modulus *m, const num *a) {
    num inverse = *a, product;
    sigmote_invert_var(m, &inverse);
    sigmote_mod_mul(m, &product, a, &inverse);
    CHECK(sigmote_num_is_below(&inverse, &m->value));
    CHECK_BYTES(&product, &(num){{1}}, sizeof product);
}

/* Powers of two give the longest runs of halvings. */
static void check_inversion(const modulus *given) {
    const modulus copy = for_mod_mul(given), *m = &copy;
    uint64_t seed = 1;
    num power = {{1}}, a;
    for (int i = 0; i < 600; i++) {
        check_inverse(m, &power);
        sigmote_mod_sub(m, &a, &(num){{0}}, &power);
        check_inverse(m, &a);
        random_fill(&seed, (uint8_t *)&a, sizeof a);
        sigmote_mod_reduce_once(m, &a, &a, 0);
        check_inverse(m, &a);
        sigmote_mod_add(m, &power, &power, &power);
    }
}

int main(void) {
    check_portable_fields();
    check_avx2_fields();
    check_avx512_fields();
    check_ifma_fields();
    const sigmote_curve *curves[] = {sigmote_p256(), sigmote_secp256k1()};
    for (int i = 0; i < 2; i++) {
        check_inversion(&curves[i]->constants->p);
        check_inversion(&curves[i]->constants->n);
    }
    return 0;
}
