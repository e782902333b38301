/* Comes before ssl_tls12_client.c of Mbed TLS 3.6.6, which offers RSA-PSS and then refuses a
 * TLS 1.2 server that takes the offer, as most with an RSA key do (Mbed-TLS/mbedtls pull request
 * 10674). Its check that the server chose an algorithm on offer still applies. */
#include <ssl_misc.h>

#define mbedtls_ssl_sig_alg_is_supported(ssl, algorithm)        \
    (((algorithm) >= MBEDTLS_TLS1_3_SIG_RSA_PSS_RSAE_SHA256 &&  \
      (algorithm) <= MBEDTLS_TLS1_3_SIG_RSA_PSS_RSAE_SHA512) || \
     mbedtls_ssl_sig_alg_is_supported(ssl, algorithm))
