/* Tables of odd multiples, and the terms that a scalar picks from them. */

/* Makes the slots affine, where each one's z is its `run`. */
FUNCTION void make_affine(const field *f, workspace *w, size_t count) {
    invert_runs(f, w, count);
    for (size_t i = 0; i < count; i++) {
        scale_point(f, &w->sums[i], &w->rise[i]);
    }
}

/* The addresses of base[i * stride], for the lanes of one group. */
FUNCTION each_lane spaced(const record *base, size_t stride, size_t group, size_t count) {
    each_lane addresses;
    for (int lane = 0; lane < LANES; lane++) {
        addresses.of[lane] = (uintptr_t)(base + index_at(group, lane, count) * stride);
    }
    return addresses;
}

/* Gives each row its odd multiples of a point B, from `width` of `powers`: B, 2 B, 4 B and so on.
 * Adding 2^k B to the entries so far doubles their number. As the order is a large prime, no two of
 * these points are equal or opposite. */
FUNCTION void fill_rows(const curve_lanes *c, workspace *w, record *entries, size_t rows,
                        unsigned width) {
    each_lane *steps = w->terms, *sources = w->terms + SLOTS;
    _Static_assert(2 * SLOTS <= MOST_TERMS * GROUPS, "both lists fit");
    for (size_t row = 0; row < rows; row++) {
        entries[row << (width - 1)] = w->powers[row * width];
    }
    for (unsigned k = 1; k < width; k++) {
        size_t known = (size_t)1 << (k - 1), total = rows * known;
        for (size_t first = 0; first < groups_of(total); first += SLOTS) {
            size_t count = smaller(groups_of(total) - first, SLOTS);
            for (size_t i = 0; i < count; i++) {
                for (int lane = 0; lane < LANES; lane++) {
                    size_t at = index_at(first + i, lane, total), row = at >> (k - 1);
                    sources[i].of[lane] =
                        (uintptr_t)&entries[(row << (width - 1)) + (at & (known - 1))];
                    steps[i].of[lane] = (uintptr_t)&w->powers[row * width + k];
                }
            }
            for (size_t i = 0; i < count; i++) {
                load_term(&c->p, &w->sums[i], &sources[i]);
            }
            add_round(c, w, &(additions){count, 1, steps, NULL});
            for (size_t i = 0; i < count; i++) {
                sources[i].all += known * sizeof(record);
                store_point(&c->p, &sources[i], &w->sums[i]);
            }
        }
    }
}

FUNCTION void build(const void *constants, void *scratch, const point_table *table,
                    const affine *base) {
    const curve_lanes *c = constants;
    workspace *w = scratch;
    size_t rows = windows_of(table->width), count = rows * table->width;

    /* Each doubling waits for the last, so lanes would not help. */
    jacobian power;
    record *depths = w->ladders;
    sigmote_point_from_affine(c->sdk, &power, base);
    for (size_t i = 0; i < count; i++) {
        w->powers[i] = (record){power.x, power.y};
        depths[i] = (record){.first = power.z};
        c->sdk->twice(c->sdk, &power);
    }
    for (size_t i = 0; i < groups_of(count); i++) {
        point depth;
        each_lane at = spaced(w->powers, 1, i, count), z_at = spaced(depths, 1, i, count);
        load_sdk_point(c, &w->sums[i], &at);
        load_term(&c->p, &depth, &z_at);
        fe_mul(&c->p, &w->run[i], &depth.x, &c->from_sdk);
    }
    make_affine(&c->p, w, groups_of(count));
    for (size_t i = 0; i < groups_of(count); i++) {
        each_lane at = spaced(w->powers, 1, i, count);
        store_point(&c->p, &at, &w->sums[i]);
    }
    fill_rows(c, w, table->entries, rows, table->width);
}

/* One row of LADDER_ENTRIES for each of `count` keys, which are in the first slots of `sums`. */
FUNCTION void build_ladders(const curve_lanes *c, workspace *w, size_t count) {
    size_t groups = groups_of(count), slots = groups * (LADDER_WIDTH - 1);
    for (size_t group = 0; group < groups; group++) {
        projective power;
        each_lane at = spaced(w->powers, LADDER_WIDTH, group, count);
        store_point(&c->p, &at, &w->sums[group]);
        start_at(c, &power, &w->sums[group]);
        for (size_t i = group; i < slots; i += groups) {
            double_point(c, &power);
            w->sums[i] = power.at;
            w->run[i] = power.z;
        }
    }
    make_affine(&c->p, w, slots);
    for (size_t i = 0; i < slots; i++) {
        each_lane at = spaced(w->powers + 1 + i / groups, LADDER_WIDTH, i % groups, count);
        store_point(&c->p, &at, &w->sums[i]);
    }
    fill_rows(c, w, w->ladders, count, LADDER_WIDTH);
}

/* Writes a scalar's term for each window, `stride` apart. `row` is the address of the first row of
 * each lane's table, and `row_bytes` leads to the next.
 *
 * The scalar is odd, and its bit 0 says instead whether it is to be negated. An odd k below 2^L is
 * the sum of (2 b - 1) 2^i over the L bits b of (k + 2^L - 1) / 2. So no digit is zero, and none
 * depends on its neighbours. */
FUNCTION void pick_terms(each_lane *terms, size_t stride, const lanes k[4], unsigned width,
                         const each_lane *first_row, size_t row_bytes) {
    uint64_t half = (uint64_t)1 << (width - 1);
    unsigned windows = windows_of(width);
    lanes row = first_row->all;
    for (unsigned i = 0; i < windows; i++, row += row_bytes) {
        unsigned at = (i * width + 1) / 64, shift = (i * width + 1) % 64;
        lanes bits = at < 4 ? k[at] >> shift : splat(0);
        if (shift + width > 64 && at < 3) {
            bits |= k[at + 1] << (64 - shift);
        }
        lanes negative = i + 1 < windows ? where_odd(~bits >> (width - 1)) : splat(0);
        lanes entry = (bits ^ negative) & (half - 1);
        terms[i * stride].all = row + entry * sizeof(record) + ((negative ^ k[0]) & 1);
    }
}
