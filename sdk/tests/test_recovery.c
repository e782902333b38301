/* An outbox against a ledger that undoes rows, and against damage to its own flash. */
#include "base/bytes.h"
#include "support/test_device.h"

enum { SECTOR = 2048 };

static test_device device;

static void start(uint32_t sectors) {
    ram_flash_free(&device.ram);
    test_device_init(&device, SECTOR, sectors);
}

static void deliver(int rows) {
    for (int i = 0; i < rows; i++) {
        CHECK_OK(test_device_append(&device, (int64_t)sigmote_outbox_next(&device.outbox)));
    }
    CHECK_OK(test_device_run(&device, device.ticks + 3600000));
}

static sigmote_status poll_and_sleep(void) {
    uint64_t wake;
    sigmote_status status = sigmote_client_poll(&device.client, &wake);
    CHECK(wake != UINT64_MAX);
    device.ticks = wake;
    return status;
}

/* Each row's value is its number. */
static uint64_t sound_pending_rows(void) {
    sigmote_cursor cursor = {0};
    sigmote_entry entry;
    uint64_t count = 0;
    while (sigmote_outbox_read(&device.outbox, &cursor, &entry, SIGMOTE_QUEUE_PENDING) ==
           SIGMOTE_OK) {
        sigmote_row row;
        sigmote_value value;
        uint8_t attachment[SIGMOTE_MAX_ATTACHMENT];
        uint8_t names[2];
        CHECK_OK(sigmote_entry_decode(&row, &value, attachment, &entry));
        CHECK_OK(sigmote_source_read(&entry.names, names, 0, 2));
        CHECK((uint64_t)value.mantissa == entry.sequence && row.has_time && names[1] == 't');
        count++;
    }
    return count;
}

static void committed_rows_stay_until_final_and_go_again_if_undone(void) {
    start(8);
    device.undoable = true;
    deliver(3);
    sigmote_head snapshot = device.head;
    for (int i = 0; i < 6; i++) {
        deliver(1);
    }
    uint64_t wake;
    CHECK_OK(sigmote_client_poll(&device.client, &wake));
    CHECK(wake > device.ticks && wake < UINT64_MAX && device.outbox.state.finalized.next == 0);

    sigmote_head undone = device.head;
    device.head = snapshot;
    CHECK_OK(test_device_boot(&device));
    deliver(0);
    CHECK(sigmote_head_equal(&device.head, &undone) && !device.outbox.state.sequel);

    device.finalized = device.head;
    CHECK_OK(poll_and_sleep());
    deliver(0);
    CHECK_OK(sigmote_client_poll(&device.client, &wake));
    CHECK(wake == UINT64_MAX && device.outbox.state.finalized.next == 9);
}

static void a_full_outbox_frees_nothing_that_is_not_final(void) {
    start(SIGMOTE_MIN_SECTORS);
    device.undoable = true;
    while (test_device_append(&device, 1) == SIGMOTE_OK) {
        deliver(0);
    }
    device.ticks += 86400000;
    deliver(0);
    CHECK_STATUS(test_device_append(&device, 1), SIGMOTE_ERR_FULL);
    device.finalized = device.head;
    CHECK_OK(poll_and_sleep());
    deliver(0);
    CHECK_OK(test_device_append(&device, 1));
}

static void a_restored_copy_goes_on_in_a_sequel_that_names_its_first_stream(void) {
    static uint8_t copy[8 * SECTOR];
    start(8);
    deliver(5);
    memcpy(copy, device.ram.cells, sizeof copy);
    deliver(4);
    memcpy(device.ram.cells, copy, sizeof copy);
    CHECK_OK(test_device_boot(&device));
    device.config.window = 1;
    device.ignores = true;
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(test_device_append(&device, 100));
    while (!device.outbox.state.sequel) {
        (void)poll_and_sleep();
    }
    device.ignores = false;
    while (device.batch[1] != SIGMOTE_BATCH_SEQUEL) {
        (void)poll_and_sleep();
    }
    CHECK(device.batch_size == SIGMOTE_SEQUEL_BATCH_SIZE && load_be64(device.batch + 70) == 5);
    CHECK(memcmp(device.batch + 54, device.outbox.stream, SIGMOTE_STREAM_ID_SIZE) == 0);
    deliver(0);
    CHECK(device.head.next == 2 && sigmote_outbox_lost(&device.outbox) == 0);
}

