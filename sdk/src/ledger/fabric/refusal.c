/* Fabric tells most refusals apart only by their words. */
#include "base/bytes.h"
#include <sigmote/fabric.h>

static const struct {
    const char *part;
    sigmote_status status;
} refusals[] = {{"incorrect timestamp", SIGMOTE_ERR_CLOCK},
                {"identity expired", SIGMOTE_ERR_CERT_EXPIRED},
                {"access denied", SIGMOTE_ERR_NOT_PERMITTED},
                {"permission denied", SIGMOTE_ERR_NOT_PERMITTED},
                {"Failed evaluating policy", SIGMOTE_ERR_NOT_PERMITTED},
                {"received message larger than max", SIGMOTE_ERR_OVERSIZED},
                {"exceeds maximum allowed", SIGMOTE_ERR_OVERSIZED},
                {"has been successfully defined on channel", SIGMOTE_ERR_NO_CONTRACT},
                {"channel '", SIGMOTE_ERR_NO_CONTRACT},
                {"channel does not exist", SIGMOTE_ERR_NO_CONTRACT},
                {"error in simulation", SIGMOTE_ERR_BUSY},
                {"too many requests", SIGMOTE_ERR_BUSY},
                {"failed to collect enough", SIGMOTE_ERR_BUSY},
                {"do not match", SIGMOTE_ERR_BUSY},
                {"No metadata was found for chaincode", SIGMOTE_ERR_NO_CONTRACT},
                {"no combination of peers", SIGMOTE_ERR_REFUSED}};

bool sigmote_fabric_says(const char *message, const char *part) {
    size_t size = strlen(part);
    for (size_t left = strlen(message); left >= size; left--, message++) {
        if (memcmp(message, part, size) == 0) {
            return true;
        }
    }
    return false;
}

sigmote_status sigmote_fabric_classify(const char *message, sigmote_status otherwise) {
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        if (sigmote_fabric_says(message, refusals[i].part)) {
            return refusals[i].status;
        }
    }
    return otherwise;
}
