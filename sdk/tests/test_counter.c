#include "store/counter.h"
#include "support/cut_flash.h"

enum { SECTOR = 128 };

/* Takes and spends numbers until the power goes. Returns the last one taken. */
static uint64_t run_until_cut(cut_flash *cut, uint32_t changes, uint64_t last) {
    const sigmote_flash *flash = &cut->ram.flash;
    sigmote_ticket ticket, spent = {0};
    cut->changes = 0;
    cut->cut_at = changes;
    while (sigmote_counter_take(flash, &ticket) == SIGMOTE_OK) {
        CHECK(ticket.number > last);
        last = ticket.number;
        if (sigmote_counter_spend(flash, &ticket) == SIGMOTE_OK) {
            spent = ticket;
        }
    }
    CHECK(cut_flash_is_off(cut));
    cut->cut_at = 0;
    CHECK_STATUS(sigmote_counter_spend(flash, &spent), SIGMOTE_ERR_STALE);
    return last;
}

/* Every change in more than two laps of the flash, then every one of the next few. */
static void numbers_rise_through_any_two_cuts(uint32_t unit, uint32_t sectors) {
    for (uint32_t run = 0; run < 50 * 4 * TEAR_COUNT; run++) {
        cut_flash cut;
        cut_flash_init(&cut, SECTOR, sectors, unit);
        cut.how = (tear)(run % TEAR_COUNT);
        cut.seed = run;
        uint64_t last = run_until_cut(&cut, 1 + run / TEAR_COUNT / 4, 0);
        last = run_until_cut(&cut, 1 + run / TEAR_COUNT % 4, last);
        CHECK(run_until_cut(&cut, 20, last) > last);
        ram_flash_free(&cut.ram);
    }
}

static void the_format_is_as_described(void) {
    const uint8_t first[] = {0x4e, 1,    0,    0,    0,    0, 0, 1, 0xb1, 0xfe, 0xff,
                             0xff, 0xff, 0xff, 0xff, 0xfe, 0, 0, 0, 0,    0xff};
    ram_flash ram;
    sigmote_ticket ticket;
    ram_flash_init(&ram, SECTOR, 2);
    CHECK_OK(sigmote_counter_take(&ram.flash, &ticket));
    CHECK_OK(sigmote_counter_spend(&ram.flash, &ticket));
    CHECK_BYTES(ram.cells, first, sizeof first);
    ram.cells[1] = 2;
    ram.cells[9] = 0xfd;
    CHECK_STATUS(sigmote_counter_take(&ram.flash, &ticket), SIGMOTE_ERR_VERSION);
    ram_flash_free(&ram);
}

static void other_data_is_left_alone(void) {
    ram_flash ram;
    sigmote_ticket ticket;
    ram_flash_init(&ram, SECTOR, 2);
    memcpy(ram.cells + SECTOR, "an outbox", sizeof "an outbox");
    CHECK_STATUS(sigmote_counter_take(&ram.flash, &ticket), SIGMOTE_ERR_CORRUPT);
    CHECK(ram.cells[0] == 0xff && ram.erases[0] + ram.erases[1] == 0);
    ram_flash_free(&ram);
}

static void a_damaged_entry_is_not_given_again(void) {
    for (int taken = 1; taken < 16; taken++) {
        ram_flash ram;
        sigmote_ticket damaged, next;
        ram_flash_init(&ram, SECTOR, 2);
        for (int i = 0; i <= taken; i++) {
            CHECK_OK(sigmote_counter_take(&ram.flash, &damaged));
        }
        CHECK_OK(sigmote_counter_spend(&ram.flash, &damaged));
        ram.cells[damaged.address + 5] ^= 0x10;
        CHECK_OK(sigmote_counter_take(&ram.flash, &next));
        /* The first slot of a sector cannot be told from a torn erase. */
        CHECK(next.number > damaged.number || damaged.address % SECTOR == 0);
        ram_flash_free(&ram);
    }
}

static sigmote_status program_nothing(void *context, uint32_t address, const uint8_t *data,
                                      size_t size) {
    (void)context, (void)address, (void)data, (void)size;
    return SIGMOTE_OK;
}

static void a_write_that_does_not_last_is_noticed(void) {
    ram_flash ram;
    sigmote_ticket ticket;
    ram_flash_init(&ram, SECTOR, 2);
    CHECK_OK(sigmote_counter_take(&ram.flash, &ticket));
    ram.flash.program = program_nothing;
    CHECK_STATUS(sigmote_counter_spend(&ram.flash, &ticket), SIGMOTE_ERR_FLASH);
    CHECK_STATUS(sigmote_counter_take(&ram.flash, &ticket), SIGMOTE_ERR_FLASH);
    ram_flash_free(&ram);
}

int main(void) {
    for (uint32_t unit = 1; unit <= 32; unit *= 2) {
        numbers_rise_through_any_two_cuts(unit, 2);
    }
    numbers_rise_through_any_two_cuts(8, 3);
    the_format_is_as_described();
    other_data_is_left_alone();
    a_damaged_entry_is_not_given_again();
    a_write_that_does_not_last_is_noticed();
}
