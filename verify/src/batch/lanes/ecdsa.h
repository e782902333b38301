/* Verification: whether the x of (digest G + r Q) / s is r. */

#define MEMBERS(jobs, count, group, member) members(jobs, count, group, offsetof(job, member))

/* The addresses of one record of each job in a group. */
FUNCTION each_lane members(job *const *jobs, size_t count, size_t group, size_t offset) {
    each_lane addresses;
    for (int lane = 0; lane < LANES; lane++) {
        addresses.of[lane] = (uintptr_t)jobs[index_at(group, lane, count)] + offset;
    }
    return addresses;
}

/* u or n - u, whichever is odd, in the form that `pick_terms` takes. */
FUNCTION void pack_scalar(const field *n, lanes words[4], const fe *u) {
    fe odd, negated;
    fe_pack(n, words, u);
    lanes even = where_odd(~words[0]);
    from_words(&odd, words);
    for (int i = 0; i < PLACES; i++) {
        negated.v[i] = n->m.v[i] - odd.v[i];
    }
    fe_carry(&negated, &negated);
    fe_copy_where(&odd, &negated, even);
    to_words(words, &odd);
    words[0] ^= ~even & 1;
}

FUNCTION void divide(const void *constants, void *scratch, job *const *jobs, size_t count) {
    const field *n = &((const curve_lanes *)constants)->n;
    workspace *w = scratch;
    lanes words[8];
    for (size_t group = 0; group < groups_of(count); group++) {
        each_lane at = MEMBERS(jobs, count, group, signature);
        load_words(words, &at);
        from_words(&w->sums[group].x, words);
        from_words(&w->run[group], words + 4);
    }
    invert_runs(n, w, groups_of(count));
    for (size_t group = 0; group < groups_of(count); group++) {
        each_lane at = MEMBERS(jobs, count, group, scalars);
        fe of_generator, of_key;
        load_words(words, &at);
        from_words(&of_generator, words);
        fe_mul(n, &of_generator, &of_generator, &w->rise[group]);
        fe_mul(n, &of_key, &w->sums[group].x, &w->rise[group]);
        pack_scalar(n, words, &of_generator);
        pack_scalar(n, words + 4, &of_key);
        store_words(&at, words);
    }
}

/* Sets each lane to the lowest bit of its affine y. False if any is at infinity. */
FUNCTION bool find_parities(const field *f, each_lane *parities, const projective *sum) {
    fe y, inverse, plain_one;
    lanes words[4];
    fe_sqr(f, &inverse, &sum->z);
    fe_mul(f, &inverse, &inverse, &sum->z);
    if (!invert_lanes(f, &inverse)) {
        return false;
    }
    fe_splat(&plain_one, &(num){{1}});
    fe_mul(f, &y, &sum->at.y, &inverse);
    fe_mul(f, &y, &y, &plain_one);
    fe_pack(f, words, &y);
    parities->all = words[0] & 1;
    return true;
}

/* Compares x with r z^2, which needs no inversion. `exceptional` is a mask. */
FUNCTION void conclude(const curve_lanes *c, job *const *jobs, size_t count, size_t group,
                       const projective *sum, const each_lane *exceptional) {
    const field *f = &c->p;
    each_lane at = MEMBERS(jobs, count, group, signature);
    lanes words[8];
    fe r, square;
    load_words(words, &at);
    from_words(&r, words);
    fe_mul(f, &r, &r, &c->from_plain);
    fe_sqr(f, &square, &sum->z);
    f->mul(f, &r, &r, &square, &sum->at.x);
    each_lane unknown = {exceptional->all | fe_where_zero(f, &square)};
    each_lane equal = {fe_where_zero(f, &r)};
    each_lane parities = {splat(ANY_PARITY)};
    /* Either all jobs of a call ask for a parity, or none. */
    if (jobs[0]->parity != ANY_PARITY && !find_parities(f, &parities, sum)) {
        unknown.all = splat(UINT64_MAX);
    }
    for (size_t lane = 0; lane < LANES && group * LANES + lane < count; lane++) {
        job *j = jobs[group * LANES + lane];
        outcome known = equal.of[lane] && parities.of[lane] == j->parity ? VALID : INVALID;
        j->outcome = unknown.of[lane] ? EXCEPTIONAL : known;
    }
}

/* Lists each group's terms: its keys' if they have tables, then the generator's. Gives how many. */
FUNCTION size_t list_terms(workspace *w, job *const *jobs, size_t count,
                           const point_table *generator) {
    size_t groups = groups_of(count);
    unsigned width = jobs[0]->table ? jobs[0]->table->width : 0;
    size_t of_key = width ? windows_of(width) : 0;
    for (size_t group = 0; group < groups; group++) {
        each_lane at = MEMBERS(jobs, count, group, scalars), rows;
        lanes words[8];
        load_words(words, &at);
        if (width) {
            for (int lane = 0; lane < LANES; lane++) {
                rows.of[lane] = (uintptr_t)jobs[index_at(group, lane, count)]->table->entries;
            }
            pick_terms(&w->terms[group], groups, words + 4, width, &rows,
                       sizeof(record) << (width - 1));
        }
        rows.all = splat((uintptr_t)generator->entries);
        pick_terms(&w->terms[of_key * groups + group], groups, words, generator->width, &rows,
                   sizeof(record) << (generator->width - 1));
    }
    return of_key + windows_of(generator->width);
}

