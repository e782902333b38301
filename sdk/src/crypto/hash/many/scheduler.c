/* Gives each lane the next message as soon as its last one ends. */
#include "crypto/hash/many/engine.h"

typedef struct lane {
    uint8_t *out;       /* NULL while the lane is idle */
    size_t body_blocks; /* Still to be read in place */
    size_t tail_blocks;
    uint8_t tail[MANY_MAX_TAIL];
} lane;

/* These two return the lane's next block. */
static const uint8_t *begin(const many_engine *engine, lane *job, uint8_t *out,
                            const sigmote_hash_message *message) {
    job->out = out;
    job->body_blocks = message->size / engine->block_size;
    job->tail_blocks = engine->pad(job->tail, message);
    return job->body_blocks > 0 ? message->data : job->tail;
}

static const uint8_t *advance(const many_engine *engine, lane *job, const uint8_t *block) {
    if (job->body_blocks > 0) {
        return --job->body_blocks > 0 ? block + engine->block_size : job->tail;
    }
    return --job->tail_blocks > 0 ? block + engine->block_size : job->tail;
}

void sigmote_hash_many_run(const many_engine *engine, sigmote_cpu cpu, uint8_t *out,
                           const sigmote_hash_message *messages, size_t count) {
    static const uint8_t nothing[MANY_MAX_TAIL];
    many_state state = {0};
    lane jobs[MANY_MAX_LANES];
    const uint8_t *blocks[MANY_MAX_LANES];
    for (size_t i = 0; i < engine->lanes; i++) {
        jobs[i].out = NULL;
        blocks[i] = nothing;
    }
    size_t next = 0, busy = 0;
    while (next < count || busy > 1) {
        unsigned fresh = 0;
        for (size_t i = 0; i < engine->lanes && next < count; i++) {
            if (jobs[i].out == NULL) {
                blocks[i] = begin(engine, &jobs[i], out + MANY_DIGEST * next, &messages[next]);
                fresh |= 1U << i;
                next++;
                busy++;
            }
        }
        engine->step(&state, blocks, fresh);
        for (size_t i = 0; i < engine->lanes; i++) {
            if (jobs[i].out == NULL) {
                continue;
            }
            blocks[i] = advance(engine, &jobs[i], blocks[i]);
            if (jobs[i].tail_blocks == 0) {
                engine->digest(&state, jobs[i].out, i);
                jobs[i].out = NULL;
                busy--;
            }
        }
    }
    for (size_t i = 0; i < engine->lanes; i++) {
        const lane *job = &jobs[i];
        if (job->out != NULL) {
            engine->alone(cpu, &state, i, blocks[i], job->body_blocks);
            engine->alone(cpu, &state, i, job->body_blocks > 0 ? job->tail : blocks[i],
                          job->tail_blocks);
            engine->digest(&state, job->out, i);
        }
    }
}
