/* The C code in the manual of release 0.1.0, word for word. Only the functions around it, and what
 * it takes as given, are added. */
#include <sigmote/abi.h>
#include <sigmote/aes.h>
#include <sigmote/ahead.h>
#include <sigmote/callback_key.h>
#include <sigmote/client.h>
#include <sigmote/ecdsa.h>
#include <sigmote/eip712.h>
#include <sigmote/eth_device.h>
#include <sigmote/eth_tx.h>
#include <sigmote/fabric_link.h>
#include <sigmote/hardened.h>
#include <sigmote/json.h>
#include <sigmote/keccak.h>
#include <sigmote/linux.h>
#include <sigmote/posix.h>
#include <sigmote/random.h>
#include <sigmote/sealed.h>
#include <sigmote/tile.h>
#include <sigmote/tls.h>
#include <sigmote/verifier.h>
#include <string.h>

extern uint8_t in[32], out[48], nonce[12], digest[32], contract[20], registry[20], mine[20];
extern uint8_t secret[32], public_key[64], reader_public_key[65], call[36], buffer[512], reply[64];
extern size_t size, chunk_size, reply_size, ram_size;
extern const char *const names[1], certificate_pem[], ca_pem[];
extern bool a_reading_is_due, first_boot;
extern void *chunk, *registers, *ram, *module, *context;
extern unsigned session, key_id;
extern uint64_t wake_ms;
extern sigmote_status status;
extern sigmote_value values[1];
extern sigmote_sink sink;
extern sigmote_source transaction_in_flash;
extern sigmote_signature signature;
extern sigmote_software_key device;
extern sigmote_flash flash, counter_flash;
extern sigmote_clock clock, board_clock;
extern sigmote_entropy entropy, board_entropy, board_noise;
extern sigmote_random random;
extern sigmote_outbox outbox;
extern sigmote_client client;
extern sigmote_sealer sealer;
extern sigmote_eth_tx tx;
extern sigmote_eth_rpc rpc;
extern sigmote_http http;
extern sigmote_endpoint endpoint;
extern sigmote_posix_tcp tcp;
extern sigmote_tls tls;
extern struct element chip;
void sleep_until(uint64_t ticks_ms);
sigmote_status sleep_until_interrupt(void *context);
bool element_is_idle(struct element *chip), element_has_finished(struct element *chip);
void element_start_signing(struct element *chip, const uint8_t *digest);
size_t element_take_reply(struct element *chip, uint8_t *reply, size_t capacity);

/* docs/aes.md */
void aes_1(const uint8_t *key) {
sigmote_aes aes;
sigmote_aead aead = {.nonce = nonce, .nonce_size = 12, .tag_size = 16};
sigmote_status status = sigmote_aes_init(&aes, key, 16);
if (status == SIGMOTE_OK) {
    status = sigmote_aes_gcm_seal(&aes, out, in, size, &aead); /* size + 16 bytes */
}
sigmote_wipe(&aes, sizeof aes);
}

/* docs/batch-verification.md */
#include <sigmote/verifier.h>

static sigmote_verifier *verifier; /* One for the whole program; any thread may use it. */

bool start(void) {
    return sigmote_verifier_new(&verifier, SIGMOTE_P256, NULL) == SIGMOTE_OK;
}

void check(uint8_t *verdicts, const sigmote_verify_item *items, size_t count) {
    sigmote_verify_batch(verifier, verdicts, items, count);
}

/* docs/client.md */
void client_1(void) {
uint64_t wake_ms;
while (sigmote_client_poll(&client, &wake_ms) != SIGMOTE_OK) {
    sleep_until(wake_ms); /* or until the stream is ready, or a row is appended */
}
}

/* docs/codecs.md */
void codecs_1(void) {
sigmote_json_reader reader = {0};
sigmote_json_token token;
sigmote_status status;

sigmote_json_feed(&reader, chunk, chunk_size); /* for each chunk that arrives */
while ((status = sigmote_json_next(&reader, &token)) == SIGMOTE_OK) {
    if (token.type == SIGMOTE_JSON_KEY && token.depth == 1 && sigmote_json_is(&token, "result")) {
        /* the next token starts its value */
    }
}
/* SIGMOTE_PENDING: feed more, or call sigmote_json_finish and go on until SIGMOTE_END. */
}

/* docs/codecs.md */
void codecs_2(void) {
sigmote_json_writer json = {.sink = &sink};
sigmote_json_begin_object(&json);
sigmote_json_key(&json, "id");
sigmote_json_u64(&json, 7);
sigmote_json_end_object(&json);
}

/* docs/codecs.md */
void codecs_3(void) {
uint8_t call[36];
sigmote_sink sink = sigmote_sink_buffer(call, sizeof call);
sigmote_abi_value arguments[] = {sigmote_abi_int(-185)};
sigmote_status status = sigmote_abi_encode_call(&sink, "saveTemperature(int16)", arguments, 1);
}

