/* Ethereum accounts: addresses, their text (EIP-55), and signed messages (EIP-191). */
#ifndef SIGMOTE_ETH_ACCOUNT_H
#define SIGMOTE_ETH_ACCOUNT_H

#include <sigmote/io.h>
#include <sigmote/key.h>

#ifdef __cplusplus
extern "C" {
#endif

/* "0x", 40 digits and a terminator. */
#define SIGMOTE_ETH_ADDRESS_TEXT 43

void sigmote_eth_address(uint8_t out[20], const uint8_t public_key[65]);

/* Where a contract lands when the transaction of `sender` with this nonce creates it. */
void sigmote_eth_created_address(uint8_t out[20], const uint8_t sender[20], uint64_t nonce);

/* The address with its checksum in the case of its letters. */
void sigmote_eth_address_format(char out[43], const uint8_t address[20]);

/* Reads 40 digits after an optional "0x". Letters of mixed case must be the checksum: else
 * SIGMOTE_ERR_CHECKSUM. */
sigmote_status sigmote_eth_address_parse(uint8_t out[20], const char *text, size_t length);

/* What personal_sign signs (version 0x45). */
sigmote_status sigmote_eth_message_digest(uint8_t out[32], const sigmote_source *message);

/* Data that only the contract `validator` should accept (version 0x00). */
sigmote_status sigmote_eth_validator_digest(uint8_t out[32], const uint8_t validator[20],
                                            const sigmote_source *message);

/* As sigmote_sign_digest, but SIGMOTE_ERR_KEY for a key that is not on secp256k1. */
SIGMOTE_MUST_USE
sigmote_status sigmote_eth_sign_digest(sigmote_key *key, sigmote_signature *signature,
                                       const uint8_t digest[32]);

/* The address that signed. A high `s` gives SIGMOTE_ERR_SIGNATURE, as it does on the chain. */
sigmote_status sigmote_eth_recover(uint8_t out[20], const sigmote_signature *signature,
                                   const uint8_t digest[32]);

/* A message's signature as wallets and contracts pass it: r, s, and a `v` of 27 or 28. Unpacking
 * also takes a `v` of 0 or 1. */
void sigmote_eth_signature_pack(uint8_t out[65], const sigmote_signature *signature);
sigmote_status sigmote_eth_signature_unpack(sigmote_signature *signature, const uint8_t packed[65]);

#ifdef __cplusplus
}
#endif
#endif
