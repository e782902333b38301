#include "firmware.h"
#include <string.h>

#define UNUSED_STACK 0xa5

/* From sections.ld. A size is the address of its symbol. */
extern uint8_t data_start[], data_image[], data_size[], bss_start[], bss_size[];
extern uint8_t stack_limit[], stack_top[];

static size_t stack_size(void) {
    return (uintptr_t)stack_top - (uintptr_t)stack_limit;
}

void start(void) {
    const size_t in_use = 64; /* By this function and memset. */
    memset(stack_limit, UNUSED_STACK, stack_size() - in_use);
    memcpy(data_start, data_image, (uintptr_t)data_size);
    memset(bss_start, 0, (uintptr_t)bss_size);
    main();
    fault();
}

size_t stack_used(void) {
    size_t unused = 0;
    while (unused < stack_size() && stack_limit[unused] == UNUSED_STACK) {
        unused++;
    }
    return stack_size() - unused;
}