static void another_device_s_key_sends_none_of_the_rows(void) {
    start(8);
    device.undoable = true;
    deliver(2);
    device.link.identity[1] = 2;
    device.head = (sigmote_head){0};
    device.submits = 0;
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(test_device_append(&device, 1));
    CHECK_STATUS(test_device_run(&device, device.ticks + 86400000), SIGMOTE_ERR_FORKED);
    CHECK(device.submits == 0);
}

static void no_single_bit_costs_a_row_or_a_note(void) {
    start(SIGMOTE_MIN_SECTORS);
    deliver(3);
    CHECK_OK(sigmote_outbox_note_write(&device.outbox, SIGMOTE_NOTE_APPLICATION,
                                       (const uint8_t *)"note", 4));
    for (int i = 3; i < 7; i++) {
        CHECK_OK(test_device_append(&device, i));
    }
    const sigmote_place ends[] = {device.outbox.journal, device.outbox.logs[0].head};
    for (size_t i = 0; i < 2; i++) {
        uint8_t *sector = device.ram.cells + (size_t)ends[i].sector * SECTOR;
        for (size_t bit = 0; bit < 8 * ((size_t)ends[i].offset + 8); bit++) {
            uint8_t note[4];
            sigmote_sink sink = sigmote_sink_buffer(note, sizeof note);
            sector[bit / 8] ^= (uint8_t)(1U << bit % 8);
            CHECK_OK(test_device_boot(&device));
            CHECK(device.outbox.state.confirmed.head.next == 3 && sound_pending_rows() == 4);
            CHECK_OK(sigmote_outbox_note_read(&device.outbox, &sink, SIGMOTE_NOTE_APPLICATION));
            CHECK(memcmp(note, "note", 4) == 0);
            sector[bit / 8] ^= (uint8_t)(1U << bit % 8);
        }
    }
}

static void rows_outlive_their_journal(void) {
    start(8);
    deliver(3);
    CHECK_OK(test_device_append(&device, 3));
    memset(device.ram.cells + (size_t)device.outbox.journal.sector * SECTOR, 0, SECTOR);
    CHECK_OK(test_device_boot(&device));
    CHECK(device.outbox.state.rebuilt && sound_pending_rows() == 4);
    deliver(0);
    CHECK(device.outbox.state.sequel && device.head.next == 1 + 4);
}

static void rows_that_were_destroyed_keep_their_numbers_and_are_counted(void) {
    start(8);
    for (int i = 0; i < 3; i++) {
        CHECK_OK(test_device_append(&device, i));
    }
    CHECK_OK(sigmote_outbox_note_write(&device.outbox, SIGMOTE_NOTE_TLS, device.buffer, 1));
    memset(device.ram.cells + (size_t)device.outbox.logs[0].head.sector * SECTOR, 0, SECTOR);
    CHECK_OK(test_device_boot(&device));
    deliver(1);
    CHECK(device.head.next == 4 && sigmote_outbox_lost(&device.outbox) == 3);
}

static void a_partition_may_grow_and_shrink(void) {
    start(12);
    device.ram.flash.sector_count = 6;
    CHECK_OK(test_device_boot(&device));
    int64_t rows = 0;
    for (uint32_t sectors = 6; sectors <= 12; sectors += 6) {
        device.ram.flash.sector_count = sectors;
        CHECK_OK(test_device_boot(&device));
        CHECK(sound_pending_rows() == (uint64_t)rows);
        while (test_device_append(&device, rows) == SIGMOTE_OK) {
            rows++;
        }
    }
    device.ram.flash.sector_count = 10;
    CHECK_STATUS(test_device_boot(&device), SIGMOTE_ERR_FULL);
    device.ram.flash.sector_count = 11;
    CHECK_OK(test_device_boot(&device));
    deliver(0);
    CHECK(rows > 600 && device.head.next == (uint64_t)rows);
    CHECK(sigmote_outbox_lost(&device.outbox) == 0);
}

int main(void) {
    committed_rows_stay_until_final_and_go_again_if_undone();
    a_full_outbox_frees_nothing_that_is_not_final();
    a_restored_copy_goes_on_in_a_sequel_that_names_its_first_stream();
    another_device_s_key_sends_none_of_the_rows();
    no_single_bit_costs_a_row_or_a_note();
    rows_outlive_their_journal();
    rows_that_were_destroyed_keep_their_numbers_and_are_counted();
    a_partition_may_grow_and_shrink();
    ram_flash_free(&device.ram);
    return 0;
}
