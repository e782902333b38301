/* EIP-712's hashStruct, over definitions such as "Mail(Person to,string text)". */
#include "codec/abi/value.h"
#include "ledger/ethereum/digest.h"
#include <sigmote/eip712.h>

typedef struct type_set {
    uint8_t bits[SIGMOTE_EIP712_MAX_TYPES / 8];
} type_set;

static bool contains(const type_set *set, size_t index) {
    return (set->bits[index / 8] >> (index % 8) & 1) != 0;
}

static void toggle(type_set *set, size_t index) {
    set->bits[index / 8] ^= (uint8_t)(1U << (index % 8));
}

/* The length of `text` up to its end or the first of `stops`. */
static size_t span(const char *text, const char *stops) {
    size_t length = 0;
    for (; text[length] != '\0'; length++) {
        for (const char *stop = stops; *stop != '\0'; stop++) {
            if (*stop == text[length]) {
                return length;
            }
        }
    }
    return length;
}

/* The index of the struct with that name, or the number of types. */
static size_t find(const sigmote_eip712 *context, const char *name, size_t length) {
    size_t index = 0;
    while (index < context->type_count && (span(context->types[index], "(") != length ||
                                           memcmp(context->types[index], name, length) != 0)) {
        index++;
    }
    return index;
}

static const char *first_member(const char *definition) {
    return definition + span(definition, "(") + 1;
}

/* The last member is followed by the closing bracket. */
static const char *next_member(const char *member) {
    member += span(member, ",)");
    return member + (*member == ',');
}

static bool is_definition(const char *text) {
    const char *at = text + span(text, "() ,[]");
    if (at == text || *at != '(' || strlen(text) > SIGMOTE_ABI_MAX_TEXT) {
        return false;
    }
    at++;
    for (bool more = *at != ')'; more; at += more) {
        size_t type_length = span(at, "() ,");
        if (type_length == 0 || at[type_length] != ' ') {
            return false;
        }
        at += type_length + 1;
        size_t name_length = span(at, "(),");
        if (name_length == 0) {
            return false;
        }
        at += name_length;
        more = *at == ',';
    }
    return at[0] == ')' && at[1] == '\0';
}

static sigmote_status check_definitions(const sigmote_eip712 *context) {
    if (context->type_count > SIGMOTE_EIP712_MAX_TYPES) {
        return SIGMOTE_ERR_LIMIT;
    }
    for (size_t i = 0; i < context->type_count; i++) {
        const char *text = context->types[i];
        size_t length = span(text, "(");
        if (!is_definition(text) || find(context, text, length) != i ||
            sigmote_abi_classify(text, length).kind != SIGMOTE_ABI_NONE) {
            return SIGMOTE_ERR_ARGUMENT;
        }
    }
    return SIGMOTE_OK;
}

/* A member's type without its array brackets. */
static sigmote_abi_type base_type(const char *member) {
    sigmote_abi_type type = sigmote_abi_classify(member, span(member, " "));
    while (type.kind == SIGMOTE_ABI_ARRAY) {
        sigmote_abi_type element = {0};
        sigmote_abi_next_member(&element, &type);
        type = element;
    }
    return type;
}

/* Adds the structs that the members of one struct name. */
static sigmote_status add_used(const sigmote_eip712 *context, type_set *used, size_t index) {
    for (const char *at = first_member(context->types[index]); *at != ')'; at = next_member(at)) {
        sigmote_abi_type base = base_type(at);
        if (base.kind == SIGMOTE_ABI_NONE) {
            size_t found = find(context, base.text, base.length);
            if (found == context->type_count) {
                return SIGMOTE_ERR_NOT_FOUND;
            }
            if (!contains(used, found)) {
                toggle(used, found);
            }
        }
    }
    return SIGMOTE_OK;
}

/* Finds every struct that the one at `index` leads to, itself included. */
static sigmote_status find_used(const sigmote_eip712 *context, type_set *used, size_t index) {
    type_set visited = {{0}};
    *used = visited;
    toggle(used, index);
    for (size_t i = 0; i < context->type_count;) {
        if (contains(used, i) && !contains(&visited, i)) {
            toggle(&visited, i);
            TRY(add_used(context, used, i));
            i = 0;
        } else {
            i++;
        }
    }
    return SIGMOTE_OK;
}

static bool name_sorts_before(const char *a, const char *b) {
    size_t a_length = span(a, "(");
    size_t b_length = span(b, "(");
    int order = memcmp(a, b, min_size(a_length, b_length));
    return order < 0 || (order == 0 && a_length < b_length);
}

/* The index of the first name in the set, or the number of types. */
static size_t first_by_name(const sigmote_eip712 *context, const type_set *set) {
    size_t first = context->type_count;
    for (size_t i = 0; i < context->type_count; i++) {
        if (contains(set, i) && (first == context->type_count ||
                                 name_sorts_before(context->types[i], context->types[first]))) {
            first = i;
        }
    }
    return first;
}

