#include "batch/chunk.h"
#include <stdlib.h>

worker *sigmote_worker_new(const batch_engine *engine) {
    size_t records = engine->backend->workspace_size / sizeof(record) + 1;
    worker *w = aligned_alloc(CACHE_LINE, sizeof *w + records * sizeof(record));
    if (w != NULL) {
        w->engine = engine;
    }
    return w;
}

static bool build(void *context, const point_table *table, const uint8_t key[65]) {
    worker *w = context;
    affine base;
    if (!sigmote_point_parse_var(w->engine->curve, &base, key, key_size(key))) {
        return false;
    }
    w->engine->backend->build(w->engine->constants, w->workspace, table, &base);
    return true;
}

table_builder sigmote_worker_builder(worker *w) {
    return (table_builder){build, w};
}

bool sigmote_verify_plainly(const sigmote_curve *curve, const sigmote_verify_item *item,
                            const uint8_t *recovery_id) {
    sigmote_signature signature = {0};
    memcpy(signature.r, item->signature, 32);
    memcpy(signature.s, item->signature + 32, 32);
    if (recovery_id != NULL) {
        const uint8_t *given = item->public_key;
        uint8_t found[65];
        signature.recovery_id = *recovery_id;
        if (sigmote_recover(curve, found, item->digest, &signature) != SIGMOTE_OK) {
            return false;
        }
        found[0] = key_size(given) == sizeof found ? found[0] : 2 + (found[64] & 1);
        return memcmp(found, given, key_size(given)) == 0;
    }
    return sigmote_verify(curve, item->public_key, key_size(item->public_key), item->digest,
                          &signature) == SIGMOTE_OK;
}

static bool is_below_var(const num *a, const num *b) {
    size_t i = LIMBS - 1;
    while (i > 0 && a->v[i] == b->v[i]) {
        i--;
    }
    return a->v[i] < b->v[i];
}

static bool load_scalar_var(num *out, const uint8_t in[32], const num *n) {
    sigmote_num_load(out, in);
    return is_below_var(out, n) && is_below_var(&(num){{0}}, out);
}

/* False, with the outcome set, if this is no job for the lanes. `gap` is p - n. */
static bool load_job(const sigmote_curve *curve, job *j, const sigmote_verify_item *item,
                     const num *gap) {
    const num *n = &curve->constants->n.value;
    j->outcome = INVALID;
    if (!load_scalar_var(&j->signature.first, item->signature, n) ||
        !load_scalar_var(&j->signature.second, item->signature + 32, n)) {
        return false;
    }
    if (j->table == NULL) {
        affine key;
        if (!sigmote_point_parse_var(curve, &key, item->public_key, key_size(item->public_key))) {
            return false;
        }
        j->key = (record){key.x, key.y};
    }
    /* Here x may be r + n too. By chance that happens once in 2^127 signatures. */
    if (is_below_var(&j->signature.first, gap)) {
        j->outcome = EXCEPTIONAL;
        return false;
    }
    j->scalars.second = (num){{0}};
    sigmote_num_load(&j->scalars.first, item->digest);
    return true;
}

static unsigned width_of(const job *j) {
    return j->table ? j->table->width : 0;
}

/* Moves the jobs whose tables are as wide as the first one's to the front, and counts them. */
static size_t gather_alike(job **jobs, size_t count) {
    size_t alike = 1;
    for (size_t i = 1; i < count; i++) {
        job *j = jobs[i];
        if (width_of(j) == width_of(jobs[0])) {
            jobs[i] = jobs[alike];
            jobs[alike++] = j;
        }
    }
    return alike;
}

chunk_counts sigmote_verify_chunk(worker *w, uint8_t *verdicts, const sigmote_verify_item *items,
                                  const uint8_t *recovery_ids, const point_table *const *tables,
                                  size_t count) {
    const batch_engine *e = w->engine;
    job *open[CHUNK];
    size_t opened = 0;
    num gap;
    sigmote_num_sub(&gap, &e->curve->constants->p.value, &e->curve->constants->n.value);
    for (size_t i = 0; i < count; i++) {
        w->jobs[i].table = tables[i];
        w->jobs[i].parity = recovery_ids ? recovery_ids[i] : ANY_PARITY;
        if (recovery_ids && recovery_ids[i] > 1) {
            w->jobs[i].outcome = EXCEPTIONAL;
        } else if (load_job(e->curve, &w->jobs[i], &items[i], &gap)) {
            open[opened++] = &w->jobs[i];
        }
    }
    if (opened > 0) {
        e->backend->divide(e->constants, w->workspace, open, opened);
    }
    for (size_t done = 0, alike; done < opened; done += alike) {
        alike = gather_alike(open + done, opened - done);
        e->backend->check(e->constants, w->workspace, open + done, alike, tables[count]);
    }

    chunk_counts counts = {0};
    for (size_t i = 0; i < count; i++) {
        outcome result = w->jobs[i].outcome;
        const uint8_t *id = recovery_ids ? &recovery_ids[i] : NULL;
        verdicts[i] = result == EXCEPTIONAL ? sigmote_verify_plainly(e->curve, &items[i], id)
                                            : result == VALID;
        counts.exceptional += result == EXCEPTIONAL;
        counts.with_table += tables[i] != NULL;
    }
    return counts;
}
