/* A QEMU plugin that puts the SystemC process on the guest's bus: registers, interrupts and DMA,
 * under QEMU's counted clock. src/sigmote/platform/simulator.py starts it. */
#include "link.h"
#include "profile.h"
#include "qemu.h"
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define BLOCKS_PER_TURN 2000

int qemu_plugin_version = 1;

static struct {
    int socket, shift, slots, first_irq, cores;
    uint64_t base;
    int64_t instruction_fs;
    const char *controller;
    bool profiling;
} given;

static struct link_shared *shared;
static QEMUTimer timer;
static qemu_irq lines[SIGMOTE_SLOTS];
static uint32_t levels;
static int64_t next_event_ps; /* 0: the models settle at the first access. */
static int64_t armed_ps = LINK_NEVER;
static int64_t stall_wanted_ps, stalled_ns;

static _Noreturn void fail(const char *why) {
    fprintf(stderr, "bridge: %s\n", why);
    _exit(1);
}

/* QEMU counts 2^shift ns for an instruction; the design has its own clock and CPI. */
static int64_t design_ps(int64_t qemu_ns) {
    return (int64_t)((__int128)qemu_ns * given.instruction_fs / (INT64_C(1000) << given.shift));
}

static int64_t qemu_ns_reaching(int64_t ps) {
    __int128 scaled = (__int128)ps * (INT64_C(1000) << given.shift);
    return (int64_t)((scaled + given.instruction_fs - 1) / given.instruction_fs);
}

static int64_t now_ps(void) {
    return design_ps(qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL));
}

/* The models end the simulation by closing their side. */
static void transfer(bool sending, void *data, size_t size) {
    for (char *at = data; size > 0;) {
        ssize_t moved = sending ? send(given.socket, at, size, MSG_NOSIGNAL)
                                : recv(given.socket, at, size, MSG_WAITALL);
        if (moved > 0) {
            at += moved;
            size -= (size_t)moved;
        } else if (moved == 0 || errno != EINTR) {
            _exit(0);
        }
    }
}

/* Moves the clock on without an instruction, so that the guest's timers see the wait too. */
static void stall(int64_t ps) {
    stall_wanted_ps += ps;
    int64_t ns = qemu_ns_reaching(stall_wanted_ps) - stalled_ns;
    if (ns == 0) {
        return;
    }
    stalled_ns += ns;
    __atomic_fetch_add(&timers_state.qemu_icount_bias, ns, __ATOMIC_SEQ_CST);
    /* The CPU's budget of instructions up to the next timer is now too large. Left so, that timer
     * would be late by an amount that depends on the host. */
    qemu_clock_notify(QEMU_CLOCK_VIRTUAL);
    if (given.profiling) {
        profile_stall(ps);
    }
}

static void serve_dma(const struct link_message *request) {
    bool writing = request->kind == LINK_DMA_WRITE;
    void *data = malloc(request->value);
    if (data == NULL) {
        fail("no memory for DMA");
    }
    if (writing) {
        transfer(false, data, request->value);
    }
    cpu_physical_memory_rw(request->address, data, request->value, writing);
    if (!writing) {
        transfer(true, data, request->value);
    }
    free(data);
}

/* Only changes are passed on: the PLIC takes every call for a new request. */
static void drive_lines(const struct link_message *answer) {
    for (int slot = 1; slot < given.slots; slot++) {
        uint32_t bit = 1U << slot;
        if ((levels & bit) && (~answer->levels | answer->rises) & bit) {
            qemu_set_irq(lines[slot], 0);
        }
        if ((answer->levels & bit) && (~levels | answer->rises) & bit) {
            qemu_set_irq(lines[slot], 1);
        }
    }
    levels = answer->levels;
}

static uint32_t exchange(enum link_kind kind, uint64_t address, uint32_t value) {
    struct link_message message = {
        .kind = kind, .value = value, .address = address, .time_ps = now_ps()};
    int64_t instructions = icount_get_raw();
    if (timers_state.qemu_icount != instructions || timers_state.icount_time_shift != given.shift) {
        fail("this QEMU keeps time differently from 7.2");
    }
    shared->instructions = (uint64_t)instructions;
    shared->stall_ps = design_ps(stalled_ns);
    if (given.profiling) {
        profile_slept(design_ps(timers_state.qemu_icount_bias - stalled_ns));
    }

    transfer(true, &message, sizeof message);
    for (transfer(false, &message, sizeof message); message.kind != LINK_DONE;
         transfer(false, &message, sizeof message)) {
        serve_dma(&message);
    }

    if (given.profiling) {
        profile_select(shared->point);
    }
    stall(message.stall_ps);
    /* Lines first: setting a timer while the CPU sleeps skips time at once. */
    drive_lines(&message);
    next_event_ps = message.time_ps;
    if (next_event_ps != armed_ps) {
        armed_ps = next_event_ps;
        if (armed_ps == LINK_NEVER) {
            timer_del(&timer);
        } else {
            timer_mod(&timer, qemu_ns_reaching(armed_ps));
        }
    }
    return message.value;
}

static void event_due(void *unused) {
    (void)unused;
    armed_ps = LINK_NEVER;
    exchange(LINK_ADVANCE, 0, 0);
}

