/* The sum of two products of public numbers, for verification and recovery. */
#include "crypto/ec/var.h"
#include "crypto/ec/x86_64/adx.h"

#if SIGMOTE_TINY
const sigmote_curve *sigmote_curve_var(sigmote_curve *room, const sigmote_curve *curve) {
    (void)room;
    return curve;
}

/* On the signer's multiplications, which keeps a firmware small. */
void sigmote_combine_var(const sigmote_curve *curve, jacobian *out, const num *a,
                         const affine *point, const num *b) {
    sigmote_multiply(curve, out, point, b);
    if (!sigmote_num_is_zero(a)) {
        jacobian product;
        affine term;
        sigmote_multiply_generator(curve, &product, a);
        sigmote_point_to_affine(curve, &term, &product);
        sigmote_point_add_complete(curve, out, &term);
    }
}
#else
/* Each is defined beside its curve. A weak reference draws nothing from an archive, so a firmware
 * gets the tables only of the curves that it names. */
#if defined(__GNUC__) && defined(__ELF__)
__attribute__((weak, visibility("hidden")))
#endif
extern const var_tables sigmote_secp256k1_var_tables,
    sigmote_p256_var_tables;

enum { WINDOW = 5, MULTIPLES = 1 << (WINDOW - 2) };

/* A half of a split scalar is between -2^HALF_BITS and 2^HALF_BITS. */
enum { HALF_BITS = 129 };

static const var_tables *tables_of(const sigmote_curve *curve) {
    return curve->constants->id == SIGMOTE_P256 ? &sigmote_p256_var_tables
                                                : &sigmote_secp256k1_var_tables;
}

const sigmote_curve *sigmote_curve_var(sigmote_curve *room, const sigmote_curve *curve) {
#if SIGMOTE_EC_ADX
    if (curve->add_and_lookup == NULL) { /* It is not the back end for ADX. */
        return curve;
    }
#endif
    const var_leaves *leaves = &tables_of(curve)->leaves;
    if (leaves->mul == NULL) {
        return curve;
    }
    *room = *curve;
    room->mul = leaves->mul;
    room->sqr = leaves->sqr;
    room->add = leaves->add;
    room->sub = leaves->sub;
    room->add_affine = leaves->add_affine;
    room->twice = leaves->twice;
    return room;
}

/* A scalar, read from the top as odd signed digits with runs of zeros between them. */
typedef struct reader {
    limb bits[LIMBS + 2]; /* The scalar, between two limbs of zeros */
    int window;
    int unread;    /* The highest bit that no digit has taken in */
    int digit, at; /* The next term is digit 2^at. There is none if `at` is negative. */
} reader;

/* By Booth's rule a number is the sum of (bit i-1 less bit i) 2^i. A digit is a window of those
 * terms, from one that is not zero. On average there is one for each `window` + 1 bits. */
static void advance(reader *in) {
    const int window = in->window;
    for (int top = in->unread; top >= 0; top--) {
        unsigned from = (unsigned)(top - window + LIMB_BITS), shift = from % LIMB_BITS;
        const limb *here = in->bits + from / LIMB_BITS;
        int bits = (int)((here[0] >> shift | here[1] << 1 << (LIMB_BITS - 1 - shift)) &
                         (((limb)2 << window) - 1));
        int digit = (bits + 1) / 2 - (bits & 1 << window);
        if ((bits ^ bits << 1) >> window & 1) {
            int zeros = trailing_zeros_var((limb)digit);
            in->digit = digit >> zeros;
            in->at = top - window + 1 + zeros;
            in->unread = top - window;
            return;
        }
    }
    in->at = -1;
}

/* Bit `sign` of `k` is its sign, as in two's complement. */
static void start(reader *in, const num *k, int sign, int window) {
    in->bits[0] = in->bits[LIMBS + 1] = 0;
    memcpy(in->bits + 1, k, sizeof *k);
    in->window = window;
    in->unread = sign;
    advance(in);
}

