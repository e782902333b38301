/* The entries of access lists (EIP-2930) and authorization lists (EIP-7702). */
#include <sigmote/eth_tx.h>
#include <sigmote/keccak.h>

enum { AUTHORIZATION_MAGIC = 0x05 };

void sigmote_eth_access_write(sigmote_sink *sink, const uint8_t address[20], const uint8_t *keys,
                              size_t count) {
    size_t keys_size = count * (1 + 32);
    sigmote_sink keys_header = {0};
    sigmote_rlp_write_list(&keys_header, keys_size);
    sigmote_rlp_write_list(sink, 1 + 20 + keys_header.size + keys_size);
    sigmote_rlp_write_bytes(sink, address, 20);
    sigmote_rlp_write_list(sink, keys_size);
    for (size_t i = 0; i < count; i++) {
        sigmote_rlp_write_bytes(sink, keys + 32 * i, 32);
    }
}

static void write_fields(sigmote_sink *sink, const sigmote_eth_authorization *authorization,
                         bool with_signature) {
    const sigmote_signature *signature = &authorization->signature;
    sigmote_rlp_write_u64(sink, authorization->chain_id);
    sigmote_rlp_write_bytes(sink, authorization->address, sizeof authorization->address);
    sigmote_rlp_write_u64(sink, authorization->nonce);
    if (with_signature) {
        sigmote_rlp_write_u64(sink, signature->recovery_id);
        sigmote_rlp_write_number(sink, signature->r, sizeof signature->r);
        sigmote_rlp_write_number(sink, signature->s, sizeof signature->s);
    }
}

static void write_entry(sigmote_sink *sink, const sigmote_eth_authorization *authorization,
                        bool with_signature) {
    sigmote_sink counter = {0};
    write_fields(&counter, authorization, with_signature);
    sigmote_rlp_write_list(sink, counter.size);
    write_fields(sink, authorization, with_signature);
}

void sigmote_eth_authorization_write(sigmote_sink *sink,
                                     const sigmote_eth_authorization *authorization) {
    write_entry(sink, authorization, true);
}

void sigmote_eth_authorization_digest(uint8_t out[32],
                                      const sigmote_eth_authorization *authorization) {
    sigmote_keccak_context keccak;
    sigmote_keccak256_init(&keccak);
    sigmote_sink sink = sigmote_keccak256_sink(&keccak);
    sigmote_sink_byte(&sink, AUTHORIZATION_MAGIC);
    write_entry(&sink, authorization, false);
    sigmote_keccak256_final(&keccak, out);
}

sigmote_status sigmote_eth_authorization_sign(sigmote_key *key,
                                              sigmote_eth_authorization *authorization) {
    uint8_t digest[32];
    sigmote_eth_authorization_digest(digest, authorization);
    return sigmote_eth_sign_digest(key, &authorization->signature, digest);
}
