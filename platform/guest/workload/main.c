/* Usage: workload NAME SOFTWARE OFFLOAD ALGORITHM BYTES REPEAT CHUNK CONTEXT */
#include "workload.h"
#include <stdlib.h>
#include <string.h>

/* A warm-up has at most so many bytes, unless it is a transaction's. */
enum { WARM_UP_MAX = 65536 };

uint8_t test_key[32], test_iv[16];

static const algorithm algorithms[] = {
    {"sha224", SIGMOTE_LINUX_SHA224, 28},       {"sha256", SIGMOTE_LINUX_SHA256, 32},
    {"sha384", SIGMOTE_LINUX_SHA384, 48},       {"sha512", SIGMOTE_LINUX_SHA512, 64},
    {"sha3-224", SIGMOTE_LINUX_SHA3_224, 28},   {"sha3-256", SIGMOTE_LINUX_SHA3_256, 32},
    {"sha3-384", SIGMOTE_LINUX_SHA3_384, 48},   {"sha3-512", SIGMOTE_LINUX_SHA3_512, 64},
    {"keccak256", SIGMOTE_LINUX_KECCAK256, 32}, {"aes-128-ecb", SIGMOTE_LINUX_AES_ECB, 16},
    {"aes-256-ecb", SIGMOTE_LINUX_AES_ECB, 32}, {"aes-128-cbc", SIGMOTE_LINUX_AES_CBC, 16},
    {"aes-256-cbc", SIGMOTE_LINUX_AES_CBC, 32}, {"aes-128-ctr", SIGMOTE_LINUX_AES_CTR, 16},
    {"aes-256-ctr", SIGMOTE_LINUX_AES_CTR, 32}, {"aes-128-gcm", SIGMOTE_LINUX_AES_GCM, 16},
    {"aes-256-gcm", SIGMOTE_LINUX_AES_GCM, 32}};

static const struct entry {
    const char *name;
    workload *run, *paper;
    const sigmote_curve *(*curve)(void);
    bool signs;
} workloads[] = {
    {"ethereum", ethereum_transaction, paper_ethereum_transaction, sigmote_secp256k1, true},
    {"sawtooth", sawtooth_transaction, paper_sawtooth_transaction, sigmote_secp256k1, true},
    {"fabric", fabric_proposal, NULL, sigmote_p256, true},
    {"firmware", firmware_update, NULL, sigmote_p256, false},
    {"hash", bulk_hash, NULL, NULL, false},
    {"aes", bulk_aes, NULL, NULL, false},
    {"sensor", sensor_message, NULL, NULL, false}};

static const software paper_software = {.name = "paper"};
static const software *const softwares[] = {&tuned_software, &kernel_software, &sockets_software,
                                            &openssl_software, &paper_software};
static const char *const offloads[] = {"auto", "always", "never", "ecpm"};

