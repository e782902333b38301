#include "support/check.h"
#include "support/script_rpc.h"
#include <sigmote/eth_rpc.h>

#define ADDRESS "0x0100000000000000000000000000000000000000"
#define WORD "00112233445566778899aabbccddeeff00112233445566778899AABBCCDDEEFF"
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const uint8_t address[20] = {1};
static script server;
static sigmote_eth_rpc rpc;

static sigmote_status ask(sigmote_eth_query *queries, size_t count, int code, const char *body) {
    script_json(&server, code, body);
    TRY(sigmote_eth_rpc_start(&rpc, &server.http, queries, count));
    sigmote_status status;
    while ((status = sigmote_eth_rpc_poll(&rpc)) == SIGMOTE_PENDING) {
    }
    return status;
}

static void a_batch_is_answered_in_any_order_with_ids_last(void) {
    uint8_t small[2];
    uint8_t large[64];
    uint8_t revert[3];
    uint8_t balance[32];
    const uint8_t value[32] = {[30] = 1};
    sigmote_eth_query queries[] = {
        {.method = SIGMOTE_RPC_CHAIN_ID},
        {.method = SIGMOTE_RPC_CALL,
         .address = address,
         .from = address,
         .gas = 90000,
         .value = value,
         .at = SIGMOTE_AT_BLOCK,
         .data = sigmote_source_buffer(address, 2),
         .out = small,
         .capacity = sizeof small},
        {.method = SIGMOTE_RPC_CODE, .address = address, .out = large, .capacity = sizeof large},
        {.method = SIGMOTE_RPC_ESTIMATE_GAS, .out = revert, .capacity = sizeof revert},
        {.method = SIGMOTE_RPC_BALANCE, .address = address, .out = balance, .capacity = 32},
        {.method = SIGMOTE_RPC_SEND},
    };
    CHECK_OK(ask(queries, COUNT(queries), 200,
                 "[{'id':6,'error':{'code':-32000,'message':'already known'}},"
                 "{'result':'0xbeef','error':null,'id':2},"
                 "{'error':{'data':'0x01020304','message':'no\\n\\u001b\\u00e9','code':3},'id':4},"
                 "{'result':'0x" WORD WORD "','x':{'id':1},'id':3},"
                 "{'id':5,'result':'0x10000000000000002'},"
                 "{'jsonrpc':'2.0','id':1,'result':'0xffffffffffffffff'}]"));
    CHECK(script_was_sent(&server, "\r\n[{'jsonrpc':'2.0','id':1,'method':'eth_chainId',"
                                   "'params':[]},{'jsonrpc':'2.0','id':2,'method':'eth_call',"
                                   "'params':[{'data':'0x0100','to':'" ADDRESS "','from':'" ADDRESS
                                   "','gas':'0x15f90','value':'0x100'},'0x0']},"));
    CHECK(queries[0].status == SIGMOTE_OK && queries[0].number == UINT64_MAX);
    CHECK(queries[1].status == SIGMOTE_OK && queries[1].size == 2);
    CHECK_BYTES(small, "\xbe\xef", 2);
    CHECK(queries[2].size == 64 && large[1] == 0x11 && large[63] == 0xff);
    CHECK(queries[3].status == SIGMOTE_ERR_REVERTED && queries[3].size == 3);
    CHECK_BYTES(revert, "\1\2\3", 3);
    CHECK(queries[4].number == UINT64_MAX && balance[23] == 1 && balance[31] == 2);
    CHECK_OK(queries[5].status);
    CHECK(strcmp(rpc.jsonrpc.message, "no ??") == 0);
}

