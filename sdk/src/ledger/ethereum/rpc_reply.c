/* An answer may give its id last, so it is read without knowing its method: a string as both a
 * number and bytes, an object for the fields of a receipt, a block and a fee history. */
#include "base/bytes.h"
#include "ledger/ethereum/rpc.h"
#include "net/text.h"
#include <sigmote/hex.h>

/* The fields of a result. WORD is a result that is a quantity itself. */
enum { OTHER, BLOCK, STATUS, GAS_USED, CONTRACT, BASE_FEE, NUMBER, HASH, MIX_HASH, TIME, WORD };
enum { CODE_INVALID_PARAMS = -32602 };

static bool has(const sigmote_eth_answer *answer, unsigned field) {
    return (answer->found >> field & 1) != 0;
}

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
    const char *name = "blockNumber\0status\0gasUsed\0contractAddress\0baseFeePerGas\0"
                       "number\0hash\0mixHash\0timestamp";
    for (unsigned field = BLOCK; field < WORD; field++, name += strlen(name) + 1) {
        if (sigmote_json_is(key, name)) {
            return (uint8_t)field;
        }
    }
    return OTHER;
}

static sigmote_status read_field(sigmote_eth_answer *answer, const sigmote_json_token *token) {
    uint8_t field = answer->field;
    if (field == CONTRACT || (field == HASH && !has(answer, CONTRACT))) {
        return sigmote_hex_decode(answer->word, field == HASH ? RPC_WORD_SIZE : RPC_ADDRESS_SIZE,
                                  token->text, token->size);
    }
    if (field == MIX_HASH) {
        /* QBFT and IBFT put "ctical byzantine fault tolerance" there. */
        answer->final_at_once |= sigmote_text_after(token->text, "0x63746963616c2062797a") != NULL;
        return SIGMOTE_OK;
    }
    uint64_t value;
    TRY(sigmote_hex_u64(&value, token->text, token->size));
    if (field == STATUS) {
        answer->reverted = value == 0;
    } else if (field == GAS_USED) {
        answer->gas_used = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
    } else if (field == TIME) {
        answer->final_at_once |= value >> 56 != 0; /* Only Raft counts nanoseconds. */
    } else {
        /* A history's base fees end with the newest block's and the next one's. */
        if (field == BASE_FEE) {
            store_be64(answer->word, answer->number);
        }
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
            answer->found |= 1U << WORD;
        }
    } else if (token->depth == 1 && token->type == SIGMOTE_JSON_KEY) {
        answer->field = field_named(token);
    } else if (answer->field != OTHER && token->depth == (answer->field == BASE_FEE ? 2 : 1) &&
               is_quantity(token) && read_field(answer, token) == SIGMOTE_OK) {
        answer->found |= (uint16_t)(1U << answer->field);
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
        answer->refusal = sigmote_eth_exact_refusal(0, token->text);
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
    if (query->out != bytes) {
        memcpy(query->out, bytes, query->size);
    }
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
    if (!has(answer, WORD)) {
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
    if (!has(answer, BLOCK)) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    /* Without a status, as before Byzantium, a receipt does not show that the call worked. */
    if (!has(answer, STATUS)) {
        return SIGMOTE_ERR_MALFORMED;
    }
    query->number = answer->number;
    query->gas_used = answer->gas_used;
    if (answer->reverted) {
        return SIGMOTE_ERR_REVERTED;
    }
    return has(answer, CONTRACT) ? give(query, answer->word, RPC_ADDRESS_SIZE) : SIGMOTE_OK;
}

static sigmote_status give_block(sigmote_eth_query *query, const sigmote_eth_answer *answer) {
    if (!has(answer, NUMBER) || !has(answer, HASH)) {
        return answer->shape == SIGMOTE_JSON_NULL ? SIGMOTE_ERR_NOT_FOUND : SIGMOTE_ERR_MALFORMED;
    }
    query->number = answer->number;
    query->final_at_once = answer->final_at_once;
    return give(query, answer->word, RPC_WORD_SIZE);
}

static sigmote_status give_result(sigmote_eth_query *query, const sigmote_eth_answer *answer) {
    switch (query->method) {
    case SIGMOTE_RPC_RECEIPT:
        return give_receipt(query, answer);
    case SIGMOTE_RPC_BLOCK:
        return give_block(query, answer);
    case SIGMOTE_RPC_BASE_FEE:
        query->number = answer->number;
        query->block = load_be64(answer->word);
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
static sigmote_status refusal_of(sigmote_eth_rpc *rpc, const sigmote_eth_query *query) {
    const sigmote_eth_answer *answer = &rpc->answer;
    sigmote_status status = sigmote_eth_exact_refusal(answer->code, "");
    if (status != SIGMOTE_ERR_REVERTED && answer->has_message &&
        answer->refusal != SIGMOTE_ERR_REFUSED) {
        status = answer->refusal;
    }
    if (query != NULL && query->method == SIGMOTE_RPC_BLOCK) {
        bool bad_tag = status == SIGMOTE_ERR_REFUSED && answer->code == CODE_INVALID_PARAMS;
        if (bad_tag || status == SIGMOTE_ERR_NOT_FOUND || status == SIGMOTE_ERR_UNSUPPORTED) {
            return SIGMOTE_ERR_NOT_FOUND;
        }
    }
    rpc->limited |= status == SIGMOTE_ERR_BUSY;
    rpc->too_much_gas |= status == SIGMOTE_ERR_GAS_LIMIT;
    if (status == SIGMOTE_OK && (query == NULL || query->method != SIGMOTE_RPC_SEND)) {
        return SIGMOTE_ERR_REFUSED;
    }
    return rpc_plain_refusal(status);
}

bool sigmote_eth_rpc_answered(void *context, unsigned index, bool failed) {
    sigmote_eth_rpc *rpc = context;
    sigmote_eth_query *query = index == SIGMOTE_JSONRPC_NO_CALL ? NULL : &rpc->queries[index];
    sigmote_status status = SIGMOTE_OK;
    if (failed) {
        status = refusal_of(rpc, query);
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
