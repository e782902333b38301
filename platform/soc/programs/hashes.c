/* Hashes 4 KiB with SHA-256, and again with Keccak-256. */
#include <sigmote/board.h>
#include <sigmote/keccak.h>
#include <sigmote/sha2.h>

void board_run_job(void) {
    static uint8_t data[4096];
    board_begin();
    sigmote_sha256(data, data, sizeof data);
    sigmote_keccak256(data, data, sizeof data);
    board_end(0);
    board_output(data, 32);
}