static void each_result_is_checked_against_its_method(void) {
    static const struct {
        sigmote_eth_method method;
        const char *answer;
        sigmote_status status;
        uint64_t number;
    } cases[] = {
        {SIGMOTE_RPC_NONCE, "'result':'0x0'", SIGMOTE_OK, 0},
        {SIGMOTE_RPC_NONCE, "'result':null", SIGMOTE_ERR_MALFORMED, 0},
        {SIGMOTE_RPC_NONCE, "'result':'0x'", SIGMOTE_ERR_MALFORMED, 0},
        {SIGMOTE_RPC_NONCE, "'result':'12'", SIGMOTE_ERR_MALFORMED, 0},
        {SIGMOTE_RPC_NONCE, "'result':'0x10000000000000000'", SIGMOTE_ERR_RANGE, 0},
        {SIGMOTE_RPC_NONCE, "'error':{'message':'already known'}", SIGMOTE_ERR_REFUSED, 0},
        {SIGMOTE_RPC_SEND, "'result':null", SIGMOTE_ERR_MALFORMED, 0},
        {SIGMOTE_RPC_SEND, "'result':'0x" WORD "'", SIGMOTE_OK, 32},
        {SIGMOTE_RPC_SEND, "'error':{}", SIGMOTE_ERR_REFUSED, 0},
        {SIGMOTE_RPC_SEND, "'error':'nonce too low','result':null", SIGMOTE_ERR_NONCE_USED, 0},
        {SIGMOTE_RPC_CALL, "'result':'0x'", SIGMOTE_OK, 0},
        {SIGMOTE_RPC_CALL, "'result':'0x123'", SIGMOTE_ERR_MALFORMED, 0},
        {SIGMOTE_RPC_CALL, "'result':'0x" WORD WORD "zz'", SIGMOTE_ERR_MALFORMED, 0},
        {SIGMOTE_RPC_CALL, "'result':'0x" WORD "00'", SIGMOTE_ERR_SPACE, 33},
        {SIGMOTE_RPC_BASE_FEE, "'result':{'baseFeePerGas':['0x8','0x7'],'r':['0x1']}", SIGMOTE_OK,
         7},
        {SIGMOTE_RPC_RECEIPT, "'result':null", SIGMOTE_ERR_NOT_FOUND, 0},
        {SIGMOTE_RPC_RECEIPT, "'result':{'blockNumber':null}", SIGMOTE_ERR_NOT_FOUND, 0},
        {SIGMOTE_RPC_RECEIPT, "'result':{'blockNumber':'0x1'}", SIGMOTE_ERR_MALFORMED, 0},
        {SIGMOTE_RPC_RECEIPT,
         "'result':{'blockNumber':'0x9','status':'0x0','logs':[{'status':'0x1','blockNumber':'0x2'}"
         "]}",
         SIGMOTE_ERR_REVERTED, 9},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char body[512];
        uint8_t out[32];
        sigmote_eth_query query = {
            .method = cases[i].method, .address = address, .out = out, .capacity = sizeof out};
        (void)snprintf(body, sizeof body, "{'id':1,%s}", cases[i].answer);
        CHECK_OK(ask(&query, 1, 200, body));
        check_status(query.status, cases[i].status, body, __FILE__, __LINE__);
        CHECK(query.number == cases[i].number);
    }
}

