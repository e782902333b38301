#include "base/bytes.h"
#include <sigmote/fabric.h>

/* What a field of a reply is to us. */
enum {
    IGNORED,
    INNER,
    STATUS,
    MESSAGE,
    RESULT,
    OUTCOME,
    ENDORSEMENT,
    BLOCK,
    BLOCK_NUMBER,
    TRANSACTION,
    TRANSACTION_ID,
    VALIDATION
};

/* As in HTTP. */
enum {
    SUCCESS = 200,
    BAD_REQUEST = 400,
    FORBIDDEN = 403,
    NOT_FOUND = 404,
    TOO_LARGE = 413,
    UNAVAILABLE = 503
};

static const struct {
    uint32_t path;
    uint8_t call;
    uint8_t role;
} roles[] = {/* ProposalResponse */
             {0x04, SIGMOTE_FABRIC_QUERY, INNER},
             {0x0401, SIGMOTE_FABRIC_QUERY, STATUS},
             {0x0402, SIGMOTE_FABRIC_QUERY, MESSAGE},
             {0x0403, SIGMOTE_FABRIC_QUERY, RESULT},
             {0x04, SIGMOTE_FABRIC_PROPOSE, INNER},
             {0x0401, SIGMOTE_FABRIC_PROPOSE, STATUS},
             {0x0402, SIGMOTE_FABRIC_PROPOSE, MESSAGE},
             {0x05, SIGMOTE_FABRIC_PROPOSE, OUTCOME},
             {0x06, SIGMOTE_FABRIC_PROPOSE, ENDORSEMENT},
             /* BroadcastResponse */
             {0x01, SIGMOTE_FABRIC_BROADCAST, STATUS},
             {0x02, SIGMOTE_FABRIC_BROADCAST, MESSAGE},
             /* DeliverResponse, with a FilteredBlock or not */
             {0x01, SIGMOTE_FABRIC_DELIVER, STATUS},
             {0x01, SIGMOTE_FABRIC_DELIVER_FILTERED, STATUS},
             {0x03, SIGMOTE_FABRIC_DELIVER_FILTERED, BLOCK},
             {0x0302, SIGMOTE_FABRIC_DELIVER_FILTERED, BLOCK_NUMBER},
             {0x0304, SIGMOTE_FABRIC_DELIVER_FILTERED, TRANSACTION},
             {0x030401, SIGMOTE_FABRIC_DELIVER_FILTERED, TRANSACTION_ID},
             {0x030403, SIGMOTE_FABRIC_DELIVER_FILTERED, VALIDATION},
             /* EvaluateResponse */
             {0x01, SIGMOTE_FABRIC_EVALUATE, INNER},
             {0x0101, SIGMOTE_FABRIC_EVALUATE, STATUS},
             {0x0102, SIGMOTE_FABRIC_EVALUATE, MESSAGE},
             {0x0103, SIGMOTE_FABRIC_EVALUATE, RESULT},
             /* CommitStatusResponse */
             {0x01, SIGMOTE_FABRIC_COMMIT_STATUS, VALIDATION},
             {0x02, SIGMOTE_FABRIC_COMMIT_STATUS, BLOCK_NUMBER}};

/* An EndorseResponse holds a whole transaction for the client to sign. We keep only its
 * ChaincodeEndorsedAction and build the rest again, so the device never signs a gateway's bytes. */
static uint8_t role_in_prepared_transaction(uint64_t path) {
    const uint64_t action = 0x010102010202;
    for (uint64_t way = action; way != 0; way >>= 8) {
        if (path == way) {
            return INNER;
        }
    }
    if (path == (action << 8 | 1)) {
        return OUTCOME;
    }
    return path == (action << 8 | 2) ? ENDORSEMENT : IGNORED;
}

static uint8_t role_of(sigmote_fabric_call call, uint64_t path) {
    if (call == SIGMOTE_FABRIC_ENDORSE) {
        return role_in_prepared_transaction(path);
    }
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++) {
        if (roles[i].call == call && roles[i].path == path) {
            return roles[i].role;
        }
    }
    return IGNORED;
}

static void add_to_message(sigmote_fabric_reply *reply, const sigmote_pb_field *piece) {
    size_t at = strlen(reply->message);
    size_t size = min_size(piece->size, sizeof reply->message - 1 - at);
    memcpy(reply->message + at, piece->data, size);
    reply->message[at + size] = '\0';
}

static void read_integer(sigmote_fabric_reply *reply, uint8_t role, uint64_t value) {
    if (role == STATUS) {
        reply->status = value;
    } else if (role == BLOCK_NUMBER) {
        reply->block = value;
    } else if (role == VALIDATION && !reply->found) {
        reply->validation = value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
    }
}

