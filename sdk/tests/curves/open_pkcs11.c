/* SoftHSM, whose first token has the PIN 1234. Keys last for one session. */
#include "base/bytes.h"
#include "driver.h"
#include <dlfcn.h>
#include <sigmote/pkcs11_key.h>

#define ATTRIBUTE(type, value) {type, &(value), sizeof(value)}
#define COUNT(array) (sizeof(array) / sizeof *(array))

static CK_FUNCTION_LIST *module;
static CK_SESSION_HANDLE session;
static CK_BBOOL yes = CK_TRUE;
static sigmote_pkcs11_key key;

static CK_ATTRIBUTE parameters(const sigmote_curve *curve) {
    static uint8_t secp256k1[] = {6, 5, 0x2b, 0x81, 0x04, 0x00, 0x0a};
    static uint8_t p256[] = {6, 8, 0x2a, 0x86, 0x48, 0xce, 0x3d, 0x03, 0x01, 0x07};
    return sigmote_curve_id_of(curve) == SIGMOTE_P256
               ? (CK_ATTRIBUTE)ATTRIBUTE(CKA_EC_PARAMS, p256)
               : (CK_ATTRIBUTE)ATTRIBUTE(CKA_EC_PARAMS, secp256k1);
}

static void generate(const sigmote_curve *curve, char *label) {
    CK_ATTRIBUTE name = {CKA_LABEL, label, strlen(label)};
    CK_ATTRIBUTE public_part[] = {name, parameters(curve)};
    CK_ATTRIBUTE private_part[] = {name, ATTRIBUTE(CKA_SIGN, yes), ATTRIBUTE(CKA_SENSITIVE, yes)};
    CK_OBJECT_HANDLE pair[2];
    CHECK(module->C_GenerateKeyPair(session, &(CK_MECHANISM){CKM_EC_KEY_PAIR_GEN, NULL, 0},
                                    public_part, COUNT(public_part), private_part,
                                    COUNT(private_part), &pair[0], &pair[1]) == CKR_OK);
}

static void check_generated(const sigmote_curve *curve, const sigmote_curve *other, char *label) {
    CHECK_STATUS(sigmote_pkcs11_key_init(&key, curve, module, session, label),
                 SIGMOTE_ERR_NOT_FOUND);
    generate(curve, label);
    CHECK_STATUS(sigmote_pkcs11_key_init(&key, other, module, session, label), SIGMOTE_ERR_KEY);
    CHECK_OK(sigmote_pkcs11_key_init(&key, curve, module, session, label));
    check_signs(&key.callback.key, curve);

    sigmote_signature signature;
    key.session = CK_INVALID_HANDLE;
    CHECK_STATUS(sigmote_sign_digest(&key.callback.key, &signature, (uint8_t[32]){0}),
                 SIGMOTE_ERR_PROVIDER);
    CHECK(key.error == CKR_SESSION_HANDLE_INVALID);
    generate(curve, label);
    CHECK_STATUS(sigmote_pkcs11_key_init(&key, curve, module, session, label),
                 SIGMOTE_ERR_NOT_FOUND);
}

void start_provider(void) {
    void *library = dlopen(SOFTHSM_MODULE, RTLD_NOW);
    CHECK(library != NULL);
    CK_SLOT_ID slots[4];
    CK_ULONG count = COUNT(slots);
    CHECK(((CK_C_GetFunctionList)dlsym(library, "C_GetFunctionList"))(&module) == CKR_OK);
    CHECK(module->C_Initialize(NULL) == CKR_OK);
    CHECK(module->C_GetSlotList(CK_TRUE, slots, &count) == CKR_OK);
    CHECK(module->C_OpenSession(slots[0], CKF_SERIAL_SESSION, NULL, NULL, &session) == CKR_OK);
    CHECK(module->C_Login(session, CKU_USER, (CK_UTF8CHAR *)"1234", 4) == CKR_OK);
    check_generated(sigmote_secp256k1(), sigmote_p256(), "first");
    check_generated(sigmote_p256(), sigmote_secp256k1(), "second");
}

static CK_OBJECT_HANDLE import(const sigmote_curve *curve, CK_OBJECT_CLASS kind,
                               CK_ATTRIBUTE value) {
    CK_KEY_TYPE type = CKK_EC;
    CK_ATTRIBUTE attributes[] = {ATTRIBUTE(CKA_CLASS, kind),
                                 ATTRIBUTE(CKA_KEY_TYPE, type),
                                 {CKA_LABEL, "device", 6},
                                 parameters(curve),
                                 value};
    CK_OBJECT_HANDLE object;
    CHECK(module->C_CreateObject(session, attributes, COUNT(attributes), &object) == CKR_OK);
    return object;
}

/* A token does not derive the public half of an imported key, so the software provider does. */
sigmote_status open_key(sigmote_key **out, const sigmote_curve *curve, sigmote_cpu cpu,
                        const uint8_t secret[32]) {
    (void)cpu;
    static CK_OBJECT_HANDLE pair[2];
    sigmote_software_key known;
    uint8_t point[2 + 65] = {4, 65};
    TRY(sigmote_software_key_init(&known, curve, secret));
    memcpy(point + 2, known.key.public_key, 65);
    module->C_DestroyObject(session, pair[0]);
    module->C_DestroyObject(session, pair[1]);
    pair[0] = import(curve, CKO_PUBLIC_KEY, (CK_ATTRIBUTE)ATTRIBUTE(CKA_EC_POINT, point));
    pair[1] = import(curve, CKO_PRIVATE_KEY, (CK_ATTRIBUTE)ATTRIBUTE(CKA_VALUE, known.secret));
    *out = &key.callback.key;
    return sigmote_pkcs11_key_init(&key, curve, module, session, "device");
}
