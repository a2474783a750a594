// What only Linux offers. Each of these gives the answer that its header names for that case.
#include <errno.h>

#include "base/compiler.h"
#include "os/affinity.h"
#include "os/collector.h"
#include "os/cpus.h"
#include "os/library.h"
#include "os/memory.h"
#include "os/openblas.h"
#include "os/process.h"
#include "os/signals.h"
#include "os/usage.h"

// Windows runs a console's Ctrl+C handler on a new thread, and never on one of the runtime's.
void os_signals_block(UNUSED struct os_signal_mask *previous) {}
void os_signals_get(UNUSED struct os_signal_mask *mask) {}
void os_signals_restore(UNUSED const struct os_signal_mask *previous) {}
void os_never_block_signals(void) {}

// A new thread binds itself as it begins, wherever its creator is: see affinity_inherit.
void affinity_set_other(UNUSED os_thread thread, UNUSED const struct cpu_mask *mask) {}

struct os_load os_load(void) { return (struct os_load){0}; }

// Parting threads that share a CPU is left to Windows.
bool affinity_hop(UNUSED bool (*accepts)(unsigned cpu, void *argument), UNUSED void *argument) {
    return false;
}

// The profiler cannot start without this, and only it and folding ask for the figures below.
void *os_pages_map_file(UNUSED const char *path, UNUSED uint64_t magic, UNUSED uint64_t offset,
                        UNUSED size_t size) {
    errno = ENOSYS;
    return NULL;
}

int64_t os_thread_run_time(void) { return 0; }
int64_t os_thread_sleeps(void) { return 0; }
int64_t os_ready_time_of(int id) { return (void)id, 0; }
int64_t os_thread_ready_time(void) { return 0; }
int64_t os_process_preemptions(void) { return 0; }
int64_t cpus_throttled_time(void) { return 0; }

// The one question is for a line of source, and `heddle locate` reads only Linux's programs.
size_t os_ask_command(UNUSED const char *const arguments[], UNUSED char *answer,
                      UNUSED size_t size) {
    return 0;
}

// A loaded image keeps only the names that it exports.
char *os_variable_name(UNUSED const void *address, UNUSED const char *prefix) { return NULL; }

// These find the GPU libraries of GCC and LLVM.
void *os_symbol_of_loaded(UNUSED const char *start, UNUSED const char *name) { return NULL; }

void *os_library_open_replaced(UNUSED const struct os_replaced *library, UNUSED const void *user) {
    return NULL;
}

const char *os_collector_load(UNUSED const char *path, UNUSED struct os_collector_call calls[]) {
    return "Heddle reports to collectors only on Linux";
}

// OpenBLAS for Windows never calls its hook.
void openblas_attach(UNUSED openblas_runner *wanted) {}
void openblas_run_job(UNUSED const struct openblas_call *call, UNUSED unsigned job) {}
const void *openblas_kind_of(UNUSED const struct openblas_call *call) { return NULL; }
