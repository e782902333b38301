#include "crypto/hash/keccak.h"
#include "crypto/hash/bits.h"

void sigmote_keccak_init(sigmote_keccak_context *context, uint8_t rate, uint8_t padding) {
    clear_bytes(context, sizeof *context);
    context->rate = rate;
    context->padding = padding;
    context->cpu = sigmote_cpu_detect();
}

static void absorb_byte(uint64_t *lanes, size_t at, uint8_t byte) {
    lanes[at / 8] ^= (uint64_t)byte << (8 * (at % 8));
}

/* Adds `size` bytes to the block, which has room for them from `at` on. */
static void absorb(uint64_t *lanes, size_t at, const uint8_t *in, size_t size) {
    size_t end = at + size;
    for (; at < end && at % 8 != 0; at++) {
        absorb_byte(lanes, at, *in++);
    }
    for (; at + 8 <= end; at += 8, in += 8) {
        uint64_t word = load_le64(in);
        OPAQUE(word, "r"); /* A vector load would stall on the permutation's narrower stores. */
        lanes[at / 8] ^= word;
    }
    for (; at < end; at++) {
        absorb_byte(lanes, at, *in++);
    }
}

void sigmote_keccak_update(sigmote_keccak_context *context, const void *data, size_t size) {
    for (const uint8_t *in = data; size > 0;) {
        size_t taken = min_size(size, (size_t)context->rate - context->used);
        absorb(context->lanes, context->used, in, taken);
        in += taken;
        size -= taken;
        context->used = (uint8_t)(context->used + taken);
        if (context->used == context->rate) {
            sigmote_keccak_f1600(context->cpu, context->lanes);
            context->used = 0;
        }
    }
}

static void squeeze(uint8_t *out, const uint64_t *lanes, size_t size) {
    size_t at = 0;
    for (; at + 8 <= size; at += 8) {
        uint64_t word = lanes[at / 8];
        OPAQUE(word, "r");
        store_le64(out + at, word);
    }
    for (; at < size; at++) {
        out[at] = (uint8_t)(lanes[at / 8] >> (8 * (at % 8)));
    }
}

void sigmote_keccak_final(sigmote_keccak_context *context, uint8_t *out, size_t size) {
    absorb_byte(context->lanes, context->used, context->padding);
    absorb_byte(context->lanes, context->rate - 1U, 0x80);
    for (size_t at = 0; at < size; at += context->rate) {
        sigmote_keccak_f1600(context->cpu, context->lanes);
        squeeze(out + at, context->lanes, min_size(size - at, context->rate));
    }
    sigmote_wipe(context, sizeof *context);
}

void sigmote_keccak256_init(sigmote_keccak_context *context) {
    sigmote_keccak_init(context, KECCAK256_RATE, PADDING_KECCAK);
}

void sigmote_keccak256_update(sigmote_keccak_context *context, const void *data, size_t size) {
    sigmote_keccak_update(context, data, size);
}

void sigmote_keccak256_final(sigmote_keccak_context *context, uint8_t out[32]) {
    sigmote_keccak_final(context, out, 32);
}

void sigmote_keccak256(uint8_t out[32], const void *data, size_t size) {
    sigmote_keccak_context context;
    sigmote_keccak256_init(&context);
    sigmote_keccak_update(&context, data, size);
    sigmote_keccak_final(&context, out, 32);
}

static sigmote_status write_hash(sigmote_sink *sink, const uint8_t *data, size_t size) {
    sigmote_keccak_update(sink->context, data, size);
    return SIGMOTE_OK;
}

sigmote_sink sigmote_keccak256_sink(sigmote_keccak_context *context) {
    return (sigmote_sink){.write = write_hash, .context = context};
}
