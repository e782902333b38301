/* NOR flash that holds its user to the rules, tears operations, and may stand behind a cache. */
#include "base/bytes.h"
#include "sim.h"
#include "store/sector.h"

enum { MAX_SECTORS = 12, MAX_SIZE = MAX_SECTORS * 8192, CACHE_PAGE = 256, NONE = -1 };

static uint8_t cells[MAX_SIZE];
static bool spent[MAX_SIZE]; /* By unit: programmed since the last whole erase. */
static uint8_t durable[MAX_SIZE];
static uint8_t copy[MAX_SIZE];
static bool flipped[MAX_SECTORS], flipped_in_copy[MAX_SECTORS];
static size_t dirty_from, dirty_to;
static int worn;

static size_t flash_size(void) {
    return (size_t)world.flash.sector_size * world.flash.sector_count;
}

static void touch(size_t from, size_t size) {
    dirty_from = from < dirty_from ? from : dirty_from;
    dirty_to = from + size > dirty_to ? from + size : dirty_to;
}

static bool power_fails(fault kind) {
    if (++world.flash_operations == world.cut_at) {
        fault_count(kind);
        return true;
    }
    return fault_strikes(kind);
}

static sigmote_status flash_read(void *context, uint8_t *out, uint32_t address, size_t size) {
    (void)context;
    CHECK(world.flash_is_ours && address + size <= flash_size());
    if (fault_strikes(FAULT_failed_read) || fault_lasts(FAULT_flash_outage)) {
        random_fill(&world.random, out, size);
        return SIGMOTE_ERR_FLASH;
    }
    memcpy(out, cells + address, size);
    return SIGMOTE_OK;
}

static sigmote_status flash_program(void *context, uint32_t address, const uint8_t *data,
                                    size_t size) {
    (void)context;
    size_t unit = world.flash.unit_size;
    CHECK(world.flash_is_ours);
    CHECK(address % unit == 0 && size % unit == 0 && size > 0 && address + size <= flash_size());
    if (fault_lasts(FAULT_flash_outage)) {
        return SIGMOTE_ERR_FLASH;
    }
    bool cut = power_fails(FAULT_power_cut_in_program);
    bool failed = cut || fault_strikes(FAULT_failed_program);
    /* A torn write stores whole units, perhaps all of them, and then some bits of one more. */
    size_t whole = failed && !one_in(3) ? draw((uint32_t)(size / unit)) * unit : size;
    touch(address, size);
    for (size_t i = 0; i < size && i < whole + unit; i += unit) {
        if (spent[(address + i) / unit]) {
            sim_fail("a unit of flash was programmed twice");
        }
        for (size_t j = i; j < i + unit; j++) {
            cells[address + j] &= (uint8_t)(data[j] | (i < whole ? 0 : draw(256)));
            spent[(address + i) / unit] |= i < whole || cells[address + j] != 0xff;
        }
    }
    if (cut) {
        sim_reset_device();
    }
    return failed ? SIGMOTE_ERR_FLASH : SIGMOTE_OK;
}

/* Whatever it leaves, even a sector that looks erased, spent units stay spent. */
static void tear_erase(uint8_t *sector, size_t size) {
    size_t split = draw((uint32_t)size);
    switch (draw(4)) {
    case 0:
        memset(sector, 0xff, split);
        break;
    case 1:
        memset(sector + split, 0xff, size - split);
        break;
    case 2:
        memset(sector, 0xff, size);
        break;
    default:
        for (uint32_t count = 1U << draw(12); count > 0; count--) {
            sector[draw((uint32_t)size)] |= (uint8_t)draw(256);
        }
    }
}

static sigmote_status flash_erase(void *context, uint32_t sector) {
    (void)context;
    size_t size = world.flash.sector_size;
    CHECK(world.flash_is_ours && sector < world.flash.sector_count);
    if (fault_lasts(FAULT_flash_outage) || (int)sector == worn) {
        return SIGMOTE_ERR_FLASH;
    }
    bool cut = power_fails(FAULT_power_cut_in_erase);
    touch(sector * size, size);
    if (cut || fault_strikes(FAULT_failed_erase)) {
        tear_erase(cells + sector * size, size);
        if (cut) {
            sim_reset_device();
        }
        return SIGMOTE_ERR_FLASH;
    }
    memset(cells + sector * size, 0xff, size);
    flipped[sector] = false;
    memset(spent + sector * size / world.flash.unit_size, 0, size / world.flash.unit_size);
    return SIGMOTE_OK;
}

static sigmote_status flash_sync(void *context) {
    (void)context;
    if (power_fails(FAULT_power_cut_in_program)) {
        sim_reset_device();
    }
    if (dirty_from < dirty_to) {
        memcpy(durable + dirty_from, cells + dirty_from, dirty_to - dirty_from);
    }
    dirty_from = SIZE_MAX;
    dirty_to = 0;
    return SIGMOTE_OK;
}

static void settle_cells(void) {
    memcpy(durable, cells, flash_size());
    memset(spent, 0, flash_size() / world.flash.unit_size);
    for (size_t at = 0; at < flash_size(); at++) {
        spent[at / world.flash.unit_size] |= cells[at] != 0xff;
    }
}