#define COUNT(table) (sizeof(table) / sizeof((table)[0]))
/* NOLINTBEGIN(bugprone-macro-parentheses): a member access takes none. */
#define FIND(index, table, field, wanted)                                       \
    for ((index) = 0; strcmp((table)[index] field, (wanted)) != 0; (index)++) { \
        if ((index) + 1 == COUNT(table)) {                                      \
            sigmote_guest_fail("the workloads do not know %s", (wanted));       \
        }                                                                       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

const algorithm *find_algorithm(const char *name) {
    size_t i;
    FIND(i, algorithms, .name, name)
    return &algorithms[i];
}

/* Touched now, so that no page fault falls into the measurement. */
static uint8_t *allocate(size_t size) {
    size_t whole = (size / MARGIN + 3) * MARGIN;
    uint8_t *memory = aligned_alloc(MARGIN, whole);
    if (memory == NULL) {
        sigmote_guest_fail("the guest has no memory for this payload; choose a smaller one");
    }
    for (size_t at = 0; at < whole; at += MARGIN) {
        ((volatile uint8_t *)memory)[at] = 0;
    }
    return memory + MARGIN;
}

static void make_inputs(job_context *job) {
    for (size_t i = 0; i < sizeof test_key; i++) {
        test_key[i] = (uint8_t)(1 + i);
        test_iv[i / 2] = (uint8_t)(101 + i / 2);
    }
    job->payload = allocate(job->size);
    for (size_t i = 0; i < (job->size + 3) / 4; i++) {
        ((uint32_t *)job->payload)[i] = (uint32_t)(i + 1) * 2654435761U;
    }
    job->capacity = job->size + MARGIN;
    job->out = allocate(job->capacity);
}

static void open_hardware(job_context *job, const struct entry *entry) {
    size_t room = entry->signs && job->size > 16384 ? job->size + MARGIN : 16384 + MARGIN;
    sigmote_linux *hardware = &job->hardware;
    sigmote_guest_check(sigmote_linux_open(hardware, allocate(room), room), "the driver");
    for (size_t i = 0; i < SIGMOTE_LINUX_FUNCTIONS && job->offload != OFFLOAD_AUTO; i++) {
        bool offloaded = job->offload == OFFLOAD_ALWAYS ||
                         (job->offload == OFFLOAD_ECPM && i == SIGMOTE_LINUX_MULTIPLY);
        hardware->break_even[i] = offloaded ? 0 : SIGMOTE_LINUX_NEVER;
    }
    if (entry->curve == NULL) {
        return;
    }
    sigmote_status status = SIGMOTE_ERR_UNSUPPORTED;
    if (entry->signs && job->software == &tuned_software && job->offload <= OFFLOAD_ALWAYS) {
        (void)sigmote_linux_key_erase(hardware, 0);
        status = sigmote_linux_key_seal(&job->key, hardware, entry->curve(), 0, test_key);
    }
    if (status == SIGMOTE_ERR_UNSUPPORTED) {
        status = sigmote_linux_key_init(&job->key, hardware, entry->curve(), test_key);
    }
    sigmote_guest_check(status, "the key");
    /* Without offload it is the SDK alone, as if there were no provider. */
    job->signer = job->offload == OFFLOAD_NEVER ? &job->key.software.key : &job->key.key;
    watch_stages(job->signer);
}

/* What the host checks comes last: the output, or for a long ciphertext its Adler-32. */
static void report(const job_context *job, workload *run, size_t size) {
    uint32_t break_even[SIGMOTE_LINUX_FUNCTIONS];
    for (size_t i = 0; i < SIGMOTE_LINUX_FUNCTIONS; i++) {
        break_even[i] = (uint32_t)job->hardware.break_even[i];
    }
    sigmote_guest_output(break_even, sizeof break_even);
    if (run != bulk_aes && run != sensor_message) {
        sigmote_guest_output(job->out, size);
        return;
    }
    uint32_t sums[2] = {1, 0};
    for (size_t at = 0; at < size; sums[0] %= 65521, sums[1] %= 65521) {
        for (size_t end = size - at < 4096 ? size : at + 4096; at < end; at++) {
            sums[1] += sums[0] += job->out[at];
        }
    }
    sigmote_guest_output(&(uint32_t){sums[1] << 16 | sums[0]}, sizeof(uint32_t));
}

int main(int argc, char **argv) {
    static job_context job;
    if (argc != 9) {
        sigmote_guest_fail("usage: workload NAME SOFTWARE OFFLOAD ALGORITHM BYTES REPEAT CHUNK "
                           "CONTEXT");
    }
    size_t i;
    FIND(i, workloads, .name, argv[1])
    const struct entry *entry = &workloads[i];
    FIND(i, softwares, ->name, argv[2])
    job.software = softwares[i];
    FIND(i, offloads, , argv[3])
    job.offload = (offload)i;
    job.algorithm = find_algorithm(argv[4]);
    size_t size = job.size = strtoul(argv[5], NULL, 10);
    job.chunk = strtoul(argv[7], NULL, 10);
    job.context = argv[8];
    workload *run = job.software == &paper_software ? entry->paper : entry->run;
    if (run == NULL) {
        sigmote_guest_fail("the paper's software has no workload %s", entry->name);
    }
    make_inputs(&job);
    open_hardware(&job, entry);

    /* It faults the code in, measures break-even sizes and teaches the driver its pace. */
    job.size = entry->signs || size < WARM_UP_MAX ? size : WARM_UP_MAX;
    run(&job);
    job.size = size;

    long repeat = strtol(argv[6], NULL, 10);
    sigmote_guest_begin();
    while (repeat-- > 0) {
        size = run(&job);
    }
    sigmote_guest_end();
    report(&job, run, size);
    return 0;
}
