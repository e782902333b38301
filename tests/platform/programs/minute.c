/* Signs once, and with an argument then sleeps until that many seconds have passed. It knows
 * nothing of the design's period, and needs a clock of 125 MHz, at which the timer counts true
 * time. */
#include <sigmote/board.h>
#include <sigmote/ecdsa.h>
#include <stdlib.h>

#define TICKS_PER_SECOND 10000000

extern volatile uint32_t timer_now[2], timer_alarm[2];

int main(int argc, char **argv) {
    uint32_t start = timer_now[0];
    sigmote_software_key key;
    sigmote_signature signature;
    if (sigmote_software_key_init_sign_only(&key, sigmote_secp256k1(), payload) != SIGMOTE_OK ||
        sigmote_sign_digest(&key.key, &signature, payload) != SIGMOTE_OK) {
        return 1;
    }
    if (argc > 1) {
        timer_alarm[1] = 0;
        timer_alarm[0] = start + (uint32_t)strtoul(argv[1], NULL, 10) * TICKS_PER_SECOND;
        __asm__ volatile(".option arch, +zicsr\ncsrs mie, %0\nwfi" : : "r"(1 << 7));
    }
    return 0;
}
