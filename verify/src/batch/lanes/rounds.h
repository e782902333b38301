/* Rounds of affine additions that share one inversion, by Montgomery's trick. Each addition then
 * takes six products, not eleven. A *group* is LANES signatures, one in each lane. */

enum {
    SLOTS = 264,        /* The most vector additions in a round. A table has up to 260 powers. */
    WORTH_A_ROUND = 11, /* Fewer save less than the inversion costs. */
    GROUPS = CHUNK / LANES,
    MOST_TERMS = 2 * 256 / NARROWEST,
    LADDER_WIDTH = 5, /* For keys without a table */
    LADDER_ENTRIES = 1 << (LADDER_WIDTH - 1)
};

typedef struct workspace {
    point sums[SLOTS];
    fe run[SLOTS], rise[SLOTS];
    each_lane terms[MOST_TERMS * GROUPS];
    each_lane exceptional[GROUPS]; /* Masks */
    record powers[LADDER_WIDTH * CHUNK], ladders[LADDER_ENTRIES * CHUNK];
} workspace;

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t groups_of(size_t count) {
    return (count + LANES - 1) / LANES;
}

/* What a lane of a group works on. Spare lanes repeat the last. */
static inline size_t index_at(size_t group, int lane, size_t count) {
    return smaller(group * LANES + (size_t)lane, count - 1);
}

/* Sets each `rise` to the inverse of its `run`, which is reduced and not zero. */
FUNCTION void invert_runs(const field *f, workspace *w, size_t count) {
    fe product = w->run[0];
    for (size_t i = 1; i < count; i++) {
        w->rise[i] = product;
        fe_mul(f, &product, &product, &w->run[i]);
    }
    (void)invert_lanes(f, &product);
    for (size_t i = count - 1; i > 0; i--) {
        fe_mul(f, &w->rise[i], &w->rise[i], &product);
        fe_mul(f, &product, &product, &w->run[i]);
    }
    w->rise[0] = product;
}

/* Loads the terms in turn. Their entries are seldom in the cache, so it asks for them early. */
FUNCTION void load_next_term(const field *f, point *out, const each_lane *terms, size_t i,
                             size_t count) {
    enum { AHEAD = 5 };
    for (size_t next = i ? i + AHEAD : 1; next <= i + AHEAD && next < count; next++) {
        prefetch(&terms[next]);
    }
    load_term(f, out, &terms[i]);
}

/* Slot i belongs to group i % groups, and has terms[i] added to it, or else points[i]. */
typedef struct additions {
    size_t count, groups;
    const each_lane *terms;
    const point *points;
} additions;

/* Sets each slot's `run`, and its `rise` times the runs before it. `product` gets all the runs. */
FUNCTION void gather_slopes(const curve_lanes *c, workspace *w, fe *product, const additions *round,
                            bool mend) {
    const field *f = &c->p;
    *product = c->one;
    for (size_t i = 0; i < round->count; i++) {
        point loaded;
        const point *q = round->terms ? &loaded : &round->points[i];
        if (round->terms) {
            load_next_term(f, &loaded, round->terms, i, round->count);
        }
        fe_sub(f, &w->run[i], &q->x, &w->sums[i].x);
        fe_sub(f, &loaded.y, &q->y, &w->sums[i].y);
        if (mend) {
            fe_mul(f, &loaded.x, &w->run[i], &c->one);
            lanes zero = fe_where_zero(f, &loaded.x);
            fe_copy_where(&w->run[i], &c->one, zero);
            w->exceptional[i % round->groups].all |= zero;
        }
        fe_mul(f, &w->rise[i], &loaded.y, product);
        fe_mul(f, product, product, &w->run[i]);
    }
}

FUNCTION void add_round(const curve_lanes *c, workspace *w, const additions *round) {
    const field *f = &c->p;
    fe inverse, t, slopes[2];
    /* One zero would spoil every slope. It is rare, so look for it only once that has happened. */
    for (bool mend = false;; mend = true) {
        gather_slopes(c, w, &inverse, round, mend);
        if (invert_lanes(f, &inverse)) {
            break;
        }
    }
    fe_mul(f, &slopes[(round->count - 1) % 2], &w->rise[round->count - 1], &inverse);
    for (size_t i = round->count; i-- > 0;) {
        point *sum = &w->sums[i];
        const fe *slope = &slopes[i % 2];
        fe x;
        fe_sum(&t, &w->run[i], &sum->x, 1);
        f->sqr(f, &x, slope, &t);
        if (i > 0) {
            fe_mul(f, &inverse, &inverse, &w->run[i]);
        }
        fe_sub(f, &t, &sum->x, &x);
        f->mul(f, &sum->y, slope, &t, &sum->y);
        if (i > 0) {
            fe_mul(f, &slopes[(i - 1) % 2], &w->rise[i - 1], &inverse);
        }
        for (int j = 0; j < PLACES; j++) {
            sum->x.v[j] = x.v[j];
        }
    }
}

/* What is left of each group's sum: its first `sums` slots, and its terms from `next` to `end`. */
typedef struct leftover {
    size_t groups, sums, next, end;
} leftover;

/* Adds up the terms for as long as rounds pay. Term i of a group is at i * groups + group. Each
 * group has as many running sums as fill a round; when the terms are used up, those are paired. */
FUNCTION leftover add_terms(const curve_lanes *c, workspace *w, size_t groups, size_t count) {
    size_t sums = smaller(count / 2, SLOTS / groups), next = sums;
    for (size_t i = 0; i < sums * groups; i++) {
        load_next_term(&c->p, &w->sums[i], w->terms, i, sums * groups);
    }
    memset(w->exceptional, 0, groups * sizeof *w->exceptional);
    for (size_t step; (step = smaller(sums, count - next)) * groups >= WORTH_A_ROUND;) {
        add_round(c, w, &(additions){step * groups, groups, &w->terms[next * groups], NULL});
        next += step;
    }
    for (size_t step; (step = sums / 2) * groups >= WORTH_A_ROUND;) {
        sums -= step;
        add_round(c, w, &(additions){step * groups, groups, NULL, &w->sums[sums * groups]});
    }
    return (leftover){groups, sums, next, count};
}

/* Adds what is left of one group, but for its first `taken` slots. */
FUNCTION void add_leftover(const field *f, const workspace *w, projective *sum,
                           const leftover *left, size_t group, size_t taken) {
    for (size_t i = taken; i < left->sums; i++) {
        add_point(f, sum, &w->sums[i * left->groups + group]);
    }
    for (size_t i = left->next; i < left->end; i++) {
        point q;
        load_term(f, &q, &w->terms[i * left->groups + group]);
        add_point(f, sum, &q);
    }
}
