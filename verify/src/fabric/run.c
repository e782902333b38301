#include "fabric/run.h"
#include <sigmote/der.h>
#include <stdlib.h>

enum { SEQUENCE = 0x30, LONG_FORM = 0x80 };

static const uint8_t half_order[32] = {
    0x7f, 0xff, 0xff, 0xff, 0x80, 0x00, 0x00, 0x00, 0x7f, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
    0xde, 0x73, 0x7d, 0x56, 0xd3, 0x8b, 0xcf, 0x42, 0x79, 0xdc, 0xe5, 0x61, 0x7e, 0x31, 0x92, 0xa8,
};

/* The array, with one more element unless `reader->status` says why not. */
static void *grow(block_reader *reader, void *array, size_t *count, size_t *room, size_t each) {
    if (reader->status == SIGMOTE_OK && reader->parts++ > SIGMOTE_BLOCK_MAX_PARTS) {
        reader->status = SIGMOTE_ERR_LIMIT;
    }
    if (reader->status != SIGMOTE_OK) {
        return array;
    }
    if (*count == *room) {
        void *larger = realloc(array, (2 * *room + 16) * each);
        if (larger == NULL) {
            reader->status = SIGMOTE_ERR_SPACE;
            return array;
        }
        array = larger;
        *room = 2 * *room + 16;
    }
    memset((char *)array + (*count)++ * each, 0, each);
    return array;
}

#define APPEND(reader, kind)                                                                     \
    ((reader)->run->kind##s = grow(reader, (reader)->run->kind##s, &(reader)->run->kind##_count, \
                                   &(reader)->run->kind##_room, sizeof *(reader)->run->kind##s), \
     (reader)->status == SIGMOTE_OK ? &(reader)->run->kind##s[(reader)->run->kind##_count - 1]   \
                                    : NULL)

sigmote_block *sigmote_run_add_block(block_reader *reader) {
    return APPEND(reader, block);
}

sigmote_block_transaction *sigmote_run_add_transaction(block_reader *reader) {
    return APPEND(reader, transaction);
}

sigmote_block_scope *sigmote_run_add_scope(block_reader *reader) {
    return APPEND(reader, scope);
}

static bool sequence_body(span *body, span der) {
    if (der.size < 2 || der.data[0] != SEQUENCE) {
        return false;
    }
    size_t size = der.data[1], head = 2;
    if (size >= LONG_FORM) {
        head += size - LONG_FORM;
        if (head > 6 || head >= der.size || der.data[2] == 0) {
            return false;
        }
        size = 0;
        for (size_t i = 2; i < head; i++) {
            size = size << 8 | der.data[i];
        }
        if (size < LONG_FORM) {
            return false;
        }
    }
    *body = (span){der.data + head, size};
    return size <= der.size - head;
}

/* Go reads two strict integers, and overlooks whatever follows them in or after the sequence. */
static sigmote_signature_state decode(uint8_t out[64], span der) {
    span body;
    if (!sequence_body(&body, der)) {
        return SIGMOTE_SIGNATURE_MALFORMED;
    }
    size_t size = 0;
    for (int i = 0; i < 2; i++) {
        size += 2 + (size + 2 <= body.size ? body.data[size + 1] : 0);
    }
    uint8_t strict[SIGMOTE_DER_SIGNATURE_MAX] = {SEQUENCE, (uint8_t)size};
    if (size > body.size || size > sizeof strict - 2) {
        return SIGMOTE_SIGNATURE_MALFORMED;
    }
    memcpy(strict + 2, body.data, size);
    sigmote_signature signature;
    if (sigmote_der_decode_signature(&signature, strict, size + 2) != SIGMOTE_OK) {
        return SIGMOTE_SIGNATURE_MALFORMED;
    }
    memcpy(out, signature.r, 32);
    memcpy(out + 32, signature.s, 32);
    return memcmp(signature.s, half_order, 32) > 0 ? SIGMOTE_SIGNATURE_HIGH_S
                                                   : SIGMOTE_SIGNATURE_PENDING;
}

sigmote_block_signature *sigmote_run_add_signature(block_reader *reader, span identity, span der,
                                                   span head, span tail) {
    sigmote_block_signature *added = APPEND(reader, signature);
    if (added != NULL) {
        added->identity = identity, added->value = der;
        added->message[0] = head, added->message[1] = tail;
        added->state = decode(added->item.signature, der);
    }
    return added;
}

void *sigmote_run_scratch(sigmote_block_run *run, size_t size) {
    if (size > run->scratch_size || run->scratch == NULL) {
        free(run->scratch);
        run->scratch = malloc(size + 1);
        run->scratch_size = run->scratch == NULL ? 0 : size;
    }
    return run->scratch;
}

void sigmote_block_run_clear(sigmote_block_run *run) {
    run->block_count = run->transaction_count = run->signature_count = run->scope_count = 0;
    run->sets_key_policy = false;
}

void sigmote_block_run_free(sigmote_block_run *run) {
    free(run->blocks);
    free(run->transactions);
    free(run->signatures);
    free(run->scopes);
    free(run->scratch);
    *run = (sigmote_block_run){0};
}