/* a b / 2^384, rounded, for a product that leaves room to round. */
static void top_of_product(num *out, const num *a, const num *b) {
    limb product[2 * LIMBS];
    sigmote_num_mul(product, a, b);
    limb carry = product[3 * LIMBS / 2 - 1] >> (LIMB_BITS - 1);
    for (size_t i = 0; i < LIMBS / 2; i++) {
        out->v[i] = add_carry(product[3 * LIMBS / 2 + i], 0, &carry);
        out->v[LIMBS / 2 + i] = 0;
    }
}

/* Adds a b to `sum`, as far as its sign if it is half a scalar. */
static void add_product(num *sum, const num *a, const num *b) {
    enum { USED = HALF_BITS / LIMB_BITS + 1 };
    for (size_t i = 0; i < LIMBS / 2; i++) { /* `a` has 128 bits. */
        limb carry = 0;
        for (size_t j = i; j < USED; j++) {
            sum->v[j] = multiply_add(a->v[i], b->v[j - i], sum->v[j], &carry);
        }
    }
}

/* Finds short k1 and k2 with k = k1 + k2 lambda, as (k, 0) less the nearest point of the lattice:
 * Gallant, Lambert and Vanstone, "Faster point multiplication on elliptic curves with efficient
 * endomorphisms", 2001. */
static void start_halves(reader halves[2], const endomorphism *split, const num *k, int window) {
    num c1, c2, first = *k, second = {{0}};
    top_of_product(&c1, k, &split->g1);
    top_of_product(&c2, k, &split->g2);
    add_product(&first, &c1, &split->first[0]);
    add_product(&first, &c2, &split->first[1]);
    add_product(&second, &c1, &split->second[0]);
    add_product(&second, &c2, &split->second[1]);
    start(&halves[0], &first, HALF_BITS, window);
    start(&halves[1], &second, HALF_BITS, window);
}

/* For two points with one z: `sum` is their sum, and `step` is brought to its z, which is `ratio`
 * times the old one. Meloni, "New point addition formulae for ECC applications", 2007. */
static void add_at_one_z(const sigmote_curve *curve, affine *sum, num *ratio, affine *step,
                         const affine *point) {
    num rise, far, t;
    curve->sub(ratio, &point->x, &step->x);
    curve->sub(&rise, &point->y, &step->y);
    curve->sqr(&t, ratio);
    curve->mul(&step->x, &step->x, &t);
    curve->mul(&far, &point->x, &t);
    curve->sqr(&sum->x, &rise);
    curve->sub(&t, &far, &step->x);
    curve->mul(&step->y, &step->y, &t);
    curve->sub(&sum->x, &sum->x, &step->x);
    curve->sub(&sum->x, &sum->x, &far);
    curve->sub(&t, &step->x, &sum->x);
    curve->mul(&t, &t, &rise);
    curve->sub(&sum->y, &t, &step->y);
}

/* The odd multiples of a point, all with one z. Where a is 0 the formulas work as well on the curve
 * that is scaled until they are affine, which spares an inversion. Elsewhere z is 1. */
typedef struct multiples {
    affine of[MULTIPLES];
    num z;
    num spare[MULTIPLES]; /* Ratios of z at first, and then beta x */
} multiples;

static void find_multiples(const sigmote_curve *curve, multiples *out, const affine *point) {
    jacobian twice;
    sigmote_point_from_affine(curve, &twice, point);
    curve->twice(curve, &twice);
    affine step = {twice.x, twice.y};
    sigmote_point_scale(curve, &out->of[0], &point->x, &point->y, &twice.z);
    out->spare[0] = twice.z;
    for (size_t i = 1; i < MULTIPLES; i++) {
        add_at_one_z(curve, &out->of[i], &out->spare[i], &step, &out->of[i - 1]);
    }
    size_t left = MULTIPLES - 1;
    out->z = out->spare[left];
    if (!curve->constants->a_is_zero) {
        for (size_t i = 0; i < left; i++) {
            curve->mul(&out->z, &out->z, &out->spare[i]);
        }
        sigmote_field_invert_var(curve, &out->z, &out->z);
        left++;
    }
    while (left-- > 0) {
        sigmote_point_scale(curve, &out->of[left], &out->of[left].x, &out->of[left].y, &out->z);
        curve->mul(&out->z, &out->z, &out->spare[left]);
    }
}

