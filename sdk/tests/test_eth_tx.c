/* The API as a firmware uses it. tests/ethereum/ checks the encoding itself at breadth. */
#include "support/unhex.h"
#include <sigmote/ecdsa.h>
#include <sigmote/eth_tx.h>

static sigmote_software_key device;
static uint8_t raw[1024];

/* The example in EIP-155. */
static sigmote_eth_tx example(void) {
    sigmote_eth_tx tx = {.chain_id = 1,
                         .nonce = 9,
                         .gas = 21000,
                         .max_fee = sigmote_u256_from(20000000000),
                         .value = sigmote_u256_from(1000000000000000000)};
    memset(tx.to, 0x35, sizeof tx.to);
    return tx;
}

static size_t sign_and_write(const sigmote_eth_tx *tx) {
    size_t size = 50;
    CHECK_STATUS(sigmote_eth_tx_sign_into(&device.key, raw, &size, tx), SIGMOTE_ERR_SPACE);
    CHECK(size == 0);
    size = sizeof raw;
    CHECK_OK(sigmote_eth_tx_sign_into(&device.key, raw, &size, tx));
    return size;
}

static void check_round_trip(const sigmote_eth_tx *tx) {
    size_t size = sign_and_write(tx);
    sigmote_eth_tx back;
    sigmote_signature signature;
    uint8_t sender[20];
    uint8_t address[20];
    CHECK_OK(sigmote_eth_tx_decode(&back, &signature, raw, size));
    CHECK(back.chain_id == tx->chain_id && back.type == tx->type);
    CHECK_OK(sigmote_eth_tx_sender(sender, &back, &signature));
    sigmote_eth_address(address, device.key.public_key);
    CHECK_BYTES(sender, address, sizeof address);
    while (size-- > 0) {
        CHECK_STATUS(sigmote_eth_tx_decode(&back, &signature, raw, size), SIGMOTE_ERR_TRUNCATED);
        CHECK(back.gas == 0);
    }
}

static void the_example_of_eip_155_is_matched(void) {
    sigmote_eth_tx tx = example();
    CHECK_HEX(raw, sign_and_write(&tx),
              "f86c098504a817c800825208943535353535353535353535353535353535353535880de0b6b3a7640000"
              "8025a028ef61340bd939bc2195fe537567866003e1a15d3c71ff63e1590620aa636276a067cbe9d8997f"
              "761aecb703304b3800ccf555c9f3dc64214b297fb1966a3b6d83");
}

static void every_type_and_chain_id_survives_a_round_trip(void) {
    static const uint64_t chain_ids[] = {0, 110, INT64_MAX - 17, INT64_MAX, UINT64_MAX};
    uint8_t lists[256];
    uint8_t keys[2 * 32] = {1};
    sigmote_eth_authorization authorization = {.chain_id = 1, .address = {7}};
    sigmote_sink sink = sigmote_sink_buffer(lists, sizeof lists);
    CHECK_OK(sigmote_eth_authorization_sign(&device.key, &authorization));
    sigmote_eth_access_write(&sink, authorization.address, keys, 2);
    size_t split = sink.size;
    sigmote_eth_authorization_write(&sink, &authorization);
    for (size_t i = 0; i < sizeof chain_ids / sizeof *chain_ids; i++) {
        sigmote_eth_tx tx = example();
        tx.chain_id = chain_ids[i];
        check_round_trip(&tx);
        tx.access_list = sigmote_source_buffer(lists, split);
        tx.type = SIGMOTE_ETH_TX_ACCESS_LIST;
        check_round_trip(&tx);
        tx.type = SIGMOTE_ETH_TX_DYNAMIC_FEE;
        check_round_trip(&tx);
        tx.authorizations = sigmote_source_buffer(lists + split, sink.size - split);
        tx.type = SIGMOTE_ETH_TX_SET_CODE;
        check_round_trip(&tx);
    }
}

static sigmote_status failing_read(const sigmote_source *source, uint8_t *out, size_t offset,
                                   size_t size) {
    (void)source;
    memset(out, 0, size);
    return offset > 0 ? SIGMOTE_ERR_FLASH : SIGMOTE_OK;
}

static void what_cannot_be_right_is_not_signed(void) {
    sigmote_signature signature;
    sigmote_eth_tx tx = example();
    tx.data = (sigmote_source){.read = failing_read, .size = 1000};
    CHECK_STATUS(sigmote_eth_tx_sign(&device.key, &signature, &tx), SIGMOTE_ERR_FLASH);
    tx = example();
    tx.unprotected = true;
    CHECK_STATUS(sigmote_eth_tx_sign(&device.key, &signature, &tx), SIGMOTE_ERR_ARGUMENT);
    tx = example();
    tx.access_list = sigmote_source_buffer(raw, 23);
    CHECK_STATUS(sigmote_eth_tx_sign(&device.key, &signature, &tx), SIGMOTE_ERR_ARGUMENT);
    tx.type = SIGMOTE_ETH_TX_SET_CODE;
    CHECK_STATUS(sigmote_eth_tx_sign(&device.key, &signature, &tx), SIGMOTE_ERR_ARGUMENT);

    sigmote_software_key other;
    tx = example();
    CHECK_OK(sigmote_software_key_init(&other, sigmote_p256(), device.secret));
    CHECK_STATUS(sigmote_eth_tx_sign(&other.key, &signature, &tx), SIGMOTE_ERR_KEY);
}

static sigmote_status sign_on_second_call(sigmote_key *key, sigmote_signature *out,
                                          const uint8_t digest[32]) {
    return key->public_key[0]++ == 0 ? SIGMOTE_PENDING
                                     : sigmote_sign_digest(&device.key, out, digest);
}

static void a_slow_provider_is_asked_again(void) {
    sigmote_key slow = {.curve = SIGMOTE_SECP256K1, .sign_digest = sign_on_second_call};
    sigmote_eth_tx tx = example();
    size_t size = sizeof raw;
    CHECK_STATUS(sigmote_eth_tx_sign_into(&slow, raw, &size, &tx), SIGMOTE_PENDING);
    CHECK_OK(sigmote_eth_tx_sign_into(&slow, raw, &size, &tx));
    CHECK_HEX(raw + size - 4, 4, "6a3b6d83");
}

int main(void) {
    uint8_t secret[32];
    memset(secret, 0x46, sizeof secret);
    CHECK_OK(sigmote_software_key_init(&device, sigmote_secp256k1(), secret));
    the_example_of_eip_155_is_matched();
    every_type_and_chain_id_survives_a_round_trip();
    what_cannot_be_right_is_not_signed();
    a_slow_provider_is_asked_again();
}
