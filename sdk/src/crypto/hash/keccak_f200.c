#include "crypto/hash/keccak.h"

#define LANE uint8_t
#define LANE_BITS 8
#include "crypto/hash/keccak_round.h"

void sigmote_keccak_f200(uint8_t *bytes) {
    uint8_t spare[25];
    uint8_t *states[2] = {bytes, spare};
    for (size_t round = 0; round < 18; round++) {
        keccak_round(states[~round & 1], states[round & 1], sigmote_keccak_constants[round]);
    }
    sigmote_wipe(spare, sizeof spare);
}
