/* Mbed TLS checks the chain and the name. The dates are checked here, by the port's clock. */
#include "state.h"

static int64_t unix_seconds(const mbedtls_x509_time *time) {
    /* In years that start in March, a leap day comes last. */
    int32_t year = time->year - (time->mon <= 2);
    int32_t month = (time->mon + 9) % 12;
    int32_t days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
    const int32_t days_to_1970 = 719468;
    return (int64_t)(days + time->day - 1 - days_to_1970) * 86400 + time->hour * 3600 +
           time->min * 60 + time->sec;
}

int sigmote_tls_verify(void *context, mbedtls_x509_crt *certificate, int depth, uint32_t *faults) {
    (void)depth;
    tls_state *state = context;
    int64_t until = unix_seconds(&certificate->valid_to);
    /* A platform's Mbed TLS may have judged them by the system's. */
    *faults &= ~(uint32_t)(MBEDTLS_X509_BADCERT_EXPIRED | MBEDTLS_X509_BADCERT_FUTURE);
    if (state->now > until) {
        *faults |= MBEDTLS_X509_BADCERT_EXPIRED;
    }
    if (state->now < unix_seconds(&certificate->valid_from)) {
        *faults |= MBEDTLS_X509_BADCERT_FUTURE;
    }
    if (!state->saw_certificate) {
        /* The server has passed over the session, if there was one. */
        sigmote_tls_forget_session(state);
        state->valid_until = until;
    } else if (until < state->valid_until) {
        state->valid_until = until;
    }
    state->saw_certificate = true;
    state->faults |= *faults;
    return 0;
}

/* What an untrusted certificate says of names and dates means nothing, so trust comes first. */
sigmote_status sigmote_tls_fault_status(uint32_t faults) {
    if (faults & MBEDTLS_X509_BADCERT_NOT_TRUSTED) {
        return SIGMOTE_ERR_CERT_UNTRUSTED;
    }
    if (faults & MBEDTLS_X509_BADCERT_EXPIRED) {
        return SIGMOTE_ERR_CERT_EXPIRED;
    }
    if (faults & MBEDTLS_X509_BADCERT_FUTURE) {
        return SIGMOTE_ERR_CERT_NOT_YET_VALID;
    }
    return faults & MBEDTLS_X509_BADCERT_CN_MISMATCH ? SIGMOTE_ERR_CERT_HOST
                                                     : SIGMOTE_ERR_CERT_UNTRUSTED;
}
