// Has clang run mend_target_tasks on the host's code. LLVM has no C interface for adding a pass.
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

extern "C" void mend_target_tasks(LLVMModuleRef module);

using namespace llvm;

namespace {

struct TargetTasks : PassInfoMixin<TargetTasks> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        mend_target_tasks(wrap(&module));
        return PreservedAnalyses::none();
    }
    static bool isRequired() { return true; }
};

void register_pass(PassBuilder &builder) {
    builder.registerPipelineStartEPCallback(
        [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(TargetTasks()); });
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "heddle", "1", register_pass};
}
