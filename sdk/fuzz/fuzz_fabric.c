/* A reply to each of Fabric's calls, read twice as from two endorsers, whole and byte by byte. */
#include "base/bytes.h"
#include "support/check.h"
#include <sigmote/fabric.h>

typedef struct reading {
    sigmote_status status;
    sigmote_fabric_reply reply;
    sigmote_fabric_kept kept;
    uint8_t workspace[96];
} reading;

static void read_reply(reading *out, const sigmote_fabric_request *request, sigmote_pb_input input,
                       size_t step) {
    sigmote_fabric_reply_start(&out->reply, &out->kept, request);
    out->status = SIGMOTE_OK;
    for (size_t at = 0; at < input.size && out->status == SIGMOTE_OK; at += step) {
        size_t size = min_size(step, input.size - at);
        out->status = sigmote_fabric_reply_read(&out->reply, input.data + at, size);
    }
    if (out->status == SIGMOTE_OK) {
        out->status = sigmote_fabric_reply_end(&out->reply);
    }
}

static void read_both(reading *out, const sigmote_fabric_request *request, const uint8_t *data,
                      size_t size, size_t step) {
    out->kept.bytes = sigmote_sink_buffer(out->workspace, sizeof out->workspace);
    read_reply(out, request, (sigmote_pb_input){data, size / 2}, step);
    if (out->status == SIGMOTE_OK) {
        sigmote_pb_input result;
        (void)sigmote_fabric_result(&result, &out->kept);
        CHECK(result.size <= out->kept.outcome_size);
    } else {
        out->kept = (sigmote_fabric_kept){
            .bytes = sigmote_sink_buffer(out->workspace, sizeof out->workspace)};
    }
    read_reply(out, request, (sigmote_pb_input){data + size / 2, size - size / 2}, step);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sigmote_fabric_proposal proposal = {0};
    memset(proposal.id, 'a', SIGMOTE_FABRIC_ID_LENGTH);
    for (int call = SIGMOTE_FABRIC_QUERY; call <= SIGMOTE_FABRIC_COMMIT_STATUS; call++) {
        sigmote_fabric_request request = {.call = (sigmote_fabric_call)call, .proposal = &proposal};
        reading whole = {0};
        reading bytes = {0};
        read_both(&whole, &request, data, size, size);
        read_both(&bytes, &request, data, size, 1);
        CHECK(whole.reply.found == bytes.reply.found && whole.reply.block == bytes.reply.block);
        CHECK(whole.kept.endorsements == bytes.kept.endorsements);
        CHECK((whole.status == SIGMOTE_ERR_SPACE) == (bytes.status == SIGMOTE_ERR_SPACE));
    }
    sigmote_fabric_reply reply = {0};
    sigmote_sink details = sigmote_fabric_details_sink(&reply);
    sigmote_sink_write(&details, data, size);
    (void)sigmote_fabric_classify(reply.message, SIGMOTE_OK);
    return 0;
}
