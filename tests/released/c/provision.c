/* A unit's first boot: makes a key, keeps it, and prints the line that enrols it. A board would
 * keep the key in protected flash, and print on its serial port. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <sigmote/enrol.h>
#include <sigmote/ethereum.h>
#include <sigmote/posix.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    uint8_t id[16] = {0};
    if (argc != 3 || strlen(argv[1]) > sizeof id) {
        (void)fputs("usage: provision NAME KEY_FILE   (a name of at most 16 bytes)\n", stderr);
        return 2;
    }
    memcpy(id, argv[1], strlen(argv[1]));
    sigmote_entropy entropy = sigmote_posix_entropy();
    sigmote_software_key key;
    char record[SIGMOTE_ENROL_SIZE], digits[2 * sizeof key.secret];
    sigmote_status status = sigmote_software_key_generate(&key, sigmote_secp256k1(), &entropy);
    if (status == SIGMOTE_OK) {
        status = sigmote_enrol(&key.key, record, id);
    }
    if (status != SIGMOTE_OK) {
        (void)fprintf(stderr, "%s\n", sigmote_status_text(status));
        return 1;
    }
    sigmote_hex_encode(digits, key.secret, sizeof key.secret);
    int file = open(argv[2], O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (file < 0 || write(file, digits, sizeof digits) != sizeof digits || close(file) != 0) {
        perror(argv[2]);
        return 1;
    }
    puts(record);
}