static bool is_zero_var(const num *a) {
    return a->v[0] == 0 && sigmote_num_is_zero(a);
}

/* Right for any `sum`: infinity, the same point, or its opposite. */
static void add_var(const sigmote_curve *curve, jacobian *sum, const affine *term) {
    if (is_zero_var(&sum->z)) {
        sigmote_point_from_affine(curve, sum, term);
        return;
    }
    curve->add_affine(curve, sum, term);
    if (is_zero_var(&sum->z) && is_zero_var(&sum->x)) {
        sigmote_point_from_affine(curve, sum, term);
        curve->twice(curve, sum);
    }
}

/* The scalars that share the doublings. The second of each pair is the factor of lambda. */
enum { OF_POINT = 0, OF_GENERATOR = 2, READERS = 4 };

typedef struct terms {
    const var_tables *tables;
    multiples point;
    num x_scale[2], y_scale; /* They take the generator's multiples to the scaled curve. */
    reader readers[READERS];
} terms;

static void prepare(const sigmote_curve *curve, terms *all, const num *a, const affine *point,
                    const num *b) {
    all->tables = tables_of(curve);
    const endomorphism *split = all->tables->split;
    find_multiples(curve, &all->point, point);
    if (split == NULL) {
        start(&all->readers[OF_POINT], b, 256, WINDOW);
        start(&all->readers[OF_GENERATOR], a, 256, GENERATOR_WINDOW);
        all->readers[OF_POINT + 1].at = all->readers[OF_GENERATOR + 1].at = -1;
        return;
    }
    start_halves(&all->readers[OF_POINT], split, b, WINDOW);
    start_halves(&all->readers[OF_GENERATOR], split, a, GENERATOR_WINDOW);
    for (size_t i = 0; i < MULTIPLES; i++) {
        curve->mul(&all->point.spare[i], &all->point.of[i].x, &split->beta);
    }
    curve->sqr(&all->x_scale[0], &all->point.z);
    curve->mul(&all->x_scale[1], &all->x_scale[0], &split->beta);
    curve->mul(&all->y_scale, &all->x_scale[0], &all->point.z);
}

static void add_term(const sigmote_curve *curve, jacobian *sum, const terms *all, size_t which) {
    int digit = all->readers[which].digit;
    size_t index = (size_t)(digit < 0 ? -digit : digit) / 2;
    const affine *entry = (which < OF_GENERATOR ? all->point.of : all->tables->generator) + index;
    const num *y = &entry->y;
    affine term;
    if (which >= OF_GENERATOR && all->tables->split != NULL) {
        curve->mul(&term.x, &entry->x, &all->x_scale[which - OF_GENERATOR]);
        curve->mul(&term.y, y, &all->y_scale);
        y = &term.y;
    } else {
        term.x = which == OF_POINT + 1 ? all->point.spare[index] : entry->x;
    }
    if (digit < 0) {
        static const num zero;
        curve->sub(&term.y, &zero, y);
    } else {
        term.y = *y;
    }
    add_var(curve, sum, &term);
}

/* Straus's method: one run of doublings serves all the scalars. */
void sigmote_combine_var(const sigmote_curve *curve, jacobian *out, const num *a,
                         const affine *point, const num *b) {
    terms all;
    prepare(curve, &all, a, point, b);
    *out = (jacobian){0};
    for (int place = -1;;) {
        size_t next = 0;
        for (size_t i = 1; i < READERS; i++) {
            next = all.readers[i].at > all.readers[next].at ? i : next;
        }
        int at = all.readers[next].at;
        for (; place > at && place > 0; place--) {
            curve->twice(curve, out);
        }
        if (at < 0) {
            break;
        }
        place = at;
        add_term(curve, out, &all, next);
        advance(&all.readers[next]);
    }
    if (all.tables->split != NULL) {
        curve->mul(&out->z, &out->z, &all.point.z);
    }
}
#endif
