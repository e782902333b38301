/* Transactions by the SDK, from the payload to the bytes that would be sent. */
#include "workload.h"
#include <sigmote/abi.h>
#include <sigmote/cbor.h>
#include <sigmote/eth_tx.h>
#include <sigmote/fabric.h>
#include <sigmote/keccak.h>
#include <sigmote/sawtooth.h>
#include <string.h>

const uint8_t contract_address[20] = {0x51, [19] = 0x51};

static sigmote_source in_front(job_context *job, const sigmote_sink *front, size_t padding) {
    uint8_t *start = job->payload - front->size;
    memcpy(start, front->context, front->size);
    memset(job->payload + job->size, 0, padding);
    return sigmote_source_buffer(start, front->size + job->size + padding);
}

sigmote_source call_data(job_context *job, const uint8_t selector[4]) {
    uint8_t bytes[68];
    sigmote_sink front = sigmote_sink_buffer(bytes, sizeof bytes);
    sigmote_sink_write(&front, selector, 4);
    sigmote_abi_write_uint(&front, 32);
    sigmote_abi_write_uint(&front, job->size);
    return in_front(job, &front, -job->size % 32);
}

/* IntKey with bytes for a value, as the paper changed it. */
sigmote_source intkey_payload(job_context *job) {
    uint8_t bytes[64];
    sigmote_sink front = sigmote_sink_buffer(bytes, sizeof bytes);
    sigmote_cbor_write_head(&front, SIGMOTE_CBOR_MAP, 3);
    sigmote_cbor_write_text(&front, "Verb");
    sigmote_cbor_write_text(&front, "set");
    sigmote_cbor_write_text(&front, "Name");
    sigmote_cbor_write_text(&front, COUNTER_NAME);
    sigmote_cbor_write_text(&front, "Value");
    sigmote_cbor_write_head(&front, SIGMOTE_CBOR_BYTES, job->size);
    return in_front(job, &front, 0);
}

size_t ethereum_transaction(job_context *job) {
    sigmote_guest_stage(SIGMOTE_STAGE_ENCODE);
    uint8_t selector[32];
    sigmote_keccak256(selector, CONTRACT_FUNCTION, strlen(CONTRACT_FUNCTION));
    sigmote_eth_tx tx = {.chain_id = CHAIN_ID,
                         .nonce = NONCE,
                         .gas = GAS,
                         .max_fee = sigmote_u256_from(GAS_PRICE),
                         .data = call_data(job, selector)};
    memcpy(tx.to, contract_address, sizeof tx.to);
    size_t size = job->capacity;
    sigmote_guest_check(sigmote_eth_tx_sign_into(job->signer, job->out, &size, &tx), "signing");
    return size;
}

size_t sawtooth_transaction(job_context *job) {
    sigmote_guest_stage(SIGMOTE_STAGE_ENCODE);
    char address[SIGMOTE_SAWTOOTH_ADDRESS_SIZE];
    sigmote_sawtooth_address(address, FAMILY, COUNTER_NAME, strlen(COUNTER_NAME));
    sigmote_sawtooth_list addresses = {(const char *[]){address}, 1};
    sigmote_sawtooth_tx tx = {.signer = job->signer,
                              .family = FAMILY,
                              .version = FAMILY_VERSION,
                              .inputs = addresses,
                              .outputs = addresses,
                              .payload = intkey_payload(job)};
    sigmote_sawtooth_batch batch = {.batcher = job->signer, .transactions = &tx, .count = 1};
    sigmote_guest_check(sigmote_sawtooth_batch_sign(&batch), "signing");
    sigmote_sink sink = sigmote_sink_buffer(job->out, job->capacity);
    sigmote_sawtooth_batch_write(&sink, &batch);
    sigmote_guest_check(sink.status, "encoding");
    return sink.size;
}

size_t fabric_proposal(job_context *job) {
    sigmote_guest_stage(SIGMOTE_STAGE_ENCODE);
    sigmote_fabric_identity identity = {job->signer, "Org1MSP", job->context, NULL};
    sigmote_source args[] = {sigmote_source_buffer((const uint8_t *)"set", 3),
                             sigmote_source_buffer(job->payload, job->size)};
    sigmote_fabric_proposal proposal = {.identity = &identity,
                                        .channel = "readings",
                                        .invocation = {"sigmote", args, 2},
                                        .time_ns = INT64_C(1577836800000000000),
                                        .nonce = {NONCE}};
    sigmote_fabric_set_id(&proposal);
    sigmote_fabric_request request = {.call = SIGMOTE_FABRIC_PROPOSE, .proposal = &proposal};
    sigmote_guest_check(sigmote_fabric_sign(&request), "signing");
    sigmote_sink sink = sigmote_sink_buffer(job->out, job->capacity);
    sigmote_fabric_write(&sink, &request);
    sigmote_guest_check(sink.status, "encoding");
    return sink.size;
}
