/* The built-in workloads. src/sigmote/platform/bare_metal.py checks what each one outputs. */
#include "crypto.h"
#include <sigmote/eth_tx.h>
#include <sigmote/fabric.h>
#include <sigmote/sawtooth.h>
#include <sigmote/sha2.h>
#include <string.h>

enum workload { ETHEREUM, SAWTOOTH, FABRIC, HASH, AES, SENSOR, FIRMWARE };

#define MAX_OUTPUT ((16 << 20) + 4096)
#define MAX_TRIAL_BYTES (16 << 10)

static const uint8_t secret[32] = {[0] = 0x51, [31] = 0x6d}; /* Public, and worth nothing. */
static __attribute__((section(".noinit"), aligned(64))) uint8_t out[MAX_OUTPUT];
static sigmote_key *key;

/* Each leaves its result in `out` and returns the size of it, or 0 if it fails. */

static size_t ethereum(void) {
    sigmote_eth_tx tx = {.type = SIGMOTE_ETH_TX_DYNAMIC_FEE,
                         .chain_id = 1337,
                         .gas = 1000000,
                         .to = {0x5e},
                         .data = sigmote_source_buffer(payload, job.size)};
    size_t size = sizeof out;
    return sigmote_eth_tx_sign_into(key, out, &size, &tx) == SIGMOTE_OK ? size : 0;
}

static size_t sawtooth(void) {
    char address[SIGMOTE_SAWTOOTH_ADDRESS_SIZE];
    sigmote_sawtooth_address(address, "sigmote", "sensor", 6);
    const sigmote_sawtooth_list addresses = {(const char *[]){address}, 1};
    sigmote_sawtooth_tx tx = {.signer = key,
                              .family = "sigmote",
                              .version = "1.0",
                              .inputs = addresses,
                              .outputs = addresses,
                              .payload = sigmote_source_buffer(payload, job.size)};
    sigmote_sawtooth_batch batch = {.batcher = key, .transactions = &tx, .count = 1};
    sigmote_sink sink = sigmote_sink_buffer(out, sizeof out);
    if (sigmote_sawtooth_batch_sign(&batch) == SIGMOTE_OK) {
        sigmote_sawtooth_batch_write(&sink, &batch);
    }
    return sink.status == SIGMOTE_OK ? sink.size : 0;
}

static size_t fabric(void) {
    const sigmote_fabric_identity identity = {key, "Org1MSP", job.input, NULL};
    const sigmote_source arguments[] = {sigmote_source_buffer((const uint8_t *)"submit", 6),
                                        sigmote_source_buffer(payload, job.size)};
    sigmote_fabric_proposal proposal = {
        .identity = &identity, .channel = "readings", .invocation = {"sigmote", arguments, 2}};
    sigmote_fabric_set_id(&proposal);
    sigmote_fabric_request request = {.call = SIGMOTE_FABRIC_PROPOSE, .proposal = &proposal};
    sigmote_sink sink = sigmote_sink_buffer(out, sizeof out);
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

static size_t sensor(void) {
    bool good = crypto_encrypt(SIGMOTE_BLOCK_AES_CBC, out, payload, job.size) &&
                crypto_hash(SIGMOTE_BLOCK_SHA256, out + job.size, out, job.size) != 0;
    return good ? job.size + 32 : 0;
}

/* The input is the maker's public key, then r and s. The last byte out is the verdict. */
static size_t firmware(void) {
    sigmote_signature signature = {0};
    memcpy(signature.r, job.input + 65, 32);
    memcpy(signature.s, job.input + 65 + 32, 32);
    if (crypto_hash(SIGMOTE_BLOCK_SHA256, out, payload, job.size) == 0) {
        return 0;
    }
    out[32] = crypto_verify((const uint8_t *)job.input, out, &signature);
    return 33;
}

static size_t (*const workloads[])(void) = {ethereum, sawtooth, fabric,  hash,
                                            aes,      sensor,   firmware};

/* Tries each way once. Past a few kilobytes the order no longer changes. */
static uint32_t fastest_offload(void) {
    uint32_t size = job.size, best = OFFLOAD_NEVER;
    uint64_t best_ns = UINT64_MAX;
    job.size = size < MAX_TRIAL_BYTES ? size : MAX_TRIAL_BYTES;
    for (job.offload = OFFLOAD_ALWAYS; job.offload <= OFFLOAD_ECPM; job.offload++) {
        uint64_t start = board_time_ns();
        workloads[job.workload]();
        uint64_t ns = board_time_ns() - start;
        if (ns < best_ns) {
            best = job.offload, best_ns = ns;
        }
    }
    job.size = size;
    return best;
}

void board_run_job(void) {
    bool p256 = job.workload == FABRIC || job.workload == FIRMWARE;
    key = crypto_prepare(p256 ? sigmote_p256() : sigmote_secp256k1(), secret);
    if (job.offload == OFFLOAD_AUTO) {
        job.offload = fastest_offload();
    }
    size_t size = 1;
    board_begin();
    for (uint32_t i = 0; i < job.repeat && size != 0; i++) {
        size = workloads[job.workload]();
    }
    board_end(size == 0);
    if (job.workload == AES || job.workload == SENSOR) { /* Long, so its digest stands for it. */
        sigmote_sha256(out, out, size);
        size = 32;
    }
    board_output(out, size);
}
