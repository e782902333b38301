/* Places units on sites by simulated annealing, pulling the ends of late wires together.
 *
 * place.py links it with the problem. It prints each unit's site, or nothing if they do not fit.
 * A tall unit, such as a carry chain, has its sites to itself. A loose one is a LUT, a flip-flop or
 * both, and shares a slice. */
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { PLACES = 4, SIDE = 1024, RETIME_EVERY = 25, NONE = -1 };

/* Costs are in rows of wire, and times in picoseconds. */
static const float hottest = 150, coldest = 0.3F, column_rows = 0.45F, row_ps = 38;
static const float urgency = 24, pressure = 0.35F;

typedef struct guests {
    int count, luts, flops, control, units[2 * PLACES];
} guests;

typedef struct site {
    int x, y, side, kinds, room; /* `room` counts the sites from this one up its column. */
    int owner;
    guests loose;
} site;

typedef struct pull {
    int wire, row, other, other_row;
    float weight;
} pull;

typedef struct unit {
    int kind, height, luts, flops, control; /* A loose unit has no height. */
    int at, first_pull, pulls;
    float reach;
} unit;

typedef struct cell {
    int unit, row, launch;
    float arrival, tail;
} cell;

/* In the order in which signals pass them. */
typedef struct wire {
    int from, to, delay, ends, fanout;
    float span, lateness;
} wire;

static site *sites;
static unit *units;
static cell *cells;
static wire *wires;
static pull *pulls;
static int site_count, unit_count, cell_count, wire_count, grid[SIDE][SIDE / 2];
static uint64_t state;
static float heat;

extern const int problem[];

static int number(void) {
    static int taken;
    return problem[taken++];
}

static float uniform(void) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (float)(state >> 40) / (1 << 24);
}

static float distance(int a, int b) {
    return column_rows * (float)abs(sites[a].x - sites[b].x) + (float)abs(sites[a].y - sites[b].y);
}

static void link_units(void) {
    pulls = calloc(2 * (size_t)wire_count + 1, sizeof *pulls);
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0, total = 0; i < unit_count; i++) {
            units[i].first_pull = total;
            total += units[i].pulls;
            units[i].pulls = 0;
        }
        for (int i = 0; i < 2 * wire_count; i++) {
            const wire *w = &wires[i / 2];
            const cell *near = &cells[i % 2 ? w->to : w->from];
            const cell *far = &cells[i % 2 ? w->from : w->to];
            unit *u = &units[near->unit];
            if (near->unit != far->unit) {
                pulls[u->first_pull + u->pulls++] =
                    (pull){i / 2, near->row, far->unit, far->row, 0};
            }
        }
    }
}

static void load(void) {
    sites = calloc((size_t)(site_count = number()) + 1, sizeof *sites);
    units = calloc((size_t)(unit_count = number()) + 1, sizeof *units);
    cells = calloc((size_t)(cell_count = number()) + 1, sizeof *cells);
    wires = calloc((size_t)(wire_count = number()) + 1, sizeof *wires);
    for (int i = 0; i < site_count; i++) {
        site *s = &sites[i];
        s->x = number(), s->y = number(), s->side = number();
        s->kinds = number(), s->room = number(), s->owner = NONE;
        grid[2 * s->x + s->side][s->y] = i + 1;
    }
    for (unit *u = units; u < units + unit_count; u++) {
        u->kind = number(), u->height = number();
        u->luts = number(), u->flops = number(), u->control = number();
        u->reach = SIDE / 8.0F;
    }
    for (cell *c = cells; c < cells + cell_count; c++) {
        c->unit = number(), c->row = number(), c->launch = number();
    }
    for (wire *w = wires; w < wires + wire_count; w++) {
        w->from = number(), w->to = number(), w->delay = number();
        w->ends = number(), w->fanout = number();
    }
    link_units();
}

/* A wire weighs more, the nearer its longest path has lately come to the longest of all. */
static void retime(void) {
    float period = 1;
    for (cell *c = cells; c < cells + cell_count; c++) {
        c->arrival = (float)c->launch, c->tail = 0;
    }
    for (wire *w = wires; w < wires + wire_count; w++) {
        cell *from = &cells[w->from], *to = &cells[w->to];
        float rows = distance(units[from->unit].at + from->row, units[to->unit].at + to->row);
        w->span = (float)w->delay + (from->unit == to->unit ? 0 : row_ps * rows);
        float *latest = w->ends ? &period : &to->arrival;
        *latest = fmaxf(*latest, from->arrival + w->span);
    }
    for (int i = wire_count - 1; i >= 0; i--) {
        wire *w = &wires[i];
        cell *from = &cells[w->from];
        float tail = w->span + (w->ends ? 0 : cells[w->to].tail);
        from->tail = fmaxf(from->tail, tail);
        w->lateness += (powf(fminf((from->arrival + tail) / period, 1), 12) - w->lateness) / 12;
    }
    for (pull *p = pulls; p < pulls + 2 * (ptrdiff_t)wire_count; p++) {
        const wire *w = &wires[p->wire];
        /* The branches of a net share most of their way. */
        p->weight = (1 + urgency * w->lateness) / sqrtf((float)w->fanout);
    }
}

/* The pressure leaves gaps, without which the router runs out of wires. */
static float price(const guests *in) {
    float load = (float)in->luts + (float)in->flops / 2;
    return pressure * load * load;
}

static bool admit(guests *in, int index) {
    const unit *u = &units[index];
    if (in->luts + u->luts > PLACES || in->flops + u->flops > PLACES ||
        (u->flops && in->flops && in->control != u->control)) {
        return false;
    }
    in->luts += u->luts, in->flops += u->flops;
    in->control = u->flops ? u->control : in->control;
    in->units[in->count++] = index;
    return true;
}

