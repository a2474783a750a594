// Brings what flang 22 emits to the form that the other steps expect.
#include <string.h>

#include "compiler/link/kernel.h"
#include "compiler/link/steps.h"
#include "device/compiler.h"
#include "device/launch.h"

// The arguments of flang's loop entry points, which take the loop's body as a function.
enum { LOOP_BODY = 1, LOOP_DATA, LOOP_COUNT };

// Makes `for (i = first; i < count; i += step) body(i, data)`. The last step cannot overflow.
static Value make_loop(Value body, Type type, enum loop_sharers sharers) {
    LLVMBuilderRef b = ir.builder;
    Value loop = BEGIN_FUNCTION("loop..omp_par", ir.pointer, type);
    Value count = LLVMGetParam(loop, 1), wide = LLVMBuildZExt(b, count, ir.i64, "");
    Value first = BUILD_CALL(ir.i64, "heddle_loop_first", int32(sharers), wide);
    Value step = BUILD_CALL(ir.i64, "heddle_loop_step", int32(sharers), wide);
    first = LLVMBuildTrunc(b, first, type, "");
    step = LLVMBuildTrunc(b, step, type, "");
    Block blocks[] = {LLVMGetInsertBlock(b), LLVMAppendBasicBlockInContext(ir.context, loop, "")};
    Block end = LLVMAppendBasicBlockInContext(ir.context, loop, "");
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, first, count, ""), blocks[1], end);

    LLVMPositionBuilderAtEnd(b, blocks[1]);
    Value index = LLVMBuildPhi(b, type, "");
    build_call_to(body, (Value[]){index, LLVMGetParam(loop, 0)}, LLVMCountParams(body));
    Value next =
        BUILD_CALL(type, type == ir.i32 ? "llvm.uadd.sat.i32" : "llvm.uadd.sat.i64", index, step);
    LLVMAddIncoming(index, (Value[]){first, next}, blocks, 2);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, next, count, ""), blocks[1], end);
    LLVMPositionBuilderAtEnd(b, end);
    LLVMBuildRetVoid(b);
    return loop;
}

static void build_barrier(void) {
    BUILD_CALL(ir.nothing, "__kmpc_barrier", LLVMConstNull(ir.pointer), int32(0));
}

// flang leaves out the barrier at the end of every loop, so `nowait` cannot be told and is ignored.
static void lower_loops(const char *entry, enum loop_sharers sharers) {
    SCOPED_SET sites = {0};
    find_calls(&sites, entry);
    FOR_SET (Value, site, sites) {
        Value arguments[] = {LLVMGetOperand(site, LOOP_DATA), LLVMGetOperand(site, LOOP_COUNT)};
        Value loop = make_loop(LLVMGetOperand(site, LOOP_BODY), LLVMTypeOf(arguments[1]), sharers);
        build_before(site);
        build_call_to(loop, arguments, COUNT_OF(arguments));
        if (sharers == AMONG_THREADS) build_barrier();
        LLVMInstructionEraseFromParent(site);
    }
}

// Only the thread that has a reduction's result takes the branch, and flang has it wait there for
// the others. They must wait for it instead, after the branch.
static void move_lone_barriers(const char *entry) {
    SCOPED_SET reductions = {0};
    find_calls(&reductions, entry);
    FOR_SET (Value, reduction, reductions) {
        Value branch = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(reduction));
        if (LLVMGetNumSuccessors(branch) != 2) continue;
        FOR_BLOCK (barrier, LLVMGetSuccessor(branch, 0)) {
            if (!calls(barrier, "__kmpc_barrier")) continue;
            LLVMInstructionEraseFromParent(barrier);
            build_before(LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 1)));
            build_barrier();
        }
    }
}

enum { COPY_TO, COPY_FROM };

static Value copied(Value copy, unsigned end) {
    return copy && calls(copy, "llvm.memcpy")
               ? strip_offsets(LLVMGetOperand(copy, end), &(int64_t){0})
               : NULL;
}

