/* A key in flash, through power cuts and damage. */
#include "support/cut_flash.h"
#include "support/seeded_entropy.h"
#include <sigmote/flash.h>

static cut_flash cells;
static uint64_t seed = 1;

static sigmote_status boot(sigmote_software_key *key, const sigmote_curve *curve) {
    sigmote_entropy entropy = {&seed, read_seeded};
    return sigmote_flash_key_open(key, curve, &cells.ram.flash, &entropy);
}

static void a_key_that_was_given_out_stays(uint32_t cut_at, tear how) {
    sigmote_software_key first, second, third, derived;
    ram_flash_free(&cells.ram);
    cut_flash_init(&cells, 2048, 1, 32);
    cells.cut_at = cut_at;
    cells.how = how;
    bool given = boot(&first, sigmote_secp256k1()) == SIGMOTE_OK;
    cells.cut_at = 0;
    CHECK_OK(boot(&second, sigmote_secp256k1()));
    CHECK(!given || memcmp(first.secret, second.secret, 32) == 0);
    uint32_t changes = cells.changes;
    CHECK_OK(boot(&third, sigmote_secp256k1()));
    CHECK(cells.changes == changes); /* A public key that was derived would be stored. */
    CHECK_OK(sigmote_software_key_init(&derived, sigmote_secp256k1(), second.secret));
    CHECK_BYTES(third.key.public_key, derived.key.public_key, 65);
}

static void damage_never_gives_another_key(void) {
    sigmote_software_key key, again;
    CHECK_OK(boot(&key, sigmote_secp256k1()));
    CHECK_STATUS(boot(&again, sigmote_p256()), SIGMOTE_ERR_KEY);
    for (size_t at = 0; at < 192; at += 5) {
        cells.ram.cells[at] ^= 4;
        CHECK_STATUS(boot(&again, sigmote_secp256k1()),
                     at < 64 ? SIGMOTE_ERR_CHECKSUM : SIGMOTE_OK);
        CHECK(at < 64 || memcmp(key.key.public_key, again.key.public_key, 65) == 0);
        cells.ram.cells[at] ^= 4;
    }
}

int main(void) {
    for (uint32_t cut_at = 1; cut_at <= 5; cut_at++) {
        for (tear how = 0; how < TEAR_COUNT; how++) {
            a_key_that_was_given_out_stays(cut_at, how);
        }
    }
    damage_never_gives_another_key();
    ram_flash_free(&cells.ram);
}
