/* Usage: hash_secrets CPU_BITS. Hashes bytes that Valgrind takes as undefined with every algorithm,
 * and prints each name once the secret is seen to have reached its digest. */
#include "support/check.h"
#include <sigmote/hash.h>
#include <valgrind/memcheck.h>

int main(int count, char **words) {
    CHECK(count == 2);
    uint8_t secret[400] = {0};
    VALGRIND_MAKE_MEM_UNDEFINED(secret, sizeof secret);
    for (size_t i = 0; sigmote_hash_at(i) != NULL; i++) {
        sigmote_hash hash;
        uint8_t digest[SIGMOTE_HASH_MAX_DIGEST], undefined = 0;
        sigmote_hash_init(&hash, sigmote_hash_at(i), (sigmote_cpu)strtoul(words[1], NULL, 0));
        sigmote_hash_update(&hash, secret, 3);
        sigmote_hash_update(&hash, secret + 3, sizeof secret - 3);
        sigmote_hash_final(&hash, digest);
        CHECK(VALGRIND_GET_VBITS(digest, &undefined, 1) == 1 && undefined != 0);
        puts(hash.algorithm->name);
    }
    return 0;
}