static void a_failed_exchange_fails_every_query(void) {
    static const struct {
        int code;
        const char *body;
        sigmote_status status;
        const char *message;
    } cases[] = {
        {502, "<html>\n<h1>Bad\tGateway</h1>\n</html>", SIGMOTE_ERR_HTTP, "HTTP 502 Bad Gateway"},
        {200, "<p>Please log in", SIGMOTE_ERR_HTTP, "HTTP 200 Please log in"},
        {200, "\5\5x[", SIGMOTE_ERR_HTTP, "HTTP 200 x["},
        {200, "", SIGMOTE_ERR_HTTP, "HTTP 200"},
        {403, "invalid host\n", SIGMOTE_ERR_UNAUTHORIZED, "HTTP 403 invalid host"},
        {413, "", SIGMOTE_ERR_OVERSIZED, "HTTP 413"},
        {404, "{'detail':'none'}", SIGMOTE_ERR_HTTP, "HTTP 404"},
        {429, "{'id':null,'error':{'message':'slow down'}}", SIGMOTE_ERR_BUSY, "slow down"},
        {200, "{'id':null,'error':{'message':'Unauthorized'}}", SIGMOTE_ERR_UNAUTHORIZED,
         "Unauthorized"},
        {200, "[]", SIGMOTE_ERR_TRUNCATED, ""},
        {200, "[{'id':1,'result':1}", SIGMOTE_ERR_TRUNCATED, ""},
        {200, "[{'id':1,'result':1},{'id':1,'result':1}]", SIGMOTE_ERR_MALFORMED, ""},
        {200, "[{'id':1,'result':1},{'id':3,'result':1}]", SIGMOTE_ERR_MALFORMED, ""},
        {200, "[{'id':1,'result':1},{'id':2}]", SIGMOTE_ERR_MALFORMED, ""},
        {200, "[{'result':1}]", SIGMOTE_ERR_MALFORMED, ""},
        {200, "[[]]", SIGMOTE_ERR_MALFORMED, ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        server.http.batch_limit = 0;
        sigmote_eth_query queries[] = {{.method = SIGMOTE_RPC_SEND}, {.method = SIGMOTE_RPC_SEND}};
        check_status(ask(queries, 2, cases[i].code, cases[i].body), cases[i].status, cases[i].body,
                     __FILE__, __LINE__);
        CHECK(queries[0].status == cases[i].status && queries[1].status == cases[i].status);
        CHECK(strcmp(rpc.jsonrpc.message, cases[i].message) == 0);
    }
}

static void a_refusal_counts_under_code_400(void) {
    sigmote_eth_query query = {.method = SIGMOTE_RPC_SEND};
    CHECK_OK(ask(&query, 1, 400, "{'id':1,'error':{'code':-32001,'message':'Nonce too low'}}"));
    CHECK_STATUS(query.status, SIGMOTE_ERR_NONCE_USED);
}

static void fees_need_only_a_gas_price(void) {
    sigmote_eth_query queries[SIGMOTE_ETH_FEE_QUERIES];
    sigmote_eth_fees fees;
    sigmote_eth_fees_ask(queries);
    CHECK_OK(ask(queries, COUNT(queries), 200,
                 "[{'id':1,'result':'0xb'},{'id':2,'result':'0x2'},"
                 "{'id':3,'result':{'baseFeePerGas':['0x9','0x8']}}]"));
    CHECK_OK(sigmote_eth_fees_read(&fees, queries));
    CHECK(fees.gas_price == 11 && fees.base_fee == 8 && fees.tip == 2 && fees.max_fee == 18);
    queries[2].number = UINT64_MAX / 2;
    CHECK_STATUS(sigmote_eth_fees_read(&fees, queries), SIGMOTE_ERR_RANGE);
    CHECK_OK(ask(queries, COUNT(queries), 200,
                 "[{'id':1,'result':'0xb'},{'id':2,'error':{'code':-32601}},"
                 "{'id':3,'error':{'code':-32601}}]"));
    CHECK_OK(sigmote_eth_fees_read(&fees, queries));
    CHECK(fees.base_fee == 0 && fees.tip == 11 && fees.max_fee == 11);
}

static void bad_queries_are_not_sent(void) {
    sigmote_eth_query queries[SIGMOTE_JSONRPC_BATCH_MAX + 1] = {0};
    CHECK_STATUS(ask(queries, COUNT(queries), 200, ""), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(ask(queries, 0, 200, ""), SIGMOTE_ERR_ARGUMENT);
    queries[0].method = SIGMOTE_RPC_NONCE;
    CHECK_STATUS(ask(queries, 1, 200, ""), SIGMOTE_ERR_ARGUMENT);
}

int main(void) {
    for (size_t step = 0; step < 8; step++) {
        CHECK_OK(script_init(&server, "http://node"));
        server.step = step;
        server.stalls = server.repeats = true;
        a_batch_is_answered_in_any_order_with_ids_last();
        each_result_is_checked_against_its_method();
        a_failed_exchange_fails_every_query();
        a_refusal_counts_under_code_400();
        fees_need_only_a_gas_price();
        bad_queries_are_not_sent();
    }
}
