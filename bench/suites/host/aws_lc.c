/* The linter runs without the peer's headers, of which this is one. */
#if __has_include(<openssl/ec_key.h>)
#include "timer.h"
#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/ec_key.h>
#include <openssl/ecdsa.h>
#include <openssl/nid.h>

static EC_KEY *key;
static ECDSA_SIG *given[CALLS];

/* With a random nonce, and without the cost of DER. */
static void sign(bytes *out, const inputs *in, uint8_t number) {
    uint8_t digest[32];
    vary(digest, in, number);
    ECDSA_SIG *signature = ECDSA_do_sign(digest, sizeof digest, key);
    require(signature != NULL);
    require(BN_bn2binpad(ECDSA_SIG_get0_r(signature), out->data, 32) == 32);
    require(BN_bn2binpad(ECDSA_SIG_get0_s(signature), out->data + 32, 32) == 32);
    ECDSA_SIG_free(signature);
    out->size = 64;
}

static void prepare(const inputs *in) {
    key = EC_KEY_new_by_curve_name(NID_X9_62_prime256v1);
    const EC_GROUP *group = EC_KEY_get0_group(key);
    EC_POINT *point = EC_POINT_new(group);
    BIGNUM *secret = BN_bin2bn(in->key.data, 32, NULL);
    require(EC_POINT_mul(group, point, secret, NULL, NULL, NULL));
    require(EC_KEY_set_private_key(key, secret) && EC_KEY_set_public_key(key, point));
    static bytes signatures[CALLS];
    gather(signatures, in, sign);
    for (int i = 0; i < CALLS; i++) {
        given[i] = ECDSA_SIG_new();
        require(ECDSA_SIG_set0(given[i], BN_bin2bn(signatures[i].data, 32, NULL),
                               BN_bin2bn(signatures[i].data + 32, 32, NULL)));
    }
}

static void verify(bytes *out, const inputs *in, uint8_t number) {
    uint8_t digest[32];
    vary(digest, in, number);
    require(ECDSA_do_verify(digest, sizeof digest, given[number], key));
    out->data[0] = out->size = 1;
}

int main(int count, char **words) {
    const operation operations[] = {{"p256_sign", sign}, {"p256_verify", verify}, {0}};
    return run(count, words, prepare, operations);
}
#endif