/* docs/codecs.md */
void codecs_4(void) {
sigmote_abi_item result, list;
int64_t temperature;
if (sigmote_abi_decode(&result, "(int16[])", reply, reply_size) == SIGMOTE_OK) {
    sigmote_abi_at(&list, &result, 0);
    for (size_t i = 0; i < list.size; i++) {
        sigmote_abi_i64_at(&temperature, &list, i);
    }
}
}

/* docs/crypto.md */
#include <sigmote/ecdsa.h>

void crypto_1(void) {
sigmote_software_key device;
sigmote_signature signature;
sigmote_status status = sigmote_software_key_generate(&device, sigmote_secp256k1(), &entropy);
if (status == SIGMOTE_OK) {
    status = sigmote_sign_digest(&device.key, &signature, digest);
}
sigmote_wipe(&device, sizeof device);
}

/* docs/ethereum.md */
void ethereum_1(sigmote_key *key) {
sigmote_eth_tx tx = {
    .type = SIGMOTE_ETH_TX_DYNAMIC_FEE,
    .chain_id = 1337,
    .nonce = 7,
    .gas = 60000,
    .max_fee = sigmote_u256_from(3000000000),
    .priority_fee = sigmote_u256_from(1000000000),
    .data = sigmote_source_buffer(call, sizeof call),
};
memcpy(tx.to, contract, sizeof tx.to);

uint8_t raw[256];
size_t size = sizeof raw;
sigmote_status status = sigmote_eth_tx_sign_into(key, raw, &size, &tx);
}

/* docs/ethereum.md */
void ethereum_2(sigmote_key *key) {
uint8_t domain[32], reading[32], digest[32];
sigmote_keccak_context keccak;
sigmote_sink members = sigmote_eip712_begin(&keccak, "Reading(uint64 time,int16 value)");
sigmote_abi_write_uint(&members, 1700000000);
sigmote_abi_write_int(&members, -185);
sigmote_keccak256_final(&keccak, reading);

sigmote_eip712_domain(domain, "Cold chain", "1", 1337, contract);
sigmote_eip712_digest(digest, domain, reading);
}

/* docs/fabric.md */
extern sigmote_software_key key;

void fabric_1(void) {
static sigmote_grpc_connection nodes[3];    /* Two peers and an orderer: stream, authority, secure. */
static uint8_t buffer[512], workspace[2560];
static const sigmote_fabric_config config = {
    .identity = {&key.key, "Org1MSP", certificate_pem}, .channel = "readings",
    .peers = nodes, .peer_count = 2, .orderers = nodes + 2, .orderer_count = 1,
    .one_connection = true, .clock = &board_clock, .entropy = &board_entropy,
    .buffer = buffer, .buffer_size = sizeof buffer,
    .workspace = workspace, .workspace_size = sizeof workspace};
static sigmote_fabric_link fabric;

sigmote_fabric_link_init(&fabric, &config, "sigmote", registry);  /* The client takes &fabric.link. */
}

/* docs/firmware.md */
void firmware_1(sigmote_eth_device_config config) {
static sigmote_eth_device device;
sigmote_eth_device_start(&device, &config); /* flash, clock, node, key, contract, channels */
for (;;) {
    if (a_reading_is_due) {
        sigmote_outbox_append_now(&device.outbox, &clock, values);
    }
    sigmote_client_poll(&device.client, &wake_ms);
}
}

/* docs/linux.md */
void linux_1(void) {
sigmote_linux hardware;
sigmote_linux_open(&hardware, buffer, sizeof buffer);
sigmote_linux_key device;
sigmote_linux_key_generate(&device, &hardware, sigmote_secp256k1(), 0);
sigmote_eth_tx_sign(&device.key, &signature, &tx);
}

/* docs/network.md */
void network_1(void) {
sigmote_eth_query queries[2 + SIGMOTE_ETH_FEE_QUERIES] = {
    {.method = SIGMOTE_RPC_NONCE, .address = mine},
    {.method = SIGMOTE_RPC_SEND, .data = transaction_in_flash},
};
sigmote_eth_fees_ask(queries + 2);
sigmote_eth_rpc_start(&rpc, &http, queries, sizeof queries / sizeof *queries);
}

/* docs/outbox.md */
void outbox_1(void) {
sigmote_status status = sigmote_outbox_open(&outbox, &flash);
if (status == SIGMOTE_ERR_NOT_FOUND) {
    status = sigmote_outbox_create(&outbox, &flash, &entropy);
}
sigmote_outbox_channels(&outbox, names, 1);
status = sigmote_outbox_append_now(&outbox, &clock, &(sigmote_value){215, -1}); /* 21.5 */
}

/* docs/ports.md */
void ports_1(void) {
sigmote_posix_tcp *streams[] = {&tcp};
while ((status = sigmote_http_poll(&http)) == SIGMOTE_PENDING) {
    sigmote_posix_wait(streams, 1, http.deadline_ms);
}
}

