// Makes one loop of `distribute parallel for` with the default schedules, as in a CUDA kernel.
//
// clang emits a loop over the team's chunks that opens a parallel region for each, with a loop over
// the chunk inside. The outer loop's state then occupies registers throughout, and a reduction is
// combined once for each chunk. Here the region is opened once, and each thread steps through all
// the iterations by the number of threads in the league.
#include <stdlib.h>
#include <string.h>

#include "compiler/link/graph.h"
#include "compiler/link/kernel.h"
#include "compiler/link/steps.h"
#include "device/compiler.h"
#include "device/launch.h"

#define DISTRIBUTE "__kmpc_distribute_static_init_"
#define FOR "__kmpc_for_static_init_"

// The arguments of both.
enum { SCHEDULE = 2, IS_LAST, LOWER, UPPER, STRIDE, CHUNK = 8 };

static Value find_inner_loop(Value region) {
    Value loop = only_call_in(LLVMGetOperand(region, PARALLEL_BODY), FOR);
    if (!loop || !LLVMIsAConstantInt(LLVMGetOperand(loop, SCHEDULE))) return NULL;
    int64_t schedule = LLVMConstIntGetSExtValue(LLVMGetOperand(loop, SCHEDULE));
    bool is_cyclic = (schedule & ~SCHEDULE_MODIFIERS) == SCHEDULE_STATIC_CHUNKED &&
                     is_constant(LLVMGetOperand(loop, CHUNK), 1);
    return is_cyclic ? loop : NULL;
}

static bool has_default_chunk(Value distribute) {
    Value chunk = LLVMGetOperand(distribute, CHUNK);
    if (LLVMIsACastInst(chunk)) chunk = LLVMGetOperand(chunk, 0);
    return calls(chunk, "__kmpc_get_hardware_num_threads_in_block");
}

// Where the loop around the region goes when it is over.
static Block find_exit(Value region) {
    Block body = LLVMGetInstructionParent(region);
    LLVMUseRef edge = LLVMGetFirstUse(LLVMBasicBlockAsValue(body));
    if (!edge || LLVMGetNextUse(edge)) return NULL;
    Value test = LLVMGetUser(edge);
    bool is_loop = LLVMGetNumSuccessors(test) == 2 && LLVMGetSuccessor(test, 0) == body &&
                   LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(body)) == 1;
    return is_loop ? LLVMGetSuccessor(test, 1) : NULL;
}

static void find_loads(struct set *loads, Value variable) {
    FOR_USES (use, variable)
        if (LLVMIsALoadInst(LLVMGetUser(use))) set_add(loads, LLVMGetUser(use));
}

static Value only_user(Value value) {
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

// The counter is widened and compared without sign. The bound fits its width, and that is cheaper.
static void narrow_test(Value counter) {
    SCOPED_SET loads = {0};
    find_loads(&loads, counter);
    FOR_SET (Value, load, loads) {
        Value wide = only_user(load);
        Value test = wide && LLVMIsACastInst(wide) ? only_user(wide) : NULL;
        if (!test || LLVMGetICmpPredicate(test) != LLVMIntULE) continue;
        build_before(test);
        Value bound = LLVMBuildTrunc(ir.builder, LLVMGetOperand(test, 1), ir.i32, "");
        replace_instruction(test, LLVMBuildICmp(ir.builder, LLVMIntULE, load, bound, ""));
    }
}

// The last step goes beyond the bound by up to the league's size, and must not come round to a
// counter that is within it.
static void allow_long_steps(Value loop, bool is_signed) {
    SCOPED_SET strides = {0};
    find_loads(&strides, LLVMGetOperand(loop, STRIDE));
    FOR_SET (Value, stride, strides) {
        Value step = only_user(stride);
        if (LLVMTypeOf(stride) != ir.i32 || !step || LLVMGetInstructionOpcode(step) != LLVMAdd)
            continue;
        Value counter = LLVMGetOperand(step, 0);
        narrow_test(LLVMGetOperand(counter, 0));
        build_before(step);
        replace_instruction(step, is_signed
                                      ? LLVMBuildAdd(ir.builder, counter, stride, "")
                                      : BUILD_CALL(ir.i32, "llvm.uadd.sat.i32", counter, stride));
    }
}

static void redirect(Value call, const char *prefix, const char *width, Value threads) {
    char *name = join(prefix, width);
    build_before(call);
    BUILD_CALL(ir.nothing, name, LLVMGetOperand(call, IS_LAST), LLVMGetOperand(call, LOWER),
               LLVMGetOperand(call, UPPER), LLVMGetOperand(call, STRIDE), threads);
    LLVMInstructionEraseFromParent(call);
    free(name);
}

// A region that shares a distributed loop is handed the bounds of the team's chunk.
static bool shares_bounds(Value distribute) {
    SCOPED_SET loads = {0};
    find_loads(&loads, LLVMGetOperand(distribute, LOWER));
    FOR_SET (Value, load, loads) {
        Value user = only_user(load);
        if (user && LLVMIsAZExtInst(user)) user = only_user(user);
        if (user && LLVMIsAIntToPtrInst(user)) return true;
    }
    return false;
}

// clang takes `teams loop` on a line of its own for a combined loop, but opens no region. Every
// thread would run the first iteration of each chunk, and no thread the others. `distribute simd`
// comes here too, but its teams have one thread and may stay SPMD.
static void mend_teams_loop(const struct graph *graph, Value distribute) {
    Type type = LLVMTypeOf(LLVMGetOperand(distribute, CHUNK));
    LLVMSetOperand(distribute, CHUNK, LLVMConstInt(type, 1, false));
    FOR_SET (struct node *, kernel, graph_node(graph, function_of(distribute))->kernels)
        if (kernel_get(kernel->function, FIELD_MAX_THREADS) != 1)
            kernel_set(kernel->function, FIELD_MODE, KERNEL_GENERIC);
}

// Every team must have the same number of threads, which is certain if the clauses are constants.
static void fuse(Value distribute) {
    Value region = only_call_in(function_of(distribute), PARALLEL_ENTRY);
    if (!region) return;
    Value threads = LLVMGetOperand(region, PARALLEL_THREADS), loop = find_inner_loop(region);
    Block after = find_exit(region);
    if (!loop || !after || !is_constant(LLVMGetOperand(region, PARALLEL_ACTIVE), 1) ||
        !LLVMIsAConstantInt(threads))
        return;
    const char *width = name_of(callee_of(loop)) + strlen(FOR);
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(region)), 0, after);
    allow_long_steps(loop, !strchr(width, 'u'));
    redirect(loop, "heddle_league_for_", width, threads);
    redirect(distribute, "heddle_league_distribute_", width, threads);
}

void loops_fuse(void) {
    SCOPED_SET loops = {0};
    find_calls(&loops, DISTRIBUTE);
    SCOPED_GRAPH graph = graph_build();
    FOR_SET (Value, loop, loops) {
        if (!has_default_chunk(loop)) continue;
        if (!shares_bounds(loop))
            mend_teams_loop(&graph, loop);
        else if (only_call_in(function_of(loop), DISTRIBUTE))
            fuse(loop);
    }
}
