/* Takes the place of a back end's scan, for test_traces.py. It is as right, but gives its index
 * away.
 */
#include "crypto/ec/leaves.h"

void __real_sigmote_point_scan(affine *out, const affine *table, unsigned count, limb index);

void __wrap_sigmote_point_scan(affine *out, const affine *table, unsigned count, limb index) {
#ifdef LEAK_ADDRESS
    (void)*(const volatile limb *)table[index].x.v;
#else
    for (limb i = 0; i < index; i++) {
        __asm__ volatile("");
    }
#endif
    __real_sigmote_point_scan(out, table, count, index);
}
