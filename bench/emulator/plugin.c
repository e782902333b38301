/* A plugin for qemu-user. Whenever the guest makes a system call, it writes 16 bytes to standard
 * output: a digest of the address of each instruction, load and store since the last one, and the
 * number of instructions. Debian ships no header for this interface, so its parts are declared
 * here.
 */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum { NO_REGISTERS = 0, LOADS_AND_STORES = 3 };

/* Where image.ld puts what is no part of the work, and the call that ends xtensa/trap.S. */
enum { UNCOUNTED = 0x30000000, XTENSA_SIGRETURN = 225 };

typedef void block_hook(unsigned cpu, void *data);
typedef void access_hook(unsigned cpu, uint32_t kind, uint64_t address, void *data);
typedef void return_hook(uint64_t id, unsigned cpu, int64_t number, int64_t result);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*hook)(uint64_t id, void *block));
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, block_hook *hook, int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(void *instruction, access_hook *hook, int flags, int which,
                                      void *data);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t id, return_hook *hook);
size_t qemu_plugin_tb_n_insns(const void *block);
uint64_t qemu_plugin_tb_vaddr(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);

int qemu_plugin_version = 1; /* That of QEMU 7 and 8 */

static struct {
    uint64_t digest, instructions;
} trace;

static void record(uint64_t event) {
    trace.digest = (trace.digest ^ event) * 0x9e3779b97f4a7c15;
    trace.digest ^= trace.digest >> 29;
}

/* `data` is the block's address, above its number of instructions. */
static void on_block(unsigned cpu, void *data) {
    (void)cpu;
    record((uintptr_t)data);
    trace.instructions += (uint32_t)(uintptr_t)data;
}

static void on_access(unsigned cpu, uint32_t kind, uint64_t address, void *data) {
    (void)cpu, (void)kind, (void)data;
    record(address);
}

static void on_translation(uint64_t id, void *block) {
    (void)id;
    if (qemu_plugin_tb_vaddr(block) >> 16 == UNCOUNTED >> 16) {
        return;
    }
    size_t count = qemu_plugin_tb_n_insns(block);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    void *data = (void *)(qemu_plugin_tb_vaddr(block) << 32 | count);
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_block, NO_REGISTERS, data);
    for (size_t i = 0; i < count; i++) {
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(block, i), on_access, NO_REGISTERS,
                                         LOADS_AND_STORES, NULL);
    }
}

static void on_return(uint64_t id, unsigned cpu, int64_t number, int64_t result) {
    (void)id, (void)cpu, (void)result;
    if (number == XTENSA_SIGRETURN) {
        return;
    }
    if (write(STDOUT_FILENO, &trace, sizeof trace) != sizeof trace) {
        abort();
    }
    trace.digest = trace.instructions = 0;
}

int qemu_plugin_install(uint64_t id, const void *information, int count, char **words) {
    (void)information, (void)count, (void)words;
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, on_return);
    return 0;
}