static sigmote_status open_outcome(sigmote_fabric_reply *reply, size_t size) {
    sigmote_fabric_kept *kept = reply->kept;
    if (reply->has_outcome || size == 0) {
        return SIGMOTE_ERR_MALFORMED;
    }
    if (kept->outcome_size == 0) {
        sigmote_pb_write_head(&kept->bytes, 1, size);
        kept->outcome_at = kept->bytes.size;
    }
    reply->same = size == kept->outcome_size;
    return SIGMOTE_OK;
}

static sigmote_status open_field(sigmote_fabric_reply *reply, uint8_t role, size_t size) {
    reply->at = 0;
    switch (role) {
    case BLOCK:
        reply->has_block = true;
        reply->block = 0;
        return sigmote_pb_stream_enter(&reply->stream);
    case TRANSACTION:
        reply->is_ours = false;
        reply->validation *= reply->found;
        return sigmote_pb_stream_enter(&reply->stream);
    case INNER:
        return sigmote_pb_stream_enter(&reply->stream);
    case TRANSACTION_ID:
        reply->same = size == SIGMOTE_FABRIC_ID_LENGTH;
        return SIGMOTE_OK;
    case OUTCOME:
        return open_outcome(reply, size);
    case ENDORSEMENT:
        sigmote_pb_write_head(&reply->kept->bytes, 2, size);
        return SIGMOTE_OK;
    default:
        return SIGMOTE_OK;
    }
}

static void compare(sigmote_fabric_reply *reply, const void *whole, const sigmote_pb_field *piece) {
    reply->same =
        reply->same && memcmp((const uint8_t *)whole + reply->at, piece->data, piece->size) == 0;
}

static void read_piece(sigmote_fabric_reply *reply, uint8_t role, const sigmote_pb_field *piece) {
    sigmote_fabric_kept *kept = reply->kept;
    if (role == MESSAGE) {
        add_to_message(reply, piece);
    } else if (role == TRANSACTION_ID) {
        compare(reply, reply->request->proposal->id, piece);
    } else if (role == OUTCOME && kept->outcome_size != 0) {
        compare(reply, (const uint8_t *)kept->bytes.context + kept->outcome_at, piece);
    } else if (role == OUTCOME || role == ENDORSEMENT || role == RESULT) {
        sigmote_sink_write(&kept->bytes, piece->data, piece->size);
    }
    reply->at += piece->size;
}

static void close_field(sigmote_fabric_reply *reply, uint8_t role) {
    sigmote_fabric_kept *kept = reply->kept;
    if (role == OUTCOME) {
        reply->has_outcome = true;
        reply->disagrees = kept->outcome_size != 0 && !reply->same;
        kept->outcome_size = kept->outcome_size != 0 ? kept->outcome_size : reply->at;
    } else if (role == ENDORSEMENT) {
        reply->has_endorsement = true;
        kept->endorsements++;
    } else if (role == TRANSACTION_ID) {
        reply->is_ours = reply->same;
    } else if (role == TRANSACTION) {
        reply->found |= reply->is_ours;
    }
}

void sigmote_fabric_reply_start(sigmote_fabric_reply *reply, sigmote_fabric_kept *kept,
                                const sigmote_fabric_request *request) {
    *reply = (sigmote_fabric_reply){.request = request, .kept = kept};
}

sigmote_status sigmote_fabric_reply_read(sigmote_fabric_reply *reply, const uint8_t *data,
                                         size_t size) {
    sigmote_pb_input input = {data, size};
    sigmote_pb_event event;
    sigmote_status status;
    while ((status = sigmote_pb_stream_next(&reply->stream, &event, &input)) == SIGMOTE_OK) {
        uint8_t role = role_of(reply->request->call, event.path);
        if (event.kind == SIGMOTE_PB_INTEGER) {
            read_integer(reply, role, event.field.value);
        } else if (event.kind == SIGMOTE_PB_OPEN) {
            TRY(open_field(reply, role, (size_t)event.field.value));
        } else if (event.kind == SIGMOTE_PB_PIECE) {
            read_piece(reply, role, &event.field);
        } else {
            close_field(reply, role);
        }
        TRY(reply->kept->bytes.status);
    }
    return status == SIGMOTE_PENDING ? SIGMOTE_OK : status;
}

static sigmote_status endorsement_verdict(const sigmote_fabric_reply *reply) {
    if (!reply->has_outcome || !reply->has_endorsement) {
        return SIGMOTE_ERR_MALFORMED;
    }
    return reply->disagrees ? SIGMOTE_ERR_STALE : SIGMOTE_OK;
}

static sigmote_status chaincode_verdict(const sigmote_fabric_reply *reply) {
    if (reply->status >= BAD_REQUEST) {
        return sigmote_fabric_classify(reply->message, SIGMOTE_ERR_REFUSED);
    }
    return reply->status >= SUCCESS ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED;
}

