// Parallel regions. Every region is reached by a direct call, because the driver compiles all that
// an indirect call may reach anew for each kernel.
#include <stdio.h>
#include <stdlib.h>

#include "compiler/link/graph.h"
#include "compiler/link/kernel.h"
#include "compiler/link/steps.h"
#include "device/compiler.h"
#include "device/launch.h"

// The outlined body takes two pointers to thread numbers and then each captured variable. The
// adapter takes a thread number and a list of those variables.
static Value make_adapter(Value body) {
    char *name = join(name_of(body), "_region");
    Value adapter = BEGIN_FUNCTION(name, ir.i32, ir.pointer);
    free(name);
    unsigned count = LLVMCountParams(body);
    Value arguments[count];
    for (unsigned i = 0; i < 2; i++) {
        arguments[i] = LLVMBuildAlloca(ir.builder, ir.i32, "");
        LLVMBuildStore(ir.builder, i ? int32(0) : LLVMGetParam(adapter, 0), arguments[i]);
    }
    for (unsigned i = 2; i < count; i++)
        arguments[i] = build_load(LLVMTypeOf(LLVMGetParam(body, i)), LLVMGetParam(adapter, 1),
                                  (i - 2) * sizeof(void *));
    build_call_to(body, arguments, count);
    LLVMBuildRetVoid(ir.builder);
    return adapter;
}

void regions_adapt(void) {
    SCOPED_SET sites = {0};
    find_calls(&sites, PARALLEL_ENTRY);
    FOR_SET (Value, site, sites) {
        Value adapter = make_adapter(LLVMGetOperand(site, PARALLEL_BODY));
        LLVMSetOperand(site, PARALLEL_BODY, adapter);
        LLVMSetOperand(site, PARALLEL_WRAPPER, adapter);
    }
}

static bool is_generic(const struct node *kernel) { return !kernel_is_spmd(kernel->function); }

// OpenMPOpt takes a function that it cannot see for one that may open a region or have an effect.
static void vouch_for_queries(void) {
    static const char *const queries[] = {
        "omp_get_team_num",           "omp_get_num_teams",
        "omp_get_max_teams",          "omp_is_initial_device",
        "omp_get_device_num",         "omp_get_num_devices",
        "omp_get_initial_device",     "omp_get_default_device",
        "omp_get_teams_thread_limit", "__kmpc_reduction_get_fixed_buffer"};
    FOR_FUNCTIONS (function)
        if (LLVMIsDeclaration(function) && starts_with(name_of(function), "heddle_"))
            set_text_attribute(function, "llvm.assume", "ompx_spmd_amenable,omp_no_openmp");
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        Value function = LLVMGetNamedFunction(ir.module, queries[i]);
        if (function)
            set_text_attribute(function, "llvm.assume", "ompx_spmd_amenable,omp_no_openmp");
    }
}

bool regions_may_convert(void) {
    vouch_for_queries();
    SCOPED_GRAPH graph = graph_build();
    FOR_SET (struct node *, kernel, graph.kernels)
        if (is_generic(kernel) && !has_attribute(kernel->function, "optnone") &&
            graph_opens_region(&graph, kernel))
            return true;
    return false;
}

// A region is known to the workers by the place of its adapter among the graph's functions.
static Value token_of(const struct graph *graph, Value adapter) {
    return int32(set_index(&graph->functions, adapter) + 1);
}

// What the runtime does for one call is optimized, even where the caller is not.
static void inline_if_optimized(Value helper, Value caller) {
    if (!has_attribute(caller, "optnone")) add_attribute(helper, "alwaysinline");
}

static void lower_site(const struct graph *graph, Value site) {
    unsigned contexts = graph_node(graph, function_of(site))->contexts;
    unsigned cases = (contexts & IN_SPMD_SEQUENCE ? MAY_BE_SPMD : 0) |
                     (contexts & IN_GENERIC_SEQUENCE ? MAY_BE_GENERIC : 0) |
                     (contexts & IN_REGION ? MAY_BE_NESTED : 0);
    Value adapter = LLVMGetOperand(site, PARALLEL_BODY);
    Value helper = BEGIN_FUNCTION("open_region", ir.i32, ir.i32, ir.pointer);
    inline_if_optimized(helper, function_of(site));
    BUILD_CALL(ir.nothing, "heddle_parallel", LLVMGetParam(helper, 0), LLVMGetParam(helper, 1),
               LLVMGetOperand(site, PARALLEL_STRICT), adapter, token_of(graph, adapter),
               LLVMGetParam(helper, 2), LLVMGetOperand(site, PARALLEL_COUNT), int32(cases));
    LLVMBuildRetVoid(ir.builder);
    build_before(site);
    Value arguments[] = {LLVMGetOperand(site, PARALLEL_ACTIVE),
                         LLVMGetOperand(site, PARALLEL_THREADS),
                         LLVMGetOperand(site, PARALLEL_ARGUMENTS)};
    build_call_to(helper, arguments, COUNT_OF(arguments));
    LLVMInstructionEraseFromParent(site);
}

