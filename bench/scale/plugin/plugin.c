// A plugin for QEMU 7.2 that runs an x86-64 program on a modelled machine of up to 256 CPUs, in
// virtual time. This file connects the program's instructions to the model. docs/scaling.md
// describes the whole.
#include <asm/hwcap2.h>
#include <string.h>
#include <sys/auxv.h>

#include "caches.h"
#include "kernel.h"
#include "polling.h"
#include "qemu.h"

#define EXPORTED __attribute__((visibility("default")))
#define UNUSED __attribute__((unused))

// The interface gives no access to registers. QEMU's generated code keeps their address in rbp,
// which a hook that it calls saves at the base of its frame. They are in memory, and so can be
// changed, at the start of a block and after `rdtsc`.
#define PROGRAM_REGISTERS (*(uint64_t **)__builtin_frame_address(0))
enum { RAX = 0, RDX = 2 };

enum { COUNTER_TICK = 400 }; // In picoseconds, for `rdtsc`.

static void replace_results(uint64_t registers[]) {
    if (running->call.replaces_result) registers[RAX] = running->call.result;
    if (running->read_counter) {
        uint64_t ticks = running->now / COUNTER_TICK;
        registers[RAX] = (uint32_t)ticks;
        registers[RDX] = ticks >> 32;
    }
    running->call.replaces_result = running->read_counter = false;
}

static void before_block(unsigned vcpu, void *instructions) {
    if (vcpu != running->vcpu) kernel_begin_thread(vcpu);
    replace_results(PROGRAM_REGISTERS);
    thread_spend((intptr_t)instructions * machine.instruction);
}

static void before_pause(UNUSED unsigned vcpu, UNUSED void *data) { polling_pause(); }

static void before_fence(UNUSED unsigned vcpu, UNUSED void *data) {
    caches_fence();
    thread_spend(machine.atomic);
}

static void before_counter(UNUSED unsigned vcpu, UNUSED void *data) {
    thread_spend(machine.clock / 2);
    running->read_counter = true;
}

static void after_counter(UNUSED unsigned vcpu, UNUSED void *data) {
    replace_results(PROGRAM_REGISTERS);
}

static void after_access(UNUSED unsigned vcpu, uint32_t kind, uint64_t address, void *data) {
    struct site *site = data;
    enum access write = site->atomic ? ATOMIC : STORE;
    caches_access(address, qemu_plugin_mem_is_store(kind) ? write : LOAD, site);
}

// Whether it has the lock prefix, or is `xchg`. Other prefixes may come first.
static bool is_atomic(const uint8_t *code) {
    static const uint8_t others[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3};
    while (memchr(others, *code, sizeof others) || (*code & 0xf0) == 0x40) code++;
    return *code == 0xf0 || *code == 0x86 || *code == 0x87;
}

static qemu_will_run *special_hook(const uint8_t *code, size_t size) {
    static const struct {
        const char *code;
        qemu_will_run *hook;
    } hooks[] = {{"\xf3\x90", before_pause},
                 {"\x0f\xae\xf0", before_fence},
                 {"\x0f\x31", before_counter},
                 {"\x0f\x01\xf9", before_counter}};
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
        if (size == strlen(hooks[i].code) && memcmp(code, hooks[i].code, size) == 0)
            return hooks[i].hook;
    return NULL;
}

static void instrument(UNUSED uint64_t plugin, struct qemu_block *block) {
    size_t count = qemu_plugin_tb_n_insns(block);
    struct site *sites = model_allocate(count * sizeof *sites);
    qemu_plugin_register_vcpu_tb_exec_cb(block, before_block, QEMU_NO_REGISTERS, (void *)count);
    qemu_will_run *hook = NULL;
    for (size_t i = 0; i < count; i++) {
        struct qemu_instruction *each = qemu_plugin_tb_get_insn(block, i);
        const uint8_t *code = qemu_plugin_insn_data(each);
        if (hook == before_counter)
            qemu_plugin_register_vcpu_insn_exec_cb(each, after_counter, QEMU_NO_REGISTERS, NULL);
        hook = special_hook(code, qemu_plugin_insn_size(each));
        if (hook) qemu_plugin_register_vcpu_insn_exec_cb(each, hook, QEMU_NO_REGISTERS, NULL);
        sites[i] =
            (struct site){.address = qemu_plugin_insn_vaddr(each), .atomic = is_atomic(code)};
        qemu_plugin_register_vcpu_mem_cb(each, after_access, QEMU_NO_REGISTERS,
                                         QEMU_LOADS_AND_STORES, &sites[i]);
    }
}

static void before_call(UNUSED uint64_t plugin, UNUSED unsigned vcpu, int64_t number, uint64_t a,
                        uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f,
                        UNUSED uint64_t g, UNUSED uint64_t h) {
    running->call = (struct call){.arguments = {a, b, c, d, e, f}};
    kernel_enter(number);
}

static void after_call(UNUSED uint64_t plugin, UNUSED unsigned vcpu, int64_t number,
                       int64_t result) {
    kernel_leave(number, result);
}

EXPORTED int qemu_plugin_version = 1;

EXPORTED int qemu_plugin_install(uint64_t plugin, UNUSED const void *emulator, int count,
                                 char **arguments) {
    if (!(getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE))
        model_fail("the model needs the wrfsbase instruction, which Linux allows since 5.9");
    machine_configure(count, arguments);
    caches_start();
    kernel_start();
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, instrument);
    qemu_plugin_register_vcpu_syscall_cb(plugin, before_call);
    qemu_plugin_register_vcpu_syscall_ret_cb(plugin, after_call);
    return 0;
}
