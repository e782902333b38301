/* Times each function both ways, on this machine and with the driver as it is set. */
#include "devices.h"
#include <time.h>

enum { SMALLEST = 16, LARGEST = 16384, ROUNDS = 3 };

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* Only a cipher writes to the buffer, which may hold the message that a key is about to sign. */
static sigmote_status run(sigmote_linux *hardware, sigmote_linux_function function,
                          sigmote_linux_key *key, size_t size) {
    static const uint8_t constant[32] = {1};
    uint8_t *data = hardware->buffer;
    if (function == SIGMOTE_LINUX_MULTIPLY) {
        return sigmote_sign_digest(&key->key, &(sigmote_signature){0}, constant);
    }
    if (is_hash(function)) {
        sigmote_source message = sigmote_source_buffer(data, size);
        return sigmote_linux_hash(hardware, (uint8_t[64]){0}, function, &message);
    }
    sigmote_linux_cipher cipher = {.mode = function,
                                   .key = constant,
                                   .key_size = 16,
                                   .iv = constant,
                                   .aead = {.nonce = constant, .nonce_size = 12, .tag_size = 16}};
    return sigmote_linux_aes(hardware, data, data, size, &cipher);
}

static uint64_t best_ns(sigmote_linux *hardware, sigmote_linux_function function,
                        sigmote_linux_key *key, size_t size, size_t choice) {
    uint64_t best = UINT64_MAX;
    hardware->break_even[function] = choice;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = now_ns();
        if (run(hardware, function, key, size) != SIGMOTE_OK) {
            return UINT64_MAX;
        }
        uint64_t taken = now_ns() - start;
        best = taken < best ? taken : best;
    }
    return best;
}

static bool hardware_wins(sigmote_linux *hardware, sigmote_linux_function function,
                          sigmote_linux_key *key, size_t size) {
    return best_ns(hardware, function, key, size, 0) <
           best_ns(hardware, function, key, size, SIGMOTE_LINUX_NEVER);
}

static size_t measure(sigmote_linux *hardware, sigmote_linux_function function) {
    if (function == SIGMOTE_LINUX_MULTIPLY) {
        sigmote_linux_key key;
        (void)sigmote_linux_key_init(&key, hardware, sigmote_secp256k1(), (uint8_t[32]){1});
        return hardware_wins(hardware, function, &key, 0) ? 0 : SIGMOTE_LINUX_NEVER;
    }
    size_t size = LARGEST;
    while (size + SIGMOTE_AES_BLOCK > hardware->buffer_size) {
        size /= 2;
    }
    size_t least = SIGMOTE_LINUX_NEVER;
    for (; size >= SMALLEST && hardware_wins(hardware, function, NULL, size); size /= 2) {
        least = size;
    }
    return least == SMALLEST ? 0 : least;
}

size_t sigmote_linux_break_even(sigmote_linux *hardware, sigmote_linux_function function) {
    if (!sigmote_linux_has(hardware, function)) {
        return SIGMOTE_LINUX_NEVER;
    }
    if (hardware->break_even[function] == SIGMOTE_LINUX_UNMEASURED) {
        size_t measured = measure(hardware, function);
        hardware->break_even[function] = measured;
    }
    return hardware->break_even[function];
}

bool sigmote_linux_pays(sigmote_linux *hardware, sigmote_linux_function function, size_t size) {
    return size >= sigmote_linux_break_even(hardware, function);
}
