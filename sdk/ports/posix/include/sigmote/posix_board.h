/* A Linux computer as a device's board: its key and its outbox are files, and it waits asleep. */
#ifndef SIGMOTE_POSIX_BOARD_H
#define SIGMOTE_POSIX_BOARD_H

#include <sigmote/device.h>
#include <sigmote/ecdsa.h>
#include <sigmote/posix.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It refers to itself, so it must stay where it is. */
typedef struct sigmote_posix_board {
    sigmote_software_key key;
    sigmote_posix_flash file;
    sigmote_clock clock;
    sigmote_entropy entropy;
    sigmote_posix_tcp tcp;
    sigmote_endpoint node;
} sigmote_posix_board;

/* Fills in the key, flash, clock, entropy and node of `config`. The URL is an http:// one, and is
 * kept by reference. Each file is made, for its owner alone, if it is missing: the key's has a
 * secp256k1 secret in hex, and the outbox's grows up to 1 MB. SIGMOTE_ERR_ENDPOINT for a bad URL,
 * SIGMOTE_ERR_KEY for a key file with anything else, or as `sigmote_posix_flash_open`. */
SIGMOTE_MUST_USE
sigmote_status sigmote_posix_board_open(sigmote_posix_board *board, sigmote_device_config *config,
                                        const char *url, const char *key_path,
                                        const char *outbox_path);

/* Polls the client, asleep in between, until every row is committed or only an operator can help.
 * After `timeout_ms` the answer is the last failure, or SIGMOTE_ERR_TIMEOUT. The rows stay in the
 * outbox for the next call. */
SIGMOTE_MUST_USE
sigmote_status sigmote_posix_board_deliver(sigmote_posix_board *board, sigmote_client *client,
                                           uint32_t timeout_ms);

/* Closes the outbox's file and the connection, and wipes the key. Safe after a failed open. */
void sigmote_posix_board_close(sigmote_posix_board *board);

#ifdef __cplusplus
}
#endif
#endif
