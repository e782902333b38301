/* Makes a key in the signer and signs the payload. The output is the public key, then r and s. */
#include <sigmote/board.h>
#include <sigmote/signer.h>

static sigmote_status sleep_for_signer(void *context) {
    (void)context;
    board_sleep(board_device_named("signer"));
    return SIGMOTE_OK;
}

int main(void) {
    static sigmote_signer signer;
    static sigmote_signer_key device;
    uint8_t sealed[SIGMOTE_SIGNER_SEALED_SIZE];
    sigmote_signature signature;
    sigmote_source message = sigmote_source_buffer(payload, job.size);
    sigmote_signer_port port =
        sigmote_signer_at((void *)board_register(board_device_named("signer"), 0));
    port.wait = sleep_for_signer;
    if (sigmote_signer_init(&signer, port) != SIGMOTE_OK ||
        sigmote_signer_generate(&signer, sealed, SIGMOTE_SECP256K1) != SIGMOTE_OK ||
        sigmote_signer_key_init(&device, &signer, sealed) != SIGMOTE_OK) {
        return 1;
    }
    board_enter(STAGE_SIGN);
    sigmote_status status = sigmote_sign_sha256(&device.key, &signature, &message);
    board_output(device.key.public_key, sizeof device.key.public_key);
    board_output(&signature, sizeof signature);
    return status != SIGMOTE_OK;
}
