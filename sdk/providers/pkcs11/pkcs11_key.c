#include "base/bytes.h"
#include <sigmote/pkcs11_key.h>

enum { OCTET_STRING = 0x04, HEADER = 2 };

static sigmote_status check(sigmote_pkcs11_key *key, CK_RV answer) {
    key->error = answer;
    return answer == CKR_OK ? SIGMOTE_OK : SIGMOTE_ERR_PROVIDER;
}

static sigmote_status sign(sigmote_callback_key *handle, uint8_t reply[SIGMOTE_CALLBACK_REPLY_MAX],
                           size_t *size, const uint8_t digest[32]) {
    sigmote_pkcs11_key *key = (sigmote_pkcs11_key *)handle;
    CK_MECHANISM mechanism = {CKM_ECDSA, NULL, 0};
    CK_ULONG length = SIGMOTE_CALLBACK_REPLY_MAX;
    TRY(check(key, key->module->C_SignInit(key->session, &mechanism, key->private_key)));
    TRY(check(key, key->module->C_Sign(key->session, (CK_BYTE *)digest, 32, reply, &length)));
    *size = length;
    return SIGMOTE_OK;
}

static sigmote_status find(sigmote_pkcs11_key *key, CK_OBJECT_HANDLE *out, CK_OBJECT_CLASS kind,
                           const char *label) {
    CK_KEY_TYPE type = CKK_EC;
    CK_ATTRIBUTE wanted[] = {
        {CKA_CLASS, &kind, sizeof kind},
        {CKA_KEY_TYPE, &type, sizeof type},
        {CKA_LABEL, (void *)label, strlen(label)},
    };
    CK_OBJECT_HANDLE found[2] = {0};
    CK_ULONG count = 0;
    TRY(check(key, key->module->C_FindObjectsInit(key->session, wanted, 3)));
    CK_RV answer = key->module->C_FindObjects(key->session, found, 2, &count);
    key->module->C_FindObjectsFinal(key->session);
    TRY(check(key, answer));
    *out = found[0];
    return count == 1 ? SIGMOTE_OK : SIGMOTE_ERR_NOT_FOUND;
}

static sigmote_status open_pair(sigmote_pkcs11_key *key, const sigmote_curve *curve,
                                const char *label) {
    CK_OBJECT_HANDLE public_key;
    TRY(find(key, &key->private_key, CKO_PRIVATE_KEY, label));
    TRY(find(key, &public_key, CKO_PUBLIC_KEY, label));

    uint8_t point[HEADER + 65] = {0};
    CK_ATTRIBUTE attribute = {CKA_EC_POINT, point, sizeof point};
    CK_RV answer = key->module->C_GetAttributeValue(key->session, public_key, &attribute, 1);
    if (answer == CKR_BUFFER_TOO_SMALL) {
        return SIGMOTE_ERR_KEY;
    }
    TRY(check(key, answer));
    /* The standard wraps the point in DER, and some tokens do not. */
    size_t size = attribute.ulValueLen;
    size_t skip =
        (size == HEADER + 65 || size == HEADER + 33) && point[0] == OCTET_STRING ? HEADER : 0;
    return sigmote_callback_key_init(&key->callback, curve, point + skip, size - skip, sign, NULL);
}

sigmote_status sigmote_pkcs11_key_init(sigmote_pkcs11_key *key, const sigmote_curve *curve,
                                       CK_FUNCTION_LIST *module, CK_SESSION_HANDLE session,
                                       const char *label) {
    *key = (sigmote_pkcs11_key){.module = module, .session = session};
    sigmote_status status = open_pair(key, curve, label);
    if (status != SIGMOTE_OK) {
        *key = (sigmote_pkcs11_key){.error = key->error};
    }
    return status;
}
