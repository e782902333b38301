/* Times a Fabric proposal: a fresh nonce and time, the transaction's id, the signature, and the
 * encoded Gateway request. For each count on its input it prints the CPU time and the last request.
 */
#include <sigmote/ecdsa.h>
#include <sigmote/fabric.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

enum { ROOM = 8192 };

static void require(bool holds) {
    if (!holds) {
        abort();
    }
}

static sigmote_source load(uint8_t buffer[ROOM], const char *name) {
    FILE *file = fopen(name, "rb");
    require(file != NULL);
    size_t size = fread(buffer, 1, ROOM - 1, file);
    buffer[size] = '\0';
    require(fclose(file) == 0);
    return sigmote_source_buffer(buffer, size);
}

static int64_t now_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static size_t propose(uint8_t out[ROOM], sigmote_fabric_proposal *proposal) {
    require(getrandom(proposal->nonce, sizeof proposal->nonce, 0) == sizeof proposal->nonce);
    proposal->time_ns = now_ns(CLOCK_REALTIME);
    sigmote_fabric_set_id(proposal);
    sigmote_fabric_request request = {.call = SIGMOTE_FABRIC_EVALUATE, .proposal = proposal};
    require(sigmote_fabric_sign(&request) == SIGMOTE_OK);
    sigmote_sink sink = sigmote_sink_buffer(out, ROOM);
    sigmote_fabric_write(&sink, &request);
    require(sink.status == SIGMOTE_OK);
    return sink.size;
}

int main(void) {
    static uint8_t secret[ROOM], certificate[ROOM], registry[ROOM], batch[ROOM], out[ROOM];
    sigmote_software_key key;
    load(secret, "secret");
    load(certificate, "certificate.pem");
    require(sigmote_software_key_init(&key, sigmote_p256(), secret) == SIGMOTE_OK);
    sigmote_fabric_identity identity = {&key.key, "Org1MSP", (char *)certificate, NULL};
    sigmote_source args[] = {sigmote_source_buffer((const uint8_t *)"submit", 6),
                             load(registry, "registry"), load(batch, "batch")};
    sigmote_fabric_proposal proposal = {
        .identity = &identity, .channel = "readings", .invocation = {"sigmote", args, 3}};

    char line[32];
    while (fgets(line, sizeof line, stdin) != NULL) {
        size_t size = 0;
        int64_t start = now_ns(CLOCK_PROCESS_CPUTIME_ID);
        for (long left = strtol(line, NULL, 10); left > 0; left--) {
            size = propose(out, &proposal);
        }
        printf("%lld ", (long long)(now_ns(CLOCK_PROCESS_CPUTIME_ID) - start));
        for (size_t i = 0; i < size; i++) {
            printf("%02x", out[i]);
        }
        require(puts("") >= 0 && fflush(stdout) == 0);
    }
    return 0;
}
