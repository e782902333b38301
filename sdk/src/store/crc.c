#include "base/bytes.h"
#include "base/config.h"
#include "store/record.h"

#define STEP(c) ((c) >> 1 ^ ((c) & 1 ? 0xedb88320U : 0))

#if SIGMOTE_HOSTED && SIGMOTE_FAST
/* Table k is for a byte that k more follow. The CRC is linear, so a table is made from what each of
 * a byte's eight bits gives. */
#define BITS1(x, a) (x), (x) ^ (a)
#define BITS2(x, a, b) BITS1(x, a), BITS1((x) ^ (b), a)
#define BITS4(x, a, b, c, d) \
    BITS2(x, a, b), BITS2((x) ^ (c), a, b), BITS2((x) ^ (d), a, b), BITS2((x) ^ (c) ^ (d), a, b)
#define BITS6(x, e, f, ...)                                                              \
    BITS4(x, __VA_ARGS__), BITS4((x) ^ (e), __VA_ARGS__), BITS4((x) ^ (f), __VA_ARGS__), \
        BITS4((x) ^ (e) ^ (f), __VA_ARGS__)
#define TABLE(a, b, c, d, e, f, g, h)                                                    \
    BITS6(0U, e, f, a, b, c, d), BITS6(g, e, f, a, b, c, d), BITS6(h, e, f, a, b, c, d), \
        BITS6((g) ^ (h), e, f, a, b, c, d)

static const uint32_t tables[8][256] = {
    {TABLE(0x77073096, 0xee0e612c, 0x076dc419, 0x0edb8832, 0x1db71064, 0x3b6e20c8, 0x76dc4190,
           0xedb88320)},
    {TABLE(0x191b3141, 0x32366282, 0x646cc504, 0xc8d98a08, 0x4ac21251, 0x958424a2, 0xf0794f05,
           0x3b83984b)},
    {TABLE(0x01c26a37, 0x0384d46e, 0x0709a8dc, 0x0e1351b8, 0x1c26a370, 0x384d46e0, 0x709a8dc0,
           0xe1351b80)},
    {TABLE(0xb8bc6765, 0xaa09c88b, 0x8f629757, 0xc5b428ef, 0x5019579f, 0xa032af3e, 0x9b14583d,
           0xed59b63b)},
    {TABLE(0x3d6029b0, 0x7ac05360, 0xf580a6c0, 0x30704bc1, 0x60e09782, 0xc1c12f04, 0x58f35849,
           0xb1e6b092)},
    {TABLE(0xcb5cd3a5, 0x4dc8a10b, 0x9b914216, 0xec53826d, 0x03d6029b, 0x07ac0536, 0x0f580a6c,
           0x1eb014d8)},
    {TABLE(0xa6770bb4, 0x979f1129, 0xf44f2413, 0x33ef4e67, 0x67de9cce, 0xcfbd399c, 0x440b7579,
           0x8816eaf2)},
    {TABLE(0xccaa009e, 0x4225077d, 0x844a0efa, 0xd3e51bb5, 0x7cbb312b, 0xf9766256, 0x299dc2ed,
           0x533b85da)},
};

uint32_t sigmote_crc32(uint32_t crc, const uint8_t *data, size_t size) {
    crc = ~crc;
    for (; size >= 8; data += 8, size -= 8) {
        uint32_t low = load_le32(data) ^ crc;
        crc = tables[7][low & 255] ^ tables[6][low >> 8 & 255] ^ tables[5][low >> 16 & 255] ^
              tables[4][low >> 24] ^ tables[3][data[4]] ^ tables[2][data[5]] ^ tables[1][data[6]] ^
              tables[0][data[7]];
    }
    for (size_t i = 0; i < size; i++) {
        crc = crc >> 8 ^ tables[0][(crc ^ data[i]) & 255];
    }
    return ~crc;
}
#else
uint32_t sigmote_crc32(uint32_t crc, const uint8_t *data, size_t size) {
#define NIBBLE(n) STEP(STEP(STEP(STEP(n))))
#define FOUR(n) NIBBLE(n), NIBBLE((n) + 1), NIBBLE((n) + 2), NIBBLE((n) + 3)
    static const uint32_t table[16] = {FOUR(0U), FOUR(4U), FOUR(8U), FOUR(12U)};
    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc ^= data[i];
        crc = crc >> 4 ^ table[crc & 15];
        crc = crc >> 4 ^ table[crc & 15];
    }
    return ~crc;
}
#endif

/* Data followed by its own CRC-32 always has this CRC-32. */
static const uint32_t residue = 0x2144df1c;

/* The CRC is linear, so a flipped bit changes it by what a lone one in that place would give. */
sigmote_status sigmote_crc32_locate(size_t *bit, uint32_t crc, size_t size) {
    *bit = SIZE_MAX;
    uint32_t change = 1;
    for (size_t at = 8 * size; crc != residue && at-- > 0;) {
        change = STEP(change);
        if (change == (crc ^ residue)) {
            *bit = at;
            return SIGMOTE_OK;
        }
    }
    return crc == residue ? SIGMOTE_OK : SIGMOTE_ERR_CORRUPT;
}
