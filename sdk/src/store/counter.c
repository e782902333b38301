#include "store/counter.h"
#include "base/bytes.h"
#include "store/record.h"

enum {
    TAG = 0x4e,
    VERSION = 1,
    HALF = 8,
    ENTRY = 2 * HALF,
    MAX_UNIT = 32,
    MAX_SLOT = 2 * MAX_UNIT
};

#define NUMBER_MASK (((uint64_t)1 << 48) - 1)

/* A slot is an entry in whole units, then one unit that marks it as spent. */
static uint32_t mark_offset(const sigmote_flash *flash) {
    return flash->unit_size > ENTRY ? flash->unit_size : ENTRY;
}

static uint32_t slot_size(const sigmote_flash *flash) {
    return mark_offset(flash) + flash->unit_size;
}

bool sigmote_counter_fits(const sigmote_flash *flash) {
    uint32_t unit = flash->unit_size;
    return unit > 0 && MAX_UNIT % unit == 0 && flash->sector_size >= 2 * MAX_SLOT &&
           flash->sector_size % unit == 0 && flash->sector_count >= 2 &&
           flash->sector_count <= UINT32_MAX / flash->sector_size;
}

/* A torn write or erase moves bits one way only, so it cannot leave a value and its complement. */
static void encode(uint8_t slot[MAX_SLOT], uint64_t number) {
    uint64_t value = (uint64_t)TAG << 56 | (uint64_t)VERSION << 48 | number;
    memset(slot, 0xff, MAX_SLOT);
    store_be64(slot, value);
    store_be64(slot + HALF, ~value);
}

static bool is_erased(const uint8_t *bytes, size_t size) {
    while (size > 0 && bytes[size - 1] == 0xff) {
        size--;
    }
    return size == 0;
}

/* Whether a slot without a sound entry could be a write of ours that was cut short. */
static bool is_torn(const sigmote_flash *flash, const uint8_t *slot) {
    return (slot[0] & TAG) == TAG && (slot[HALF] | TAG) == 0xff &&
           is_erased(slot + ENTRY, slot_size(flash) - ENTRY);
}

typedef struct survey {
    uint64_t highest; /* 0 without an entry */
    uint32_t sector;  /* That holds it */
    uint32_t after;   /* The slot that follows it */
    uint32_t used;    /* How many slots of that sector come before its erased end */
    bool has_foreign_data;
} survey;

static sigmote_status survey_sector(const sigmote_flash *flash, survey *found, uint32_t sector) {
    const uint32_t size = slot_size(flash), slots = flash->sector_size / size;
    for (uint32_t i = 0; i < slots; i++) {
        uint8_t slot[MAX_SLOT];
        TRY(flash->read(flash->context, slot, sector * flash->sector_size + i * size, size));
        uint64_t value = load_be64(slot), number = value & NUMBER_MASK;
        if (slot[0] != TAG || value != ~load_be64(slot + HALF)) {
            found->has_foreign_data |= !is_torn(flash, slot);
        } else if (slot[1] != VERSION) {
            return SIGMOTE_ERR_VERSION;
        } else if (number > found->highest) {
            found->highest = number;
            found->sector = sector;
            found->after = i + 1;
        }
        if (found->sector == sector && !is_erased(slot, size)) {
            found->used = i + 1;
        }
    }
    return SIGMOTE_OK;
}

/* Reads back, since a worn cell may take a write without keeping it. */
static sigmote_status store(const sigmote_flash *flash, uint32_t address, const uint8_t *data,
                            size_t size) {
    uint8_t stored[MAX_UNIT];
    TRY(flash->program(flash->context, address, data, size));
    TRY(sigmote_flash_sync(flash));
    TRY(flash->read(flash->context, stored, address, size));
    return memcmp(stored, data, size) == 0 ? SIGMOTE_OK : SIGMOTE_ERR_FLASH;
}

sigmote_status sigmote_counter_take(const sigmote_flash *flash, sigmote_ticket *out) {
    survey found = {0};
    for (uint32_t sector = 0; sector < flash->sector_count; sector++) {
        TRY(survey_sector(flash, &found, sector));
    }
    /* A damaged slot takes its number with it, in case that was used before the damage. */
    out->number = found.highest + (found.used - found.after) + 1;
    if ((found.highest == 0 && found.has_foreign_data) || out->number > NUMBER_MASK) {
        return SIGMOTE_ERR_CORRUPT;
    }
    if (found.used == flash->sector_size / slot_size(flash)) {
        found.sector = found.sector + 1 < flash->sector_count ? found.sector + 1 : 0;
        found.used = 0;
        TRY(flash->erase(flash->context, found.sector));
    }
    uint8_t slot[MAX_SLOT];
    encode(slot, out->number);
    out->address = found.sector * flash->sector_size + found.used * slot_size(flash);
    return store(flash, out->address, slot, mark_offset(flash));
}

sigmote_status sigmote_counter_spend(const sigmote_flash *flash, const sigmote_ticket *ticket) {
    static const uint8_t mark[MAX_UNIT] = {0};
    uint8_t unspent[MAX_SLOT], slot[MAX_SLOT];
    encode(unspent, ticket->number);
    TRY(flash->read(flash->context, slot, ticket->address, slot_size(flash)));
    if (memcmp(slot, unspent, slot_size(flash)) != 0) {
        return SIGMOTE_ERR_STALE;
    }
    return store(flash, ticket->address + mark_offset(flash), mark, flash->unit_size);
}
