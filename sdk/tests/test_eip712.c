/* The example in EIP-712, hashed the general way and the light way. */
#include "support/unhex.h"
#include <sigmote/eip712.h>

#define PERSON "Person(string name,address wallet)"
#define MAIL "Mail(Person from,Person to,string contents)"

static uint8_t cow[20];
static uint8_t bob[20];

static sigmote_status hash_mail(uint8_t out[32], const char *person, size_t level_count) {
    const char *const types[] = {person, "Unused()", MAIL};
    sigmote_eip712_level levels[2];
    sigmote_eip712 context = {types, 3, levels, level_count};
    sigmote_abi_value from[] = {sigmote_abi_string("Cow"), sigmote_abi_address(cow)};
    sigmote_abi_value to[] = {sigmote_abi_string("Bob"), sigmote_abi_address(bob)};
    sigmote_abi_value members[] = {sigmote_abi_list(from, 2), sigmote_abi_list(to, 2),
                                   sigmote_abi_string("Hello, Bob!")};
    sigmote_abi_value mail = sigmote_abi_list(members, 3);
    return sigmote_eip712_hash_struct(&context, out, "Mail", &mail);
}

static void write_person(sigmote_sink *parent, const char *name, const uint8_t wallet[20]) {
    uint8_t hash[32];
    sigmote_keccak_context keccak;
    sigmote_sink members = sigmote_eip712_begin(&keccak, PERSON);
    sigmote_eip712_write_bytes(&members, name, strlen(name));
    sigmote_abi_write_address(&members, wallet);
    sigmote_keccak256_final(&keccak, hash);
    sigmote_sink_write(parent, hash, sizeof hash);
}

static void both_ways_give_the_published_digest(void) {
    uint8_t contract[20];
    uint8_t domain[32];
    uint8_t general[32];
    uint8_t light[32];
    sigmote_keccak_context keccak;
    sigmote_sink members = sigmote_eip712_begin(&keccak, MAIL PERSON);
    write_person(&members, "Cow", cow);
    write_person(&members, "Bob", bob);
    sigmote_eip712_write_bytes(&members, "Hello, Bob!", 11);
    sigmote_keccak256_final(&keccak, light);
    CHECK_OK(hash_mail(general, PERSON, 2));
    CHECK_BYTES(light, general, 32);

    memset(contract, 0xcc, sizeof contract);
    sigmote_eip712_domain(domain, "Ether Mail", "1", 1, contract);
    sigmote_eip712_digest(general, domain, light);
    CHECK_HEX(general, 32, "be609aee343fb3c4b28e1df9e632fca64fcfaede20f02e86244efddf30957bd2");
}

static void faults_in_the_types_are_found(void) {
    uint8_t hash[32];
    CHECK_STATUS(hash_mail(hash, PERSON, 1), SIGMOTE_ERR_LIMIT);
    CHECK_STATUS(hash_mail(hash, "Human(string name,address wallet)", 2), SIGMOTE_ERR_NOT_FOUND);
    CHECK_STATUS(hash_mail(hash, "Person(string name,bytes4 wallet)", 2), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(hash_mail(hash, "Person(string name)", 2), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(hash_mail(hash, "Person(string name, address wallet)", 2), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(hash_mail(hash, "Person(string name,address wallet", 2), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(hash_mail(hash, MAIL, 2), SIGMOTE_ERR_ARGUMENT);
}

int main(void) {
    unhex(cow, "cd2a3d9f938e13cd947ec05abc7fe734df8dd826");
    memset(bob, 0xbb, sizeof bob);
    both_ways_give_the_published_digest();
    faults_in_the_types_are_found();
}
