/* A sensor's firmware for the SoC in RTL. Its key is made in the signer at the first boot, and
 * kept sealed in flash. On the serial port it
 *   writes  "key HEX", its public key
 *   reads   "CHAIN_ID CONTRACT", the registry for which to sign
 *   reads   "SECONDS HUNDREDTHS", a time since 1970 and a temperature, as often as they come
 *   writes  "entry HEX" for each: a batch and its signature, as `submitSigned` takes them. */
#include <sigmote/batch.h>
#include <sigmote/eip712.h>
#include <sigmote/eth_account.h>
#include <sigmote/sha2.h>
#include <sigmote/signer.h>
#include <sigmote/soc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NS 1000000000
#define CHANNEL "temperature"

static sigmote_signer signer;
static sigmote_signer_key device;

static void check(sigmote_status status, const char *what) {
    if (status != SIGMOTE_OK) {
        (void)fputs(what, stdout);
        (void)fputs(": ", stdout);
        (void)puts(sigmote_status_text(status));
        exit(1);
    }
}

static void say(const char *word, const void *data, size_t size) {
    (void)fputs(word, stdout);
    board_output(data, size);
}

static sigmote_status sleep_for_signer(void *context) {
    (void)context;
    board_sleep(board_device_named("signer"));
    return SIGMOTE_OK;
}

/* The mark is written after the key, so a power cut between them only makes another. */
static void open_key(void) {
    uint8_t *made = soc_page + SIGMOTE_SIGNER_SEALED_SIZE;
    if (*made != 0) {
        check(sigmote_signer_generate(&signer, soc_page, SIGMOTE_SECP256K1), "new key");
        *made = 0;
    }
    check(sigmote_signer_key_init(&device, &signer, soc_page), "key");
}

/* Each boot opens a stream. The signer gives out no random bytes but those of a new key. */
static void draw_stream(uint8_t stream[SIGMOTE_STREAM_ID_SIZE]) {
    uint8_t sealed[SIGMOTE_SIGNER_SEALED_SIZE], hash[32];
    check(sigmote_signer_generate(&signer, sealed, SIGMOTE_SECP256K1), "stream");
    sigmote_sha256(hash, sealed, sizeof sealed);
    memcpy(stream, hash, SIGMOTE_STREAM_ID_SIZE);
}

/* The whole of `word`, which may be NULL, as a number no further from 0 than `most`. */
static int64_t number(const char *word, int64_t most) {
    char *end = NULL;
    const int64_t found = word ? strtoll(word, &end, 10) : 0;
    check(end && !*end && found >= -most && found <= most ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT,
          "number");
    return found;
}

/* Splits the next line that is not blank in two. False at the end of the input. */
static bool read_words(char *words[2]) {
    static const char blanks[] = " \t";
    static char line[96];
    do {
        size_t size = 0;
        int next;
        while ((next = getchar()) != EOF && next != '\n' && next != '\r') {
            check(size < sizeof line - 1 ? SIGMOTE_OK : SIGMOTE_ERR_LIMIT, "line");
            line[size++] = (char)next;
        }
        if (next == EOF && size == 0) {
            return false;
        }
        line[size] = '\0';
    } while ((words[0] = strtok(line, blanks)) == NULL);
    words[1] = strtok(NULL, blanks);
    check(words[1] && !strtok(NULL, blanks) ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT, "line");
    return true;
}

static void sign_row(sigmote_batch_header *header, const uint8_t domain[32],
                     const sigmote_row *row) {
    static const uint8_t channels[] = {1, SIGMOTE_BODY_NAMES, sizeof CHANNEL - 1};
    uint8_t entry[192], message[32], digest[32];
    sigmote_row_coder coder;
    sigmote_keccak_context keccak;
    sigmote_signature signature;
    sigmote_sink body = sigmote_sink_buffer(entry + SIGMOTE_BATCH_HEADER_SIZE,
                                            sizeof entry - SIGMOTE_BATCH_HEADER_SIZE - 65);
    sigmote_batch_header_write(entry, header);
    sigmote_sink_write(&body, channels, sizeof channels);
    sigmote_sink_text(&body, CHANNEL);
    sigmote_row_coder_init(&coder, NULL, 1);
    sigmote_row_write(&coder, &body, row);
    check(body.status, "batch");
    const size_t size = SIGMOTE_BATCH_HEADER_SIZE + body.size;

    sigmote_sink members = sigmote_eip712_begin(&keccak, "Batch(bytes batch)");
    sigmote_eip712_write_bytes(&members, entry, size);
    sigmote_keccak256_final(&keccak, message);
    sigmote_eip712_digest(digest, domain, message);
    check(sigmote_eth_sign_digest(&device.key, &signature, digest), "signature");
    sigmote_eth_signature_pack(entry + size, &signature);
    check(sigmote_batch_head(&header->previous, entry, size), "head");
    say("entry ", entry, size + 65);
}

int main(void) {
    sigmote_batch_header header = {.kind = SIGMOTE_BATCH_ROWS, .count = 1};
    uint8_t contract[20], domain[32];
    char *words[2];
    sigmote_signer_port port =
        sigmote_signer_at((void *)board_register(board_device_named("signer"), 0));
    port.wait = sleep_for_signer;
    check(sigmote_signer_init(&signer, port), "signer");
    draw_stream(header.stream);
    open_key();
    say("key ", device.key.public_key, sizeof device.key.public_key);
    if (!read_words(words)) {
        return 0;
    }
    check(sigmote_eth_address_parse(contract, words[1], strlen(words[1])), "contract");
    sigmote_eip712_domain(domain, "sigmote Registry", "1",
                          (uint64_t)number(words[0], INT64_MAX - 1), contract);
    while (read_words(words)) {
        const sigmote_value celsius = {.mantissa = number(words[1], INT32_MAX), .exponent = -2};
        const sigmote_row row = {
            .values = &celsius, .has_time = true, .time_ns = number(words[0], INT64_MAX / NS) * NS};
        sign_row(&header, domain, &row);
    }
    return 0;
}