// The combining of an array begins with copies of two descriptors: the result's, and the private
// array's, whose address is loaded from a slot. Given the first copy, this returns that slot.
static Value combined_slot(Value copy) {
    if (!copied(copy, COPY_FROM) || !LLVMIsAAllocaInst(copied(copy, COPY_FROM))) return NULL;
    Value own = copied(LLVMGetNextInstruction(copy), COPY_FROM);
    return own && LLVMIsALoadInst(own) ? LLVMIsAAllocaInst(LLVMGetOperand(own, 0)) : NULL;
}

// Whether the private array goes into a list for the runtime, which that of `simd` never does.
static bool is_listed(Value function, Value slot) {
    FOR_INSTRUCTIONS (store, function) {
        Value stored = LLVMIsAStoreInst(store) ? LLVMGetOperand(store, 0) : NULL;
        if (stored && LLVMIsALoadInst(stored) && LLVMGetOperand(stored, 0) == slot) return true;
    }
    return false;
}

// The descriptor that was last copied from the same one, in the same block; or NULL.
static Value elder_twin(Value function, Value descriptor) {
    FOR_INSTRUCTIONS (copy, function) {
        if (copied(copy, COPY_TO) != descriptor) continue;
        for (Value before = copy; (before = LLVMGetPreviousInstruction(before));)
            if (copied(before, COPY_FROM) == copied(copy, COPY_FROM))
                return copied(before, COPY_TO);
    }
    return NULL;
}

// In `do simd`, flang has each thread add its lanes' array to the shared one, all at once and with
// no lock. It belongs in the thread's own array of the `do`, whose result has a twin descriptor.
static void redirect_simd_reductions(Value function) {
    FOR_INSTRUCTIONS (inner, function) {
        Value slot = combined_slot(inner);
        Value twin = slot && !is_listed(function, slot)
                         ? elder_twin(function, copied(inner, COPY_FROM))
                         : NULL;
        if (!twin) continue;
        FOR_INSTRUCTIONS (outer, function) {
            if (copied(outer, COPY_FROM) != twin || !combined_slot(outer)) continue;
            build_before(inner);
            LLVMSetOperand(inner, COPY_FROM, build_load(ir.pointer, combined_slot(outer), 0));
        }
    }
}

// flang leaves locals where they are first needed, and there LLVM takes them for dynamic ones.
static void gather_locals(Value function) {
    SCOPED_SET locals = {0};
    FOR_INSTRUCTIONS (local, function)
        if (LLVMIsAAllocaInst(local) && LLVMIsAConstantInt(LLVMGetOperand(local, 0)))
            set_add(&locals, local);
    FOR_SET (Value, local, locals) {
        LLVMInstructionRemoveFromParent(local);
        build_before(first_instruction(function));
        LLVMInsertIntoBuilder(ir.builder, local);
    }
}

void fortran_prepare(void) {
    lower_loops("__kmpc_for_static_loop_", AMONG_THREADS);
    lower_loops("__kmpc_distribute_static_loop_", AMONG_TEAMS);
    lower_loops("__kmpc_distribute_for_static_loop_", AMONG_THREADS | AMONG_TEAMS);
    move_lone_barriers("__kmpc_nvptx_parallel_reduce");
    move_lone_barriers("__kmpc_nvptx_teams_reduce");
    FOR_FUNCTIONS (function) {
        if (LLVMIsDeclaration(function) || has_attribute(function, "convergent")) continue;
        // A function may hold a barrier until the optimizer has found that it does not.
        add_attribute(function, "convergent");
        add_attribute(function, "nounwind");
        redirect_simd_reductions(function);
        gather_locals(function);
    }
    FOR_FUNCTIONS (function) {
        if (strstr(name_of(function), "..omp_par")) add_attribute(function, "alwaysinline");
        // flang calls some kernels converted, but all threads would run their sequential code.
        if (is_kernel(function) && kernel_start(function) &&
            kernel_get(function, FIELD_MODE) == KERNEL_CONVERTED)
            kernel_set(function, FIELD_MODE, KERNEL_GENERIC);
    }
}
