#include "block.h"
#include "crypto/ec/presign.h"

#define REGISTER(name) board_register(device, SIGMOTE_BLOCK_##name)
#define MAX_BLOCK_WORDS (144 / 4)

static struct {
    const board_device *device;
    uint32_t depth;
    bool searched;
} found[SIGMOTE_BLOCK_FUNCTION_COUNT];

static uint32_t generator[16];

const board_device *block_find(uint32_t function) {
    const board_device *device;
    for (size_t i = 0; !found[function].searched && (device = board_device_at(i)) != NULL; i++) {
        if (device->model == MODEL_BLOCK && (*REGISTER(FUNCTIONS) >> function & 1)) {
            found[function].device = device;
            found[function].depth = *REGISTER(DEPTH);
            break;
        }
    }
    found[function].searched = true;
    return found[function].device;
}

static void copy(volatile uint32_t *to, const volatile uint32_t *from, size_t bytes) {
#pragma GCC unroll 4
    for (size_t i = 0; i < bytes / 4; i++) {
        to[i] = from[i];
    }
}

/* Adaptive waiting sleeps only through what is long: a point multiplication. */
static bool run(const board_device *device, uint32_t control, bool is_long) {
    bool sleeping = job.wait == WAIT_INTERRUPT || (job.wait == WAIT_ADAPTIVE && is_long);
    *REGISTER(CONTROL) =
        control | SIGMOTE_BLOCK_CONTROL_START | (sleeping ? SIGMOTE_BLOCK_CONTROL_IRQ : 0);
    if (sleeping) {
        board_sleep(device);
        *REGISTER(ACK) = 0;
    }
    uint32_t status;
    while (((status = *REGISTER(STATUS)) & SIGMOTE_BLOCK_STATUS_DONE) == 0) {
    }
    return (status & SIGMOTE_BLOCK_STATUS_ERROR) == 0;
}

/* Writes the message's last blocks, and returns how many: one or two. */
static size_t pad(uint8_t *tail, uint32_t function, size_t block, const void *data, size_t size) {
    size_t rest = size % block;
    bool sponge = function >= SIGMOTE_BLOCK_SHA3_224;
    size_t blocks = sponge || rest + 1 + block / 8 <= block ? 1 : 2;
    memset(tail, 0, blocks * block);
    memcpy(tail, (const uint8_t *)data + size - rest, rest);
    if (sponge) {
        tail[rest] = function == SIGMOTE_BLOCK_KECCAK256 ? 0x01 : 0x06;
        tail[block - 1] |= 0x80;
    } else {
        tail[rest] = 0x80;
        for (size_t i = 0; i < 4; i++) {
            tail[blocks * block - 1 - i] = (uint8_t)(size * 8 >> 8 * i);
        }
    }
    return blocks;
}

bool block_hash(const board_device *device, uint32_t function,
                const sigmote_hash_algorithm *algorithm, uint32_t *digest, const uint32_t *data,
                size_t size) {
    uint32_t tail[2 * MAX_BLOCK_WORDS];
    size_t block = algorithm->block_size, words = block / 4, whole = size / block;
    size_t total = whole + pad((uint8_t *)tail, function, block, data, size);
    *REGISTER(FUNCTION) = function;
    for (size_t next = 0, count = 0, last = 0; next < total; last = count) {
        uint32_t control = next == 0 ? SIGMOTE_BLOCK_CONTROL_INIT : 0;
        for (count = 0; count < found[function].depth && next < total; count++, next++) {
            copy(REGISTER(BUFFER) + count * words,
                 next < whole ? data + next * words : tail + (next - whole) * words, block);
        }
        if (count != last) {
            *REGISTER(BLOCKS) = count;
        }
        if (!run(device, control, false)) {
            return false;
        }
    }
    copy(digest, REGISTER(STATE), algorithm->digest_size);
    return true;
}

bool block_encrypt(const board_device *device, uint32_t function, const uint32_t *key,
                   const uint32_t iv[4], uint32_t *out, const uint32_t *data, size_t size) {
    *REGISTER(FUNCTION) = function;
    *REGISTER(KEY_BYTES) = job.key_size;
    copy(REGISTER(KEY), key, job.key_size);
    copy(REGISTER(STATE), iv, 16);
    for (size_t left = (size + 15) / 16, count = 0, last = 0; left > 0; left -= last = count) {
        count = left < found[function].depth ? left : found[function].depth;
        copy(REGISTER(BUFFER), data, 16 * count);
        if (count != last) {
            *REGISTER(BLOCKS) = count;
        }
        if (!run(device, 0, false)) {
            return false;
        }
        copy(out, REGISTER(BUFFER), 16 * count);
        data += 4 * count, out += 4 * count;
    }
    return true;
}

static void set_coefficient(const board_device *device, size_t index, const num *value) {
    uint32_t words[8];
    sigmote_num_store((uint8_t *)words, value);
    copy(REGISTER(CURVE) + 8 * index, words, sizeof words);
}

void block_select_curve(const board_device *device, const sigmote_curve *curve) {
    const curve_constants *constants = curve->constants;
    num a = {0}, b;
    for (int i = 0; i < 3 && !constants->a_is_zero; i++) {
        curve->sub(&a, &a, &constants->one);
    }
    sigmote_field_store(curve, &a, &a);
    sigmote_field_store(curve, &b, &constants->b);
    set_coefficient(device, 0, &constants->p.value);
    set_coefficient(device, 1, &a);
    set_coefficient(device, 2, &b);
    sigmote_software_key one;
    sigmote_software_key_init(&one, curve, (const uint8_t[32]){[31] = 1});
    memcpy(generator, one.key.public_key + 1, sizeof generator);
}

bool block_sign(const board_device *device, const sigmote_software_key *key, sigmote_signature *out,
                const uint8_t digest[32]) {
    const sigmote_curve *curve = key->curve;
    uint32_t words[16];
    num x, y;
    nonce_generator nonces;
    presignature prepared;
    sigmote_scalar_load_digest(curve, &x, digest);
    sigmote_num_store((uint8_t *)words, &x);
    sigmote_nonce_first(&nonces, key, (const uint8_t *)words, NULL);
    while (!sigmote_secret_load(curve, &prepared.nonce_inverse, nonces.v)) {
        sigmote_nonce_next(&nonces);
    }

    memcpy(words, nonces.v, sizeof nonces.v);
    *REGISTER(FUNCTION) = SIGMOTE_BLOCK_ECPM;
    copy(REGISTER(BUFFER), words, 32);
    copy(REGISTER(BUFFER) + 8, generator, sizeof generator);
    bool multiplied = run(device, 0, true);
    copy(words, REGISTER(STATE), sizeof words);

    affine point;
    sigmote_num_load(&x, (const uint8_t *)words);
    sigmote_num_load(&y, (const uint8_t *)words + 32);
    sigmote_field_load(curve, &point.x, &x);
    sigmote_field_load(curve, &point.y, &y);
    prepared.recovery_id = sigmote_scalar_from_point(curve, &prepared.r, &point);
    curve->invert(&(const invert_job){&curve->constants->n, &prepared.nonce_inverse}, 1);
    sigmote_secret_load(curve, &prepared.key_term, key->secret);
    sigmote_mod_mul(&curve->constants->n, &prepared.key_term, &prepared.key_term, &prepared.r);
    sigmote_wipe(&nonces, sizeof nonces);
    return sigmote_presignature_finish(curve, out, &prepared, digest) == SIGMOTE_OK && multiplied;
}
