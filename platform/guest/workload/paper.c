/* Transactions as Kromes and Verdier make them: each message whole in a buffer, and trezor-crypto
 * to hash and to sign. An accelerator takes the place of a function, always. The names are those of
 * the paper's Tables 1 and 2, and the bytes are those of transactions.c. */
#include "workload.h"
#include <sigmote/hex.h>
#include <sigmote/protobuf.h>
#include <sigmote/rlp.h>
#include <string.h>
#include <trezor/ecdsa.h>
#include <trezor/secp256k1.h>
#include <trezor/sha2.h>
#include <trezor/sha3.h>

#define PROFILED __attribute__((noipa)) static

typedef void hash_function(const uint8_t *data, size_t size, uint8_t *out);

static job_context *running;

/* The build puts this in the place of the one call in ecdsa_sign_digest(). */
void paper_multiply(const ecdsa_curve *curve, const bignum256 *k, curve_point *product) {
    if (sigmote_linux_break_even(&running->hardware, SIGMOTE_LINUX_MULTIPLY) != 0) {
        scalar_multiply(curve, k, product);
        return;
    }
    uint8_t scalar[32];
    uint8_t point[64];
    bn_write_be(k, scalar);
    sigmote_guest_check(
        sigmote_linux_multiply(&running->hardware, point, sigmote_secp256k1(), scalar),
        "multiplying");
    bn_read_be(point, &product->x);
    bn_read_be(point + 32, &product->y);
}

static void hash(uint8_t *out, sigmote_linux_function function, hash_function *in_software,
                 const void *data, size_t size) {
    sigmote_guest_stage(SIGMOTE_STAGE_HASH);
    if (sigmote_linux_break_even(&running->hardware, function) == 0) {
        sigmote_source message = sigmote_source_buffer(data, size);
        sigmote_guest_check(sigmote_linux_hash(&running->hardware, out, function, &message),
                            "hashing");
    } else {
        in_software(data, size, out);
    }
    sigmote_guest_stage(SIGMOTE_STAGE_ENCODE);
}

PROFILED void sha256_data(uint8_t out[32], const void *data, size_t size) {
    hash(out, SIGMOTE_LINUX_SHA256, sha256_Raw, data, size);
}

PROFILED void sha512_data(uint8_t out[64], const void *data, size_t size) {
    hash(out, SIGMOTE_LINUX_SHA512, sha512_Raw, data, size);
}

PROFILED void keccak256_data(uint8_t out[32], const void *data, size_t size) {
    hash(out, SIGMOTE_LINUX_KECCAK256, keccak_256, data, size);
}

/* r, s and the recovery id */
static void sign(uint8_t out[65], const uint8_t digest[32]) {
    sigmote_guest_stage(SIGMOTE_STAGE_SIGN);
    if (ecdsa_sign_digest(&secp256k1, test_key, digest, out, out + 64, NULL) != 0) {
        sigmote_guest_fail("trezor-crypto did not sign");
    }
    sigmote_guest_stage(SIGMOTE_STAGE_ENCODE);
}

PROFILED sigmote_source setup_contract_data(job_context *job) {
    uint8_t selector[32];
    keccak256_data(selector, CONTRACT_FUNCTION, strlen(CONTRACT_FUNCTION));
    return call_data(job, selector);
}

static void write_fields(sigmote_sink *sink, const sigmote_source *data, uint64_t v,
                         const uint8_t signature[64]) {
    sigmote_rlp_write_u64(sink, NONCE);
    sigmote_rlp_write_u64(sink, GAS_PRICE);
    sigmote_rlp_write_u64(sink, GAS);
    sigmote_rlp_write_bytes(sink, contract_address, sizeof contract_address);
    sigmote_rlp_write_u64(sink, 0);
    sigmote_rlp_write_bytes(sink, data->context, data->size);
    sigmote_rlp_write_u64(sink, v);
    sigmote_rlp_write_number(sink, signature, 32);
    sigmote_rlp_write_number(sink, signature + 32, 32);
}

