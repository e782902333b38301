#include "base/bytes.h"
#include <sigmote/signer.h>

#define JOB(name) SIGMOTE_SIGNER_JOB_##name
#define CODE(name) SIGMOTE_SIGNER_CODE_##name

enum { NUMBER = 32, VERSION = 1, HEADER = 4 }; /* The header: version, curve, two zeros */
enum { MOST_POLLS = 1 << 22 };                 /* A dead entropy source stalls the core. */
enum { MOST_JOBS = 6 }; /* For a signature: one that was left over, and a power cut or two */

static uint32_t read_mapped(void *context, uint32_t offset) {
    return ((volatile uint32_t *)context)[offset / 4];
}

static void write_mapped(void *context, uint32_t offset, uint32_t value) {
    ((volatile uint32_t *)context)[offset / 4] = value;
}

sigmote_signer_port sigmote_signer_at(void *registers) {
    return (sigmote_signer_port){registers, read_mapped, write_mapped, NULL};
}

static uint32_t get(const sigmote_signer *signer, uint32_t offset) {
    return signer->port.read(signer->port.context, offset);
}

static void put(const sigmote_signer *signer, uint32_t offset, uint32_t value) {
    signer->port.write(signer->port.context, offset, value);
}

/* Of the four bytes at `at`, among big-endian numbers. */
static uint32_t offset_of(size_t at) {
    return SIGMOTE_SIGNER_WINDOW + (uint32_t)(at ^ (NUMBER - 4));
}

static void erase(sigmote_signer *signer) {
    put(signer, SIGMOTE_SIGNER_COMMAND, JOB(ERASE));
    signer->holder = NULL;
    signer->running = false;
}

/* A wipe raises no interrupt, so only a job is slept through, or left pending. */
static sigmote_status await(sigmote_signer *signer, bool may_pend) {
    if (signer->port.read == NULL) {
        return SIGMOTE_ERR_NOT_STARTED;
    }
    sigmote_status status = SIGMOTE_OK;
    for (uint32_t polls = 0; status == SIGMOTE_OK; polls++) {
        if (!(get(signer, SIGMOTE_SIGNER_STATUS) & SIGMOTE_SIGNER_STATUS_BUSY)) {
            return SIGMOTE_OK;
        }
        if (signer->running && signer->port.wait != NULL) {
            status = signer->port.wait(signer->port.context);
        } else if (signer->running && may_pend) {
            return SIGMOTE_PENDING;
        } else if (polls == MOST_POLLS) {
            status = SIGMOTE_ERR_TIMEOUT;
        }
    }
    erase(signer);
    return status;
}

static void start(sigmote_signer *signer, uint8_t job, uint8_t curve, const uint8_t *numbers,
                  size_t size) {
    for (size_t at = 0; at < size; at += 4) {
        put(signer, offset_of(at), load_be32(numbers + at));
    }
    /* A command would clear the report of a fault that wiped part of the input. */
    bool wiped = get(signer, SIGMOTE_SIGNER_STATUS) &
                 (SIGMOTE_SIGNER_STATUS_BUSY | SIGMOTE_SIGNER_STATUS_DONE);
    if (!wiped) {
        put(signer, SIGMOTE_SIGNER_COMMAND,
            job | (curve == SIGMOTE_P256 ? SIGMOTE_SIGNER_COMMAND_P256 : 0u) |
                (signer->port.wait != NULL ? SIGMOTE_SIGNER_COMMAND_INTERRUPT : 0u));
    }
    signer->job = job;
    signer->running = true;
}

/* The status is read last, since a flipped bit of the result shows only as that is read. A core
 * that is not DONE has lost its power, and so its key. */
static sigmote_status collect(sigmote_signer *signer, uint8_t *numbers, size_t size,
                              uint8_t *recovery) {
    static const uint8_t statuses[] = {
        [CODE(OK)] = SIGMOTE_OK,
        [CODE(BAD_KEY)] = SIGMOTE_ERR_KEY,
        [CODE(BAD_NONCE)] = SIGMOTE_ERR_PROVIDER,
        [CODE(NO_KEY)] = SIGMOTE_ERR_PROVIDER,
        [CODE(BAD_SEAL)] = SIGMOTE_ERR_TAG,
        [CODE(NO_ROOT)] = SIGMOTE_ERR_UNSUPPORTED,
        [CODE(ENTROPY)] = SIGMOTE_ERR_ENTROPY,
        [CODE(FAULT)] = SIGMOTE_ERR_PROVIDER,
    };
    for (size_t at = 0; at < size; at += 4) {
        store_be32(numbers + at, get(signer, offset_of(at)));
    }
    signer->running = false;
    sigmote_status status = await(signer, false);
    uint32_t word = get(signer, SIGMOTE_SIGNER_STATUS);
    put(signer, SIGMOTE_SIGNER_STATUS, 0);
    signer->code = word & SIGMOTE_SIGNER_STATUS_DONE ? word >> SIGMOTE_SIGNER_STATUS_CODE_SHIFT & 7
                                                     : CODE(NO_KEY);
    if (status != SIGMOTE_OK || signer->code != CODE(OK)) {
        signer->holder = NULL;
        sigmote_wipe(numbers, size);
        return status != SIGMOTE_OK ? status : (sigmote_status)statuses[signer->code];
    }
    if (recovery != NULL) {
        *recovery = word >> SIGMOTE_SIGNER_STATUS_RECOVERY_SHIFT & 3;
    }
    return SIGMOTE_OK;
}

