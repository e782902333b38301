/* A curve's `var_tables`. Its file includes this after backends.inc, having defined SPLIT. */
#if !SIGMOTE_TINY
#if SIGMOTE_ARM
#define VAR_LEAF(name) LEAF(name##_umaal_var)
#elif SIGMOTE_EC_ADX
#define VAR_LEAF(name) LEAF(name##_adx_var)
#endif

#ifdef VAR_LEAF
void VAR_LEAF(mul)(num *out, const num *a, const num *b);
void VAR_LEAF(sqr)(num *out, const num *a);
void VAR_LEAF(add)(num *out, const num *a, const num *b);
void VAR_LEAF(sub)(num *out, const num *a, const num *b);
add_affine_function VAR_LEAF(add_affine);
twice_function VAR_LEAF(twice);
#endif

const var_tables LEAF(var_tables) = {
    .generator = odd_multiples,
    .split = SPLIT,
#ifdef VAR_LEAF
    .leaves = {VAR_LEAF(mul), VAR_LEAF(sqr), VAR_LEAF(add), VAR_LEAF(sub), VAR_LEAF(add_affine),
               VAR_LEAF(twice)},
#endif
};
#endif
