/* Keys and signatures are parsed and checked before the clock starts. */

/* The linter runs without the peer's headers, of which this is one. */
#if __has_include(<openssl/ec_key.h>)
#include "timer.h"
#include <openssl/bn.h>
#include <openssl/ec_key.h>
#include <openssl/ecdsa.h>
#include <openssl/nid.h>

enum { MOST = 1024 };

static EC_KEY *keys[MOST];
static ECDSA_SIG *signatures[MOST];

void prepare(const sigmote_verify_item *items, size_t count, char **settings) {
    (void)settings;
    require(count <= MOST);
    for (size_t i = 0; i < count; i++) {
        EC_KEY_free(keys[i]);
        ECDSA_SIG_free(signatures[i]);
        keys[i] = EC_KEY_new_by_curve_name(NID_X9_62_prime256v1);
        signatures[i] = ECDSA_SIG_new();
        const uint8_t *point = items[i].public_key;
        require(o2i_ECPublicKey(&keys[i], &point, 65) != NULL);
        require(ECDSA_SIG_set0(signatures[i], BN_bin2bn(items[i].signature, 32, NULL),
                               BN_bin2bn(items[i].signature + 32, 32, NULL)));
    }
}

void verify(uint8_t *verdicts, const sigmote_verify_item *items, size_t count, char **settings) {
    (void)settings;
    for (size_t i = 0; i < count; i++) {
        verdicts[i] = ECDSA_do_verify(items[i].digest, 32, signatures[i], keys[i]) == 1;
    }
}
#endif
