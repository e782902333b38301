/* The enrolment record: one line with which a device shows its public key and that it holds the
 * secret. `sigmote device add` takes it. See docs/reference/formats/enrolment.md. */
#ifndef SIGMOTE_ENROL_H
#define SIGMOTE_ENROL_H

#include <sigmote/key.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_ENROL_SIZE 320

/* Writes the record, with a terminator and no line end. `device` is the 16-byte id to ask for, or
 * NULL to leave that to the operator. After SIGMOTE_PENDING, leave `out` alone and call again. */
SIGMOTE_MUST_USE
sigmote_status sigmote_enrol(sigmote_key *key, char out[SIGMOTE_ENROL_SIZE], const uint8_t *device);

#ifdef __cplusplus
}
#endif
#endif
