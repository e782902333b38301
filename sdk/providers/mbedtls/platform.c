/* The memory and the randomness that Mbed TLS asks its platform for. Its own arena allocator
 * reports usage only in a debug build that needs stdio, and spends 32 bytes on each block. */
#include "base/bytes.h"
#include "state.h"

#ifdef SIGMOTE_MBEDTLS_CONFIG_H /* Else hosted.c takes its place. */

/* Blocks lie end to end, and sizes count in these. What lies from `top` on has no blocks yet. */
typedef struct block {
    _Alignas(8) uint32_t size; /* with this header */
    bool used;
} block;

static struct {
    block *start, *top, *end, *high_water;
    sigmote_entropy entropy;
    sigmote_status failure;
} platform;

static void join_free_neighbours(block *at) {
    while (at + at->size < platform.top && !at[at->size].used) {
        at->size += at[at->size].size;
    }
}

static block *first_fit(uint32_t size) {
    for (block *at = platform.start; at < platform.top; at += at->size) {
        if (at->used) {
            continue;
        }
        join_free_neighbours(at);
        if (at + at->size == platform.top) {
            platform.top = at;
            break;
        }
        if (at->size > size) {
            at[size] = (block){.size = at->size - size};
        }
        if (at->size >= size) {
            return at;
        }
    }
    if (size > (size_t)(platform.end - platform.top)) {
        return NULL;
    }
    platform.top += size;
    if (platform.top > platform.high_water) {
        platform.high_water = platform.top;
    }
    return platform.top - size;
}

void *sigmote_mbedtls_calloc(size_t count, size_t size) {
    if (count == 0 || size == 0 || count > INT32_MAX / size) {
        return NULL;
    }
    uint32_t blocks = (uint32_t)(1 + (count * size + sizeof(block) - 1) / sizeof(block));
    block *found = first_fit(blocks);
    if (found == NULL) {
        platform.failure = SIGMOTE_ERR_SPACE;
        return NULL;
    }
    *found = (block){.size = blocks, .used = true};
    return memset(found + 1, 0, count * size);
}

void sigmote_mbedtls_free(void *pointer) {
    if (pointer != NULL) {
        ((block *)pointer - 1)->used = false;
    }
}

size_t sigmote_mbedtls_high_water(void) {
    return (size_t)(platform.high_water - platform.start) * sizeof(block);
}

sigmote_status sigmote_mbedtls_take_failure(void) {
    sigmote_status failure = platform.failure;
    platform.failure = SIGMOTE_OK;
    return failure;
}

psa_status_t mbedtls_psa_external_get_random(mbedtls_psa_external_random_context_t *context,
                                             uint8_t *output, size_t output_size,
                                             size_t *output_length) {
    (void)context;
    const sigmote_entropy *entropy = &platform.entropy;
    if (entropy->read == NULL ||
        entropy->read(entropy->context, output, output_size) != SIGMOTE_OK) {
        platform.failure = SIGMOTE_ERR_ENTROPY;
        return PSA_ERROR_INSUFFICIENT_ENTROPY;
    }
    *output_length = output_size;
    return PSA_SUCCESS;
}

sigmote_status sigmote_mbedtls_init(void *arena, size_t size, const sigmote_entropy *entropy) {
    size_t padding = (0 - (uintptr_t)arena) % sizeof(block);
    if (arena == NULL || size < padding || entropy->read == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    mbedtls_psa_crypto_free();
    platform.start = platform.top = platform.high_water = (void *)((uint8_t *)arena + padding);
    size_t blocks = (size - padding) / sizeof(block);
    platform.end = platform.start + blocks;
    platform.entropy = *entropy;
    return psa_crypto_init() == PSA_SUCCESS ? SIGMOTE_OK : SIGMOTE_ERR_PROVIDER;
}

#endif
