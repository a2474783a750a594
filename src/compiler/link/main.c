// The device linker. It takes the bitcode of a program's files, which nothing has optimized yet,
// mends it, joins it to the device runtime, and writes one image of PTX.
#include <libgen.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "compiler/link/kernel.h"
#include "compiler/link/options.h"
#include "compiler/link/steps.h"

#define TRIPLE "nvptx64-nvidia-cuda"
#define SIMPLIFY "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"
// A body that the runtime is handed can be inlined only after the runtime itself has been.
#define INLINE "cgscc(devirt<8>(inline," SIMPLIFY ")),globaldce"

static LLVMTargetMachineRef machine;
static const char *own_folder;

void run_passes(const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, false);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, false);
    LLVMPassBuilderOptionsSetSLPVectorization(options, false);
    LLVMErrorRef error = LLVMRunPasses(ir.module, passes, machine, options);
    if (error) fatal("cannot optimize the device code: %s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

#define SET_LLVM_OPTIONS(...)                                                                      \
    LLVMParseCommandLineOptions(COUNT_OF(((const char *[]){"heddle", __VA_ARGS__})),               \
                                (const char *[]){"heddle", __VA_ARGS__}, NULL)

static void report_failure(const char *reason) { fatal("cannot link the device code: %s", reason); }

static void start_llvm(const struct options *options) {
    LLVMInstallFatalErrorHandler(report_failure);
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // Of OpenMPOpt, only the conversion of kernels to SPMD is wanted. The other parts go wrong with
    // large, recursive and over-aligned locals, and with the main thread's warp.
    SET_LLVM_OPTIONS("-openmp-opt-disable-deglobalization", "-openmp-opt-disable-folding",
                     "-openmp-opt-disable-state-machine-rewrite",
                     "-openmp-opt-disable-barrier-elimination", "-opt-disable=transform-warning",
                     "-enable-memcpyopt-without-libcalls", "-expand-fp-convert-bits=64");
    FOR_EACH (option, options->for_llvm) SET_LLVM_OPTIONS(*option);
    machine =
        LLVMCreateTargetMachine(LLVMGetTargetFromName("nvptx64"), TRIPLE, options->architecture,
                                ptx_version_for(options->architecture), LLVMCodeGenLevelAggressive,
                                LLVMRelocDefault, LLVMCodeModelDefault);
}

// A function's body is read only when the link needs it.
static LLVMModuleRef read_module(LLVMContextRef context, const char *path) {
    LLVMMemoryBufferRef contents;
    LLVMModuleRef module;
    char *problem;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &contents, &problem))
        fatal("cannot read %s: %s", path, problem);
    if (LLVMGetBitcodeModuleInContext(context, contents, &module, &problem))
        fatal("%s is not device code from `heddle cc --gpu`: %s", path, problem);
    return module;
}

static void link_in(LLVMModuleRef module) {
    if (LLVMLinkModules2(ir.module, module)) fatal("cannot link the device code");
}

static bool is_local(Value symbol) {
    return LLVMGetLinkage(symbol) == LLVMInternalLinkage ||
           LLVMGetLinkage(symbol) == LLVMPrivateLinkage;
}

// The linker takes a `linkonce` definition only if something refers to it and nothing defines it.
static void link_needed_parts(const char *file) {
    char *path = join(own_folder, file);
    LLVMModuleRef module = read_module(ir.context, path);
    free(path);
    FOR_LINKED (Value, function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
        if (!LLVMIsDeclaration(function) && !is_local(function))
            LLVMSetLinkage(function, LLVMLinkOnceAnyLinkage);
    FOR_LINKED (Value, global, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
        if (LLVMGetLinkage(global) == LLVMWeakAnyLinkage)
            LLVMSetLinkage(global, LLVMLinkOnceAnyLinkage);
    link_in(module);
}

static void internalize(Value symbol) {
    if (LLVMIsDeclaration(symbol) || is_local(symbol)) return;
    LLVMSetComdat(symbol, NULL);
    LLVMSetVisibility(symbol, LLVMDefaultVisibility);
    LLVMSetLinkage(symbol, LLVMInternalLinkage);
}

// PTX has no dot in a name, and LLVM renames only what is internal.
static bool is_compilers_own(Value global) {
    return strchr(name_of(global), '.') && !starts_with(name_of(global), "llvm.");
}

// An image is a whole program. The host looks up its kernels, and its variables that are not
// hidden.
static void close_program(bool variables_too) {
    FOR_FUNCTIONS (function)
        if (!is_kernel(function)) internalize(function);
    FOR_GLOBALS (global)
        if (space_of(global) == SHARED_SPACE || is_compilers_own(global) ||
            (variables_too && LLVMGetVisibility(global) == LLVMHiddenVisibility))
            internalize(global);
    run_passes("globaldce");
}

static void link_library(void) {
    mend_math();
    link_needed_parts("/library.bc");
    close_program(false);
}

static void prepare_program(void) {
    mend_emitted_code();
    fortran_prepare();
    close_program(false);
    indirect_translate();
    reductions_rewrite();
    loops_fuse();
    regions_adapt();
    link_library();
    locals_share();
    run_passes("always-inline,function(lower-expect)," SIMPLIFY "," INLINE);
    locals_settle();
    // What is known of functions' effects is inferred only later. If a function touches just its
    // arguments' memory, and each call passes the same variable, OpenMPOpt deletes the calls.
    if (regions_may_convert()) run_passes(SIMPLIFY ",openmp-opt,globaldce");
    SET_LLVM_OPTIONS("-openmp-opt-disable");
    needs_survey_frames();
}

static void add_runtime(void) {
    SCOPED_SET spmd_kernels = {0};
    FOR_FUNCTIONS (function)
        if (is_kernel(function) && kernel_is_spmd(function)) set_add(&spmd_kernels, function);
    regions_lower();
    link_library();
    mend_atomics();
    link_needed_parts("/runtime.bc");
    close_program(true);
    run_passes("always-inline,ipsccp," INLINE);
    while (state_fold(&spmd_kernels)) run_passes(SIMPLIFY ",globaldce");
    barriers_remove();
    run_passes("default<O3>");
    while (state_fold(&spmd_kernels)) run_passes(SIMPLIFY ",globaldce");
    barriers_remove();
}

__attribute__((visibility("default"))) int heddle_link_main(char **arguments) {
    own_folder = dirname(arguments[0]);
    struct options options = {0};
    options_read(&options, arguments + 1);
    start_llvm(&options);
    LLVMContextRef context = LLVMContextCreate();
    ir_open(LLVMModuleCreateWithNameInContext("device", context));
    LLVMSetTarget(ir.module, TRIPLE);
    LLVMSetModuleDataLayout(ir.module, LLVMCreateTargetDataLayout(machine));
    FOR_EACH (input, options.inputs) link_in(read_module(context, *input));

    prepare_program();
    add_runtime();
    // The optimizer may have turned arithmetic into functions of libm.
    link_library();
    mend_initializers();
    if (!refuse_faults()) return EXIT_FAILURE;
    needs_record();
    if (options.strips_lines) LLVMStripModuleDebugInfo(ir.module);

    char *problem;
    if (LLVMVerifyModule(ir.module, LLVMReturnStatusAction, &problem) ||
        LLVMTargetMachineEmitToFile(machine, ir.module, options.output, LLVMAssemblyFile, &problem))
        report_failure(problem);
    return EXIT_SUCCESS;
}
