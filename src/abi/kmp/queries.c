// What LLVM's and Intel's compilers ask about the runtime.
#include "abi/kmp/types.h"
#include "base/message.h"
#include "core/thread.h"

#define LOCATION UNUSED const struct kmp_location *location

LLVM_ENTRY(void, __kmpc_begin, LOCATION, UNUSED int32_t flags) { thread_current(); }

// The runtime tears nothing down at exit.
LLVM_ENTRY(void, __kmpc_end, LOCATION) {}

LLVM_ENTRY(int32_t, __kmpc_ok_to_fork, LOCATION) { return true; }
LLVM_ENTRY(int32_t, __kmpc_global_thread_num, LOCATION) { return thread_current()->id; }
LLVM_ENTRY(int32_t, __kmpc_global_num_threads, LOCATION) { return (int32_t)thread_count(); }

LLVM_ENTRY(int32_t, __kmpc_bound_thread_num, LOCATION) {
    return (int32_t)member_number(thread_peek()->member);
}

LLVM_ENTRY(int32_t, __kmpc_bound_num_threads, LOCATION) {
    return (int32_t)member_team_size(thread_peek()->member);
}

LLVM_ENTRY(int32_t, __kmpc_in_parallel, LOCATION) {
    return thread_peek()->member->team->active_level > 0;
}

LLVM_ENTRY(uint64_t, __kmpc_get_taskid, void) { return (uintptr_t)thread_current()->task; }

LLVM_ENTRY(uint64_t, __kmpc_get_parent_taskid, void) {
    const struct thread *self = thread_current();
    const struct task *parent = task_parent(self->task);
    return (uintptr_t)(parent ? parent : self->member->team->encountering);
}

// No release of clang or flang calls these.
#define UNSUPPORTED(name, reason)                                                                  \
    LLVM_ENTRY(void, name, void) { fatal(#name " is not supported: " reason); }

UNSUPPORTED(__kmpc_invoke_task_func, "it is libomp's own way into a worker")
UNSUPPORTED(__kmpc_task_get_depnode, "it exposes libomp's own structures")
UNSUPPORTED(__kmpc_task_get_successors, "it exposes libomp's own structures")
UNSUPPORTED(__kmpc_for_collapsed_init, "the compiler must collapse loops itself")
UNSUPPORTED(__kmpc_process_loop_nest_rectang, "the compiler must collapse loops itself")
UNSUPPORTED(__kmpc_calc_original_ivs_rectang, "the compiler must collapse loops itself")
