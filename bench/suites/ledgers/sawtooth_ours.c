/* Times an IntKey batch: payload, address, header, both signatures and the encoded BatchList. For
 * each count on its input it prints the CPU time and the last batch. */
#include <sigmote/ecdsa.h>
#include <sigmote/sawtooth.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROOM = 2048 };

static void require(bool holds) {
    if (!holds) {
        abort();
    }
}

static int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static size_t build(uint8_t out[ROOM], sigmote_key *key, uint32_t number) {
    char name[16];
    sigmote_intkey counter;
    sigmote_sawtooth_tx tx;
    (void)snprintf(name, sizeof name, "n%u", (unsigned)number);
    require(sigmote_intkey_prepare(&counter, &tx, "set", name, number) == SIGMOTE_OK);
    tx.signer = key;
    tx.nonce = name;
    sigmote_sawtooth_batch batch = {.batcher = key, .transactions = &tx, .count = 1};
    require(sigmote_sawtooth_batch_sign(&batch) == SIGMOTE_OK);
    sigmote_sink sink = sigmote_sink_buffer(out, ROOM);
    sigmote_sawtooth_batch_write(&sink, &batch);
    require(sink.status == SIGMOTE_OK);
    return sink.size;
}

int main(void) {
    static uint8_t out[ROOM];
    sigmote_software_key key;
    require(sigmote_software_key_init(&key, sigmote_secp256k1(), (uint8_t[32]){1}) == SIGMOTE_OK);
    char line[32];
    while (fgets(line, sizeof line, stdin) != NULL) {
        size_t size = 0;
        uint32_t count = (uint32_t)strtoul(line, NULL, 10);
        int64_t start = now_ns();
        for (uint32_t number = 0; number < count; number++) {
            size = build(out, &key.key, number);
        }
        printf("%lld ", (long long)(now_ns() - start));
        for (size_t i = 0; i < size; i++) {
            printf("%02x", out[i]);
        }
        require(puts("") >= 0 && fflush(stdout) == 0);
    }
    return 0;
}