static sigmote_status service_verdict(const sigmote_fabric_reply *reply) {
    switch (reply->status) {
    case 0:
        return SIGMOTE_ERR_MALFORMED;
    case SUCCESS:
        return SIGMOTE_OK;
    case FORBIDDEN:
        return SIGMOTE_ERR_NOT_PERMITTED;
    case NOT_FOUND:
        return SIGMOTE_ERR_NO_CONTRACT;
    case TOO_LARGE:
        return SIGMOTE_ERR_OVERSIZED;
    case UNAVAILABLE:
        return SIGMOTE_ERR_BUSY;
    default:
        return sigmote_fabric_classify(reply->message, SIGMOTE_ERR_REFUSED);
    }
}

static sigmote_status delivery_verdict(sigmote_fabric_reply *reply) {
    if (reply->status == 0) {
        return reply->found ? SIGMOTE_OK : SIGMOTE_PENDING;
    }
    if (reply->status == BAD_REQUEST) {
        /* Deliver gives no reason, and these are the two that a well-formed request can have. */
        static const char reasons[] = "the clock is outside the peer's time window (15 minutes as "
                                      "a rule), or the peer wants a TLS client certificate's hash";
        memcpy(reply->message, reasons, sizeof reasons);
        return SIGMOTE_ERR_CLOCK;
    }
    TRY(service_verdict(reply));
    bool filtered = reply->request->call == SIGMOTE_FABRIC_DELIVER_FILTERED;
    return filtered && !reply->has_block ? SIGMOTE_ERR_MALFORMED : SIGMOTE_OK;
}

sigmote_status sigmote_fabric_reply_end(sigmote_fabric_reply *reply) {
    TRY(sigmote_pb_stream_finish(&reply->stream));
    reply->stream = (sigmote_pb_stream){0};
    switch (reply->request->call) {
    case SIGMOTE_FABRIC_QUERY:
    case SIGMOTE_FABRIC_EVALUATE:
        return chaincode_verdict(reply);
    case SIGMOTE_FABRIC_PROPOSE:
        TRY(chaincode_verdict(reply));
        return endorsement_verdict(reply);
    case SIGMOTE_FABRIC_ENDORSE:
        return endorsement_verdict(reply);
    case SIGMOTE_FABRIC_BROADCAST:
        return service_verdict(reply);
    case SIGMOTE_FABRIC_DELIVER:
    case SIGMOTE_FABRIC_DELIVER_FILTERED:
        return delivery_verdict(reply);
    default:
        reply->found = reply->request->call == SIGMOTE_FABRIC_COMMIT_STATUS;
        return SIGMOTE_OK;
    }
}

/* The message of the first ErrorDetail, within an Any, within the Status. */
static sigmote_status write_details(sigmote_sink *sink, const uint8_t *data, size_t size) {
    sigmote_fabric_reply *reply = sink->context;
    sigmote_pb_input input = {data, size};
    sigmote_pb_event event;
    sigmote_status status;
    while ((status = sigmote_pb_stream_next(&reply->stream, &event, &input)) == SIGMOTE_OK) {
        if (event.kind == SIGMOTE_PB_OPEN && (event.path == 0x03 || event.path == 0x0302)) {
            TRY(sigmote_pb_stream_enter(&reply->stream));
        } else if (event.kind == SIGMOTE_PB_PIECE && event.path == 0x030203) {
            add_to_message(reply, &event.field);
        } else if (event.kind == SIGMOTE_PB_CLOSE && event.path == 0x03) {
            return SIGMOTE_END;
        }
    }
    return status == SIGMOTE_PENDING ? SIGMOTE_OK : status;
}

sigmote_sink sigmote_fabric_details_sink(sigmote_fabric_reply *reply) {
    return (sigmote_sink){.write = write_details, .context = reply};
}

sigmote_status sigmote_fabric_result(sigmote_pb_input *result, const sigmote_fabric_kept *kept) {
    /* ProposalResponsePayload.extension, ChaincodeAction.response, Response.payload */
    static const uint8_t way[] = {2, 3, 3};
    sigmote_pb_field field = {.data = (const uint8_t *)kept->bytes.context + kept->outcome_at,
                              .size = kept->outcome_size};
    sigmote_status status = SIGMOTE_OK;
    for (size_t i = 0; i < sizeof way && status == SIGMOTE_OK; i++) {
        status = sigmote_pb_find(&field, field.data, field.size, way[i], SIGMOTE_PB_BYTES);
    }
    *result = (sigmote_pb_input){field.data, field.size};
    return status == SIGMOTE_ERR_NOT_FOUND ? SIGMOTE_OK : status;
}
