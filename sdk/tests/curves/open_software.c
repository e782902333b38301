#include "driver.h"

void start_provider(void) {
}

sigmote_status open_key(sigmote_key **out, const sigmote_curve *curve, sigmote_cpu cpu,
                        const uint8_t secret[32]) {
    static sigmote_software_key key;
    sigmote_status status = sigmote_software_key_init(&key, curve, secret);
    key.cpu = cpu;
    *out = &key.key;
    return status;
}
