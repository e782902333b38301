/* The interface's promises, and each tuned leaf against the portable one. Known answers and other
 * libraries come in tests/curves/. */
#include "crypto/ec/curve.h"
#include "crypto/ec/nonce.h"
#include "support/seeded_entropy.h"
#include <sigmote/keccak.h>
#include <sigmote/sha2.h>

static const uint8_t zeros[sizeof(sigmote_software_key)];
static uint64_t seed = 1;

/* Runs of zeros and ones reach carries that random limbs never do. */
static void carry_heavy(const sigmote_curve *curve, num *out) {
    uint8_t bytes[32];
    for (size_t i = 0; i < 32; i += 4) {
        const uint32_t words[] = {0,          0,          1,          0xffffffff,
                                  0xffffffff, 0xfffffffe, 0x80000000, (uint32_t)random_u64(&seed)};
        store_be32(bytes + i, words[random_below(&seed, 8)]);
    }
    sigmote_num_load(out, bytes);
    sigmote_mod_reduce_once(&curve->constants->p, out, out, 0);
    if (random_below(&seed, 4) == 0) {
        sigmote_field_negate(curve, out, out);
    }
}

static void run_leaves(const sigmote_curve *curve, num out[11], const jacobian *a,
                       const affine *b) {
    jacobian sum = *a;
    curve->add_affine(curve, &sum, b);
    memcpy(out, &sum, sizeof sum);
    curve->mul(&out[3], &a->x, &b->x);
    curve->sqr(&out[4], &a->x);
    curve->add(&out[5], &a->x, &b->x);
    curve->sub(&out[6], &a->x, &b->x);
    sigmote_field_invert(curve, &out[7], &a->x);
    sum = *a;
    curve->twice(curve, &sum);
    memcpy(&out[8], &sum, sizeof sum);
}

#if SIGMOTE_X86_64
static void extend(const sigmote_curve *curve, extended *out, const jacobian *point) {
    *out = (extended){.x = point->x, .y = point->y};
    curve->sqr(&out->zz, &point->z);
    curve->mul(&out->zzz, &out->zz, &point->z);
}

static void check_add_and_lookup(const sigmote_curve *tuned, jacobian sum, affine q) {
    const sigmote_curve *portable = sigmote_curve_on(tuned, 0);
    const affine *table = tuned->constants->generator.table;
    limb index = (limb)random_below(&seed, 32), negate = mask_of((limb)random_below(&seed, 2));
    extended got, want;
    affine next;
    extend(portable, &got, &sum);
    portable->add_affine(portable, &sum, &q);
    portable->lookup(portable, &next, table, 32, index, negate);
    extend(portable, &want, &sum);
    tuned->add_and_lookup(table, &got, &q, index, negate);
    CHECK_BYTES(&got, &want, sizeof got);
    CHECK_BYTES(&q, &next, sizeof q);
}
#endif

static void test_leaves(const sigmote_curve *tuned) {
    const sigmote_curve *portable = sigmote_curve_on(tuned, 0);
    /* These two builds leave the portable leaves out: tests/mcu/test_leaves.py compares them. */
    const char *baseline = SIGMOTE_ARM          ? "arm-umaal"
                           : SIGMOTE_RV32       ? "rv32im"
                           : SIGMOTE_ARMV6M     ? "armv6-m"
                           : SIGMOTE_XTENSA     ? "xtensa"
                           : SIGMOTE_EC_AARCH64 ? "aarch64"
                                                : "portable";
    CHECK(strcmp(sigmote_curve_backend(portable), baseline) == 0);
    for (int round = 0; round < (tuned == portable ? 500 : 5000); round++) {
        jacobian a;
        affine b;
        num *const operands[] = {&a.x, &a.y, &a.z, &b.x, &b.y}, got[11], want[11];
        for (size_t i = 0; i < 5; i++) {
            carry_heavy(portable, operands[i]);
        }
        run_leaves(tuned, got, &a, &b);
        run_leaves(portable, want, &a, &b);
        CHECK_BYTES(got, want, sizeof got);
#if SIGMOTE_X86_64
        if (tuned->add_and_lookup != NULL) {
            check_add_and_lookup(tuned, a, b);
        }
#endif
        portable->mul(&want[7], &want[7], &a.x);
        CHECK(sigmote_num_is_zero(&a.x) || memcmp(&want[7], &portable->constants->one, 32) == 0);
    }
}

/* No signature gets as far as a second candidate, so only this tests the state behind it. */
static void test_nonce_generators_agree(void) {
    for (int round = 0; round < 20; round++) {
        sigmote_software_key key;
        nonce_generator generators[2];
        uint8_t digest[32];
        random_fill(&seed, key.secret, sizeof key.secret);
        random_fill(&seed, digest, sizeof digest);
        for (size_t i = 0; i < 2; i++) {
            key.cpu = i == 0 ? 0 : sigmote_cpu_detect();
            sigmote_nonce_first(&generators[i], &key, digest, NULL);
            sigmote_nonce_next(&generators[i]);
        }
        CHECK_BYTES(generators[0].v, generators[1].v, 32);
    }
}

