#include "base/bytes.h"
#include "codec/abi/type.h"
#include "codec/utf8.h"
#include <sigmote/keccak.h>

/* A place among the items of one list. */
typedef struct cursor {
    sigmote_abi_type list;
    sigmote_abi_type member; /* of the item taken last */
    const uint8_t *heads;
    size_t head; /* where the next item's head starts within `heads` */
    size_t heads_size;
    size_t left;
} cursor;

static size_t head_size(const sigmote_abi_type *type) {
    size_t size = sigmote_abi_static_size(type);
    return size == 0 ? ABI_WORD : size;
}

/* Reads an offset or a length, which can be no more than `most`. */
static sigmote_status read_size(size_t *out, const uint8_t *word, size_t most) {
    static const sigmote_abi_type uint64 = {.kind = SIGMOTE_ABI_UINT, .size = 8};
    uint64_t size = load_be64(word + ABI_WORD - 8);
    *out = (size_t)size;
    return sigmote_abi_word_fits(&uint64, word) && size <= most ? SIGMOTE_OK
                                                                : SIGMOTE_ERR_TRUNCATED;
}

static size_t room_of(const sigmote_abi_item *item) {
    return (size_t)(item->end - item->data);
}

/* Takes the length off the front of an item that stores one. */
static sigmote_status take_length(sigmote_abi_item *item) {
    size_t unit = 1;
    if (item->type.kind == SIGMOTE_ABI_ARRAY) {
        sigmote_abi_type element = {0};
        sigmote_abi_next_member(&element, &item->type);
        unit = head_size(&element);
    }
    item->data += ABI_WORD;
    return read_size(&item->size, item->data - ABI_WORD, room_of(item) / unit);
}

/* Views the value that starts at `data`, having checked that its first level lies before `end`. */
static sigmote_status view(sigmote_abi_item *item, const sigmote_abi_type *type,
                           const uint8_t *data, const uint8_t *end) {
    *item = (sigmote_abi_item){.type = *type, .data = data, .size = type->size, .end = end};
    if (room_of(item) < ABI_WORD) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    if (abi_is_counted(type) || abi_is_bytes(type)) {
        return take_length(item);
    }
    if (type->kind == SIGMOTE_ABI_ADDRESS) {
        item->data += ABI_WORD - type->size;
    } else if (type->kind <= SIGMOTE_ABI_BOOL) {
        item->size = ABI_WORD;
    }
    return abi_is_list(type) || sigmote_abi_word_fits(type, data) ? SIGMOTE_OK
                                                                  : SIGMOTE_ERR_MALFORMED;
}

/* Views the item whose head is `head` bytes into `heads`. */
static sigmote_status follow(sigmote_abi_item *item, const cursor *c, const uint8_t *end) {
    size_t offset = c->head;
    if (sigmote_abi_static_size(&c->member) == 0) {
        TRY(read_size(&offset, c->heads + c->head, (size_t)(end - c->heads)));
        if (offset < c->heads_size) {
            return SIGMOTE_ERR_MALFORMED;
        }
    }
    return view(item, &c->member, c->heads + offset, end);
}

static sigmote_status view_topic(sigmote_abi_item *item, const sigmote_abi_type *type,
                                 const uint8_t *topic) {
    static const sigmote_abi_type hash = {"bytes32", 7, SIGMOTE_ABI_FIXED_BYTES, 0, ABI_WORD};
    return view(item, abi_is_list(type) || abi_is_bytes(type) ? &hash : type, topic,
                topic + ABI_WORD);
}

static bool is_indexed(const sigmote_abi_item *list, size_t index) {
    return index < 64 && (list->indexed >> index & 1) != 0;
}

/* Bytes of the heads of the first `count` items; `member` is left as the type of the last. */
static size_t skip_heads(sigmote_abi_type *member, const sigmote_abi_item *list, size_t count) {
    size_t size = 0;
    *member = (sigmote_abi_type){0};
    if (list->type.kind == SIGMOTE_ABI_ARRAY) {
        sigmote_abi_next_member(member, &list->type);
        return count * head_size(member);
    }
    for (size_t i = 0; i < count; i++) {
        sigmote_abi_next_member(member, &list->type);
        size += is_indexed(list, i) ? 0 : head_size(member);
    }
    return size;
}

static sigmote_status open_cursor(cursor *c, const sigmote_abi_item *list) {
    sigmote_abi_type last;
    *c = (cursor){.list = list->type, .heads = list->data, .left = list->size};
    c->heads_size = skip_heads(&last, list, list->size);
    return c->heads_size <= room_of(list) ? SIGMOTE_OK : SIGMOTE_ERR_TRUNCATED;
}

static sigmote_status check_bytes(const sigmote_abi_item *item, bool is_log) {
    size_t padded = item->size + abi_padding(item->size);
    /* Old versions of Solidity, and logs written in assembly, leave the last padding out. */
    if (padded > room_of(item) && !is_log) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    for (size_t i = item->size; i < padded && i < room_of(item); i++) {
        if (item->data[i] != 0) {
            return SIGMOTE_ERR_MALFORMED;
        }
    }
    bool valid = item->type.kind == SIGMOTE_ABI_BYTES || sigmote_utf8_valid(item->data, item->size);
    return valid ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED;
}

/* Words that an item takes apart from those of its items: its offset, its length, its content. */
static size_t own_words(const sigmote_abi_item *item) {
    if (abi_is_list(&item->type)) {
        return (size_t)(sigmote_abi_static_size(&item->type) == 0) + abi_is_counted(&item->type);
    }
    return abi_is_bytes(&item->type) ? 2 + (item->size + ABI_WORD - 1) / ABI_WORD : 1;
}

