/* Makes a public key and signs an Ethereum transaction with 256 bytes of data, in software. */
#include <sigmote/board.h>
#include <sigmote/ecdsa.h>
#include <sigmote/eth_tx.h>

void board_run_job(void) {
    static const uint8_t secret[32] = {1, 2, 3}, data[256] = {4, 5, 6};
    const sigmote_eth_tx tx = {
        .chain_id = 1, .gas = 100000, .data = sigmote_source_buffer(data, sizeof data)};
    sigmote_software_key device;
    sigmote_signature signature = {0};
    board_begin();
    board_end(sigmote_software_key_init(&device, sigmote_secp256k1(), secret) != SIGMOTE_OK ||
              sigmote_eth_tx_sign(&device.key, &signature, &tx) != SIGMOTE_OK);
    board_output(&signature, sizeof signature);
}