/* Leaves `keccak`, which was fresh, having taken the type hash: that of the struct's definition and
 * then of those it uses, by name. */
static sigmote_status take_type_hash(const sigmote_eip712 *context, sigmote_keccak_context *keccak,
                                     size_t index) {
    type_set used;
    uint8_t hash[32];
    TRY(find_used(context, &used, index));
    for (; index < context->type_count; index = first_by_name(context, &used)) {
        sigmote_keccak256_update(keccak, context->types[index], strlen(context->types[index]));
        toggle(&used, index);
    }
    sigmote_keccak256_final(keccak, hash);
    sigmote_keccak256_init(keccak);
    sigmote_keccak256_update(keccak, hash, sizeof hash);
    return SIGMOTE_OK;
}

/* Starts on an array or, when the kind of `type` is none, on the struct that it names. */
static sigmote_status enter(const sigmote_eip712 *context, size_t depth, sigmote_abi_type type,
                            const sigmote_abi_value *value) {
    if (depth == context->level_count) {
        return SIGMOTE_ERR_LIMIT;
    }
    sigmote_eip712_level *level = &context->levels[depth];
    *level = (sigmote_eip712_level){.type = type, .next = value->as.pointer, .left = value->size};
    sigmote_keccak256_init(&level->keccak);
    if (type.kind == SIGMOTE_ABI_NONE) {
        size_t index = find(context, type.text, type.length);
        if (index == context->type_count) {
            return SIGMOTE_ERR_NOT_FOUND;
        }
        TRY(take_type_hash(context, &level->keccak, index));
        level->members = first_member(context->types[index]);
        for (const char *at = level->members; *at != ')'; at = next_member(at)) {
            type.size++;
        }
    }
    return abi_list_fits(&type, value) ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT;
}

static sigmote_abi_type struct_named(const char *name, size_t length) {
    return (sigmote_abi_type){.text = name, .length = (uint16_t)length};
}

static sigmote_abi_type take_member_type(sigmote_eip712_level *level) {
    sigmote_abi_type type = {0};
    if (level->type.kind == SIGMOTE_ABI_ARRAY) {
        sigmote_abi_next_member(&type, &level->type);
    } else {
        type = sigmote_abi_classify(level->members, span(level->members, " "));
        level->members = next_member(level->members);
    }
    return type.kind == SIGMOTE_ABI_NONE ? struct_named(type.text, type.length) : type;
}

static sigmote_status plain_word(uint8_t word[32], const sigmote_abi_type *type,
                                 const sigmote_abi_value *value) {
    if (!abi_is_bytes(type)) {
        sigmote_sink sink = sigmote_sink_buffer(word, ABI_WORD);
        sigmote_abi_write_plain(&sink, type, value);
        return sink.status;
    }
    sigmote_keccak_context keccak;
    sigmote_keccak256_init(&keccak);
    sigmote_sink sink = sigmote_keccak256_sink(&keccak);
    sigmote_abi_write_plain(&sink, type, value);
    return finish_digest(word, &sink);
}

/* Takes the next member of the innermost level, which may open another. */
static sigmote_status take_member(const sigmote_eip712 *context, size_t *depth) {
    sigmote_eip712_level *level = &context->levels[*depth];
    sigmote_abi_type type = take_member_type(level);
    const sigmote_abi_value *value = level->next++;
    bool is_struct = type.kind == SIGMOTE_ABI_NONE;
    bool missing = value->form == SIGMOTE_ABI_FORM_NONE && (is_struct || abi_is_bytes(&type));
    uint8_t word[ABI_WORD] = {0};
    level->left--;
    if (!missing) {
        if (is_struct || type.kind == SIGMOTE_ABI_ARRAY) {
            return enter(context, ++*depth, type, value);
        }
        TRY(plain_word(word, &type, value));
    }
    sigmote_keccak256_update(&level->keccak, word, sizeof word);
    return SIGMOTE_OK;
}

sigmote_status sigmote_eip712_hash_struct(const sigmote_eip712 *context, uint8_t out[32],
                                          const char *name, const sigmote_abi_value *value) {
    sigmote_eip712_level *levels = context->levels;
    size_t depth = 0;
    memset(out, 0, 32);
    TRY(check_definitions(context));
    TRY(enter(context, 0, struct_named(name, min_size(strlen(name), SIGMOTE_ABI_MAX_TEXT)), value));
    while (depth > 0 || levels[0].left > 0) {
        if (levels[depth].left > 0) {
            TRY(take_member(context, &depth));
        } else {
            uint8_t hash[32];
            sigmote_keccak256_final(&levels[depth--].keccak, hash);
            sigmote_keccak256_update(&levels[depth].keccak, hash, sizeof hash);
        }
    }
    sigmote_keccak256_final(&levels[0].keccak, out);
    return SIGMOTE_OK;
}
