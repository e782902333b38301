/* What the page's script calls of the SDK, besides its hashes: signatures and rows. */
#include <sigmote/der.h>
#include <sigmote/ecdsa.h>
#include <sigmote/sealed.h>
#include <sigmote/text.h>
#include <string.h>

/* The script's: it is told of each row, and then of each cell that the row has. */
void page_row(bool has_time, int64_t time_ns, bool no_row, const char *note, uint32_t size);
void page_cell(size_t channel, bool has_value, int64_t mantissa, int exponent, const char *text,
               uint32_t text_size, const char *unit, uint32_t unit_size);

static sigmote_signature pair_of(const uint8_t pair[64], uint8_t recovery_id) {
    sigmote_signature signature = {.recovery_id = recovery_id};
    memcpy(signature.r, pair, sizeof signature.r);
    memcpy(signature.s, pair + sizeof signature.r, sizeof signature.s);
    return signature;
}

bool checker_recover(uint8_t key[65], const uint8_t digest[32], const uint8_t pair[64],
                     uint8_t parity) {
    sigmote_signature signature = pair_of(pair, parity);
    return sigmote_recover(sigmote_secp256k1(), key, digest, &signature) == SIGMOTE_OK;
}

bool checker_verify_secp256k1(const uint8_t key[65], const uint8_t digest[32],
                              const uint8_t pair[64]) {
    sigmote_signature signature = pair_of(pair, 0);
    return sigmote_verify(sigmote_secp256k1(), key, 65, digest, &signature) == SIGMOTE_OK;
}

bool checker_verify_p256(const uint8_t key[65], const uint8_t digest[32], const uint8_t *der,
                         size_t size) {
    sigmote_signature signature;
    return sigmote_der_decode_signature(&signature, der, size) == SIGMOTE_OK &&
           sigmote_verify(sigmote_p256(), key, 65, digest, &signature) == SIGMOTE_OK;
}

/* In place. The new size, or 0 if the secret does not open it. */
size_t checker_unseal(const uint8_t secret[32], uint8_t *batch, size_t size) {
    return sigmote_batch_unseal_with(secret, batch, &size) == SIGMOTE_OK ? size : 0;
}

/* `memory` has room for a coder to remember every word. */
bool checker_rows(const uint8_t *batch, size_t size, sigmote_word *memory, size_t memory_size) {
    static sigmote_value values[SIGMOTE_MAX_CHANNELS];
    static const sigmote_word none;
    sigmote_batch_reader reader;
    sigmote_text_coder coder;
    sigmote_row row;
    sigmote_words words;
    sigmote_status status = sigmote_batch_open(&reader, values, SIGMOTE_MAX_CHANNELS, batch, size);
    sigmote_text_coder_init(&coder, &reader.coder, memory, memory_size / sizeof *memory, size);
    while (status == SIGMOTE_OK &&
           (status = sigmote_batch_next_text(&reader, &coder, &row, &words)) == SIGMOTE_OK) {
        page_row(row.has_time, row.time_ns, words.no_row, words.note.data, words.note.size);
        for (size_t at = 0; at < reader.coder.channels; at++) {
            const sigmote_word *text = words.text != NULL ? &words.text[at] : &none;
            const sigmote_word *unit = words.units != NULL ? &words.units[at] : &none;
            const sigmote_value *value = &row.values[at];
            if (!value->empty || text->size > 0) {
                page_cell(at, !value->empty, value->mantissa, value->exponent, text->data,
                          text->size, unit->data, unit->size);
            }
        }
    }
    return status == SIGMOTE_END;
}
