/* Runs whatever handles a secret, so that a branch or an address that depends on one can be seen.
 *
 * Usage: secrets WORK CPU_BITS [RUNS]
 * Without RUNS, marks the secret as undefined for Valgrind, and prints the curves' back end. With
 * it, on x86-64 Linux, writes for each of that many secrets a zeroed record and then the registers
 * before each instruction. */
#define _GNU_SOURCE
#include "crypto/ec/nonce.h"
#include "secrets_of_ciphers.h"
#include "support/check.h"
#include <sigmote/ecdsa.h>
#include <sigmote/hardened.h>
#include <sigmote/hmac.h>
#include <sigmote/keccak.h>
#include <sigmote/sliced_key.h>
#include <valgrind/memcheck.h>

static sigmote_cpu cpu;
static uint8_t secret[300];
static volatile uint8_t observed;

static sigmote_status read_secret(void *context, uint8_t *out, size_t size) {
    (void)context;
    memcpy(out, secret, size);
    return SIGMOTE_OK;
}

static void use_curve(const sigmote_curve *curve) {
    sigmote_software_key key;
    sigmote_signature signature;
    uint8_t shared[32];
    const sigmote_entropy entropy = {NULL, read_secret};
    curve = sigmote_curve_on(curve, cpu);
    uint64_t noise = 1;
    CHECK_OK(sigmote_software_key_generate(&key, curve, &(sigmote_entropy){&noise, read_noise}));
    key.cpu = cpu;
    CHECK_OK(sigmote_sign_digest(&key.key, &signature, secret + 32));
    CHECK_OK(sigmote_sign_hedged(&key, &signature, secret + 32, secret + 64));
    CHECK_OK(sigmote_sign_blinded(&key, &signature, secret + 32, &entropy));
    sigmote_sliced_key sliced;
    CHECK_OK(sigmote_sliced_key_init(&sliced, &key, sigmote_sliced_least_cycles(key.key.curve)));
    while (sigmote_sign_digest(&sliced.key, &signature, key.key.public_key) == SIGMOTE_PENDING) {
    }
    sigmote_key_cache cache = {0};
    for (bool renewed = true; renewed;) {
        CHECK_OK(sigmote_software_key_init_cached(&key, &cache, &renewed, curve, secret));
    }
    CHECK_OK(sigmote_ecdh(&key, shared, key.key.public_key, 65));
}

static void curves(void) {
    use_curve(sigmote_secp256k1());
    use_curve(sigmote_p256());
}

static void hashes(void) {
    uint8_t digest[64];
    sigmote_hmac_sha256_context hmac;
    sigmote_hmac_sha256_init(&hmac, secret, 32);
    hmac.inner.cpu = cpu;
    sigmote_hmac_sha256_update(&hmac, secret, sizeof secret);
    sigmote_hmac_sha256_final(&hmac, digest);

    sigmote_sha512_context sha512;
    sigmote_sha512_init(&sha512);
    sha512.cpu = cpu;
    sigmote_sha512_update(&sha512, secret, sizeof secret);
    sigmote_sha512_final(&sha512, digest);

    sigmote_keccak_context keccak;
    sigmote_keccak256_init(&keccak);
    keccak.cpu = cpu;
    sigmote_keccak256_update(&keccak, secret, 100);
    sigmote_keccak256_final(&keccak, digest);
}

static void ciphers(void) {
    use_ciphers(cpu, secret);
}

/* The one part of a signature that SHA-NI changes. */
static void nonces(void) {
    sigmote_software_key key = {.cpu = cpu};
    nonce_generator generator;
    memcpy(key.secret, secret, 32);
    sigmote_nonce_first(&generator, &key, secret + 32, NULL);
    sigmote_nonce_next(&generator);
}

/* What only AVX-512 runs, which Valgrind cannot. */
static void lanes(void) {
    static uint8_t message[2048 + 16];
    sigmote_software_key key;
    sigmote_aes aes;
    secret[0] &= 0x7f;
    secret[31] |= 1;
    CHECK_OK(sigmote_software_key_init(&key, sigmote_curve_on(sigmote_secp256k1(), cpu), secret));
    CHECK_OK(sigmote_aes_init_on(&aes, cpu, secret, 16));
    CHECK_OK(
        sigmote_aes_gcm_seal(&aes, message, message, 2048,
                             &(sigmote_aead){.nonce = secret, .nonce_size = 12, .tag_size = 16}));
}

/* Two planted leaks, which show that the checks can fail. */
static void leak_by_branch(void) {
    for (size_t i = 0; i < 32; i++) {
        if (secret[i] & 1) {
            observed = 1;
        }
    }
}

static void leak_by_address(void) {
    static volatile uint8_t table[256];
    observed = table[secret[0]];
}

#if defined(__x86_64__) && defined(__linux__)
#include <signal.h>
#include <ucontext.h>
#include <x86intrin.h>

enum { TRAP_FLAG = 0x100, MAX_STEPS = 200000 };

static greg_t steps[MAX_STEPS][REG_RIP + 1];
static volatile size_t step_count;

static void record(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    if (step_count < MAX_STEPS) {
        memcpy(steps[step_count++], ((ucontext_t *)context)->uc_mcontext.gregs, sizeof *steps);
    }
}

static void trace(void (*work)(void)) {
    step_count = 1;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = record, .sa_flags = SA_SIGINFO}, NULL);
    __writeeflags(__readeflags() | TRAP_FLAG);
    work();
    __writeeflags(__readeflags() & ~(unsigned long long)TRAP_FLAG);
    CHECK(step_count < MAX_STEPS);
    CHECK(fwrite(steps, sizeof *steps, step_count, stdout) == step_count);
}
#else
static void trace(void (*work)(void)) {
    (void)work;
    CHECK(!"tracing needs x86-64 Linux");
}
#endif

int main(int count, char **words) {
    const struct {
        const char *name;
        void (*run)(void);
    } all[] = {{"curves", curves},
               {"hashes", hashes},
               {"ciphers", ciphers},
               {"nonces", nonces},
               {"lanes", lanes},
               {"leak_by_branch", leak_by_branch},
               {"leak_by_address", leak_by_address}};
    CHECK(count == 3 || count == 4);
    size_t chosen = 0;
    while (strcmp(all[chosen].name, words[1]) != 0) {
        chosen++;
        CHECK(chosen < sizeof all / sizeof *all);
    }
    cpu = (sigmote_cpu)strtoul(words[2], NULL, 0);
    uint64_t seed = 1;
    if (count == 4) {
        for (unsigned long runs = strtoul(words[3], NULL, 0); runs > 0; runs--) {
            random_fill(&seed, secret, sizeof secret);
            trace(all[chosen].run);
        }
        return 0;
    }
    random_fill(&seed, secret, sizeof secret);
    VALGRIND_MAKE_MEM_UNDEFINED(secret, sizeof secret);
    all[chosen].run();
    puts(sigmote_curve_backend(sigmote_curve_on(sigmote_p256(), cpu)));
}
