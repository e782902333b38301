/* An answer may give its id last, so it is read without knowing its method: a string as both a
 * number and bytes, an object for the fields of both a receipt and a fee history. */
#include "base/bytes.h"
#include "ledger/ethereum/rpc.h"
#include "net/text.h"
#include <sigmote/hex.h>

/* The fields of a result, as bits. WORD is a result that is a quantity itself. */
enum { BLOCK = 1, STATUS = 2, GAS_USED = 4, CONTRACT = 8, BASE_FEE = 16, WORD = 32 };

/* Bytes go to the largest buffer that is still unused, which holds as much as their owner's. */
static sigmote_eth_query *largest_unanswered(const sigmote_eth_rpc *rpc) {
    sigmote_eth_query *largest = NULL;
    for (size_t i = 0; i < rpc->jsonrpc.count; i++) {
        sigmote_eth_query *query = &rpc->queries[i];
        if (query->status == SIGMOTE_PENDING && query->out != NULL &&
            (largest == NULL || query->capacity > largest->capacity)) {
            largest = query;
        }
    }
    return largest;
}

static void read_bytes(sigmote_eth_rpc *rpc, const sigmote_json_token *token) {
    sigmote_eth_answer *answer = &rpc->answer;
    if (token->first) {
        answer->is_hex = sigmote_text_after(token->text, "0x") != NULL;
        answer->digits = 0;
        answer->lender = largest_unanswered(rpc);
    }
    for (size_t i = token->first ? 2 : 0; i < token->size && answer->is_hex; i++) {
        uint32_t digit = digit_value(token->text[i]);
        size_t at = answer->digits / 2;
        answer->is_hex = digit < 16;
        if (answer->lender != NULL && at < answer->lender->capacity) {
            uint8_t *byte = &answer->lender->out[at];
            *byte = (uint8_t)(answer->digits % 2 == 0 ? digit << 4 : *byte | digit);
        }
        answer->digits++;
    }
}

static bool is_quantity(const sigmote_json_token *token) {
    return token->type == SIGMOTE_JSON_STRING && token->first && token->last &&
           sigmote_text_after(token->text, "0x") != NULL;
}

static uint8_t field_named(const sigmote_json_token *key) {
    static const char *const names[] = {"blockNumber", "status", "gasUsed", "contractAddress",
                                        "baseFeePerGas"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (sigmote_json_is(key, names[i])) {
            return (uint8_t)(1U << i);
        }
    }
    return 0;
}

static sigmote_status read_field(sigmote_eth_answer *answer, const sigmote_json_token *token) {
    if (answer->field == CONTRACT) {
        return sigmote_hex_decode(answer->word, RPC_ADDRESS_SIZE, token->text, token->size);
    }
    uint64_t value;
    TRY(sigmote_hex_u64(&value, token->text, token->size));
    if (answer->field == STATUS) {
        answer->reverted = value == 0;
    } else if (answer->field == GAS_USED) {
        answer->gas_used = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
    } else {
        /* Of a history's base fees the last is kept, which is the next block's. */
        answer->number = value;
    }
    return SIGMOTE_OK;
}

static void read_result(sigmote_eth_rpc *rpc, const sigmote_json_token *token) {
    sigmote_eth_answer *answer = &rpc->answer;
    if (token->depth == 0) {
        answer->shape = (uint8_t)token->type;
        if (token->type == SIGMOTE_JSON_STRING) {
            read_bytes(rpc, token);
        }
        if (is_quantity(token) && sigmote_hex_number(answer->word, sizeof answer->word, token->text,
                                                     token->size) == SIGMOTE_OK) {
            answer->found |= WORD;
        }
    } else if (token->depth == 1 && token->type == SIGMOTE_JSON_KEY) {
        answer->field = field_named(token);
    } else if (answer->field != 0 && token->depth == (answer->field == BASE_FEE ? 2 : 1) &&
               is_quantity(token) && read_field(answer, token) == SIGMOTE_OK) {
        answer->found |= answer->field;
    }
}

void sigmote_eth_rpc_token(void *context, sigmote_jsonrpc_part part,
                           const sigmote_json_token *token) {
    sigmote_eth_rpc *rpc = context;
    sigmote_eth_answer *answer = &rpc->answer;
    int64_t code;
    if (part == SIGMOTE_JSONRPC_RESULT) {
        read_result(rpc, token);
    } else if (part == SIGMOTE_JSONRPC_ERROR_CODE) {
        bool fits = sigmote_json_to_i64(&code, token) == SIGMOTE_OK && code == (int32_t)code;
        answer->code = fits ? (int32_t)code : 0;
    } else if (part == SIGMOTE_JSONRPC_ERROR_MESSAGE && token->first) {
        answer->has_message = true;
        answer->refusal = sigmote_eth_refusal(0, token->text);
    } else if (part == SIGMOTE_JSONRPC_ERROR_DATA && token->type == SIGMOTE_JSON_STRING &&
               token->depth == 0) {
        read_bytes(rpc, token);
    }
}

