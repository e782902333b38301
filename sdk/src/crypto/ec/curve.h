/* A curve of prime order n over the field of p, and the leaf functions that a back end supplies.
 *
 * A field element x is held as x R mod p, fully reduced. R is 1 on secp256k1 and 2^256 on P-256.
 * Every back end uses that same form, so any leaf can be replaced alone and compared bit for bit.
 */
#ifndef SIGMOTE_CRYPTO_EC_CURVE_H
#define SIGMOTE_CRYPTO_EC_CURVE_H

#include "base/config.h"
#include "crypto/ec/invert.h"
#include <sigmote/ecdsa.h>

/* Each curve's table of multiples of the generator: 2, 13, 21 or 85 KiB. With UMAAL an addition is
 * so cheap beside a scan that 13 is as fast as 21. */
#ifndef SIGMOTE_CURVE_TABLE_KB
#define SIGMOTE_CURVE_TABLE_KB (SIGMOTE_TINY ? 2 : SIGMOTE_FAST ? 85 : SIGMOTE_ARM ? 13 : 21)
#endif

/* With caches, an entry should fill one line. */
#define TABLE_ALIGNMENT (SIGMOTE_LIMB_BITS == 64 ? 64 : 4)

typedef struct affine {
    num x, y;
} affine;

/* The point (x / z^2, y / z^3), or infinity where z is 0. */
typedef struct jacobian {
    num x, y, z;
} jacobian;

/* A scalar's 256 signs are read in `spacing` passes, `teeth` at a time; see comb.h. */
typedef struct comb {
    const affine *table;
    unsigned teeth, spacing;
} comb;

typedef struct curve_constants {
    modulus p, n;
    sigmote_curve_id id;
    bool a_is_zero; /* Otherwise it is -3. */
    num one, b;     /* As field elements */
    comb generator;
} curve_constants;

/* Adds `q` to `sum`. Gives z = 0 when the points are opposite, which is right, and x = z = 0 when
 * they are equal, which is wrong. `sum` must not be infinity. */
typedef void add_affine_function(const sigmote_curve *curve, jacobian *sum, const affine *q);

typedef void twice_function(const sigmote_curve *curve, jacobian *point);

/* table[index], negated under the mask, having read all `count` entries: a multiple of 4. */
typedef void lookup_function(const sigmote_curve *curve, affine *out, const affine *table,
                             unsigned count, limb index, limb negate);

/* The point (x / zz, y / zzz), where zz^3 = zzz^2. An addition takes one squaring less. */
typedef struct extended {
    num x, y, zz, zzz;
} extended;

/* Adds `q` to `sum`, and replaces it as a lookup in 32 entries would. The points must be neither
 * equal nor opposite. */
typedef void add_and_lookup_function(const affine table[32], extended *sum, affine *q, limb index,
                                     limb negate);

/* The sum of all the blocks of the generator's table but block 0, where it takes one pass. */
typedef void sum_blocks_function(const sigmote_curve *curve, extended *out, const num *signs);

struct sigmote_curve {
    const curve_constants *constants;
    const char *backend;
    const sigmote_curve *(*on)(sigmote_cpu cpu);
    void (*mul)(num *out, const num *a, const num *b); /* a b / R */
    void (*sqr)(num *out, const num *a);
    void (*add)(num *out, const num *a, const num *b);
    void (*sub)(num *out, const num *a, const num *b);
    add_affine_function *add_affine;
    twice_function *twice;
    lookup_function *lookup;
    invert_function *invert;
#if SIGMOTE_X86_64
    add_and_lookup_function *add_and_lookup; /* Or NULL */
    sum_blocks_function *sum_blocks;         /* Or NULL */
#endif
};

/* field.c. Loading takes a number below p into the field's form, and storing takes it out. */
void sigmote_field_load(const sigmote_curve *curve, num *out, const num *a);
void sigmote_field_store(const sigmote_curve *curve, num *out, const num *a);
void sigmote_field_negate(const sigmote_curve *curve, num *out, const num *a);
void sigmote_field_invert(const sigmote_curve *curve, num *out, const num *a);
/* A square root of `a` if it has one, and of -a otherwise. `out` may not be `a`. */
void sigmote_field_sqrt(const sigmote_curve *curve, num *out, const num *a);

/* point.c */
add_affine_function sigmote_point_add_affine;
twice_function sigmote_point_double;
lookup_function sigmote_point_lookup;
/* Right for equal points too. `sum` must not be infinity. */
void sigmote_point_add_complete(const sigmote_curve *curve, jacobian *sum, const affine *q);
void sigmote_point_from_affine(const sigmote_curve *curve, jacobian *out, const affine *point);
void sigmote_point_to_affine(const sigmote_curve *curve, affine *out, const jacobian *point);
/* The same for a caller that has 1/z already. */
void sigmote_point_scale(const sigmote_curve *curve, affine *out, const num *x, const num *y,
                         const num *z_inverse);

/* multiply.c. `k` is from 1 to n - 1, so the product is never infinity. */
void sigmote_multiply_generator(const sigmote_curve *curve, jacobian *out, const num *k);
void sigmote_multiply(const sigmote_curve *curve, jacobian *out, const affine *point, const num *k);

/* sec1.c. Those that return bool give false when there is no such point. */
bool sigmote_point_from_x_var(const sigmote_curve *curve, affine *out, const num *x, bool odd);
bool sigmote_point_parse_var(const sigmote_curve *curve, affine *out, const uint8_t *in,
                             size_t size);
void sigmote_point_store(const sigmote_curve *curve, uint8_t out[65], const affine *point);

#endif
