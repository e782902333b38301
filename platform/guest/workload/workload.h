/* One measured job. sigmote.platform.linux.workloads chooses its options, and checks its output. */
#ifndef SIGMOTE_GUEST_WORKLOAD_H
#define SIGMOTE_GUEST_WORKLOAD_H

#include <sigmote/guest.h>
#include <sigmote/linux.h>

/* Spare bytes on each side of the payload and of the output. */
enum { MARGIN = 4096 };

typedef struct algorithm {
    const char *name;
    sigmote_linux_function function;
    size_t size; /* Of the digest, or of the key */
} algorithm;

typedef enum offload { OFFLOAD_AUTO, OFFLOAD_ALWAYS, OFFLOAD_NEVER, OFFLOAD_ECPM } offload;

typedef struct job job_context;

/* Whose software does the work. A cipher uses the key and the IV below, and appends GCM's tag. */
typedef struct software {
    const char *name;
    void (*hash)(job_context *job, uint8_t *out, const algorithm *hash, const uint8_t *in,
                 size_t size);
    void (*encrypt)(job_context *job, uint8_t *out, const algorithm *cipher, const uint8_t *in,
                    size_t size);
    bool (*verify)(job_context *job, const uint8_t digest[32], const sigmote_signature *signature);
} software;

struct job {
    const software *software;
    const algorithm *algorithm;
    offload offload;
    size_t chunk;        /* The bytes in one call of libkcapi; 0 for all */
    const char *context; /* Fabric's certificate, or the firmware's signature in hex */
    uint8_t *payload;
    size_t size;
    uint8_t *out;
    size_t capacity;
    sigmote_linux hardware;
    sigmote_linux_key key;
    sigmote_key *signer;
};

/* Each does one repetition, and returns how many bytes it left in `job->out`. */
typedef size_t workload(job_context *job);
workload ethereum_transaction, sawtooth_transaction, fabric_proposal;
workload paper_ethereum_transaction, paper_sawtooth_transaction;
workload bulk_hash, bulk_aes, sensor_message, firmware_update;

extern const software tuned_software, kernel_software, sockets_software, openssl_software;

/* The kernel gives processes no signatures, so those who use it leave that part to the SDK. */
bool verify_by_sdk(job_context *job, const uint8_t digest[32], const sigmote_signature *signature);
const char *crypto_api_name(const job_context *job, char out[64], const algorithm *chosen);

/* Less than a socket's buffer, or sending would wait for a read that we have not made yet. */
enum { CIPHER_CHUNK_MAX = 65536 };

/* Made up, and known to the host: bytes 1 to 32, and 101 to 116. */
extern uint8_t test_key[32], test_iv[16];

const algorithm *find_algorithm(const char *name);

/* transactions.c: what the SDK's transactions and the paper's have in common. */
extern const uint8_t contract_address[20];
enum { CHAIN_ID = 1337, NONCE = 7, GAS = 3000000, GAS_PRICE = 1000000000 };
#define CONTRACT_FUNCTION "set(bytes)"
#define FAMILY "intkey"
#define FAMILY_VERSION "1.0"
#define COUNTER_NAME "sensor"
/* These write around the payload, where it lies. */
sigmote_source call_data(job_context *job, const uint8_t selector[4]);
sigmote_source intkey_payload(job_context *job);

/* stages.c: tells signing and hashing from the encoding around them. */
void watch_stages(sigmote_key *key);

#endif
