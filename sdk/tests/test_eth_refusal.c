#include "support/check.h"
#include <sigmote/eth_rpc.h>

/* The messages of each node, as its source spells them. */
static const struct {
    sigmote_status status;
    const char *messages[12];
} cases[] = {
    {SIGMOTE_OK, {"already known", "Known transaction", "transaction already imported"}},
    {SIGMOTE_ERR_NONCE_USED, {"nonce too low: next nonce 2, tx nonce 1", "Nonce too low"}},
    {SIGMOTE_ERR_NONCE_AHEAD,
     {"nonce too high", "Transaction nonce is too distant from current sender nonce",
      "An invalid transaction with a lower nonce exists",
      "gapped-nonce tx from delegated accounts"}},
    {SIGMOTE_ERR_UNDERPRICED,
     {"replacement transaction underpriced", "Replacement transaction underpriced",
      "transaction underpriced", "max fee per gas less than block base fee",
      "Gas price below current base fee",
      "Sender's max fee per gas (1) is lower than block's base fee per gas (7)"}},
    {SIGMOTE_ERR_GAS_PRICE,
     {"Gas price not 0", "Gas price below configured minimum gas price",
      "transaction gas price below minimum: gas tip cap 0, minimum needed 1",
      "max priority fee per gas higher than max fee per gas",
      "Max priority fee per gas exceeds max fee per gas"}},
    {SIGMOTE_ERR_FEE_CAP,
     {"tx fee (2.00 ether) exceeds the configured cap (1.00 ether)",
      "Transaction fee cap exceeded"}},
    {SIGMOTE_ERR_FUNDS,
     {"insufficient funds for gas * price + value: balance 0", "Insufficient funds for transfer",
      "Upfront cost exceeds account balance", "Upfront gas cost exceeds account balance",
      "Sender b'a' cannot afford txn gas 1 with account balance 0",
      "Sender does not have enough balance to cover transaction value and gas"}},
    {SIGMOTE_ERR_GAS,
     {"intrinsic gas too low: gas 1, minimum needed 21000", "Intrinsic gas exceeds gas limit",
      "insufficient gas for floor data gas cost", "out of gas", "EVM error OutOfGas",
      "gas required exceeds allowance (21000)",
      "intrinsic gas too high -- CallGasCostMoreThanGasLimit",
      "intrinsic gas too high -- GasFloorMoreThanGasLimit"}},
    {SIGMOTE_ERR_OVERSIZED,
     {"oversized data", "exceeds block gas limit", "Transaction gas limit exceeds block gas limit",
      "transaction gas limit too high", "Transaction gas limit cap exceeded",
      "Transaction size exceeds the maximum allowed size", "max initcode size exceeded",
      "intrinsic gas too high -- CallerGasLimitMoreThanBlock"}},
    {SIGMOTE_ERR_CHAIN_ID,
     {"only replay-protected (EIP-155) transactions allowed over RPC", "ChainId is required",
      "invalid sender", "Wrong chainId", "ChainId not supported", "invalid chain id for signer",
      "Incompatible EIP-155 transaction, signed for another chain"}},
    {SIGMOTE_ERR_SIGNATURE,
     {"invalid sender: invalid transaction v, r, s values", "Invalid signature"}},
    {SIGMOTE_ERR_POOL_FULL,
     {"txpool is full", "account limit exceeded", "out of capacity",
      "future transaction tries to replace pending",
      "in-flight transaction limit reached for delegated accounts"}},
    {SIGMOTE_ERR_NOT_PERMITTED,
     {"Sender account not authorized to send transactions",
      "account does not have permission for the transaction"}},
    {SIGMOTE_ERR_UNAUTHORIZED, {"Unauthorized"}},
    {SIGMOTE_ERR_LIMIT, {"batch too large", "Number of requests exceeds max batch size"}},
    {SIGMOTE_ERR_UNSUPPORTED,
     {"transaction type not supported", "Invalid transaction type",
      "Unknown transaction type not supported"}},
    {SIGMOTE_ERR_BUSY,
     {"transaction indexing is in progress", "Initial sync is still in progress",
      "Transaction pool not enabled. (Either txpool explicitly disabled, or node not yet in sync).",
      "request timed out", "Timeout expired", "header not found", "Block not found",
      "Unknown block", "World state unavailable",
      "BlockOutOfRangeError: block height is 1 but requested was 2"}},
    {SIGMOTE_ERR_REVERTED,
     {"execution reverted", "Execution reverted", "execution reverted: already known"}},
    {SIGMOTE_ERR_REFUSED, {"", "Internal error", "unknown transaction", "negative value"}},
};

int main(void) {
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (const char *const *message = cases[i].messages; *message != NULL; message++) {
            check_status(sigmote_eth_refusal(-32000, *message), cases[i].status, *message, __FILE__,
                         __LINE__);
        }
    }
    CHECK_STATUS(sigmote_eth_refusal(3, "nonce too low"), SIGMOTE_ERR_REVERTED);
    CHECK_STATUS(sigmote_eth_refusal(-32601, "Method not found"), SIGMOTE_ERR_UNSUPPORTED);
    CHECK_STATUS(sigmote_eth_refusal(-32604, "Method not enabled"), SIGMOTE_ERR_UNSUPPORTED);
}
