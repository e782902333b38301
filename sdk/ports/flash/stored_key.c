/* A key in a sector of its own; docs/device/ports.md gives the layout. */
#include "base/bytes.h"
#include "blank.h"
#include <sigmote/flash.h>
#include <sigmote/sha2.h>

enum { VERSION = 1, CHECK_SIZE = 30 };

/* The mark is programmed last: a key without it was never used, and may be torn. */
typedef struct key_record {
    uint8_t version, curve, secret[32], check[CHECK_SIZE];
    uint8_t mark[UNIT_MAX];
} key_record;

typedef union cache_slot {
    sigmote_key_cache cache;
    uint8_t bytes[sizeof(key_record)];
} cache_slot;

static void check_of(uint8_t out[32], const key_record *record) {
    sigmote_sha256_context hash;
    sigmote_sha256_init(&hash);
    sigmote_sha256_update(&hash, &record->version, offsetof(key_record, check));
    sigmote_sha256_final(&hash, out);
    sigmote_wipe(&hash, sizeof hash);
}

static sigmote_status sync_flash(const sigmote_flash *flash) {
    return flash->sync != NULL ? flash->sync(flash->context) : SIGMOTE_OK;
}

static sigmote_status create(key_record *record, sigmote_software_key *key,
                             const sigmote_curve *curve, const sigmote_flash *flash,
                             const sigmote_entropy *entropy) {
    TRY(sigmote_software_key_generate(key, curve, entropy));
    *record = (key_record){.version = VERSION, .curve = (uint8_t)key->key.curve};
    memcpy(record->secret, key->secret, sizeof record->secret);
    uint8_t check[32];
    check_of(check, record);
    memcpy(record->check, check, CHECK_SIZE);
    TRY(flash->erase(flash->context, 0));
    TRY(flash->program(flash->context, 0, &record->version, offsetof(key_record, mark)));
    TRY(sync_flash(flash));
    TRY(flash->program(flash->context, offsetof(key_record, mark), record->mark, UNIT_MAX));
    TRY(sync_flash(flash));
    return flash->read(flash->context, &record->version, 0, sizeof *record);
}

/* The newest cache is the last. One that cannot be stored costs only time. */
static sigmote_status wake(sigmote_software_key *key, const sigmote_curve *curve,
                           const key_record *record, const sigmote_flash *flash) {
    cache_slot newest = {0}, slot;
    uint32_t end = sizeof *record;
    for (; end + sizeof slot <= flash->sector_size; end += sizeof slot) {
        TRY(flash->read(flash->context, slot.bytes, end, sizeof slot));
        if (is_blank(slot.bytes, sizeof slot)) {
            break;
        }
        newest = slot;
    }
    bool renewed;
    TRY(sigmote_software_key_init_cached(key, &newest.cache, &renewed, curve, record->secret));
    if (key->key.curve != record->curve) {
        return SIGMOTE_ERR_KEY;
    }
    if (renewed && end + sizeof slot <= flash->sector_size) {
        (void)flash->program(flash->context, end, newest.bytes, sizeof newest);
    }
    return SIGMOTE_OK;
}

static sigmote_status open_key(key_record *record, sigmote_software_key *key,
                               const sigmote_curve *curve, const sigmote_flash *flash,
                               const sigmote_entropy *entropy) {
    if (flash->read == NULL || flash->sector_count == 0 || flash->sector_size < sizeof *record) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    TRY(flash->read(flash->context, &record->version, 0, sizeof *record));
    if (is_blank(record->mark, sizeof record->mark)) {
        TRY(create(record, key, curve, flash, entropy));
    }
    uint8_t check[32];
    check_of(check, record);
    if (memcmp(check, record->check, CHECK_SIZE) != 0) {
        return SIGMOTE_ERR_CHECKSUM;
    }
    return record->version == VERSION ? wake(key, curve, record, flash) : SIGMOTE_ERR_VERSION;
}

sigmote_status sigmote_flash_key_open(sigmote_software_key *key, const sigmote_curve *curve,
                                      const sigmote_flash *flash, const sigmote_entropy *entropy) {
    key_record record;
    sigmote_status status = open_key(&record, key, curve, flash, entropy);
    sigmote_wipe(&record, sizeof record);
    if (status != SIGMOTE_OK) {
        sigmote_wipe(key, sizeof *key);
    }
    return status;
}
