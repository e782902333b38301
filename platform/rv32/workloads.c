/* The built-in workloads. They give what the Linux guests give, and sigmote.platform.checks checks
 * it. */
#include "crypto.h"
#include <sigmote/abi.h>
#include <sigmote/cbor.h>
#include <sigmote/eth_tx.h>
#include <sigmote/fabric.h>
#include <sigmote/keccak.h>
#include <sigmote/sawtooth.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum workload { ETHEREUM, SAWTOOTH, FABRIC, HASH, AES, SENSOR, FIRMWARE };

#define MAX_OUTPUT ((16 << 20) + 4096)
#define IV_BYTES 16
#define MAX_TRIAL_BYTES (16 << 10)

static
    __attribute__((section(".noinit"), aligned(64))) uint8_t memory[CRYPTO_HEADROOM + MAX_OUTPUT];
static uint8_t *const out = memory + CRYPTO_HEADROOM;
static sigmote_key *key;

/* Each leaves its result in `out` and returns the size of it, or 0 if it fails. */

/* Puts a header before the payload, where it lies. */
static sigmote_source headed(const sigmote_sink *header, size_t padding) {
    memcpy(payload - header->size, header->context, header->size);
    memset(payload + job.size, 0, padding);
    return sigmote_source_buffer(payload - header->size, header->size + job.size + padding);
}

static size_t ethereum(void) {
    uint8_t selector[32], bytes[68];
    sigmote_sink header = sigmote_sink_buffer(bytes, sizeof bytes);
    sigmote_keccak256(selector, "set(bytes)", strlen("set(bytes)"));
    sigmote_sink_write(&header, selector, 4);
    sigmote_abi_write_uint(&header, 32);
    sigmote_abi_write_uint(&header, job.size);
    sigmote_eth_tx tx = {.chain_id = 1337,
                         .nonce = 7,
                         .gas = 3000000,
                         .max_fee = sigmote_u256_from(1000000000),
                         .to = {0x51, [19] = 0x51},
                         .data = headed(&header, -job.size % 32)};
    size_t size = MAX_OUTPUT;
    return sigmote_eth_tx_sign_into(key, out, &size, &tx) == SIGMOTE_OK ? size : 0;
}

static size_t sawtooth(void) {
    uint8_t bytes[64];
    sigmote_sink header = sigmote_sink_buffer(bytes, sizeof bytes);
    sigmote_cbor_write_head(&header, SIGMOTE_CBOR_MAP, 3);
    for (const char *const *text = (const char *[]){"Verb", "set", "Name", "sensor", "Value", NULL};
         *text != NULL; text++) {
        sigmote_cbor_write_text(&header, *text);
    }
    sigmote_cbor_write_head(&header, SIGMOTE_CBOR_BYTES, job.size);
    char address[SIGMOTE_SAWTOOTH_ADDRESS_SIZE];
    sigmote_sawtooth_address(address, "intkey", "sensor", 6);
    const sigmote_sawtooth_list addresses = {(const char *[]){address}, 1};
    sigmote_sawtooth_tx tx = {.signer = key,
                              .family = "intkey",
                              .version = "1.0",
                              .inputs = addresses,
                              .outputs = addresses,
                              .payload = headed(&header, 0)};
    sigmote_sawtooth_batch batch = {.batcher = key, .transactions = &tx, .count = 1};
    sigmote_sink sink = sigmote_sink_buffer(out, MAX_OUTPUT);
    if (sigmote_sawtooth_batch_sign(&batch) == SIGMOTE_OK) {
        sigmote_sawtooth_batch_write(&sink, &batch);
    }
    return sink.status == SIGMOTE_OK ? sink.size : 0;
}

