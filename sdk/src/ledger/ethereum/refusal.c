/* Codes collide between nodes, so a refusal is known by its words. */
#include "ledger/ethereum/rpc.h"
#include "net/text.h"

enum {
    CODE_REVERT = 3,
    CODE_TOO_MANY_REQUESTS = 429,
    CODE_LIMIT_EXCEEDED = -32005,
    CODE_NO_METHOD = -32601,
    CODE_BESU_DISABLED = -32604,
    CODE_UNKNOWN_BLOCK = -39001
};

/* The first row with a phrase that is found decides. Each phrase must start a word: "unknown
 * transaction type" does not say that a transaction is known. */
static const struct {
    uint8_t status;
    const char *phrases;
} refusals[] = {
    /* First, because a contract chooses the words that follow. */
    {SIGMOTE_ERR_REVERTED, "revert"},
    {SIGMOTE_OK, "already known|known transaction|already imported|txn with same hash"},
    {SIGMOTE_ERR_LIMIT, "batch"},
    {SIGMOTE_ERR_NONCE_USED, "nonce too low"},
    {SIGMOTE_ERR_NONCE_AHEAD, "nonce too high|nonce too far|too distant|lower nonce|gapped-nonce"},
    {SIGMOTE_ERR_UNDERPRICED, "underpriced|base fee|fee too low|not replace"},
    {SIGMOTE_ERR_GAS_PRICE, "price not 0|price below|priority fee per gas"},
    {SIGMOTE_ERR_FEE_CAP, "configured cap|fee cap exceeded"},
    {SIGMOTE_ERR_FUNDS, "insufficient funds|upfront|cannot afford|enough balance"},
    /* anvil says "intrinsic gas too high" of a limit that is too low, and then which it means. */
    {SIGMOTE_ERR_GAS, "callgascost|gasfloor"},
    {SIGMOTE_ERR_GAS_LIMIT, "gas too high"},
    {SIGMOTE_ERR_GAS,
     "intrinsic|floor|call gas cost|out of gas|outofgas|gas required|gas too low|limit too low"},
    {SIGMOTE_ERR_GAS_LIMIT, "gas limit|gaslimit"},
    {SIGMOTE_ERR_OVERSIZED, "oversized|size exceed|transaction too large|data too large|"
                            "initcode too large|rlptoolong|maxtxsize"},
    {SIGMOTE_ERR_SIGNATURE, "v, r, s|invalid signature"},
    {SIGMOTE_ERR_CHAIN_ID, "invalid sender|eip-155 |replay-protected|chainid|chain id"},
    {SIGMOTE_ERR_POOL_FULL,
     "txpool is full|sub-pool|out of capacity|account limit|in-flight|future transaction"},
    {SIGMOTE_ERR_NOT_PERMITTED, "not authorized|have permission"},
    {SIGMOTE_ERR_UNAUTHORIZED, "unauthorized"},
    {SIGMOTE_ERR_UNSUPPORTED, "transaction type|not supported"},
    /* The node is starting or overloaded, or has had enough of this client for now. */
    {SIGMOTE_ERR_BUSY, "in progress|syncing|pool not enabled|timed out|timeout|unavailable|"
                       "rate limit|rate-limit|request limit|too many req|per second|try again"},
    {SIGMOTE_ERR_NOT_FOUND,
     "header not found|block not found|unknown block|blockoutofrange|invalid block|block tag"},
};

static bool starts_with_any(const char *text, const char *phrases) {
    /* `at` is NULL once the phrase under way has failed to match. */
    for (const char *at = text;; phrases++) {
        if (*phrases != '|' && *phrases != '\0') {
            at = at != NULL && ascii_lower(*at) == *phrases ? at + 1 : NULL;
        } else if (at != NULL || *phrases == '\0') {
            return at != NULL;
        } else {
            at = text;
        }
    }
}

static bool has_any(const char *message, const char *phrases) {
    for (char before = ' '; *message != '\0'; before = ascii_lower(*message++)) {
        if ((before < 'a' || before > 'z') && starts_with_any(message, phrases)) {
            return true;
        }
    }
    return false;
}

sigmote_status sigmote_eth_exact_refusal(int32_t code, const char *message) {
    if (code == CODE_REVERT) {
        return SIGMOTE_ERR_REVERTED;
    }
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        if (has_any(message, refusals[i].phrases)) {
            return (sigmote_status)refusals[i].status;
        }
    }
    switch (code) {
    case CODE_NO_METHOD:
    case CODE_BESU_DISABLED:
        return SIGMOTE_ERR_UNSUPPORTED;
    case CODE_TOO_MANY_REQUESTS:
    case CODE_LIMIT_EXCEEDED:
        return SIGMOTE_ERR_BUSY;
    case CODE_UNKNOWN_BLOCK:
        return SIGMOTE_ERR_NOT_FOUND;
    default:
        return SIGMOTE_ERR_REFUSED;
    }
}

sigmote_status sigmote_eth_refusal(int32_t code, const char *message) {
    return rpc_plain_refusal(sigmote_eth_exact_refusal(code, message));
}
