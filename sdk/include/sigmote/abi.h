/* Solidity's contract ABI, both ways, driven by type text.
 *
 *     sigmote_abi_value arguments[] = {sigmote_abi_int(-185)};
 *     sigmote_abi_encode_call(&sink, "saveTemperature(int16)", arguments, 1);
 *
 * Types are written as in a selector, since that is hashed from the same text: no spaces, no names,
 * and "uint256" rather than "uint". Other text gives SIGMOTE_ERR_ARGUMENT. */
#ifndef SIGMOTE_ABI_H
#define SIGMOTE_ABI_H

#include <sigmote/io.h>
#include <sigmote/u256.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Arrays and tuples around a value, counting the list of arguments. More is SIGMOTE_ERR_LIMIT. */
#define SIGMOTE_ABI_MAX_DEPTH 16
/* The most bytes of text in a type, and the most words that its fixed part may take. */
#define SIGMOTE_ABI_MAX_TEXT 65535
#define SIGMOTE_ABI_MAX_WORDS 16777216
/* Offsets can point at the same bytes again and again. Decoding stops with SIGMOTE_ERR_LIMIT once
 * it has visited this many times the size of the data. */
#define SIGMOTE_ABI_MAX_REUSE 4

/* Types */

typedef enum sigmote_abi_kind {
    SIGMOTE_ABI_NONE,
    SIGMOTE_ABI_UINT, /* also ufixedMxN, whose value is the number times 10^N */
    SIGMOTE_ABI_INT,  /* also fixedMxN */
    SIGMOTE_ABI_BOOL,
    SIGMOTE_ABI_ADDRESS,
    SIGMOTE_ABI_FIXED_BYTES, /* bytes1 to bytes32, and function */
    SIGMOTE_ABI_BYTES,
    SIGMOTE_ABI_STRING,
    SIGMOTE_ABI_ARRAY,
    SIGMOTE_ABI_TUPLE
} sigmote_abi_kind;

typedef struct sigmote_abi_type {
    const char *text;
    uint16_t length;
    uint8_t kind; /* a sigmote_abi_kind */
    uint8_t decimals;
    /* Bytes of a number, an address or bytesN; members of a tuple; elements of a fixed array. */
    uint32_t size;
} sigmote_abi_type;

/* `text` must outlive `type`. */
sigmote_status sigmote_abi_parse(sigmote_abi_type *type, const char *text);

/* The type of a tuple's member, or of an array's elements. SIGMOTE_ERR_NOT_FOUND past the end. */
sigmote_status sigmote_abi_member(sigmote_abi_type *member, const sigmote_abi_type *type,
                                  size_t index);

/* The first four bytes of the hash of a function's or an error's signature. */
sigmote_status sigmote_abi_selector(uint8_t out[4], const char *signature);

/* Encoding. A value only points at its bytes and items, which must outlive it. */

typedef enum sigmote_abi_form {
    SIGMOTE_ABI_FORM_NONE,
    SIGMOTE_ABI_FORM_NATURAL,  /* `number` */
    SIGMOTE_ABI_FORM_NEGATIVE, /* `number`, in two's complement */
    SIGMOTE_ABI_FORM_WORD,     /* `pointer` to a sigmote_u256 */
    SIGMOTE_ABI_FORM_BYTES,    /* `pointer` to `size` bytes */
    SIGMOTE_ABI_FORM_SOURCE,   /* `pointer` to a sigmote_source of `size` bytes */
    SIGMOTE_ABI_FORM_LIST,     /* `pointer` to `size` values */
    SIGMOTE_ABI_FORM_COMPUTED  /* `size` values, each made by `computed.item` */
} sigmote_abi_form;

typedef struct sigmote_abi_value {
    sigmote_abi_form form;
    size_t size;
    union {
        uint64_t number;
        const void *pointer;
        struct {
            const void *context;
            void (*item)(void); /* Of the type that sigmote_abi_computed takes. */
        } computed;
    } as;
} sigmote_abi_value;

/* For any integer type that holds the number, and for bool. A word for a signed type is in two's
 * complement. */
sigmote_abi_value sigmote_abi_uint(uint64_t number);
sigmote_abi_value sigmote_abi_int(int64_t number);
sigmote_abi_value sigmote_abi_bool(bool truth);
sigmote_abi_value sigmote_abi_u256(const sigmote_u256 *word);

/* For bytes, string, address (20 bytes) and bytesN (at most N, padded with zeros). */
sigmote_abi_value sigmote_abi_bytes(const uint8_t *data, size_t size);
sigmote_abi_value sigmote_abi_string(const char *text);
sigmote_abi_value sigmote_abi_address(const uint8_t address[20]);
sigmote_abi_value sigmote_abi_source(const sigmote_source *data);

