/* Eight signatures a call. Keys are turned into its numbers before the clock starts. */
#if __has_include(<crypto_mb/ec_nistp256.h>)
#define BN_OPENSSL_DISABLE
#include "timer.h"
#include <crypto_mb/ec_nistp256.h>

enum { MOST = 1024, LANES = 8 };

static int64u coordinates[MOST][2][4];

void prepare(const sigmote_verify_item *items, size_t count, char **settings) {
    (void)settings;
    require(count <= MOST && count % LANES == 0);
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < 64; at++) {
            int64u *word = &coordinates[i][at / 32][3 - at / 8 % 4];
            *word = *word << 8 | items[i].public_key[1 + at];
        }
    }
}

void verify(uint8_t *verdicts, const sigmote_verify_item *items, size_t count, char **settings) {
    (void)settings;
    for (size_t first = 0; first < count; first += LANES) {
        const int8u *r[LANES], *s[LANES], *digests[LANES];
        const int64u *x[LANES], *y[LANES];
        for (size_t i = 0; i < LANES; i++) {
            r[i] = items[first + i].signature;
            s[i] = items[first + i].signature + 32;
            digests[i] = items[first + i].digest;
            x[i] = coordinates[first + i][0];
            y[i] = coordinates[first + i][1];
        }
        mbx_status status = mbx_nistp256_ecdsa_verify_mb8(r, s, digests, x, y, NULL, NULL);
        for (int i = 0; i < LANES; i++) {
            verdicts[first + i] = MBX_GET_STS(status, i) == MBX_STATUS_OK;
        }
    }
}
#endif
