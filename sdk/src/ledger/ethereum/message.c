#include "codec/decimal.h"
#include "ledger/ethereum/digest.h"
#include <sigmote/eth_account.h>

sigmote_status sigmote_eth_message_digest(uint8_t out[32], const sigmote_source *message) {
    sigmote_keccak_context keccak;
    sigmote_keccak256_init(&keccak);
    sigmote_sink sink = sigmote_keccak256_sink(&keccak);
    sigmote_sink_byte(&sink, 0x19);
    sigmote_sink_text(&sink, "Ethereum Signed Message:\n");
    sigmote_decimal_write(&sink, message->size);
    sigmote_sink_copy(&sink, message);
    return finish_digest(out, &sink);
}

sigmote_status sigmote_eth_validator_digest(uint8_t out[32], const uint8_t validator[20],
                                            const sigmote_source *message) {
    static const uint8_t prefix[] = {0x19, 0x00};
    sigmote_keccak_context keccak;
    sigmote_keccak256_init(&keccak);
    sigmote_sink sink = sigmote_keccak256_sink(&keccak);
    sigmote_sink_write(&sink, prefix, sizeof prefix);
    sigmote_sink_write(&sink, validator, 20);
    sigmote_sink_copy(&sink, message);
    return finish_digest(out, &sink);
}
