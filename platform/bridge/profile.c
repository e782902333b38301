/* Follows calls without decoding an instruction: entering a function that is on the stack is a
 * return to it, and entering any other is a call. That also covers tail calls and interrupts. */
#include "profile.h"
#include "link.h"
#include <stdio.h>
#include <stdlib.h>

#define MAX_FUNCTIONS (1 << 17)
#define INSTRUCTION_BITS 12

static struct range {
    uint64_t start, end;
} ranges[MAX_FUNCTIONS];

static struct function {
    int64_t own_ps, total_ps, entered_ps;
    bool on_stack;
} functions[MAX_FUNCTIONS + 2];

static uint32_t stack[MAX_FUNCTIONS + 2], depth, named;
static int64_t instruction_ps, clock_ps, slept_ps;
static int32_t point = LINK_NO_POINT;
static FILE *report;

#define UNNAMED named
#define ASLEEP (named + 1)

bool profile_start(int64_t instruction_fs) {
    FILE *file = fopen("functions.bin", "rb");
    if (file == NULL) {
        return false;
    }
    named = (uint32_t)fread(ranges, sizeof *ranges, MAX_FUNCTIONS, file);
    fclose(file);
    instruction_ps = (instruction_fs + 500) / 1000;
    report = fopen("profile.txt", "w");
    return report != NULL;
}

static void pop(void) {
    struct function *left = &functions[stack[--depth]];
    left->total_ps += clock_ps - left->entered_ps;
    left->on_stack = false;
}

static void enter(uint32_t index, bool at_start) {
    struct function *function = &functions[index];
    if (function->on_stack) {
        while (stack[depth - 1] != index) {
            pop();
        }
        return;
    }
    function->entered_ps = clock_ps;
    if (!at_start && depth == 1) { /* A return to a caller from before the point began. */
        pop();
        function->entered_ps = function->total_ps;
    }
    function->on_stack = true;
    stack[depth++] = index;
}

/* `packed` holds the function, whether the block starts it, and the block's instructions. */
static void executing(unsigned core, void *packed) {
    (void)core;
    if (point == LINK_NO_POINT) {
        return;
    }
    uintptr_t fields = (uintptr_t)packed;
    uint32_t index = (uint32_t)(fields >> (INSTRUCTION_BITS + 1));
    int64_t spent = (int64_t)(fields % (1 << INSTRUCTION_BITS)) * instruction_ps;
    enter(index, (fields >> INSTRUCTION_BITS) & 1);
    functions[index].own_ps += spent;
    clock_ps += spent;
}

static int compare(const void *address, const void *candidate) {
    const struct range *range = candidate;
    return (*(const uint64_t *)address >= range->end) - (*(const uint64_t *)address < range->start);
}

void profile_watch(struct qemu_plugin_tb *block) {
    uint64_t address = qemu_plugin_tb_vaddr(block);
    const struct range *range = bsearch(&address, ranges, named, sizeof *ranges, compare);
    uintptr_t index = range == NULL ? UNNAMED : (uintptr_t)(range - ranges);
    uintptr_t at_start = range == NULL || range->start == address;
    uintptr_t fields = (index << 1 | at_start) << INSTRUCTION_BITS | qemu_plugin_tb_n_insns(block);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): QEMU keeps one pointer for each block. */
    qemu_plugin_register_vcpu_tb_exec_cb(block, executing, QEMU_PLUGIN_CB_NO_REGS, (void *)fields);
}

void profile_select(int32_t next) {
    if (next == point) {
        return;
    }
    while (depth > 0) {
        pop();
    }
    for (uint32_t index = 0; index <= ASLEEP; index++) {
        if (functions[index].total_ps > 0) {
            fprintf(report, "%d %u %lld %lld\n", point, index, (long long)functions[index].own_ps,
                    (long long)functions[index].total_ps);
        }
        functions[index] = (struct function){0};
    }
    fflush(report);
    point = next;
    clock_ps = 0;
}

void profile_stall(int64_t ps) {
    if (depth > 0) {
        functions[stack[depth - 1]].own_ps += ps;
        clock_ps += ps;
    }
}

void profile_slept(int64_t total_ps) {
    if (point != LINK_NO_POINT) {
        functions[ASLEEP].own_ps += total_ps - slept_ps;
        functions[ASLEEP].total_ps += total_ps - slept_ps;
        clock_ps += total_ps - slept_ps;
    }
    slept_ps = total_ps;
}
