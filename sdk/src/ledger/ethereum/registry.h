/* The calls that a device makes to contracts/Registry.sol, and what comes back. */
#ifndef SIGMOTE_LEDGER_ETHEREUM_REGISTRY_H
#define SIGMOTE_LEDGER_ETHEREUM_REGISTRY_H

#include <sigmote/link.h>

enum { REGISTRY_STANDING_CALL_SIZE = 68, REGISTRY_STANDING_SIZE = 128 };

/* The call data of `submit(batch)`. It reads through `batch`, which must outlive it. */
sigmote_source sigmote_registry_submit(const sigmote_source *batch);

/* Enough for a stream's first batch under the dearest rules known, Amsterdam's. Gas that is not
 * used is not paid for. */
uint64_t sigmote_registry_gas(size_t batch_size);

void sigmote_registry_standing_call(uint8_t out[REGISTRY_STANDING_CALL_SIZE],
                                    const uint8_t address[20],
                                    const uint8_t stream[SIGMOTE_STREAM_ID_SIZE]);

/* SIGMOTE_ERR_NO_CONTRACT if `result` is not what a registry returns. */
sigmote_status sigmote_registry_standing(sigmote_status *standing, sigmote_head *head,
                                         const uint8_t *result, size_t size);

/* What the data of a reverted `submit` means to the client. */
sigmote_status sigmote_registry_refusal(const uint8_t *data, size_t size);

#endif
