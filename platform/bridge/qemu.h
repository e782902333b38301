/* What the bridge uses of QEMU 7.2. Debian's binaries export these, but they are no stable
 * interface: tests/platform/test_bridge.py checks every line against QEMU's own headers. */
#ifndef PLATFORM_QEMU_H
#define PLATFORM_QEMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t hwaddr;
typedef struct CPUState CPUState;
typedef struct DeviceState DeviceState;
typedef struct IRQState *qemu_irq;
typedef struct MemoryRegion MemoryRegion;
typedef struct Object Object;
typedef struct QEMUTimerListGroup QEMUTimerListGroup;
typedef void QEMUTimerCB(void *opaque);
typedef enum { QEMU_CLOCK_VIRTUAL = 1 } QEMUClockType;

typedef struct QEMUTimer {
    uint64_t unused[6];
} QEMUTimer;

typedef struct Notifier Notifier;
struct Notifier {
    void (*notify)(Notifier *notifier, void *data);
    void *unused[2];
};

typedef struct MemoryRegionOps {
    uint64_t (*read)(void *opaque, hwaddr addr, unsigned size);
    void (*write)(void *opaque, hwaddr addr, uint64_t data, unsigned size);
    void *unused[2];
    int endianness;
    struct {
        unsigned min_access_size, max_access_size;
        bool unaligned;
        void *accepts;
    } valid;
    struct {
        unsigned min_access_size, max_access_size;
        bool unaligned;
    } impl;
} MemoryRegionOps;

typedef struct TimersState {
    int64_t unused_ticks[2];
    uint32_t unused_locks[2];
    int16_t cpu_ticks_enabled, icount_time_shift;
    int64_t last_delta;
    int64_t qemu_icount_bias; /* Virtual time that no instruction accounts for. */
    int64_t unused_clocks[2];
    int64_t qemu_icount;
    void *unused_timers[3];
} TimersState;

extern TimersState timers_state;

int64_t icount_get_raw(void);
int64_t qemu_clock_get_ns(QEMUClockType type);
void qemu_clock_notify(QEMUClockType type);
void timer_init_full(QEMUTimer *ts, QEMUTimerListGroup *timer_list_group, QEMUClockType type,
                     int scale, int attributes, QEMUTimerCB *cb, void *opaque);
void timer_mod(QEMUTimer *ts, int64_t expire_timer);
void timer_del(QEMUTimer *ts);

CPUState *qemu_get_cpu(int index);
void cpu_exit(CPUState *cpu);

MemoryRegion *get_system_memory(void);
void memory_region_init_io(MemoryRegion *mr, Object *owner, const MemoryRegionOps *ops,
                           void *opaque, const char *name, uint64_t size);
void memory_region_add_subregion_overlap(MemoryRegion *mr, hwaddr offset, MemoryRegion *subregion,
                                         int priority);
void cpu_physical_memory_rw(hwaddr addr, void *buf, hwaddr len, bool is_write);

size_t object_type_get_instance_size(const char *typename);
Object *object_resolve_path_type(const char *path, const char *typename, bool *ambiguous);
qemu_irq qdev_get_gpio_in(DeviceState *dev, int n);
void qemu_set_irq(qemu_irq irq, int level);
void qemu_add_machine_init_done_notifier(Notifier *notify);

/* The plugin interface, version 1. */
typedef uint64_t qemu_plugin_id_t;
typedef struct qemu_info_t qemu_info_t;
struct qemu_plugin_tb;
enum qemu_plugin_cb_flags { QEMU_PLUGIN_CB_NO_REGS = 0 };
typedef void (*qemu_plugin_vcpu_tb_trans_cb_t)(qemu_plugin_id_t id, struct qemu_plugin_tb *tb);
typedef void (*qemu_plugin_vcpu_udata_cb_t)(unsigned int vcpu_index, void *userdata);

int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc, char **argv);
void qemu_plugin_register_vcpu_tb_trans_cb(qemu_plugin_id_t id, qemu_plugin_vcpu_tb_trans_cb_t cb);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *tb, qemu_plugin_vcpu_udata_cb_t cb,
                                          enum qemu_plugin_cb_flags flags, void *userdata);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *tb);

#endif
