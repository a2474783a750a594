// What LLVM's libomptarget asks of the host's runtime.
#include "abi/export.h"
#include "config/settings.h"

// The numbers of enum offload_policy are libomp's.
LLVM_ENTRY(int, __kmpc_get_target_offload, void) {
    settings_load();
    return settings.target_offload;
}