/* docs/privacy.md */
void privacy_1(sigmote_client_config config) {
sigmote_entropy entropy = sigmote_random_entropy(&random);
sigmote_status status = sigmote_sealer_init(&sealer, reader_public_key, &entropy);
config.wrapper = &sealer.wrapper;
}

/* docs/providers.md */
#include <sigmote/callback_key.h>

static sigmote_status sign(sigmote_callback_key *key, uint8_t reply[SIGMOTE_CALLBACK_REPLY_MAX],
                           size_t *size, const uint8_t digest[32]) {
    struct element *chip = key->context; /* Your driver */
    if (element_is_idle(chip)) {
        element_start_signing(chip, digest);
    }
    if (!element_has_finished(chip)) {
        return SIGMOTE_PENDING;
    }
    *size = element_take_reply(chip, reply, SIGMOTE_CALLBACK_REPLY_MAX);
    return SIGMOTE_OK;
}

void providers_1(void) {
sigmote_callback_key device;
sigmote_callback_key_init(&device, sigmote_p256(), public_key, 64, sign, &chip);
sigmote_sign_digest(&device.key, &signature, digest);
}

/* docs/providers.md */
#if __has_include(<p11-kit/pkcs11.h>)
#include <sigmote/pkcs11_key.h>
void providers_2(void) {
sigmote_pkcs11_key device;
sigmote_pkcs11_key_init(&device, sigmote_secp256k1(), module, session, "device");
sigmote_sign_digest(&device.callback.key, &signature, digest);
}
#endif

/* docs/providers.md */
#if __has_include(<psa/crypto.h>)
#include <sigmote/psa_key.h>
void providers_3(void) {
sigmote_psa_key device;
sigmote_psa_key_init(&device, sigmote_p256(), key_id);
sigmote_sign_digest(&device.callback.key, &signature, digest);
}
#endif

/* docs/providers.md */
#if __has_include(<secp256k1.h>)
#include <sigmote/libsecp256k1_key.h>
void providers_4(void) {
sigmote_libsecp256k1_key device;
sigmote_libsecp256k1_key_init(&device, context, secret);
sigmote_sign_digest(&device.key, &signature, digest);
}
#endif

/* docs/randomness.md */
void randomness_1(void) {
sigmote_random random;
sigmote_status status = sigmote_random_init(&random, &board_noise, 4);
sigmote_entropy entropy = sigmote_random_entropy(&random);
}

/* docs/signing-ahead.md */
#include <sigmote/ahead.h>

void signing_ahead_1(void) {
static sigmote_ahead_key ahead;
sigmote_ahead_key_init(&ahead, &device, &counter_flash, &entropy); /* device: a software key */

sigmote_ahead_key_prepare(&ahead);                   /* whenever idle; quick if one is ready */
sigmote_sign_digest(&ahead.key, &signature, digest); /* when the reading arrives */
}

/* docs/signing-ahead.md */
#include <sigmote/hardened.h>

void signing_ahead_2(void) {
sigmote_blinded_key blinded;
sigmote_checked_key checked;
sigmote_blinded_key_init(&blinded, &device, &entropy);
sigmote_checked_key_init(&checked, &blinded.key, sigmote_secp256k1());
sigmote_sign_digest(&checked.key, &signature, digest);
}

/* docs/tile-driver.md */
#include <sigmote/tile.h>

void tile_driver_1(void) {
static sigmote_tile tile;
static sigmote_tile_key device;
static uint8_t wrapped[SIGMOTE_TILE_WRAPPED_KEY_SIZE], memory[512];

sigmote_tile_port port = sigmote_tile_at(registers);
port.wait = sleep_until_interrupt;
sigmote_tile_init(&tile, port, 0, SIGMOTE_TILE_DMA);
sigmote_tile_allow(&tile, 0, ram, ram_size);
if (first_boot) {
    sigmote_tile_key_generate(&tile, 0, SIGMOTE_TILE_OP_SIGN, SIGMOTE_SECP256K1, 32);
    sigmote_tile_key_wrap(&tile, wrapped, 0);
} else {
    sigmote_tile_key_unwrap(&tile, 0, wrapped);
}
sigmote_tile_key_init(&device, &tile, 0, SIGMOTE_SECP256K1, memory, sizeof memory);
}

/* docs/tls.md */
void tls_1(void) {
static uint8_t arena[40 * 1024];
sigmote_mbedtls_init(arena, sizeof arena, &entropy);

sigmote_url_parse(&endpoint.url, "https://node.example");
endpoint.stream = sigmote_posix_tcp_stream(&tcp, &endpoint.url); /* or the board's own */
endpoint.authorization = "Bearer abc";
sigmote_tls_wrap(&tls, &endpoint, &(sigmote_tls_options){.clock = &clock, .ca_pem = ca_pem});
sigmote_http_init(&http, buffer, sizeof buffer, &endpoint);
}