static void test_round_trip(const sigmote_curve *curve) {
    sigmote_software_key key, peer;
    const sigmote_entropy entropy = {&seed, read_seeded};
    CHECK_OK(sigmote_software_key_generate(&key, curve, &entropy));
    CHECK_OK(sigmote_software_key_generate(&peer, curve, &entropy));
    uint8_t digest[32], signer[65], compressed[33], ours[32], theirs[32];
    sigmote_signature signature;
    random_fill(&seed, digest, sizeof digest);
    CHECK_OK(sigmote_sign_digest(&key.key, &signature, digest));
    CHECK(sigmote_signature_is_low(curve, &signature));
    sigmote_public_key_compress(compressed, key.key.public_key);
    CHECK_OK(sigmote_verify(curve, compressed, 33, digest, &signature));
    CHECK_STATUS(sigmote_verify(curve, peer.key.public_key, 65, digest, &signature),
                 SIGMOTE_ERR_SIGNATURE);
    CHECK_OK(sigmote_recover(curve, signer, digest, &signature));
    CHECK_BYTES(signer, key.key.public_key, 65);
    CHECK_OK(sigmote_ecdh(&key, ours, peer.key.public_key, 65));
    CHECK_OK(sigmote_ecdh(&peer, theirs, compressed, 33));
    CHECK_BYTES(ours, theirs, 32);
}

static void test_low_boundary(const sigmote_curve *curve) {
    sigmote_signature signature;
    num half;
    sigmote_num_halve(&half, &curve->constants->n.value, 0);
    sigmote_num_store(signature.s, &half);
    CHECK(sigmote_signature_is_low(curve, &signature));
    signature.s[31]++;
    CHECK(!sigmote_signature_is_low(curve, &signature));
}

static void test_failures_zero_their_outputs(const sigmote_curve *curve) {
    sigmote_software_key key;
    sigmote_signature signature;
    uint8_t out[65];
    CHECK_OK(sigmote_software_key_init(&key, curve, (uint8_t[32]){1}));
    CHECK_STATUS(sigmote_sign_with_nonce(&key, memset(&signature, 1, 65), zeros, zeros),
                 SIGMOTE_ERR_RANGE);
    CHECK_BYTES(&signature, zeros, 65);
    CHECK_STATUS(sigmote_recover(curve, memset(out, 1, 65), zeros, &signature),
                 SIGMOTE_ERR_SIGNATURE);
    CHECK_BYTES(out, zeros, 65);
    CHECK_STATUS(sigmote_public_key_parse(curve, memset(out, 1, 65), NULL, 0), SIGMOTE_ERR_KEY);
    CHECK_BYTES(out, zeros, 65);
    CHECK_STATUS(sigmote_ecdh(&key, memset(out, 1, 32), zeros, 33), SIGMOTE_ERR_KEY);
    CHECK_BYTES(out, zeros, 32);

    CHECK_STATUS(sigmote_software_key_init(&key, curve, zeros), SIGMOTE_ERR_KEY);
    CHECK_BYTES((const uint8_t *)&key, zeros, sizeof key);
    CHECK_STATUS(sigmote_sign_digest(&key.key, &signature, zeros), SIGMOTE_ERR_UNSUPPORTED);
    CHECK_STATUS(sigmote_sign_hedged(&key, &signature, zeros, zeros), SIGMOTE_ERR_KEY);
    CHECK_STATUS(sigmote_ecdh(&key, out, (uint8_t[33]){2}, 33), SIGMOTE_ERR_KEY);
}

/* A provider that hashes for itself, but knows only SHA-256. */
static sigmote_status hash_inside(sigmote_key *key, sigmote_signature *out,
                                  sigmote_message_hash hash, const sigmote_source *message) {
    (void)key;
    (void)message;
    memset(out, 1, sizeof *out);
    return hash == SIGMOTE_MESSAGE_SHA256 ? SIGMOTE_PENDING : SIGMOTE_ERR_UNSUPPORTED;
}

static sigmote_status fail_to_read(const sigmote_source *source, uint8_t *out, size_t offset,
                                   size_t size) {
    (void)source;
    (void)offset;
    memset(out, 0, size);
    return SIGMOTE_ERR_FLASH;
}

static void test_messages(void) {
    sigmote_software_key key;
    sigmote_signature got, want;
    uint8_t message[200], digest[32];
    random_fill(&seed, message, sizeof message);
    sigmote_source source = sigmote_source_buffer(message, sizeof message);
    CHECK_OK(sigmote_software_key_init(&key, sigmote_secp256k1(), message));
    sigmote_sha256(digest, message, sizeof message);
    CHECK_OK(sigmote_sign_digest(&key.key, &want, digest));
    CHECK_OK(sigmote_sign_sha256(&key.key, &got, &source));
    CHECK_BYTES(&got, &want, sizeof got);

    key.key.sign_message = hash_inside;
    CHECK_STATUS(sigmote_sign_sha256(&key.key, &got, &source), SIGMOTE_PENDING);
    CHECK_BYTES(&got, zeros, sizeof got);
    sigmote_keccak256(digest, message, sizeof message);
    CHECK_OK(sigmote_sign_digest(&key.key, &want, digest));
    CHECK_OK(sigmote_sign_keccak256(&key.key, &got, &source));
    CHECK_BYTES(&got, &want, sizeof got);

    source.read = fail_to_read;
    CHECK_STATUS(sigmote_sign_keccak256(&key.key, &got, &source), SIGMOTE_ERR_FLASH);
    CHECK_BYTES(&got, zeros, sizeof got);
}

int main(void) {
    test_nonce_generators_agree();
    const sigmote_curve *const curves[] = {sigmote_secp256k1(), sigmote_p256()};
    for (size_t i = 0; i < 2; i++) {
        test_leaves(curves[i]);
        for (int round = 0; round < 4; round++) {
            test_round_trip(round % 2 ? curves[i] : sigmote_curve_on(curves[i], 0));
        }
        test_low_boundary(curves[i]);
        test_failures_zero_their_outputs(curves[i]);
    }
    test_messages();
}
