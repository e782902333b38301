/* Stores a temperature and delivers it. It prints the line that `sigmote device add` takes. */
#include <sigmote.h>
#include <sigmote/posix_board.h>
#include <stdio.h>
#include <stdlib.h>

static void check(sigmote_status status, const char *what) {
    if (status != SIGMOTE_OK) {
        (void)fprintf(stderr, "%s: %s\n", what, sigmote_status_text(status));
        exit(status == SIGMOTE_ERR_ARGUMENT ? 2 : 1);
    }
}

int main(int argc, char **argv) {
    static sigmote_posix_board board;
    static sigmote_device device;
    char record[SIGMOTE_ENROL_SIZE];
    check(argc == 4 ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT, "first_reading URL CHAIN_ID CONTRACT");
    sigmote_device_config config = {.ledger = sigmote_ledger_ethereum(), .contract = argv[3]};
    config.chain_id = strtoull(argv[2], NULL, 10);
    config.channels = (const char *[]){"temperature"};
    config.channel_count = 1;
    check(sigmote_posix_board_open(&board, &config, argv[1], "first.key", "first.outbox"), "board");
    check(sigmote_enrol(config.key, record, NULL), "enrolment");
    puts(record);
    check(sigmote_device_start(&device, &config), "start");
    sigmote_value celsius = sigmote_value_from_double(21.5, 1);
    check(sigmote_outbox_append_now(&device.outbox, config.clock, &celsius), "store");
    check(sigmote_posix_board_deliver(&board, &device.client, 60000), "stored, not delivered");
}
