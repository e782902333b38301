/* A sink cannot go back to fill in an offset, so each dynamic value is measured before the head
 * that points at it is written. Time is the size of the values times their depth. */
#include "base/bytes.h"
#include "codec/abi/value.h"
#include <sigmote/keccak.h>

typedef sigmote_abi_value (*item_maker)(const void *context, size_t index);

typedef struct node {
    sigmote_abi_type type;
    sigmote_abi_value value;
    size_t following; /* The index of the next item of the list that holds it. */
} node;

/* The lists around the current node, outermost first. */
typedef struct walk {
    node parents[SIGMOTE_ABI_MAX_DEPTH];
    size_t depth;
} walk;

/* Steps `item` to the next item of `list`, or to the first when it is zeroed. */
static bool next_item(node *item, const node *list) {
    const sigmote_abi_value *items = &list->value;
    if (item->following == items->size) {
        return false;
    }
    sigmote_abi_next_member(&item->type, &list->type);
    size_t index = item->following++;
    item->value = items->form == SIGMOTE_ABI_FORM_COMPUTED
                      ? ((item_maker)items->as.computed.item)(items->as.computed.context, index)
                      : ((const sigmote_abi_value *)items->as.pointer)[index];
    return true;
}

/* Steps through the tree, parents first. `enter` says whether to visit the items of `at`. */
static bool advance(walk *w, node *at, bool enter) {
    if (enter) {
        w->parents[w->depth++] = *at;
        *at = (node){0};
    }
    while (w->depth > 0 && !next_item(at, &w->parents[w->depth - 1])) {
        *at = w->parents[--w->depth];
    }
    return w->depth > 0;
}

static bool is_dynamic(const node *at) {
    return sigmote_abi_static_size(&at->type) == 0;
}

static bool list_fits(const node *at) {
    return at->value.form == SIGMOTE_ABI_FORM_COMPUTED ? abi_count_fits(&at->type, at->value.size)
                                                       : abi_list_fits(&at->type, &at->value);
}

static void write_padded(sigmote_sink *sink, const node *at) {
    sigmote_abi_write_plain(sink, &at->type, &at->value);
    if (abi_is_bytes(&at->type)) {
        sigmote_abi_write_padding(sink, at->value.size);
    }
}

/* Checks a value and writes its plain parts in order, which is the whole encoding of a static one.
 * Returns the bytes of lengths and offsets that a dynamic one needs besides, its own offset too. */
static size_t flatten(sigmote_sink *sink, node at) {
    walk w = {.depth = 0};
    size_t words = 0;
    do {
        words += (size_t)is_dynamic(&at) + (abi_is_counted(&at.type) || abi_is_bytes(&at.type));
        if (!abi_is_list(&at.type)) {
            write_padded(sink, &at);
        } else if (!list_fits(&at)) {
            sigmote_sink_fail(sink, SIGMOTE_ERR_ARGUMENT);
        }
    } while (sink->status == SIGMOTE_OK && advance(&w, &at, abi_is_list(&at.type)));
    return words * ABI_WORD;
}

static void write_heads(sigmote_sink *sink, const node *list) {
    size_t offset = 0;
    for (node item = {0}; next_item(&item, list);) {
        offset += is_dynamic(&item) ? ABI_WORD : sigmote_abi_static_size(&item.type);
    }
    for (node item = {0}; next_item(&item, list);) {
        if (is_dynamic(&item)) {
            sigmote_sink counter = {0};
            sigmote_abi_write_uint(sink, offset);
            offset += flatten(&counter, item) - ABI_WORD;
            offset += counter.size;
        } else {
            flatten(sink, item);
        }
    }
}

static void write_tuple(sigmote_sink *sink, node at) {
    walk w = {.depth = 0};
    bool enter;
    do {
        enter = abi_is_list(&at.type) && (w.depth == 0 || is_dynamic(&at));
        if (abi_is_counted(&at.type) || abi_is_bytes(&at.type)) {
            sigmote_abi_write_uint(sink, at.value.size);
        }
        if (enter) {
            write_heads(sink, &at);
        } else if (abi_is_bytes(&at.type)) {
            write_padded(sink, &at);
        }
    } while (sink->status == SIGMOTE_OK && advance(&w, &at, enter));
}

static sigmote_status encode(sigmote_sink *sink, const uint8_t *selector, const char *signature,
                             sigmote_abi_value values) {
    node tuple = {.value = values};
    sigmote_sink trial = {.status = sigmote_abi_parse_signature(&tuple.type, signature)};
    if (trial.status == SIGMOTE_OK) {
        flatten(&trial, tuple);
    }
    sigmote_sink_fail(sink, trial.status);
    TRY(sink->status);
    sigmote_sink_write(sink, selector, selector == NULL ? 0 : ABI_SELECTOR);
    write_tuple(sink, tuple);
    return sink->status;
}

sigmote_status sigmote_abi_encode(sigmote_sink *sink, const char *types,
                                  const sigmote_abi_value *values, size_t count) {
    return encode(sink, NULL, types, sigmote_abi_list(values, count));
}

sigmote_status sigmote_abi_encode_call(sigmote_sink *sink, const char *signature,
                                       const sigmote_abi_value *values, size_t count) {
    uint8_t selector[ABI_SELECTOR];
    sigmote_sink_fail(sink, sigmote_abi_selector(selector, signature));
    return encode(sink, selector, signature, sigmote_abi_list(values, count));
}

sigmote_status sigmote_abi_topic(uint8_t out[32], const char *type,
                                 const sigmote_abi_value *value) {
    node root = {.value = *value};
    memset(out, 0, ABI_WORD);
    TRY(sigmote_abi_parse(&root.type, type));
    bool hashed = abi_is_list(&root.type) || abi_is_bytes(&root.type);
    sigmote_keccak_context hash;
    sigmote_keccak256_init(&hash);
    sigmote_sink sink = hashed ? sigmote_keccak256_sink(&hash) : sigmote_sink_buffer(out, ABI_WORD);
    if (abi_is_list(&root.type)) {
        flatten(&sink, root);
    } else {
        sigmote_abi_write_plain(&sink, &root.type, value);
    }
    if (hashed && sink.status == SIGMOTE_OK) {
        sigmote_keccak256_final(&hash, out);
    }
    return sink.status;
}