/* For arrays and tuples. */
sigmote_abi_value sigmote_abi_list(const sigmote_abi_value *items, size_t count);

/* The same without an array of values: `item` is asked for each, perhaps many times. EIP-712 does
 * not take these. */
sigmote_abi_value sigmote_abi_computed(sigmote_abi_value (*item)(const void *context, size_t index),
                                       const void *context, size_t count);

/* Each returns the sink's status. A value that does not fit its type gives SIGMOTE_ERR_RANGE, one
 * of the wrong form or count SIGMOTE_ERR_ARGUMENT, and then nothing is written. `types` is a
 * tuple, such as "(uint8,string)". */
sigmote_status sigmote_abi_encode(sigmote_sink *sink, const char *types,
                                  const sigmote_abi_value *values, size_t count);
sigmote_status sigmote_abi_encode_call(sigmote_sink *sink, const char *signature,
                                       const sigmote_abi_value *values, size_t count);

/* The topic that an indexed argument has in a log: itself, or a hash for all but one-word types. */
sigmote_status sigmote_abi_topic(uint8_t out[32], const char *type, const sigmote_abi_value *value);

/* Single words, for a firmware that lays out a fixed call by itself and links no type parser. */
void sigmote_abi_write_uint(sigmote_sink *sink, uint64_t number);
void sigmote_abi_write_int(sigmote_sink *sink, int64_t number);
void sigmote_abi_write_address(sigmote_sink *sink, const uint8_t address[20]);

/* The zeros that fill `size` bytes up to whole words. */
void sigmote_abi_write_padding(sigmote_sink *sink, size_t size);

/* Decoding. An item is a view of the data and of the type text, which must outlive it. */

typedef struct sigmote_abi_item {
    sigmote_abi_type type;
    /* A number's or a bool's whole word; the bytes themselves of the other plain types. */
    const uint8_t *data;
    size_t size; /* Bytes at `data`; for an array or a tuple, how many items it has. */
    /* Private */
    const uint8_t *end;
    const uint8_t *topics;
    uint64_t indexed;
} sigmote_abi_item;

/* Checks all of the data, and gives the tuple of its values. Padding must be clean, a bool 0 or 1,
 * a string UTF-8, and an offset past the heads that hold it. Bytes may follow the last value. */
sigmote_status sigmote_abi_decode(sigmote_abi_item *tuple, const char *types, const uint8_t *data,
                                  size_t size);

/* Call data, or a custom error. SIGMOTE_ERR_NOT_FOUND when it has another selector. */
sigmote_status sigmote_abi_decode_call(sigmote_abi_item *tuple, const char *signature,
                                       const uint8_t *data, size_t size);

/* A log, as the tuple of all its arguments in order. Bit i of `indexed` says that argument i is in
 * `topics`, 32 bytes each; where the topic is a hash, the item is a bytes32. A signature without a
 * name is an anonymous event. The data may lack its last padding. SIGMOTE_ERR_NOT_FOUND when the
 * log is of another event. */
sigmote_status sigmote_abi_decode_event(sigmote_abi_item *tuple, const char *signature,
                                        uint64_t indexed, const uint8_t *topics, size_t topic_count,
                                        const uint8_t *data, size_t size);

/* An item of an array or a tuple; SIGMOTE_ERR_NOT_FOUND past the end. `item` may be `list`. */
sigmote_status sigmote_abi_at(sigmote_abi_item *item, const sigmote_abi_item *list, size_t index);

/* The same for a number or a bool; SIGMOTE_ERR_RANGE when it does not fit. */
sigmote_status sigmote_abi_u64_at(uint64_t *out, const sigmote_abi_item *list, size_t index);
sigmote_status sigmote_abi_i64_at(int64_t *out, const sigmote_abi_item *list, size_t index);

/* Why a call reverted */

typedef enum sigmote_abi_revert_kind {
    SIGMOTE_ABI_REVERT_EMPTY, /* no reason given */
    SIGMOTE_ABI_REVERT_ERROR, /* Error(string) */
    SIGMOTE_ABI_REVERT_PANIC, /* Panic(uint256) */
    SIGMOTE_ABI_REVERT_CUSTOM /* try the contract's errors with sigmote_abi_decode_call */
} sigmote_abi_revert_kind;

typedef struct sigmote_abi_revert {
    sigmote_abi_revert_kind kind;
    const char *text; /* The error's string, or what the panic means; not terminated. */
    size_t text_size;
    uint64_t panic_code;
} sigmote_abi_revert;

sigmote_status sigmote_abi_decode_revert(sigmote_abi_revert *revert, const uint8_t *data,
                                         size_t size);

#ifdef __cplusplus
}
#endif
#endif