static size_t fabric(void) {
    const sigmote_fabric_identity identity = {key, "Org1MSP", job.input, NULL};
    const sigmote_source arguments[] = {sigmote_source_buffer((const uint8_t *)"set", 3),
                                        sigmote_source_buffer(payload, job.size)};
    sigmote_fabric_proposal proposal = {
        .identity = &identity, .channel = "readings", .invocation = {"sigmote", arguments, 2}};
    sigmote_fabric_set_id(&proposal);
    sigmote_fabric_request request = {.call = SIGMOTE_FABRIC_PROPOSE, .proposal = &proposal};
    sigmote_sink sink = sigmote_sink_buffer(out, MAX_OUTPUT);
    if (sigmote_fabric_sign(&request) == SIGMOTE_OK) {
        sigmote_fabric_write(&sink, &request);
    }
    return sink.status == SIGMOTE_OK ? sink.size : 0;
}

static size_t hash(void) {
    return crypto_hash(job.algorithm, out, payload, job.size);
}

static size_t aes(void) {
    size_t tag = job.algorithm == CRYPTO_AES_GCM ? 16 : 0;
    return crypto_encrypt(job.algorithm, out, payload, job.size) ? job.size + tag : 0;
}

/* Encrypt, then authenticate: the IV, AES-CTR of the payload, and an HMAC of both. */
static size_t sensor(void) {
    size_t size = IV_BYTES + job.size;
    memcpy(out, crypto_iv, IV_BYTES);
    bool good = crypto_encrypt(SIGMOTE_BLOCK_AES_CTR, out + IV_BYTES, payload, job.size) &&
                crypto_hmac(out + size, out, size);
    return good ? size + 32 : 0;
}

/* The input is r and s, under our own key. The last byte out is the verdict. */
static size_t firmware(void) {
    sigmote_signature signature = {0};
    memcpy(signature.r, job.input, 32);
    memcpy(signature.s, job.input + 32, 32);
    if (crypto_hash(SIGMOTE_BLOCK_SHA256, out, payload, job.size) == 0) {
        return 0;
    }
    out[32] = crypto_verify(key->public_key, out, &signature);
    return 33;
}

static size_t (*const workloads[])(void) = {ethereum, sawtooth, fabric,  hash,
                                            aes,      sensor,   firmware};

static size_t run(void) {
    return crypto_restore(job.workload <= FABRIC) ? workloads[job.workload]() : 0;
}

/* Tries each way once. Past a few kilobytes the order no longer changes. */
static uint32_t fastest_offload(void) {
    uint32_t size = job.size, best = OFFLOAD_NEVER;
    uint64_t best_ns = UINT64_MAX;
    job.size = size < MAX_TRIAL_BYTES ? size : MAX_TRIAL_BYTES;
    for (uint32_t offload = OFFLOAD_ALWAYS; offload <= OFFLOAD_ECPM; offload++) {
        crypto_offload(key, offload);
        uint64_t start = board_time_ns();
        run();
        uint64_t ns = board_time_ns() - start;
        if (ns < best_ns) {
            best = offload, best_ns = ns;
        }
    }
    job.size = size;
    return best;
}

/* It stands for a long output. */
static uint32_t adler32(const uint8_t *data, size_t size) {
    uint32_t low = 1, high = 0;
    for (size_t i = 0; i < size; i++) {
        low = (low + data[i]) % 65521;
        high = (high + low) % 65521;
    }
    return high << 16 | low;
}

void board_run_job(void) {
    bool p256 = job.workload == FABRIC || job.workload == FIRMWARE;
    key = crypto_prepare(p256 ? sigmote_p256() : sigmote_secp256k1());
    if (key == NULL) {
        puts("an accelerator does not take its key");
        exit(1);
    }
    crypto_offload(key, job.offload == OFFLOAD_AUTO ? fastest_offload() : job.offload);
    size_t size = 1;
    board_begin();
    board_enter(job.workload <= FABRIC ? STAGE_ENCODE : STAGE_OTHER);
    for (uint32_t i = 0; i < job.repeat && size != 0; i++) {
        size = run();
    }
    board_end(size == 0);
    if (job.workload == AES || job.workload == SENSOR) {
        size_t skipped = job.workload == SENSOR ? IV_BYTES : 0;
        board_output(&(uint32_t){adler32(out + skipped, size - skipped)}, sizeof(uint32_t));
    } else {
        board_output(out, size);
    }
}
