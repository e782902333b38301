#include <sigmote/status.h>

/* One list feeds two functions, so a firmware that logs only names does not link the texts. */
#define STATUSES(X)                                                                                \
    X(OK, "ok", "done")                                                                            \
    X(PENDING, "pending", "not finished yet; call again")                                          \
    X(END, "end", "there is nothing more to read")                                                 \
    X(ERR_ARGUMENT, "argument", "an argument is not valid; see the function's header")             \
    X(ERR_SPACE, "space", "a buffer is too small; pass a larger one")                              \
    X(ERR_MALFORMED, "malformed", "the data does not follow its format")                           \
    X(ERR_TRUNCATED, "truncated", "the data ends early; check that all of it was passed")          \
    X(ERR_LIMIT, "limit", "the data is larger or nested deeper than the stated limit")             \
    X(ERR_RANGE, "range", "a value does not fit its type")                                         \
    X(ERR_VERSION, "version", "the format version is unknown; use a newer sigmote")                \
    X(ERR_UNSUPPORTED, "unsupported", "this build or provider does not support that")              \
    X(ERR_NOT_FOUND, "not_found", "there is no such item")                                         \
    X(ERR_CHECKSUM, "checksum",                                                                    \
      "the checksum does not match; check for a typing or copying error")                          \
    X(ERR_NOT_STARTED, "not_started",                                                              \
      "it was never started, or its start failed; check that status")                              \
    X(ERR_ENDPOINT, "endpoint", "an endpoint lacks its stream or a valid URL; set it up first")    \
    X(ERR_NO_LEDGER, "no_ledger", "no ledger is named; set `ledger`, and on Fabric the channel")   \
    X(ERR_NO_IDENTITY, "no_identity", "the Fabric identity is missing; set MSP and certificate")   \
    X(ERR_KEY, "key", "the key is not valid for its curve")                                        \
    X(ERR_SIGNATURE, "signature", "the signature is not valid")                                    \
    X(ERR_ENTROPY, "entropy", "the entropy source failed; check the board's generator")            \
    X(ERR_PROVIDER, "provider",                                                                    \
      "the crypto provider failed; check the secure element or its driver")                        \
    X(ERR_TAG, "tag", "authentication failed; the key is wrong or the data was altered")           \
    X(ERR_FLASH, "flash", "a flash operation failed, so nothing was stored; try again")            \
    X(ERR_FULL, "full", "the outbox is full; deliver its rows or give it more flash")              \
    X(ERR_CORRUPT, "corrupt", "stored data is damaged beyond mending; restore it from a copy")     \
    X(ERR_LOCKED, "locked",                                                                        \
      "another process is using the outbox, or another task; wait, or use another outbox")         \
    X(ERR_CONNECT, "connect", "cannot connect; check the address and that the node is running")    \
    X(ERR_CLOSED, "closed", "the connection was lost")                                             \
    X(ERR_TIMEOUT, "timeout", "the node did not answer in time")                                   \
    X(ERR_HTTP, "http", "the server answered with an HTTP error; check the URL and any proxy")     \
    X(ERR_UNAUTHORIZED, "unauthorized",                                                            \
      "access was denied; check the authorization header and the node's allowed hosts")            \
    X(ERR_TLS, "tls",                                                                              \
      "the TLS handshake failed; check that the port speaks TLS, and any client certificate")      \
    X(ERR_CERT_UNTRUSTED, "cert_untrusted",                                                        \
      "the certificate is self-signed or from an unknown authority; supply its CA")                \
    X(ERR_CERT_EXPIRED, "cert_expired",                                                            \
      "the certificate has expired; renew it, or correct the clock")                               \
    X(ERR_CERT_NOT_YET_VALID, "cert_not_yet_valid",                                                \
      "the certificate is not valid yet; correct the clock")                                       \
    X(ERR_CERT_HOST, "cert_host",                                                                  \
      "the certificate is for another host name; connect by a name that it lists")                 \
    X(ERR_CLOCK, "clock", "the clock is unset or wrong; set it")                                   \
    X(ERR_REFUSED, "refused", "the node refused the request; see its message")                     \
    X(ERR_BUSY, "busy", "the node asks to try again later")                                        \
    X(ERR_POOL_FULL, "pool_full", "the node's queue is full; try again later")                     \
    X(ERR_NONCE_USED, "nonce_used", "the nonce was used already; give each sender its own key")    \
    X(ERR_NONCE_AHEAD, "nonce_ahead",                                                              \
      "the nonce is too far ahead; earlier transactions must be committed first")                  \
    X(ERR_UNDERPRICED, "underpriced", "the fee is too low; raise it")                              \
    X(ERR_GAS_PRICE, "gas_price", "the network takes another gas price; correct the fee settings") \
    X(ERR_GAS, "gas", "the gas limit is too low; raise it")                                        \
    X(ERR_FUNDS, "funds", "the account cannot pay; fund it")                                       \
    X(ERR_CHAIN_ID, "chain_id", "the node is on another chain; correct the chain id or the URL")   \
    X(ERR_NOT_PERMITTED, "not_permitted",                                                          \
      "the network does not permit this account; ask its operator")                                \
    X(ERR_NOT_REGISTERED, "not_registered",                                                        \
      "the key is not registered; add it with `sigmote device add`")                               \
    X(ERR_REVOKED, "revoked", "the key was revoked or replaced; give the device its new key")      \
    X(ERR_REVERTED, "reverted", "the contract rejected the call")                                  \
    X(ERR_OVERSIZED, "oversized",                                                                  \
      "the transaction is too large for this ledger; send fewer rows in each")                     \
    X(ERR_STALE, "stale", "the transaction can no longer be committed; sign it again")             \
    X(ERR_NO_CONTRACT, "no_contract",                                                              \
      "no registry answers at that address; set it, correct it or run `sigmote deploy`")           \
    X(ERR_FORKED, "forked",                                                                        \
      "the outbox has sent for another device or registry; check the key and the contract")        \
    X(ERR_FEE_CAP, "fee_cap", "the fee has reached its cap; raise the cap or wait for lower fees") \
    X(ERR_GAS_LIMIT, "gas_limit", "the transaction needs more gas than this ledger allows one")

#define NAME(id, name, text) \
    case SIGMOTE_##id:       \
        return name;
#define TEXT(id, name, text) \
    case SIGMOTE_##id:       \
        return text;

const char *sigmote_status_name(sigmote_status status) {
    switch (status) { STATUSES(NAME) }
    return "unknown";
}

const char *sigmote_status_text(sigmote_status status) {
    switch (status) { STATUSES(TEXT) }
    return "the status is unknown; use a newer sigmote";
}
