/* See docs/reference/formats/image.md. */
#include "admit.h"
#include <sigmote/ecdsa.h>
#include <sigmote/sha2.h>
#include <string.h>

#define FORMAT 1
#define MAX_VERSION (32 * FUSE_WORDS)
#define SIGNATURE_WORDS 16

typedef struct header {
    char magic[4];
    uint16_t format, curve;
    uint32_t version, size;
    uint8_t public_key[65], padding[3];
} header;

static const volatile uint32_t *load(void *out, const volatile uint32_t *from, size_t words) {
    for (size_t i = 0; i < words; i++) {
        const uint32_t word = *from++;
        memcpy((uint8_t *)__builtin_assume_aligned(out, 4) + 4 * i, &word, 4);
    }
    return from;
}

static bool well_formed(const header *head) {
    return memcmp(head->magic, "SMIM", 4) == 0 && head->format == FORMAT &&
           (head->curve == SIGMOTE_SECP256K1 || head->curve == SIGMOTE_P256) &&
           head->version <= MAX_VERSION && head->size != 0 && head->size <= MAX_BODY &&
           head->size % 4 == 0;
}

static bool trusted(const header *head, const volatile fuse_bank *fuses) {
    uint32_t ours[FUSE_WORDS];
    uint8_t theirs[32];
    load(ours, fuses->key_hash, FUSE_WORDS);
    sigmote_sha256(theirs, head->public_key, sizeof head->public_key);
    return memcmp(ours, theirs, sizeof theirs) == 0;
}

/* The place of the highest burnt bit, so that a gap from a power cut never lowers the counter. */
static uint32_t counter(const volatile fuse_bank *fuses) {
    uint32_t count = MAX_VERSION;
    while (count > 0 && (fuses->counter[(count - 1) / 32] >> (count - 1) % 32 & 1) == 0) {
        count--;
    }
    return count;
}

static bool genuine(const header *head, const uint32_t *body, const sigmote_signature *signature) {
    sigmote_sha256_context hash;
    uint8_t digest[32];
    sigmote_sha256_init(&hash);
    sigmote_sha256_update(&hash, head, sizeof *head);
    sigmote_sha256_update(&hash, body, head->size);
    sigmote_sha256_final(&hash, digest);
    const sigmote_curve *curve = head->curve == SIGMOTE_P256 ? sigmote_p256() : sigmote_secp256k1();
    /* With only the low `s`, no byte of an image can be changed without the key. */
    return sigmote_signature_is_low(curve, signature) &&
           sigmote_verify(curve, head->public_key, sizeof head->public_key, digest, signature) ==
               SIGMOTE_OK;
}

verdict admit(uint32_t ram[MAX_BODY / 4], volatile fuse_bank *fuses,
              const volatile uint32_t *flash) {
    header head;
    _Alignas(4) sigmote_signature signature = {0};
    const volatile uint32_t *body = load(&head, flash, sizeof head / 4);
    if (!well_formed(&head)) {
        return NO_IMAGE;
    }
    if (!trusted(&head, fuses)) {
        return OTHER_KEY;
    }
    const uint32_t oldest = counter(fuses);
    if (head.version < oldest) {
        return TOO_OLD;
    }
    load(&signature, load(ram, body, head.size / 4), SIGNATURE_WORDS);
    if (!genuine(&head, ram, &signature)) {
        return CHANGED;
    }
    for (uint32_t bit = oldest; bit < head.version; bit++) {
        fuses->counter[bit / 32] |= 1U << bit % 32;
    }
    return counter(fuses) == head.version ? ACCEPTED : NOT_BURNT;
}