/* The sum of the `count` terms of one signature of a lone group. The lanes share them. */
FUNCTION void add_alone(const curve_lanes *c, const workspace *w, projective *sum, size_t which,
                        size_t count) {
    each_lane terms[MOST_TERMS / LANES], used = {0};
    point q;
    size_t steps = groups_of(count);
    size_t step = 0;
    do {
        for (int lane = 0; lane < LANES; lane++) {
            terms[step].of[lane] = w->terms[index_at(step, lane, count)].of[which];
            used.of[lane] = step * LANES + (size_t)lane < count ? UINT64_MAX : 0;
        }
        prefetch(&terms[step]);
    } while (++step < steps);
    load_term(&c->p, &q, &terms[0]);
    start_at(c, sum, &q);
    for (step = 1; step + 1 < steps; step++) {
        load_term(&c->p, &q, &terms[step]);
        add_point(&c->p, sum, &q);
    }
    projective before = *sum; /* For the lanes that have no last term */
    load_term(&c->p, &q, &terms[steps - 1]);
    add_point(&c->p, sum, &q);
    fe_copy_where(&sum->at.x, &before.at.x, ~used.all);
    fe_copy_where(&sum->at.y, &before.at.y, ~used.all);
    fe_copy_where(&sum->z, &before.z, ~used.all);
    add_across_lanes(&c->p, sum);
}

/* A job's key times its scalar, in every lane. */
FUNCTION void multiply_alone(const curve_lanes *c, projective *out, const job *j) {
    affine key = {j->key.first, j->key.second};
    num k = j->scalars.second;
    jacobian product;
    if (k.v[0] & 1) {
        sigmote_field_negate(c->sdk, &key.y, &key.y);
    }
    k.v[0] |= 1;
    sigmote_curve room;
    sigmote_combine_var(sigmote_curve_var(&room, c->sdk), &product, &(num){{0}}, &key, &k);
    fe *to[] = {&out->at.x, &out->at.y, &out->z};
    const num *from[] = {&product.x, &product.y, &product.z};
    for (int i = 0; i < 3; i++) {
        fe_splat(to[i], from[i]);
        fe_mul(&c->p, to[i], to[i], &c->from_sdk);
    }
}

/* Too few signatures to be worth a group. */
FUNCTION void check_one_by_one(const curve_lanes *c, workspace *w, job *const *jobs, size_t count,
                               const point_table *generator) {
    size_t terms = list_terms(w, jobs, count, generator);
    for (size_t i = 0; i < count; i++) {
        projective sum, of_key;
        add_alone(c, w, &sum, i, terms);
        if (jobs[i]->table == NULL) {
            multiply_alone(c, &of_key, jobs[i]);
            add_projective(&c->p, &sum, &of_key);
        }
        conclude(c, jobs + i, 1, 0, &sum, &(each_lane){splat(0)});
    }
}

FUNCTION void check_with_tables(const curve_lanes *c, workspace *w, job *const *jobs, size_t count,
                                const point_table *generator) {
    size_t terms = list_terms(w, jobs, count, generator);
    leftover left = add_terms(c, w, groups_of(count), terms);
    for (size_t group = 0; group < left.groups; group++) {
        projective sum;
        start_at(c, &sum, &w->sums[group]);
        add_leftover(&c->p, w, &sum, &left, group, 1);
        conclude(c, jobs, count, group, &sum, &w->exceptional[group]);
    }
}

/* Each key times its scalar, by doubling and adding from its row of `ladders`. */
FUNCTION void climb(const curve_lanes *c, const workspace *w, projective *sum, job *const *jobs,
                    size_t count, size_t group) {
    each_lane terms[256 / LADDER_WIDTH + 1], at = MEMBERS(jobs, count, group, scalars);
    each_lane rows = spaced(w->ladders, LADDER_ENTRIES, group, count);
    lanes words[8];
    point q;
    load_words(words, &at);
    pick_terms(terms, 1, words + 4, LADDER_WIDTH, &rows, 0);
    size_t window = windows_of(LADDER_WIDTH) - 1;
    load_term(&c->p, &q, &terms[window]);
    start_at(c, sum, &q);
    while (window-- > 0) {
        load_term(&c->p, &q, &terms[window]);
        for (int i = 0; i < LADDER_WIDTH; i++) {
            double_point(c, sum);
        }
        add_point(&c->p, sum, &q);
    }
}

FUNCTION void check_without_tables(const curve_lanes *c, workspace *w, job *const *jobs,
                                   size_t count, const point_table *generator) {
    size_t groups = groups_of(count);
    for (size_t group = 0; group < groups; group++) {
        each_lane at = MEMBERS(jobs, count, group, key);
        load_sdk_point(c, &w->sums[group], &at);
    }
    build_ladders(c, w, count);
    leftover left = add_terms(c, w, groups, list_terms(w, jobs, count, generator));
    for (size_t group = 0; group < groups; group++) {
        projective sum;
        climb(c, w, &sum, jobs, count, group);
        add_leftover(&c->p, w, &sum, &left, group, 0);
        conclude(c, jobs, count, group, &sum, &w->exceptional[group]);
    }
}

FUNCTION void check(const void *constants, void *scratch, job *const *jobs, size_t count,
                    const point_table *generator) {
    const curve_lanes *c = constants;
    /* A group without tables takes as long as one or two signatures on the SDK's assembly. */
    size_t few_without_tables = c->sdk == c->sdk->on(0) ? 0 : RADIX == 52 ? 1 : LANES / 4;
    if (count <= (jobs[0]->table ? LANES / 2 : few_without_tables)) {
        check_one_by_one(c, scratch, jobs, count, generator);
        return;
    }
    if (jobs[0]->table) {
        check_with_tables(c, scratch, jobs, count, generator);
        return;
    }
    size_t most = SLOTS / (LADDER_WIDTH - 1) * LANES; /* What `build_ladders` has slots for */
    for (size_t done = 0; done < count; done += most) {
        check_without_tables(c, scratch, jobs + done, smaller(most, count - done), generator);
    }
}