/* Visits every item once, so that whoever reads them later meets no error and no endless work. */
static sigmote_status check_all(const sigmote_abi_item *root, bool is_log) {
    cursor stack[SIGMOTE_ABI_MAX_DEPTH];
    size_t depth = 1;
    size_t budget = room_of(root) / ABI_WORD * SIGMOTE_ABI_MAX_REUSE;
    const uint8_t *topic = root->topics;
    TRY(open_cursor(&stack[0], root));
    while (depth > 0) {
        cursor *c = &stack[depth - 1];
        sigmote_abi_item item;
        if (c->left == 0) {
            depth--;
            continue;
        }
        c->left--;
        sigmote_abi_next_member(&c->member, &c->list);
        if (depth == 1 && is_indexed(root, root->size - 1 - c->left)) {
            TRY(view_topic(&item, &c->member, topic));
            topic += ABI_WORD;
            continue;
        }
        TRY(follow(&item, c, root->end));
        c->head += head_size(&c->member);
        if (own_words(&item) > budget) {
            return SIGMOTE_ERR_LIMIT;
        }
        budget -= own_words(&item);
        if (abi_is_list(&item.type)) {
            TRY(open_cursor(&stack[depth++], &item));
        } else if (abi_is_bytes(&item.type)) {
            TRY(check_bytes(&item, is_log));
        }
    }
    return SIGMOTE_OK;
}

/* Fills in the rest of `root`, which has its type, and hands it over if all is well. */
static sigmote_status decode(sigmote_abi_item *tuple, sigmote_abi_item *root, const uint8_t *data,
                             size_t size, bool is_log) {
    static const uint8_t nothing[ABI_WORD] = {0}; /* `data` may be NULL, and takes no offset. */
    root->data = size == 0 ? nothing : data;
    root->end = root->data + size;
    root->size = root->type.size;
    TRY(check_all(root, is_log));
    *tuple = *root;
    return SIGMOTE_OK;
}

sigmote_status sigmote_abi_decode(sigmote_abi_item *tuple, const char *types, const uint8_t *data,
                                  size_t size) {
    sigmote_abi_item root = {0};
    *tuple = root;
    TRY(sigmote_abi_parse_signature(&root.type, types));
    return decode(tuple, &root, data, size, false);
}

sigmote_status sigmote_abi_decode_call(sigmote_abi_item *tuple, const char *signature,
                                       const uint8_t *data, size_t size) {
    uint8_t selector[ABI_SELECTOR];
    *tuple = (sigmote_abi_item){0};
    TRY(sigmote_abi_selector(selector, signature));
    if (size < sizeof selector || memcmp(data, selector, sizeof selector) != 0) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    return sigmote_abi_decode(tuple, signature, data + sizeof selector, size - sizeof selector);
}

static size_t count_indexed(const sigmote_abi_item *list, size_t before) {
    size_t count = 0;
    for (size_t i = 0; i < before; i++) {
        count += is_indexed(list, i);
    }
    return count;
}

sigmote_status sigmote_abi_decode_event(sigmote_abi_item *tuple, const char *signature,
                                        uint64_t indexed, const uint8_t *topics, size_t topic_count,
                                        const uint8_t *data, size_t size) {
    sigmote_abi_item root = {.topics = topics, .indexed = indexed};
    bool named = signature[0] != '(';
    *tuple = (sigmote_abi_item){0};
    TRY(sigmote_abi_parse_signature(&root.type, signature));
    if (count_indexed(&root, root.type.size) != count_indexed(&root, 64)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (topic_count != named + count_indexed(&root, 64)) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    if (named) {
        uint8_t hash[ABI_WORD];
        sigmote_keccak256(hash, signature, strlen(signature));
        if (memcmp(hash, topics, sizeof hash) != 0) {
            return SIGMOTE_ERR_NOT_FOUND;
        }
        root.topics += sizeof hash;
    }
    return decode(tuple, &root, data, size, true);
}

sigmote_status sigmote_abi_at(sigmote_abi_item *item, const sigmote_abi_item *list, size_t index) {
    const sigmote_abi_item from = *list;
    *item = (sigmote_abi_item){0};
    if (!abi_is_list(&from.type) || index >= from.size) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    cursor c = {.heads = from.data};
    c.head = skip_heads(&c.member, &from, index);
    sigmote_abi_next_member(&c.member, &from.type);
    if (is_indexed(&from, index)) {
        return view_topic(item, &c.member, from.topics + count_indexed(&from, index) * ABI_WORD);
    }
    return follow(item, &c, from.end);
}

static sigmote_status number_at(uint64_t *out, const sigmote_abi_item *list, size_t index,
                                uint8_t kind) {
    const sigmote_abi_type wanted = {.kind = kind, .size = 8};
    sigmote_abi_item item;
    *out = 0;
    TRY(sigmote_abi_at(&item, list, index));
    if (item.type.kind > SIGMOTE_ABI_BOOL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    bool huge = item.type.kind != SIGMOTE_ABI_INT && item.data[0] != 0;
    if (huge || !sigmote_abi_word_fits(&wanted, item.data)) {
        return SIGMOTE_ERR_RANGE;
    }
    *out = load_be64(item.data + ABI_WORD - 8);
    return SIGMOTE_OK;
}

sigmote_status sigmote_abi_u64_at(uint64_t *out, const sigmote_abi_item *list, size_t index) {
    return number_at(out, list, index, SIGMOTE_ABI_UINT);
}

sigmote_status sigmote_abi_i64_at(int64_t *out, const sigmote_abi_item *list, size_t index) {
    uint64_t bits;
    sigmote_status status = number_at(&bits, list, index, SIGMOTE_ABI_INT);
    *out = (int64_t)bits;
    return status;
}