/* Charges one access to the bus. Returns its bytes if they can be reached without a message. */
static uint8_t *begin_access(hwaddr address, unsigned size, enum link_access access) {
    struct link_slot *slot = &shared->slots[address / SIGMOTE_SLOT_BYTES];
    size_t offset = address % SIGMOTE_SLOT_BYTES;
    if (slot != shared->slots) {
        shared->register_bytes += size;
        stall(access == LINK_SHARED_READ ? slot->read_ps : slot->write_ps);
    }
    if (!(slot->access[offset / 4] & access)) {
        return NULL;
    }
    if (now_ps() >= next_event_ps) {
        exchange(LINK_ADVANCE, 0, 0);
    }
    return (uint8_t *)slot->words + offset;
}

static uint64_t bus_read(void *unused, hwaddr address, unsigned size) {
    (void)unused;
    uint32_t value = 0;
    const uint8_t *direct = begin_access(address, size, LINK_SHARED_READ);
    if (direct == NULL) {
        return exchange(LINK_READ, address & ~(hwaddr)3, 0) >> address % 4 * 8;
    }
    memcpy(&value, direct, size);
    return value;
}

static void bus_write(void *unused, hwaddr address, uint64_t value, unsigned size) {
    (void)unused;
    uint8_t *direct = begin_access(address, size, LINK_SHARED_WRITE);
    if (direct == NULL) {
        exchange(LINK_WRITE, address & ~(hwaddr)3, (uint32_t)value << address % 4 * 8);
    } else {
        memcpy(direct, &value, size);
    }
}

static void machine_ready(Notifier *notifier, void *unused) {
    (void)notifier, (void)unused;
    /* A 32-bit bus: QEMU splits a wider access in two. */
    static const MemoryRegionOps bus = {.read = bus_read,
                                        .write = bus_write,
                                        .valid = {.min_access_size = 1, .max_access_size = 8},
                                        .impl = {.min_access_size = 1, .max_access_size = 4}};
    Object *controller = object_resolve_path_type("", given.controller, NULL);
    MemoryRegion *region = calloc(1, object_type_get_instance_size("memory-region"));
    if (controller == NULL || region == NULL) {
        fail("this machine lacks the expected interrupt controller");
    }
    for (int slot = 1; slot < given.slots; slot++) {
        lines[slot] = qdev_get_gpio_in((DeviceState *)controller, given.first_irq + slot);
    }
    memory_region_init_io(region, NULL, &bus, NULL, "sigmote",
                          (uint64_t)given.slots * SIGMOTE_SLOT_BYTES);
    memory_region_add_subregion_overlap(get_system_memory(), given.base, region, 1);
    timer_init_full(&timer, NULL, QEMU_CLOCK_VIRTUAL, 1, 0, event_due, NULL);
}

/* QEMU 7.2 lets the first core spend all the instructions up to each timer, so a second one starves
 * whenever the first waits for it. Make them take turns. */
static void take_turns(unsigned core, void *unused) {
    (void)unused;
    static unsigned blocks;
    if (++blocks % BLOCKS_PER_TURN == 0) {
        cpu_exit(qemu_get_cpu((int)core));
    }
}

static void translating(qemu_plugin_id_t id, struct qemu_plugin_tb *block) {
    (void)id;
    if (given.cores > 1) {
        qemu_plugin_register_vcpu_tb_exec_cb(block, take_turns, QEMU_PLUGIN_CB_NO_REGS, NULL);
    }
    if (given.profiling) {
        profile_watch(block);
    }
}

static const char *option(int argc, char **argv, const char *name) {
    size_t length = strlen(name);
    for (int i = 0; i < argc; i++) {
        if (strncmp(argv[i], name, length) == 0 && argv[i][length] == '=') {
            return argv[i] + length + 1;
        }
    }
    fail("an option is missing; start it with `sigmote platform run`");
}

static int64_t number(int argc, char **argv, const char *name) {
    return strtoll(option(argc, argv, name), NULL, 0);
}

int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc, char **argv) {
    (void)info;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    given.socket = (int)number(argc, argv, "link");
    given.shift = (int)number(argc, argv, "shift");
    given.slots = (int)number(argc, argv, "slots");
    given.first_irq = (int)number(argc, argv, "irq");
    given.cores = (int)number(argc, argv, "cores");
    given.base = (uint64_t)number(argc, argv, "base");
    given.instruction_fs = number(argc, argv, "instruction_fs");
    given.controller = strdup(option(argc, argv, "controller"));
    given.profiling = number(argc, argv, "profile") != 0;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED,
                  (int)number(argc, argv, "shared"), 0);
    if (shared == MAP_FAILED) {
        fail("cannot map the shared memory");
    }
    char ready;
    transfer(false, &ready, 1); /* The models have filled in their slots. */
    if (given.profiling && !profile_start(given.instruction_fs)) {
        fail("cannot open the profile's files");
    }
    if (given.profiling || given.cores > 1) {
        qemu_plugin_register_vcpu_tb_trans_cb(id, translating);
    }
    static Notifier when_ready = {.notify = machine_ready};
    qemu_add_machine_init_done_notifier(&when_ready);
    return 0;
}
