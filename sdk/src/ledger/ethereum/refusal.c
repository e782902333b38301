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

/* The first phrase that is found decides. Each must start a word: "unknown transaction type" does
 * not say that a transaction is known. */
static const struct {
    const char *phrase;
    uint8_t status;
} refusals[] = {
    /* First, because a contract chooses the words that follow. */
    {"revert", SIGMOTE_ERR_REVERTED},

    {"already known", SIGMOTE_OK},
    {"known transaction", SIGMOTE_OK},
    {"already imported", SIGMOTE_OK},

    {"nonce too low", SIGMOTE_ERR_NONCE_USED},
    {"nonce too high", SIGMOTE_ERR_NONCE_AHEAD},
    {"too distant", SIGMOTE_ERR_NONCE_AHEAD},
    {"lower nonce", SIGMOTE_ERR_NONCE_AHEAD},
    {"gapped-nonce", SIGMOTE_ERR_NONCE_AHEAD},

    {"underpriced", SIGMOTE_ERR_UNDERPRICED},
    {"base fee", SIGMOTE_ERR_UNDERPRICED},
    {"price not 0", SIGMOTE_ERR_GAS_PRICE},
    {"price below", SIGMOTE_ERR_GAS_PRICE},
    {"priority fee per gas", SIGMOTE_ERR_GAS_PRICE},
    {"configured cap", SIGMOTE_ERR_FEE_CAP},
    {"fee cap exceeded", SIGMOTE_ERR_FEE_CAP},

    {"insufficient funds", SIGMOTE_ERR_FUNDS},
    {"upfront", SIGMOTE_ERR_FUNDS},
    {"cannot afford", SIGMOTE_ERR_FUNDS},
    {"enough balance", SIGMOTE_ERR_FUNDS},

    /* anvil says "intrinsic gas too high" of a limit that is too low, and then which it means. */
    {"callgascost", SIGMOTE_ERR_GAS},
    {"gasfloor", SIGMOTE_ERR_GAS},
    {"gas too high", SIGMOTE_ERR_GAS_LIMIT},
    {"intrinsic gas", SIGMOTE_ERR_GAS},
    {"floor data gas", SIGMOTE_ERR_GAS},
    {"out of gas", SIGMOTE_ERR_GAS},
    {"outofgas", SIGMOTE_ERR_GAS},
    {"gas required exceeds", SIGMOTE_ERR_GAS},

    {"oversized", SIGMOTE_ERR_OVERSIZED},
    {"size exceed", SIGMOTE_ERR_OVERSIZED},
    {"block gas limit", SIGMOTE_ERR_GAS_LIMIT},
    {"gas limit too high", SIGMOTE_ERR_GAS_LIMIT},
    {"gas limit cap", SIGMOTE_ERR_GAS_LIMIT},

    {"v, r, s", SIGMOTE_ERR_SIGNATURE},
    {"invalid signature", SIGMOTE_ERR_SIGNATURE},
    {"invalid sender", SIGMOTE_ERR_CHAIN_ID},
    {"eip-155 ", SIGMOTE_ERR_CHAIN_ID},
    {"replay-protected", SIGMOTE_ERR_CHAIN_ID},
    {"chainid", SIGMOTE_ERR_CHAIN_ID},
    {"chain id", SIGMOTE_ERR_CHAIN_ID},

    {"txpool is full", SIGMOTE_ERR_POOL_FULL},
    {"out of capacity", SIGMOTE_ERR_POOL_FULL},
    {"account limit", SIGMOTE_ERR_POOL_FULL},
    {"in-flight", SIGMOTE_ERR_POOL_FULL},
    {"future transaction", SIGMOTE_ERR_POOL_FULL},

    {"not authorized", SIGMOTE_ERR_NOT_PERMITTED},
    {"have permission", SIGMOTE_ERR_NOT_PERMITTED},
    {"unauthorized", SIGMOTE_ERR_UNAUTHORIZED},

    {"batch", SIGMOTE_ERR_LIMIT},
    {"transaction type", SIGMOTE_ERR_UNSUPPORTED},
    {"not supported", SIGMOTE_ERR_UNSUPPORTED},

    /* The node is starting, overloaded, or behind the one that gave the block's number. */
    {"in progress", SIGMOTE_ERR_BUSY},
    {"pool not enabled", SIGMOTE_ERR_BUSY},
    {"timed out", SIGMOTE_ERR_BUSY},
    {"timeout", SIGMOTE_ERR_BUSY},
    {"rate limit", SIGMOTE_ERR_BUSY},
    {"state unavailable", SIGMOTE_ERR_BUSY},
    {"header not found", SIGMOTE_ERR_NOT_FOUND},
    {"block not found", SIGMOTE_ERR_NOT_FOUND},
    {"unknown block", SIGMOTE_ERR_NOT_FOUND},
    {"blockoutofrange", SIGMOTE_ERR_NOT_FOUND},
    {"invalid block", SIGMOTE_ERR_NOT_FOUND},
    {"block tag", SIGMOTE_ERR_NOT_FOUND},
};

static bool has_phrase(const char *message, const char *phrase) {
    for (char before = ' '; *message != '\0'; before = ascii_lower(*message++)) {
        if ((before < 'a' || before > 'z') && sigmote_text_after(message, phrase) != NULL) {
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
        if (has_phrase(message, refusals[i].phrase)) {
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
