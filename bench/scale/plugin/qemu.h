// The part of QEMU's plugin interface that the model uses, in version 1 (QEMU 7.2). Debian packages
// no header for it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct qemu_block;       // Instructions that are translated together, and run from first to last.
struct qemu_instruction; // One of them.

enum { QEMU_NO_REGISTERS = 0, QEMU_LOADS_AND_STORES = 3 };

typedef void qemu_translated(uint64_t plugin, struct qemu_block *block);
typedef void qemu_will_run(unsigned vcpu, void *data);
typedef void qemu_accessed(unsigned vcpu, uint32_t kind, uint64_t address, void *data);
typedef void qemu_will_call(uint64_t plugin, unsigned vcpu, int64_t number, uint64_t a, uint64_t b,
                            uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h);
typedef void qemu_called(uint64_t plugin, unsigned vcpu, int64_t number, int64_t result);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, qemu_translated *hook);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, qemu_will_call *hook);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t plugin, qemu_called *hook);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, qemu_will_run *hook,
                                          int registers, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_instruction *instruction,
                                            qemu_will_run *hook, int registers, void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_instruction *instruction, qemu_accessed *hook,
                                      int registers, int accesses, void *data);

size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
const void *qemu_plugin_insn_data(const struct qemu_instruction *instruction);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_instruction *instruction);
bool qemu_plugin_mem_is_store(uint32_t kind);
