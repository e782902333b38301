#include "crypto/hash/keccak.h"

#define LANE uint8_t
#define LANE_BITS 8
#include "base/bytes.h"
#include "crypto/hash/keccak_round.h"

void sigmote_keccak_f200(uint8_t *bytes) {
    uint8_t before[25];
    for (size_t round = 0; round < 18; round++) {
        memcpy(before, bytes, sizeof before);
        keccak_round(bytes, before, sigmote_keccak_constants[round]);
    }
    sigmote_wipe(before, sizeof before);
}
