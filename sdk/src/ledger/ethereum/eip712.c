/* The parts of EIP-712 that need no parser. */
#include "base/bytes.h"
#include <sigmote/eip712.h>

void sigmote_eip712_digest(uint8_t out[32], const uint8_t domain[32], const uint8_t message[32]) {
    uint8_t data[2 + 32 + 32] = {0x19, 0x01};
    memcpy(data + 2, domain, 32);
    memcpy(data + 2 + 32, message, 32);
    sigmote_keccak256(out, data, sizeof data);
}

void sigmote_eip712_write_bytes(sigmote_sink *members, const void *data, size_t size) {
    uint8_t hash[32];
    sigmote_keccak256(hash, data, size);
    sigmote_sink_write(members, hash, sizeof hash);
}

sigmote_sink sigmote_eip712_begin(sigmote_keccak_context *keccak, const char *type) {
    sigmote_keccak256_init(keccak);
    sigmote_sink members = sigmote_keccak256_sink(keccak);
    sigmote_eip712_write_bytes(&members, type, strlen(type));
    return members;
}

void sigmote_eip712_domain(uint8_t out[32], const char *name, const char *version,
                           uint64_t chain_id, const uint8_t contract[20]) {
    sigmote_keccak_context keccak;
    sigmote_sink members = sigmote_eip712_begin(
        &keccak,
        "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)");
    sigmote_eip712_write_bytes(&members, name, strlen(name));
    sigmote_eip712_write_bytes(&members, version, strlen(version));
    sigmote_abi_write_uint(&members, chain_id);
    sigmote_abi_write_address(&members, contract);
    sigmote_keccak256_final(&keccak, out);
}
