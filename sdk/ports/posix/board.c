#include "base/bytes.h"
#include <ctype.h>
#include <sigmote/hex.h>
#include <sigmote/posix_board.h>
#include <unistd.h>

enum { SECTOR_SIZE = 4096, SECTORS = 256, DIGITS = 64, KEY_TEXT_MAX = 128 };

static sigmote_status write_key(sigmote_posix_board *board, int fd, char text[DIGITS]) {
    TRY(sigmote_software_key_generate(&board->key, sigmote_secp256k1(), &board->entropy));
    sigmote_hex_encode(text, board->key.secret, sizeof board->key.secret);
    return write(fd, text, DIGITS) == DIGITS && fsync(fd) == 0 ? SIGMOTE_OK : SIGMOTE_ERR_FLASH;
}

static sigmote_status read_key(sigmote_posix_board *board, int fd, char text[KEY_TEXT_MAX]) {
    ssize_t length = read(fd, text, KEY_TEXT_MAX);
    while (length > 0 && isspace((unsigned char)text[length - 1])) {
        length--;
    }
    uint8_t secret[32];
    sigmote_status status = SIGMOTE_ERR_KEY;
    if (length > 0 &&
        sigmote_hex_decode(secret, sizeof secret, text, (size_t)length) == SIGMOTE_OK) {
        status = sigmote_software_key_init(&board->key, sigmote_secp256k1(), secret);
    }
    sigmote_wipe(secret, sizeof secret);
    return status;
}

/* The file is opened as a flash is, which makes it private, locks it and syncs its folder. One that
 * a power cut left empty never gave out its key. */
static sigmote_status open_key(sigmote_posix_board *board, const char *path) {
    sigmote_posix_flash file;
    sigmote_posix_flash_options options = {
        .sector_size = KEY_TEXT_MAX, .sector_count = 1, .unit_size = 1, .read_only = true};
    sigmote_status status = sigmote_posix_flash_open(&file, path, &options);
    if (status == SIGMOTE_ERR_FLASH || (status == SIGMOTE_OK && file.file_size == 0)) {
        sigmote_posix_flash_close(&file);
        options.read_only = false;
        status = sigmote_posix_flash_open(&file, path, &options);
    }
    if (status == SIGMOTE_OK) {
        char text[KEY_TEXT_MAX];
        status =
            file.file_size == 0 ? write_key(board, file.fd, text) : read_key(board, file.fd, text);
        sigmote_wipe(text, sizeof text);
    }
    sigmote_posix_flash_close(&file);
    return status == SIGMOTE_ERR_RANGE ? SIGMOTE_ERR_KEY : status;
}

sigmote_status sigmote_posix_board_open(sigmote_posix_board *board, sigmote_device_config *config,
                                        const char *url, const char *key_path,
                                        const char *outbox_path) {
    *board = (sigmote_posix_board){
        .file.fd = -1, .clock = sigmote_posix_clock(), .entropy = sigmote_posix_entropy()};
    if (url == NULL || sigmote_posix_endpoint(&board->tcp, &board->node, url) != SIGMOTE_OK) {
        return SIGMOTE_ERR_ENDPOINT;
    }
    if (key_path == NULL || outbox_path == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    TRY(open_key(board, key_path));
    sigmote_posix_flash_options geometry = {
        .sector_size = SECTOR_SIZE, .sector_count = SECTORS, .unit_size = 4};
    TRY(sigmote_posix_flash_open(&board->file, outbox_path, &geometry));
    config->key = &board->key.key;
    config->flash = &board->file.flash;
    config->clock = &board->clock;
    config->entropy = &board->entropy;
    config->node = &board->node;
    return SIGMOTE_OK;
}

sigmote_status sigmote_posix_board_deliver(sigmote_posix_board *board, sigmote_client *client,
                                           uint32_t timeout_ms) {
    sigmote_posix_tcp *streams[] = {&board->tcp};
    const sigmote_clock *clock = &board->clock;
    uint64_t deadline = clock->ticks_ms(clock->context) + timeout_ms;
    sigmote_client_flush(client);
    for (;;) {
        uint64_t wake_ms;
        sigmote_status status = sigmote_client_poll(client, &wake_ms);
        if (status == SIGMOTE_OK || sigmote_client_action(status) == SIGMOTE_ACTION_WAIT) {
            return status;
        }
        if (clock->ticks_ms(clock->context) >= deadline) {
            return client->problem != SIGMOTE_OK ? client->problem : SIGMOTE_ERR_TIMEOUT;
        }
        (void)sigmote_posix_wait(streams, 1, min_u64(wake_ms, deadline));
    }
}

void sigmote_posix_board_close(sigmote_posix_board *board) {
    if (board->node.stream.close != NULL) {
        board->node.stream.close(board->node.stream.context);
    }
    sigmote_posix_flash_close(&board->file);
    sigmote_wipe(&board->key, sizeof board->key);
}
