/* Usage: hasher ALGORITHM. Answers each line `hash HEX` with `ok DIGEST`, as driver.c would. */
#include "support/check.h"
#include <sigmote/hash.h>
#include <sigmote/hex.h>

int main(int count, char **words) {
    static char line[1 << 16], hex[2 * 64];
    static uint8_t message[sizeof line / 2], digest[64];
    CHECK(count > 1);
    const sigmote_hash_algorithm *algorithm = sigmote_hash_find(words[1]);
    CHECK(algorithm != NULL && algorithm->digest_size <= sizeof digest);
    while (fgets(line, sizeof line, stdin) != NULL) {
        const char *text = line + strlen("hash ");
        size_t size = strcspn(text, "-\n") / 2;
        CHECK_OK(sigmote_hex_decode(message, size, text, 2 * size));
        sigmote_hash_digest(algorithm, digest, message, size);
        sigmote_hex_encode(hex, digest, algorithm->digest_size);
        printf("ok %.*s\n", 2 * algorithm->digest_size, hex);
    }
}
