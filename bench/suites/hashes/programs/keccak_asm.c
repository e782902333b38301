#include "timer.h"

void keccak_asm_256(uint8_t *out, const uint8_t *data, size_t size); /* In keccak_asm.rs */

const operation operations[] = {{"keccak256", keccak_asm_256, 1}, {0}};