/* Drops whatever has ended, so that DONE is clear. */
static sigmote_status settle(sigmote_signer *signer) {
    TRY(await(signer, false));
    put(signer, SIGMOTE_SIGNER_STATUS, 0);
    signer->running = false;
    return SIGMOTE_OK;
}

static sigmote_status give(sigmote_signer *signer, uint8_t job, uint8_t curve,
                           const uint8_t *numbers, size_t size) {
    TRY(settle(signer));
    signer->holder = NULL;
    start(signer, job, curve, numbers, size);
    TRY(await(signer, false));
    return collect(signer, NULL, 0, NULL);
}

static sigmote_status take(sigmote_signer *signer, uint8_t job, uint8_t *numbers, size_t size) {
    start(signer, job, 0, NULL, 0);
    TRY(await(signer, false));
    return collect(signer, numbers, size, NULL);
}

sigmote_status sigmote_signer_init(sigmote_signer *signer, sigmote_signer_port port) {
    memset(signer, 0, sizeof *signer);
    if (port.read == NULL || port.write == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (port.read(port.context, SIGMOTE_SIGNER_ID) != SIGMOTE_SIGNER_ID_VALUE) {
        return SIGMOTE_ERR_PROVIDER;
    }
    signer->port = port;
    erase(signer);
    return settle(signer);
}

static bool is_curve(unsigned curve) {
    return curve == SIGMOTE_SECP256K1 || curve == SIGMOTE_P256;
}

static sigmote_status make(sigmote_signer *signer, uint8_t *sealed, sigmote_curve_id curve,
                           const uint8_t *secret) {
    uint8_t made[SIGMOTE_SIGNER_SEALED_SIZE] = {VERSION, (uint8_t)curve};
    memset(sealed, 0, sizeof made);
    if (!is_curve(curve)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    TRY(give(signer, secret != NULL ? JOB(IMPORT) : JOB(GENERATE), made[1], secret,
             secret != NULL ? NUMBER : 0));
    TRY(take(signer, JOB(SEAL), made + HEADER, SIGMOTE_SIGNER_WINDOW_SIZE));
    /* A fault in the hash would seal the key beyond recall. */
    TRY(give(signer, JOB(UNSEAL), made[1], made + HEADER, SIGMOTE_SIGNER_WINDOW_SIZE));
    memcpy(sealed, made, sizeof made);
    return SIGMOTE_OK;
}

sigmote_status sigmote_signer_generate(sigmote_signer *signer,
                                       uint8_t sealed[SIGMOTE_SIGNER_SEALED_SIZE],
                                       sigmote_curve_id curve) {
    return make(signer, sealed, curve, NULL);
}

sigmote_status sigmote_signer_import(sigmote_signer *signer,
                                     uint8_t sealed[SIGMOTE_SIGNER_SEALED_SIZE],
                                     sigmote_curve_id curve, const uint8_t secret[32]) {
    if (secret == NULL) {
        memset(sealed, 0, SIGMOTE_SIGNER_SEALED_SIZE);
        return SIGMOTE_ERR_ARGUMENT;
    }
    return make(signer, sealed, curve, secret);
}

static sigmote_status sign_digest(sigmote_key *handle, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    const sigmote_signer_key *key = (const sigmote_signer_key *)handle;
    sigmote_signer *signer = key->signer;
    for (unsigned jobs = 0; jobs < MOST_JOBS; jobs++) {
        TRY(await(signer, true));
        if (signer->running) {
            bool ours = signer->holder == key;
            bool wanted =
                ours && signer->job == JOB(SIGN) && memcmp(signer->digest, digest, NUMBER) == 0;
            uint8_t pair[2 * NUMBER];
            sigmote_status status =
                collect(signer, pair, wanted ? sizeof pair : 0, wanted ? &out->recovery_id : NULL);
            if (status == SIGMOTE_OK && wanted) {
                memcpy(out->r, pair, NUMBER);
                memcpy(out->s, pair + NUMBER, NUMBER);
                return SIGMOTE_OK;
            }
            if (status != SIGMOTE_OK && ours && signer->code != CODE(NO_KEY)) {
                return status;
            }
        } else {
            TRY(settle(signer));
        }
        if (signer->holder == key) {
            memcpy(signer->digest, digest, NUMBER);
            start(signer, JOB(SIGN), 0, digest, NUMBER);
        } else {
            signer->holder = key;
            start(signer, JOB(UNSEAL), key->sealed[1], key->sealed + HEADER,
                  SIGMOTE_SIGNER_WINDOW_SIZE);
        }
    }
    return SIGMOTE_ERR_PROVIDER;
}

sigmote_status sigmote_signer_key_init(sigmote_signer_key *key, sigmote_signer *signer,
                                       const uint8_t sealed[SIGMOTE_SIGNER_SEALED_SIZE]) {
    memset(&key->key, 0, sizeof key->key);
    if (sealed[0] != VERSION || !is_curve(sealed[1]) || (sealed[2] | sealed[3]) != 0) {
        return SIGMOTE_ERR_VERSION;
    }
    TRY(give(signer, JOB(UNSEAL), sealed[1], sealed + HEADER, SIGMOTE_SIGNER_WINDOW_SIZE));
    TRY(take(signer, JOB(PUBLIC_KEY), key->key.public_key + 1, 2 * NUMBER));
    memmove(key->sealed, sealed, sizeof key->sealed);
    key->key.public_key[0] = 4;
    key->key.curve = (sigmote_curve_id)sealed[1];
    key->key.sign_digest = sign_digest;
    key->signer = signer;
    signer->holder = key;
    return SIGMOTE_OK;
}
