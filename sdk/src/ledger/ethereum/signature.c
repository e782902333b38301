#include "base/bytes.h"
#include <sigmote/ecdsa.h>
#include <sigmote/eth_account.h>

enum { V_BASE = 27 };

sigmote_status sigmote_eth_sign_digest(sigmote_key *key, sigmote_signature *signature,
                                       const uint8_t digest[32]) {
    if (key->curve != SIGMOTE_SECP256K1) {
        *signature = (sigmote_signature){0};
        return SIGMOTE_ERR_KEY;
    }
    return sigmote_sign_digest(key, signature, digest);
}

sigmote_status sigmote_eth_recover(uint8_t out[20], const sigmote_signature *signature,
                                   const uint8_t digest[32]) {
    const sigmote_curve *curve = sigmote_secp256k1();
    uint8_t public_key[65];
    memset(out, 0, 20);
    if (signature->recovery_id > 1 || !sigmote_signature_is_low(curve, signature)) {
        return SIGMOTE_ERR_SIGNATURE;
    }
    TRY(sigmote_recover(curve, public_key, digest, signature));
    sigmote_eth_address(out, public_key);
    return SIGMOTE_OK;
}

void sigmote_eth_signature_pack(uint8_t out[65], const sigmote_signature *signature) {
    memcpy(out, signature->r, 32);
    memcpy(out + 32, signature->s, 32);
    out[64] = V_BASE + signature->recovery_id;
}

sigmote_status sigmote_eth_signature_unpack(sigmote_signature *signature,
                                            const uint8_t packed[65]) {
    uint8_t parity = packed[64] >= V_BASE ? packed[64] - V_BASE : packed[64];
    if (parity > 1) {
        *signature = (sigmote_signature){0};
        return SIGMOTE_ERR_SIGNATURE;
    }
    memcpy(signature->r, packed, 32);
    memcpy(signature->s, packed + 32, 32);
    signature->recovery_id = parity;
    return SIGMOTE_OK;
}
