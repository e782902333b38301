/* A key in the signer, the small ECDSA core. See docs/hardware/signer.md.
 *
 *     sigmote_signer_init(&signer, sigmote_signer_at(registers));
 *     sigmote_signer_generate(&signer, sealed, SIGMOTE_SECP256K1);    once; then store `sealed`
 *     sigmote_signer_key_init(&device, &signer, sealed);
 *     sigmote_eth_tx_sign(&device.key, &signature, &tx);
 *
 * The core may lose its power at any time between calls: the driver unseals the key again. Unless
 * the port has `wait`, signing answers SIGMOTE_PENDING. The other calls always wait for the core.
 * Outputs are zeroed on failure. */
#ifndef SIGMOTE_SIGNER_H
#define SIGMOTE_SIGNER_H

#include <sigmote/key.h>
#include <sigmote/signer_regs.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_SIGNER_SEALED_SIZE 100

typedef struct sigmote_signer_port {
    void *context;
    uint32_t (*read)(void *context, uint32_t offset);
    void (*write)(void *context, uint32_t offset, uint32_t value);
    /* Optional: sleep until the signer's interrupt, or less. Any answer but SIGMOTE_OK cancels the
     * job and is passed on. */
    sigmote_status (*wait)(void *context);
} sigmote_signer_port;

/* The port of a signer whose registers are mapped at `registers`. */
sigmote_signer_port sigmote_signer_at(void *registers);

typedef struct sigmote_signer_key sigmote_signer_key;

/* One for each core, however many keys take turns on it. */
typedef struct sigmote_signer {
    sigmote_signer_port port;
    uint8_t code; /* The SIGMOTE_SIGNER_CODE_* of the last job */
    /* Private */
    const sigmote_signer_key *holder;
    bool running;
    uint8_t job;
    uint8_t digest[32];
} sigmote_signer;

struct sigmote_signer_key {
    sigmote_key key;
    sigmote_signer *signer;
    uint8_t sealed[SIGMOTE_SIGNER_SEALED_SIZE];
};

/* Erases what the core holds. SIGMOTE_ERR_PROVIDER if the port leads to no signer. */
sigmote_status sigmote_signer_init(sigmote_signer *signer, sigmote_signer_port port);

/* Each gives a key that only this chip can use: a new one, or the big-endian `secret`. */
SIGMOTE_MUST_USE
sigmote_status sigmote_signer_generate(sigmote_signer *signer,
                                       uint8_t sealed[SIGMOTE_SIGNER_SEALED_SIZE],
                                       sigmote_curve_id curve);
SIGMOTE_MUST_USE
sigmote_status sigmote_signer_import(sigmote_signer *signer,
                                     uint8_t sealed[SIGMOTE_SIGNER_SEALED_SIZE],
                                     sigmote_curve_id curve, const uint8_t secret[32]);

/* Works out the public key, which takes as long as a signature. SIGMOTE_ERR_TAG if `sealed` was
 * changed or is another chip's; SIGMOTE_ERR_VERSION if it is no sealed key of this version. */
sigmote_status sigmote_signer_key_init(sigmote_signer_key *key, sigmote_signer *signer,
                                       const uint8_t sealed[SIGMOTE_SIGNER_SEALED_SIZE]);

#ifdef __cplusplus
}
#endif
#endif
