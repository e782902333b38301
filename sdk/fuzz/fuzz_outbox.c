/* Damages a used outbox, then opens, reads, extends and drains it. A fuzzer cannot guess checksums,
 * so the input is a list of edits, each of which may put the checksum around it right again. */
#include "base/bytes.h"
#include "store/record.h"
#include "support/test_device.h"
#include <sigmote/columns.h>

enum { SECTOR = 2048, SECTORS = 7, EDIT_SIZE = 4, HEADER_CRC = 60 };

static test_device used;
static test_device device;
static uint8_t image[SECTOR * SECTORS];

static void allow_text(test_device *to) {
    static uint8_t row[512];
    static sigmote_word words[SIGMOTE_TEXT_WORDS(2, 4)];
    static sigmote_text_space space = {row, sizeof row, words,
                                       .word_count = SIGMOTE_TEXT_WORDS(2, 4)};
    CHECK_OK(sigmote_outbox_allow_text(&to->outbox, &space));
}

/* A run, and a row by itself, each with text. */
static void add_text(void) {
    static const int64_t times[] = {1, 2, 3, 5};
    static const int32_t codes[] = {1, 2, 1, 0}, offsets[] = {0, 0, 1, 3};
    sigmote_column column = {.text = {codes, offsets, 3, (const uint8_t *)"abc", 3}};
    sigmote_columns block = {4, times, 1, &column, .note = sigmote_word_of("{}")};
    allow_text(&used);
    CHECK_OK(sigmote_outbox_stage_columns(&used.outbox, &(size_t){0}, &block, true));
    CHECK_OK(sigmote_outbox_stage_columns(&used.outbox, &(size_t){3}, &block, false));
}

/* With confirmed, set-aside, undated and pending rows, a note, and a batch in flight. */
static void use(void) {
    test_device_init(&used, SECTOR, SECTORS);
    used.boot_ns = 0;
    used.clock.unix_ns = NULL;
    for (int i = 0; i < 130; i++) {
        CHECK_OK(test_device_append(&used, i));
        if (i == 5) {
            add_text();
        }
        if (i < 4) {
            used.refusal = i == 1 ? SIGMOTE_ERR_REVERTED : i == 3 ? SIGMOTE_ERR_BUSY : SIGMOTE_OK;
            (void)test_device_run(&used, used.ticks);
            used.refusal = i == 3 ? SIGMOTE_ERR_BUSY : SIGMOTE_OK;
            (void)test_device_run(&used, used.ticks + 10000);
        }
    }
    used.boot_ns = 1;
    used.clock.unix_ns = test_unix_ns;
    CHECK_OK(sigmote_outbox_date(&used.outbox, &used.clock));
    CHECK_OK(sigmote_outbox_note_write(&used.outbox, SIGMOTE_NOTE_TLS, image, 20));
    CHECK(used.outbox.state.set_aside == 1 && used.outbox.state.flight_count == 1);
    memcpy(image, used.ram.cells, sizeof image);
}

static void repair_checksum(uint8_t *sector, uint32_t offset) {
    if (offset < SIGMOTE_SECTOR_HEADER_SIZE) {
        store_le32(sector + HEADER_CRC, sigmote_crc32(0, sector, HEADER_CRC));
        return;
    }
    for (uint32_t at = SIGMOTE_SECTOR_HEADER_SIZE; at + 8 <= SECTOR;) {
        uint32_t size = 4 + (load_le32(sector + at) >> 8);
        uint32_t end = at + (size + 4 + 3) / 4 * 4;
        if (end > offset && end <= SECTOR) {
            uint8_t salt[8];
            memcpy(salt, sector + 20, 4);
            store_le32(salt + 4, at);
            store_le32(sector + at + size,
                       sigmote_crc32(sigmote_crc32(0, salt, 8), sector + at, size));
            return;
        }
        at = end;
    }
}

static void read_all(sigmote_queue queue) {
    sigmote_cursor cursor = {0};
    sigmote_entry entry;
    while (sigmote_outbox_read(&device.outbox, &cursor, &entry, queue) == SIGMOTE_OK) {
        sigmote_value values[SIGMOTE_MAX_CHANNELS];
        uint8_t attachment[SIGMOTE_MAX_ATTACHMENT];
        sigmote_row row;
        (void)sigmote_entry_decode(&row, values, attachment, &entry);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (used.ram.cells == NULL) {
        use();
    }
    test_device_init(&device, SECTOR, SECTORS);
    device.head = used.head;
    memcpy(device.ram.cells, image, sizeof image);
    for (size_t i = 0; i + EDIT_SIZE <= min_size(size, 256); i += EDIT_SIZE) {
        uint8_t *sector = device.ram.cells + data[i] % SECTORS * SECTOR;
        uint32_t offset = (uint32_t)(data[i + 1] << 8 | data[i + 2]) % SECTOR;
        sector[offset] = data[i + 3];
        if (data[i] < 224) {
            repair_checksum(sector, offset);
        }
    }
    if (test_device_boot(&device) == SIGMOTE_OK) {
        allow_text(&device);
        read_all(SIGMOTE_QUEUE_PENDING);
        read_all(SIGMOTE_QUEUE_ASIDE);
        (void)sigmote_outbox_requeue(&device.outbox);
        (void)test_device_append(&device, 1);
        for (int polls = 0; polls < 24; polls++) {
            uint64_t wake;
            (void)sigmote_client_poll(&device.client, &wake);
            device.ticks += 1000;
        }
    }
    ram_flash_free(&device.ram);
    return 0;
}