// Takes a token, and then what an adapter takes.
static Value make_dispatcher(const struct graph *graph, const struct node *kernel) {
    SCOPED_SET sequence = {0}, regions = {0};
    set_add(&sequence, kernel);
    graph_extend(graph, &sequence, false);
    FOR_SET (struct node *, node, sequence)
        FOR_SET (struct node *, region, node->regions) set_add(&regions, region->function);
    if (regions.count == 0) return NULL;

    Value dispatcher = BEGIN_FUNCTION("run_region", ir.i32, ir.i32, ir.pointer);
    add_attribute(dispatcher, "alwaysinline");
    Block never = LLVMAppendBasicBlockInContext(ir.context, dispatcher, "");
    Value choice = LLVMBuildSwitch(ir.builder, LLVMGetParam(dispatcher, 0), never, regions.count);
    LLVMPositionBuilderAtEnd(ir.builder, never);
    LLVMBuildUnreachable(ir.builder);
    FOR_SET (Value, adapter, regions) {
        Block block = LLVMAppendBasicBlockInContext(ir.context, dispatcher, "");
        LLVMAddCase(choice, token_of(graph, adapter), block);
        LLVMPositionBuilderAtEnd(ir.builder, block);
        build_call_to(adapter, (Value[]){LLVMGetParam(dispatcher, 1), LLVMGetParam(dispatcher, 2)},
                      2);
        LLVMBuildRetVoid(ir.builder);
    }
    return dispatcher;
}

// The block to which the workers went may be the kernel's common exit, so they get a new one.
static void add_workers(Value kernel, Value dispatcher) {
    Value helper = begin_function("run_worker", NULL, 0);
    inline_if_optimized(helper, kernel);
    BUILD_CALL(ir.nothing, "heddle_run_worker", dispatcher);
    LLVMBuildRetVoid(ir.builder);

    Value start = kernel_start(kernel);
    Value branch = LLVMGetUser(LLVMGetFirstUse(LLVMGetUser(LLVMGetFirstUse(start))));
    Block block = LLVMAppendBasicBlockInContext(ir.context, kernel, "");
    LLVMSetSuccessor(branch, LLVMGetSuccessor(branch, 1) == kernel_worker_block(kernel), block);
    build_before(start);
    LLVMPositionBuilderAtEnd(ir.builder, block);
    build_call_to(helper, NULL, 0);
    LLVMBuildRetVoid(ir.builder);
}

// The compiler's bound on a block's size leaves out the main thread's warp.
static void widen_launch_bound(Value kernel) {
    static const char name[] = "nvvm.maxntid";
    LLVMAttributeRef bound =
        LLVMGetStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex, name, sizeof name - 1);
    if (!bound) return;
    uint64_t threads = strtoull(LLVMGetStringAttributeValue(bound, &(unsigned){0}), NULL, 10);
    char text[8];
    snprintf(text, sizeof text, "%u", (unsigned)min_u64(threads + WARP_SIZE, MAX_BLOCK_THREADS));
    set_text_attribute(kernel, name, text);
}

void regions_lower(void) {
    SCOPED_GRAPH graph = graph_build();
    FOR_SET (struct node *, kernel, graph.kernels) {
        if (!is_generic(kernel)) continue;
        Value dispatcher = make_dispatcher(&graph, kernel);
        if (dispatcher) add_workers(kernel->function, dispatcher);
        widen_launch_bound(kernel->function);
    }
    SCOPED_SET sites = {0};
    find_calls(&sites, PARALLEL_ENTRY);
    FOR_SET (Value, site, sites) lower_site(&graph, site);
}