/* As with a file: of what was not synced, any page may be lost. */
void flash_lose_cache(void) {
    if (world.flash.sync == NULL) {
        return;
    }
    for (size_t at = 0; at < flash_size(); at += CACHE_PAGE) {
        if (at + CACHE_PAGE > dirty_from && at < dirty_to && one_in(2)) {
            memcpy(cells + at, durable + at, CACHE_PAGE);
        }
    }
    settle_cells();
}

void flash_reset(void) {
    world.flash = (sigmote_flash){.read = flash_read,
                                  .program = flash_program,
                                  .erase = flash_erase,
                                  .sync = one_in(6) ? flash_sync : NULL};
    world.flash.sector_size = world.ledger->sector_size << draw(2);
    world.flash.sector_count = SIGMOTE_MIN_SECTORS + draw(5);
    world.flash.unit_size = 1U << draw(6);
    size_t most = (size_t)MAX_SECTORS * world.flash.sector_size;
    CHECK(most <= MAX_SIZE);
    /* New flash is blank; reused flash holds anything. Neither is known to be properly erased. */
    memset(cells, one_in(2) ? 0xff : (int)draw(256), most);
    memcpy(durable, cells, most);
    memset(spent, true, most);
    memset(flipped, 0, sizeof flipped);
    dirty_from = SIZE_MAX;
    dirty_to = 0;
    worn = NONE;
}

/* The reserve covers one worn sector, as long as no row is set aside. */
bool flash_wear_out(void) {
    if (worn != NONE || world.happened[FAULT_bad_row]) {
        return false;
    }
    worn = (int)draw(world.flash.sector_count);
    return true;
}

static void damage(size_t at, unsigned bits) {
    cells[at] ^= (uint8_t)bits;
    durable[at] ^= (uint8_t)bits;
}

static size_t address_of(const sigmote_place *place) {
    return (size_t)place->sector * world.flash.sector_size + place->offset;
}

/* Anywhere, though mostly where it matters. A sector has one at a time, since two may meet. */
bool flash_flip_bit(void) {
    const sigmote_place *head = one_in(2) ? &world.outbox.journal : &world.outbox.logs[0].head;
    uint32_t size = world.flash.sector_size;
    size_t end = address_of(head);
    size_t at = head->offset == 0 || one_in(3) ? draw((uint32_t)flash_size())
                : one_in(2)                    ? end - 1 - draw(one_in(2) ? 64 : head->offset)
                                               : end - head->offset + draw(128);
    if (flipped[at / size]) {
        return false;
    }
    flipped[at / size] = true;
    damage(at, 1U << draw(8));
    return true;
}

/* In a stored row, but not in the newest sector, where damage could pass for a torn write. */
bool flash_destroy_record(void) {
    const sigmote_log *log = &world.outbox.logs[SIGMOTE_QUEUE_PENDING];
    if (log->sectors < 2) {
        return false;
    }
    uint32_t size = world.flash.sector_size;
    damage(log->tail.sector * size + SIGMOTE_SECTOR_HEADER_SIZE +
               draw(size - SIGMOTE_SECTOR_HEADER_SIZE),
           3U << draw(7));
    return true;
}

/* A dating that is lost leaves a row that no reader could match with its dated self. */
static bool may_lose_journal(void) {
    return world.outbox.journal.serial > 1 && !world.happened[FAULT_clock_unset];
}

/* The last checkpoint, the whole of its sector, or every journal sector there is. */
bool flash_lose_checkpoint(void) {
    if (!may_lose_journal()) {
        return false;
    }
    unsigned extent = draw(3);
    size_t end = address_of(&world.outbox.journal);
    damage(end - (extent == 0 ? world.flash.unit_size + 2 : world.outbox.journal.offset), 0xff);
    for (size_t at = 0; extent == 2 && at < flash_size(); at += world.flash.sector_size) {
        damage(at + 1, cells[at + 5] == OWNER_JOURNAL ? cells[at + 1] : 0);
    }
    return true;
}

/* It may lose the journal, but no sector of rows: those would not be there to deliver. */
bool flash_resize(void) {
    uint32_t count = SIGMOTE_MIN_SECTORS + draw(MAX_SECTORS - SIGMOTE_MIN_SECTORS + 1);
    const sigmote_log *logs = world.outbox.logs;
    bool fits = may_lose_journal() && logs[0].sectors > 0 && logs[0].sectors + 4 <= count &&
                !world.happened[FAULT_bad_row];
    for (uint32_t sector = count; sector < world.flash.sector_count; sector++) {
        const uint8_t *header = cells + (size_t)sector * world.flash.sector_size;
        fits &= !flipped[sector] && (header[5] != 0 || load_le32(header + 20) < logs[0].kept);
    }
    if (count == world.flash.sector_count || (count < world.flash.sector_count && !fits)) {
        return false;
    }
    world.flash.sector_count = count;
    device_forget_copy();
    return true;
}

void flash_take_copy(void) {
    memcpy(copy, cells, flash_size());
    memcpy(flipped_in_copy, flipped, sizeof flipped);
}

void flash_restore_copy(void) {
    memcpy(cells, copy, flash_size());
    memcpy(flipped, flipped_in_copy, sizeof flipped);
    settle_cells();
}
