/* The linter runs without the peer's configuration. */
#ifdef MBEDTLS_CONFIG_FILE
#include <mbedtls/ecdsa.h>

typedef struct signer {
    mbedtls_ecp_group group;
    mbedtls_mpi secret;
} signer;

/* The C library's heap, which counts as static RAM. */
void *_sbrk(int size) {
    static _Alignas(8) char heap[8192];
    static size_t used;
    if (used + size > sizeof heap) {
        return (void *)-1;
    }
    used += size;
    return heap + used - size;
}

/* Blinding needs bytes, and their quality does not change the cost. */
static int blinding(void *context, unsigned char *out, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = (unsigned char)(37 * i + 11);
    }
    return 0;
}

void OPEN(signer *key, const uint8_t secret[32]) {
    mbedtls_ecp_group_init(&key->group);
    mbedtls_mpi_init(&key->secret);
    mbedtls_ecp_group_load(&key->group, CURVE);
    mbedtls_mpi_read_binary(&key->secret, secret, 32);
}

void sign(signer *key, uint8_t out[64], const uint8_t digest[32]) {
    mbedtls_mpi r, s;
    mbedtls_mpi_init(&r);
    mbedtls_mpi_init(&s);
    mbedtls_ecdsa_sign_det_ext(&key->group, &r, &s, &key->secret, digest, 32, MBEDTLS_MD_SHA256,
                               blinding, NULL);
    mbedtls_mpi_write_binary(&r, out, 32);
    mbedtls_mpi_write_binary(&s, out + 32, 32);
    mbedtls_mpi_free(&r);
    mbedtls_mpi_free(&s);
}
#endif
