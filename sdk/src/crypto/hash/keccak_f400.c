#include "crypto/hash/keccak.h"

#define LANE uint16_t
#define LANE_BITS 16
#include "crypto/hash/keccak_round.h"

void sigmote_keccak_f400(uint8_t *bytes) {
    uint16_t lanes[2][25];
    for (size_t i = 0; i < 25; i++) {
        lanes[0][i] = (uint16_t)(bytes[2 * i] | bytes[2 * i + 1] << 8);
    }
    for (size_t round = 0; round < 20; round++) {
        keccak_round(lanes[~round & 1], lanes[round & 1], sigmote_keccak_constants[round]);
    }
    for (size_t i = 0; i < 25; i++) {
        bytes[2 * i] = (uint8_t)lanes[0][i];
        bytes[2 * i + 1] = (uint8_t)(lanes[0][i] >> 8);
    }
    sigmote_wipe(lanes, sizeof lanes);
}
