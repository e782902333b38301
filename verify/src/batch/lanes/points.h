/* Points in lanes, and the additions that need no inversion. These are wrong for equal or opposite
 * points, but then give z = 0, and no later step makes z anything else. */

typedef struct point {
    fe x, y;
} point;

/* The point (x / z^2, y / z^3). All three are reduced. */
typedef struct projective {
    point at;
    fe z;
} projective;

/* A *term* is the address of a table's entry, with bit 0 set where it is to be negated. */
FUNCTION void load_term(const field *f, point *out, const each_lane *term) {
    lanes words[8];
    fe y;
    load_words(words, term);
    from_words(&out->x, words);
    from_words(&y, words + 4);
    fe_negate_where(f, &out->y, &y, where_odd(term->all));
}

FUNCTION void store_point(const field *f, const each_lane *addresses, const point *p) {
    lanes words[8];
    fe_pack(f, words, &p->x);
    fe_pack(f, words + 4, &p->y);
    store_words(addresses, words);
}

/* From two numbers in the SDK's form. */
FUNCTION void load_sdk_point(const curve_lanes *c, point *out, const each_lane *addresses) {
    load_term(&c->p, out, addresses);
    fe_mul(&c->p, &out->x, &out->x, &c->from_sdk);
    fe_mul(&c->p, &out->y, &out->y, &c->from_sdk);
}

FUNCTION void start_at(const curve_lanes *c, projective *out, const point *p) {
    out->at.x = p->x;
    fe_carry(&out->at.y, &p->y); /* It may be negated. */
    out->z = c->one;
}

/* Here and below, products that do not wait for each other stand side by side. */
FUNCTION void double_point(const curve_lanes *c, projective *p) {
    const field *f = &c->p;
    fe *x = &p->at.x, *y = &p->at.y;
    fe slope, yy, xyy, t, u;
    if (c->sdk->constants->a_is_zero) {
        fe_sqr(f, &slope, x);
        fe_sqr(f, &yy, y);
    } else {
        fe_sqr(f, &u, &p->z);
        fe_sqr(f, &yy, y);
        fe_add(&t, x, &u);
        fe_sub(f, &u, x, &u);
        fe_mul(f, &slope, &t, &u);
    }
    fe_add(&t, &yy, &yy);
    fe_mul(f, &xyy, x, &t); /* 2 x y^2 */
    fe_sum(&t, &slope, &slope, 1);
    fe_carry(&slope, &t); /* 3 x^2 + a z^4 */
    fe_sqr(f, &yy, &yy);

    fe_shift(&t, &xyy, 2);
    f->sqr(f, x, &slope, &t);
    fe_add(&t, y, y);
    fe_mul(f, &p->z, &p->z, &t);

    fe_shift(&t, &xyy, 1);
    fe_sub(f, &t, &t, x);
    fe_shift(&u, &yy, 3);
    f->mul(f, y, &slope, &t, &u);
}

FUNCTION void add_point(const field *f, projective *sum, const point *q) {
    fe *x = &sum->at.x, *y = &sum->at.y;
    fe run, rise, square, cube, t;
    fe_sqr(f, &square, &sum->z);
    fe_mul(f, &t, &q->y, &sum->z);
    fe_mul(f, &run, &q->x, &square);
    fe_mul(f, &rise, &t, &square);
    fe_sub(f, &run, &run, x);
    fe_sub(f, &rise, &rise, y);

    fe_sqr(f, &square, &run);
    fe_mul(f, &sum->z, &sum->z, &run);
    fe_mul(f, &cube, &square, &run);
    fe_mul(f, &square, &square, x);

    fe_sum(&t, &cube, &square, 1);
    f->sqr(f, x, &rise, &t);
    fe_mul(f, &cube, &cube, y);
    fe_sub(f, &t, &square, x);
    f->mul(f, y, &rise, &t, &cube);
}

/* (x z^2, y z^3) */
FUNCTION void scale_point(const field *f, point *p, const fe *z) {
    fe square;
    fe_sqr(f, &square, z);
    fe_mul(f, &p->y, &p->y, z);
    fe_mul(f, &p->x, &p->x, &square);
    fe_mul(f, &p->y, &p->y, &square);
}

/* On the curve that is scaled by its z, the other point is affine. */
FUNCTION void add_projective(const field *f, projective *sum, const projective *other) {
    scale_point(f, &sum->at, &other->z);
    add_point(f, sum, &other->at);
    fe_mul(f, &sum->z, &sum->z, &other->z);
}

/* Every lane becomes the sum of all. */
FUNCTION void add_across_lanes(const field *f, projective *sum) {
    for (int distance = 1; distance < LANES; distance *= 2) {
        projective other;
        fe_swap_lanes(&other.at.x, &sum->at.x, distance);
        fe_swap_lanes(&other.at.y, &sum->at.y, distance);
        fe_swap_lanes(&other.z, &sum->z, distance);
        add_projective(f, sum, &other);
    }
}
