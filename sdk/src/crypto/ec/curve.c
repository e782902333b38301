#include "crypto/ec/curve.h"

const sigmote_curve *sigmote_curve_on(const sigmote_curve *curve, sigmote_cpu cpu) {
    return curve->on(cpu);
}

const char *sigmote_curve_backend(const sigmote_curve *curve) {
    return curve->backend;
}

sigmote_curve_id sigmote_curve_id_of(const sigmote_curve *curve) {
    return curve->constants->id;
}