static sigmote_status give(sigmote_eth_query *query, const uint8_t *bytes, size_t size) {
    if (query->out == NULL) {
        return SIGMOTE_OK;
    }
    query->size = min_size(size, query->capacity);
    memmove(query->out, bytes, query->size);
    return size <= query->capacity ? SIGMOTE_OK : SIGMOTE_ERR_SPACE;
}

static sigmote_status give_bytes(sigmote_eth_query *query, const sigmote_eth_answer *answer) {
    if (!answer->is_hex || answer->digits % 2 != 0) {
        return SIGMOTE_ERR_MALFORMED;
    }
    query->number = answer->digits / 2;
    return answer->lender == NULL ? SIGMOTE_OK
                                  : give(query, answer->lender->out, answer->digits / 2);
}

static sigmote_status give_number(sigmote_eth_query *query, const sigmote_eth_answer *answer) {
    if ((answer->found & WORD) == 0) {
        return SIGMOTE_ERR_MALFORMED;
    }
    uint8_t high = 0;
    for (size_t i = 0; i < RPC_WORD_SIZE - 8; i++) {
        high |= answer->word[i];
    }
    if (high != 0 && query->method != SIGMOTE_RPC_BALANCE) {
        return SIGMOTE_ERR_RANGE;
    }
    query->number = high != 0 ? UINT64_MAX : load_be64(answer->word + RPC_WORD_SIZE - 8);
    return query->method == SIGMOTE_RPC_BALANCE ? give(query, answer->word, RPC_WORD_SIZE)
                                                : SIGMOTE_OK;
}

static sigmote_status give_receipt(sigmote_eth_query *query, const sigmote_eth_answer *answer) {
    if (answer->shape != SIGMOTE_JSON_NULL && answer->shape != SIGMOTE_JSON_OBJECT_END) {
        return SIGMOTE_ERR_MALFORMED;
    }
    if ((answer->found & BLOCK) == 0) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    /* Without a status, as before Byzantium, a receipt does not show that the call worked. */
    if ((answer->found & STATUS) == 0) {
        return SIGMOTE_ERR_MALFORMED;
    }
    query->number = answer->number;
    query->gas_used = answer->gas_used;
    if (answer->reverted) {
        return SIGMOTE_ERR_REVERTED;
    }
    return answer->found & CONTRACT ? give(query, answer->word, RPC_ADDRESS_SIZE) : SIGMOTE_OK;
}

static sigmote_status give_result(sigmote_eth_query *query, const sigmote_eth_answer *answer) {
    switch (query->method) {
    case SIGMOTE_RPC_RECEIPT:
        return give_receipt(query, answer);
    case SIGMOTE_RPC_BASE_FEE:
        query->number = answer->found & BASE_FEE ? answer->number : 0;
        return answer->shape == SIGMOTE_JSON_OBJECT_END ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED;
    case SIGMOTE_RPC_SEND:
        return answer->digits / 2 == RPC_WORD_SIZE ? give_bytes(query, answer)
                                                   : SIGMOTE_ERR_MALFORMED;
    case SIGMOTE_RPC_CODE:
    case SIGMOTE_RPC_CALL:
        return give_bytes(query, answer);
    default:
        return give_number(query, answer);
    }
}

/* The code and the message come in either order, so each was judged alone. */
static sigmote_status refusal_of(const sigmote_eth_answer *answer, const sigmote_eth_query *query) {
    sigmote_status status = sigmote_eth_refusal(answer->code, "");
    if (status != SIGMOTE_ERR_REVERTED && answer->has_message &&
        answer->refusal != SIGMOTE_ERR_REFUSED) {
        status = answer->refusal;
    }
    bool sending = query != NULL && query->method == SIGMOTE_RPC_SEND;
    return status == SIGMOTE_OK && !sending ? SIGMOTE_ERR_REFUSED : status;
}

bool sigmote_eth_rpc_answered(void *context, unsigned index, bool failed) {
    sigmote_eth_rpc *rpc = context;
    sigmote_eth_query *query = index == SIGMOTE_JSONRPC_NO_CALL ? NULL : &rpc->queries[index];
    sigmote_status status = SIGMOTE_OK;
    if (failed) {
        status = refusal_of(&rpc->answer, query);
    }
    /* geth refuses a whole batch under the id of its first call. */
    if (query == NULL || status == SIGMOTE_ERR_LIMIT) {
        rpc->batch_refusal = status == SIGMOTE_ERR_OVERSIZED ? SIGMOTE_ERR_LIMIT : status;
    }
    if (query != NULL) {
        query->status = failed ? status : give_result(query, &rpc->answer);
        if (status == SIGMOTE_ERR_REVERTED) {
            (void)give_bytes(query, &rpc->answer);
        }
    }
    rpc->answer = (sigmote_eth_answer){0};
    return status != SIGMOTE_OK && status != SIGMOTE_ERR_UNSUPPORTED;
}
