/* EIP-712: the hash of typed, structured data. */
#ifndef SIGMOTE_EIP712_H
#define SIGMOTE_EIP712_H

#include <sigmote/abi.h>
#include <sigmote/keccak.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The hash to sign, from the struct hashes of the domain and of the message. */
void sigmote_eip712_digest(uint8_t out[32], const uint8_t domain[32], const uint8_t message[32]);

/* The struct hash of the usual domain, with these four members. */
void sigmote_eip712_domain(uint8_t out[32], const char *name, const char *version,
                           uint64_t chain_id, const uint8_t contract[20]);

/* The light way, for a struct that is fixed in the firmware. It checks nothing and links no parser:
 *
 *     sigmote_sink members = sigmote_eip712_begin(&keccak, "Reading(uint64 time,int16 value)");
 *     sigmote_abi_write_uint(&members, time);
 *     sigmote_abi_write_int(&members, value);
 *     sigmote_keccak256_final(&keccak, hash);
 *
 * `type` is the whole of EIP-712's encodeType. For a member that is a struct, write its hash. */
sigmote_sink sigmote_eip712_begin(sigmote_keccak_context *keccak, const char *type);

/* Writes a `bytes` or `string` member. */
void sigmote_eip712_write_bytes(sigmote_sink *members, const void *data, size_t size);

/* The general way, which checks types and values. */

#define SIGMOTE_EIP712_MAX_TYPES 256

/* Work space, with private fields: one for the struct, and one for each level of structs and arrays
 * within it. */
typedef struct sigmote_eip712_level {
    sigmote_keccak_context keccak;
    sigmote_abi_type type;
    const char *members;
    const sigmote_abi_value *next;
    size_t left;
} sigmote_eip712_level;

typedef struct sigmote_eip712 {
    /* One definition for each struct, in any order, such as "Mail(Person to,string text)". */
    const char *const *types;
    size_t type_count;
    sigmote_eip712_level *levels;
    size_t level_count; /* A value that needs more gives SIGMOTE_ERR_LIMIT. */
} sigmote_eip712;

/* The hash of a struct of the type `name`. Its value is a list of its members in order, each as
 * for the ABI. A zeroed value for a struct, bytes or string member is hashed as a word of zeros, as
 * wallets do for a missing one. SIGMOTE_ERR_NOT_FOUND when a type is not defined. */
sigmote_status sigmote_eip712_hash_struct(const sigmote_eip712 *context, uint8_t out[32],
                                          const char *name, const sigmote_abi_value *value);

#ifdef __cplusplus
}
#endif
#endif