static void dismiss(guests *in, int index) {
    int at = 0;
    while (in->units[at] != index) {
        at++;
    }
    in->units[at] = in->units[--in->count];
    in->luts -= units[index].luts, in->flops -= units[index].flops;
}

static bool is_free(int index, int at) {
    const unit *u = &units[index];
    bool fits = sites[at].kinds & u->kind && sites[at].room >= u->height;
    for (int row = 0; fits && (row == 0 || row < u->height); row++) {
        fits = sites[at + row].owner == NONE || sites[at + row].owner == index;
    }
    return fits;
}

static void own(int at, int height, int owner) {
    for (int row = 0; row < height; row++) {
        sites[at + row].owner = owner;
    }
}

/* Changes `at` alone, and returns the change in the cost of wires. */
static float shift(int index, int to) {
    unit *u = &units[index];
    float change = 0;
    for (const pull *p = &pulls[u->first_pull]; p < &pulls[u->first_pull + u->pulls]; p++) {
        int far = units[p->other].at + p->other_row;
        change += p->weight * (distance(to + p->row, far) - distance(u->at + p->row, far));
    }
    u->at = to;
    return change;
}

static int nearby(const unit *u) {
    float reach = u->reach * (uniform() < 0.1F ? 6.0F : 1.0F);
    for (int tries = 0; tries < (u->height ? 400 : 8); tries++) {
        long x = lrintf(2 * ((float)sites[u->at].x + (2 * uniform() - 1) * reach / column_rows));
        long y = lrintf((float)sites[u->at].y + (2 * uniform() - 1) * reach);
        int at = x >= 0 && x < SIDE && y >= 0 && y < SIDE / 2 ? grid[x][y] - 1 : NONE;
        if (at != NONE && at != u->at && sites[at].kinds & u->kind) {
            return at;
        }
    }
    return NONE;
}

static bool is_accepted(float change) {
    return change <= 0 || (change < 12 * heat && uniform() < expf(-change / heat));
}

static bool move_loose(int index, int to) {
    int from = units[index].at, other = NONE;
    if (!is_free(index, to)) {
        return false;
    }
    guests left = sites[from].loose, joined = sites[to].loose;
    float change = -price(&left) - price(&joined);
    dismiss(&left, index);
    if (!admit(&joined, index)) {
        dismiss(&joined, other = joined.units[(int)(uniform() * (float)joined.count)]);
        if (!admit(&joined, index) || !admit(&left, other)) {
            return false;
        }
        change += shift(other, from);
    }
    if (!is_accepted(change + shift(index, to) + price(&left) + price(&joined))) {
        units[index].at = from;
        units[other == NONE ? index : other].at = other == NONE ? from : to;
        return false;
    }
    sites[from].loose = left, sites[to].loose = joined;
    return true;
}

static bool exchange(int a, int b) {
    int at_a = units[a].at, at_b = units[b].at;
    float change = shift(a, at_b);
    if (!is_accepted(change + shift(b, at_a))) {
        units[a].at = at_a, units[b].at = at_b;
        return false;
    }
    own(at_b, units[a].height, a), own(at_a, units[b].height, b);
    return true;
}

/* The loose units in its way go to the sites that it leaves. */
static bool move_tall(int index, int to) {
    unit *u = &units[index];
    int from = u->at, other = sites[to].owner;
    if (other != NONE && other != index && units[other].height == u->height &&
        units[other].kind == u->kind) {
        return exchange(index, other);
    }
    if (!is_free(index, to)) {
        return false;
    }
    int count = abs(to - from) < u->height ? abs(to - from) : u->height, kept = u->height - count;
    int taken = to + (to > from ? kept : 0), freed = from + (to > from ? 0 : kept);
    float change = shift(index, to);
    for (int row = 0; row < count; row++) {
        for (int i = 0; i < sites[taken + row].loose.count; i++) {
            change += shift(sites[taken + row].loose.units[i], freed + row);
        }
    }
    bool is_taken = is_accepted(change);
    for (int row = 0; row < count; row++) {
        guests *in = &sites[taken + row].loose;
        if (is_taken) {
            sites[freed + row].loose = *in, *in = (guests){0};
        }
        for (int i = 0; i < in->count; i++) {
            units[in->units[i]].at = taken + row;
        }
    }
    own(from, u->height, NONE);
    own(u->at = is_taken ? to : from, u->height, index);
    return is_taken;
}

static void sweep(void) {
    for (int i = 0; i < unit_count; i++) {
        unit *u = &units[i];
        int to = nearby(u);
        u->reach *= to == NONE || (u->height ? move_tall : move_loose)(i, to) ? 1.1F : 0.98F;
        u->reach = fminf(fmaxf(u->reach, 2), SIDE / 8.0F);
    }
}

static bool scatter(void) {
    for (int i = 0; i < unit_count; i++) {
        unit *u = &units[i];
        int tries = 0;
        do {
            if (++tries > 100 * site_count) {
                return false;
            }
            u->at = (int)(uniform() * (float)site_count);
        } while (!is_free(i, u->at) || !(u->height || admit(&sites[u->at].loose, i)));
        own(u->at, u->height, i);
    }
    return true;
}

int main(void) {
    state = (uint64_t)number();
    int sweeps = number();
    load();
    if (!scatter()) {
        return 0;
    }
    for (int done = 0; done < sweeps; done++) {
        heat = hottest * powf(coldest / hottest, (float)done / (float)sweeps);
        if (done % RETIME_EVERY == 0) {
            retime();
        }
        sweep();
    }
    for (int i = 0; i < unit_count; i++) {
        printf("%d\n", units[i].at);
    }
    return 0;
}
