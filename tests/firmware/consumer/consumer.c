/* Prints the enrolment record of a new key. */
#include <sigmote.h>
#include <sigmote/posix.h>
#include <stdio.h>

int main(void) {
    sigmote_entropy entropy = sigmote_posix_entropy();
    sigmote_software_key key;
    char record[SIGMOTE_ENROL_SIZE];
    return sigmote_software_key_generate(&key, sigmote_secp256k1(), &entropy) != SIGMOTE_OK ||
           sigmote_enrol(&key.key, record, NULL) != SIGMOTE_OK || puts(record) < 0;
}
