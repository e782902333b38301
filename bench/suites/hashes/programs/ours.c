#include "timer.h"
#include <sigmote/hash.h>
#include <sigmote/hash_many.h>

enum { MESSAGES = 256 };

static void sha256(uint8_t *out, const uint8_t *data, size_t size) {
    sigmote_sha256(out, data, size);
}

static void sha512(uint8_t *out, const uint8_t *data, size_t size) {
    sigmote_sha512(out, data, size);
}

static void keccak256(uint8_t *out, const uint8_t *data, size_t size) {
    sigmote_keccak256(out, data, size);
}

/* The input cut into different messages. Listing them is part of the time. */
static void cut(sigmote_hash_message messages[MESSAGES], const uint8_t *data, size_t size) {
    for (size_t i = 0, at = 0; i < MESSAGES; i++) {
        messages[i] = (sigmote_hash_message){data + at, size};
        at = at + 2 * size <= MAX_BYTES ? at + size : 0;
    }
}

static void keccak256_many(uint8_t *out, const uint8_t *data, size_t size) {
    sigmote_hash_message messages[MESSAGES];
    cut(messages, data, size);
    sigmote_keccak256_many(sigmote_cpu_detect(), out, messages, MESSAGES);
}

static void sha256_many(uint8_t *out, const uint8_t *data, size_t size) {
    sigmote_hash_message messages[MESSAGES];
    cut(messages, data, size);
    sigmote_sha256_many(sigmote_cpu_detect(), out, messages, MESSAGES);
}

static void photon256(uint8_t *out, const uint8_t *data, size_t size) {
    sigmote_hash_digest(&sigmote_hash_photon_256, out, data, size);
}

static void photon256_portable(uint8_t *out, const uint8_t *data, size_t size) {
    sigmote_hash hash;
    sigmote_hash_init(&hash, &sigmote_hash_photon_256, 0);
    sigmote_hash_update(&hash, data, size);
    sigmote_hash_final(&hash, out);
}

const operation operations[] = {
    {"sha256", sha256, 1},
    {"sha512", sha512, 1},
    {"keccak256", keccak256, 1},
    {"keccak256_many", keccak256_many, MESSAGES},
    {"sha256_many", sha256_many, MESSAGES},
    {"photon256", photon256, 1},
    {"photon256_portable", photon256_portable, 1},
    {0},
};