static size_t rlp_encode(job_context *job, const sigmote_source *data, uint64_t v,
                         const uint8_t signature[64]) {
    sigmote_sink counter = {0};
    sigmote_sink sink = sigmote_sink_buffer(job->out, job->capacity);
    write_fields(&counter, data, v, signature);
    sigmote_rlp_write_list(&sink, counter.size);
    write_fields(&sink, data, v, signature);
    return sink.size;
}

PROFILED size_t create_transaction(job_context *job, const sigmote_source *data) {
    uint8_t digest[32];
    uint8_t signature[65] = {0};
    keccak256_data(digest, job->out, rlp_encode(job, data, CHAIN_ID, signature));
    sign(signature, digest);
    return rlp_encode(job, data, 35 + 2 * CHAIN_ID + signature[64], signature);
}

size_t paper_ethereum_transaction(job_context *job) {
    running = job;
    sigmote_guest_stage(SIGMOTE_STAGE_ENCODE);
    sigmote_source data = setup_contract_data(job);
    return create_transaction(job, &data);
}

static void to_hex(char *out, const uint8_t *data, size_t size) {
    sigmote_hex_encode(out, data, size);
    out[2 * size] = '\0';
}

PROFILED void build_address(char out[71]) {
    uint8_t digest[64];
    sha512_data(digest, FAMILY, strlen(FAMILY));
    to_hex(out, digest, 3);
    sha512_data(digest, COUNTER_NAME, strlen(COUNTER_NAME));
    to_hex(out + 6, digest + 32, 32);
}

/* A Transaction and a Batch both start with a header and its signature, which is their id. */
static void write_signed(sigmote_sink *sink, char id[129], const sigmote_sink *header) {
    uint8_t digest[32];
    uint8_t signature[65];
    sha256_data(digest, header->context, header->size);
    sign(signature, digest);
    to_hex(id, signature, 64);
    sigmote_pb_write_bytes(sink, 1, header->context, header->size);
    sigmote_pb_write_text(sink, 2, id);
}

size_t paper_sawtooth_transaction(job_context *job) {
    running = job;
    sigmote_guest_stage(SIGMOTE_STAGE_ENCODE);
    uint8_t bytes[3][1024];
    char signer[67], address[71], payload_hash[129], id[129];
    sigmote_public_key_compress(bytes[0], job->signer->public_key);
    to_hex(signer, bytes[0], 33);
    build_address(address);
    sigmote_source payload = intkey_payload(job);
    sha512_data(bytes[0], payload.context, payload.size);
    to_hex(payload_hash, bytes[0], 64);

    sigmote_sink header = sigmote_sink_buffer(bytes[0], sizeof bytes[0]);
    sigmote_pb_write_text(&header, 1, signer);
    sigmote_pb_write_text(&header, 3, FAMILY);
    sigmote_pb_write_text(&header, 4, FAMILY_VERSION);
    sigmote_pb_write_text(&header, 5, address);
    sigmote_pb_write_text(&header, 7, address);
    sigmote_pb_write_text(&header, 9, payload_hash);
    sigmote_pb_write_text(&header, 10, signer);
    sigmote_sink tx = sigmote_sink_buffer(bytes[1], sizeof bytes[1]);
    write_signed(&tx, id, &header);
    sigmote_pb_write_head(&tx, 3, payload.size);

    header = sigmote_sink_buffer(bytes[0], sizeof bytes[0]);
    sigmote_pb_write_text(&header, 1, signer);
    sigmote_pb_write_text(&header, 2, id);
    sigmote_sink batch = sigmote_sink_buffer(bytes[2], sizeof bytes[2]);
    write_signed(&batch, id, &header);
    sigmote_pb_write_head(&batch, 3, tx.size + payload.size);

    sigmote_sink list = sigmote_sink_buffer(job->out, job->capacity);
    sigmote_pb_write_head(&list, 1, batch.size + tx.size + payload.size);
    sigmote_sink_write(&list, batch.context, batch.size);
    sigmote_sink_write(&list, tx.context, tx.size);
    sigmote_sink_write(&list, payload.context, payload.size);
    return list.size;
}
