/* The one status that every fallible function of the SDK returns. */
#ifndef SIGMOTE_STATUS_H
#define SIGMOTE_STATUS_H

/* Marks the calls that store or sign: the compiler warns where their status is dropped. A cast to
 * void says that it is meant, which GCC heeds only with the standard attribute. */
#ifndef SIGMOTE_MUST_USE
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__)
#define SIGMOTE_MUST_USE __extension__ [[__nodiscard__]]
#elif defined(__GNUC__)
#define SIGMOTE_MUST_USE __attribute__((__warn_unused_result__))
#else
#define SIGMOTE_MUST_USE
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers are stored in outboxes and gap markers: add new ones, never renumber. */
typedef enum sigmote_status {
    SIGMOTE_OK = 0,
    SIGMOTE_PENDING = 1, /* Not finished: call again with the same arguments. */
    SIGMOTE_END = 2,     /* Nothing more to read. */

    /* Arguments and data */
    SIGMOTE_ERR_ARGUMENT = 10,
    SIGMOTE_ERR_SPACE = 11,
    SIGMOTE_ERR_MALFORMED = 12,
    SIGMOTE_ERR_TRUNCATED = 13,
    SIGMOTE_ERR_LIMIT = 14,
    SIGMOTE_ERR_RANGE = 15,
    SIGMOTE_ERR_VERSION = 16,
    SIGMOTE_ERR_UNSUPPORTED = 17,
    SIGMOTE_ERR_NOT_FOUND = 18,
    SIGMOTE_ERR_CHECKSUM = 19,
    SIGMOTE_ERR_NOT_STARTED = 20,
    SIGMOTE_ERR_ENDPOINT = 21,
    SIGMOTE_ERR_NO_LEDGER = 22,
    SIGMOTE_ERR_NO_IDENTITY = 23,

    /* Cryptography */
    SIGMOTE_ERR_KEY = 30,
    SIGMOTE_ERR_SIGNATURE = 31,
    SIGMOTE_ERR_ENTROPY = 32,
    SIGMOTE_ERR_PROVIDER = 33,
    SIGMOTE_ERR_TAG = 34,

    /* Storage */
    SIGMOTE_ERR_FLASH = 50,
    SIGMOTE_ERR_FULL = 51,
    SIGMOTE_ERR_CORRUPT = 52,
    SIGMOTE_ERR_LOCKED = 53,

    /* Network */
    SIGMOTE_ERR_CONNECT = 70,
    SIGMOTE_ERR_CLOSED = 71,
    SIGMOTE_ERR_TIMEOUT = 72,
    SIGMOTE_ERR_HTTP = 73,
    SIGMOTE_ERR_UNAUTHORIZED = 74,
    SIGMOTE_ERR_TLS = 75,
    SIGMOTE_ERR_CERT_UNTRUSTED = 76,
    SIGMOTE_ERR_CERT_EXPIRED = 77,
    SIGMOTE_ERR_CERT_NOT_YET_VALID = 78,
    SIGMOTE_ERR_CERT_HOST = 79,
    SIGMOTE_ERR_CLOCK = 80,

    /* What a ledger answers */
    SIGMOTE_ERR_REFUSED = 100,
    SIGMOTE_ERR_BUSY = 101,
    SIGMOTE_ERR_POOL_FULL = 102,
    SIGMOTE_ERR_NONCE_USED = 103,
    SIGMOTE_ERR_NONCE_AHEAD = 104,
    SIGMOTE_ERR_UNDERPRICED = 105,
    SIGMOTE_ERR_GAS_PRICE = 106,
    SIGMOTE_ERR_GAS = 107,
    SIGMOTE_ERR_FUNDS = 108,
    SIGMOTE_ERR_CHAIN_ID = 109,
    SIGMOTE_ERR_NOT_PERMITTED = 110,
    SIGMOTE_ERR_NOT_REGISTERED = 111,
    SIGMOTE_ERR_REVOKED = 112,
    SIGMOTE_ERR_REVERTED = 113,
    SIGMOTE_ERR_OVERSIZED = 114,
    SIGMOTE_ERR_STALE = 115,
    SIGMOTE_ERR_NO_CONTRACT = 116,
    SIGMOTE_ERR_FORKED = 117,
    SIGMOTE_ERR_FEE_CAP = 118,
    SIGMOTE_ERR_GAS_LIMIT = 119
} sigmote_status;

/* A short stable name, such as "nonce_used". */
const char *sigmote_status_name(sigmote_status status);

/* The cause and the usual remedy, in a sentence. */
const char *sigmote_status_text(sigmote_status status);

#ifdef __cplusplus
}
#endif
#endif
