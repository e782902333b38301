/* Changes an IntKey counter on Sawtooth, waits for the commit, and reads the counter back. */
#include <sigmote/ecdsa.h>
#include <sigmote/hex.h>
#include <sigmote/posix_blocking.h>
#include <sigmote/sawtooth_rest.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static sigmote_posix_http node;
static sigmote_sawtooth_rest rest;

static void check(sigmote_status status, const char *doing) {
    if (status != SIGMOTE_OK) {
        (void)fprintf(stderr, "%s: %s. %s\n", doing, sigmote_status_text(status), rest.message);
        exit(1);
    }
}

static void finish(sigmote_status status, const char *doing) {
    sigmote_posix_tcp *streams[] = {&node.tcp};
    check(status, doing);
    while ((status = sigmote_sawtooth_poll(&rest)) == SIGMOTE_PENDING) {
        (void)sigmote_posix_wait(streams, 1, node.http.deadline_ms);
    }
    check(status, doing);
}

int main(int argc, char **argv) {
    char hex[67], nonce[17] = "", *end = "";
    unsigned long long amount = argc == 5 ? strtoull(argv[4], &end, 10) : 0;
    if (argc != 5 || end == argv[4] || *end || amount > UINT32_MAX || scanf("%66s", hex) != 1) {
        (void)fputs("usage: intkey URL set|inc|dec NAME VALUE < KEY_FILE\n", stderr);
        return 2;
    }
    uint8_t secret[32], random[8], state[256];
    sigmote_software_key device;
    sigmote_entropy entropy = sigmote_posix_entropy();
    check(sigmote_hex_decode(secret, sizeof secret, hex, strlen(hex)), "key");
    check(sigmote_software_key_init(&device, sigmote_secp256k1(), secret), "key");
    check(sigmote_posix_http_init(&node, argv[1], 70000), "URL");
    check(entropy.read(entropy.context, random, sizeof random), "nonce");
    sigmote_hex_encode(nonce, random, sizeof random);

    sigmote_intkey counter;
    sigmote_sawtooth_tx tx;
    check(sigmote_intkey_prepare(&counter, &tx, argv[2], argv[3], (uint32_t)amount),
          "verb or name");
    tx.signer = &device.key;
    tx.nonce = nonce;
    sigmote_sawtooth_batch batch = {.batcher = &device.key, .transactions = &tx, .count = 1};
    check(sigmote_sawtooth_batch_sign(&batch), "sign");
    finish(sigmote_sawtooth_submit_start(&rest, &node.http, &batch), "submit");
    finish(sigmote_sawtooth_status_start(&rest, &node.http, batch.id, 60), "status");
    if (rest.verdict != SIGMOTE_SAWTOOTH_COMMITTED) {
        check(rest.verdict == SIGMOTE_SAWTOOTH_INVALID ? SIGMOTE_ERR_REFUSED : SIGMOTE_ERR_TIMEOUT,
              "commit");
    }

    uint32_t value;
    finish(sigmote_sawtooth_state_start(&rest, state, sizeof state, &node.http, counter.address),
           "read");
    check(sigmote_intkey_value(&value, state, rest.state.size, argv[3]), "state");
    printf("%s: %lu\n", argv[3], (unsigned long)value);
}
