// Takes out of each kernel the runtime's state and barriers that it does not need.
//
// The team's state is in shared variables, one for each piece, which the runtime stores before it
// loads them. LLVM's own passes cannot see across a barrier, and count a store in any kernel
// against all of them.
#include <stdlib.h>

#include "base/alloc.h"
#include "compiler/link/graph.h"
#include "compiler/link/steps.h"
#include "device/compiler.h"

struct accesses {
    struct set loads, stores;
    bool in_parts; // Some take only a part of the variable, so they do not show its value.
};

// False if its address is in a constant. Any use but a load or a store counts as both.
static bool find_accesses(struct accesses *accesses, Value pointer, Type type) {
    FOR_USES (use, pointer) {
        Value user = LLVMGetUser(use);
        bool stores = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer;
        int64_t offset = 0;
        if (LLVMIsAConstantExpr(user) && !LLVMGetFirstUse(user)) continue;
        if (strip_offsets(user, &offset) != user) {
            accesses->in_parts |= offset != 0;
            if (!find_accesses(accesses, user, type)) return false;
        } else if (!LLVMIsAInstruction(user)) {
            return false;
        } else if (stores || LLVMIsALoadInst(user)) {
            accesses->in_parts |= LLVMTypeOf(stores ? LLVMGetOperand(user, 0) : user) != type;
            set_add(stores ? &accesses->stores : &accesses->loads, user);
        } else {
            set_add(&accesses->loads, user);
            set_add(&accesses->stores, user);
        }
    }
    return true;
}

static const struct set *kernels_of(const struct graph *graph, Value instruction) {
    return &graph_node(graph, function_of(instruction))->kernels;
}

// What one kernel does with one variable.
struct usage {
    Value constant; // The only value that it stores, unless `varies`.
    bool varies, loads;
    bool stores_elsewhere; // In a function other than the kernel's own.
};

static struct usage *usage_by(const struct graph *graph, struct usage *usages,
                              const struct node *kernel) {
    return &usages[set_index(&graph->kernels, kernel)];
}

static void summarize(const struct graph *graph, const struct accesses *accesses,
                      struct usage *usages) {
    FOR_SET (Value, load, accesses->loads)
        FOR_SET (struct node *, kernel, *kernels_of(graph, load))
            usage_by(graph, usages, kernel)->loads = true;
    FOR_SET (Value, store, accesses->stores) {
        bool is_plain = !set_has(&accesses->loads, store);
        Value value =
            is_plain && !accesses->in_parts ? LLVMIsAConstant(LLVMGetOperand(store, 0)) : NULL;
        FOR_SET (struct node *, kernel, *kernels_of(graph, store)) {
            struct usage *usage = usage_by(graph, usages, kernel);
            usage->varies |= !value || (usage->constant && usage->constant != value);
            usage->constant = value;
            usage->stores_elsewhere |= !is_plain || function_of(store) != kernel->function;
        }
    }
}

static Value constant_for(const struct graph *graph, struct usage *usages, Value load) {
    Value constant = NULL;
    FOR_SET (struct node *, kernel, *kernels_of(graph, load)) {
        const struct usage *usage = usage_by(graph, usages, kernel);
        if (usage->varies || !usage->constant || (constant && constant != usage->constant))
            return NULL;
        constant = usage->constant;
    }
    return constant;
}

static bool is_unread(const struct graph *graph, struct usage *usages, Value store) {
    FOR_SET (struct node *, kernel, *kernels_of(graph, store))
        if (usage_by(graph, usages, kernel)->loads) return false;
    return kernels_of(graph, store)->count > 0;
}

// All threads of an SPMD kernel store the same values in such a variable, so each can keep a copy.
static bool read_own_copy(Value kernel, const struct accesses *accesses, Type type) {
    Value copy = NULL;
    FOR_SET (Value, load, accesses->loads) {
        if (function_of(load) != kernel) continue;
        build_before(first_instruction(kernel));
        if (!copy) copy = LLVMBuildAlloca(ir.builder, type, "");
        LLVMSetOperand(load, 0, copy);
    }
    FOR_SET (Value, store, accesses->stores) {
        if (!copy || function_of(store) != kernel) continue;
        build_before(store);
        LLVMBuildStore(ir.builder, LLVMGetOperand(store, 0), copy);
    }
    return copy;
}

static bool fold_variable(const struct graph *graph, Value variable, const struct set *spmd) {
    Type type = LLVMGlobalGetValueType(variable);
    struct accesses accesses = {0};
    struct usage *usages = allocate_zeroed(graph->kernels.count + 1, sizeof *usages, "kernels");
    bool changed = false;
    if (find_accesses(&accesses, variable, type)) {
        summarize(graph, &accesses, usages);
        if (starts_with(name_of(variable), UNIFORM_STATE_PREFIX))
            FOR_SET (struct node *, kernel, graph->kernels) {
                const struct usage *usage = usage_by(graph, usages, kernel);
                if (set_has(spmd, kernel->function) && usage->varies && !usage->stores_elsewhere)
                    changed |= read_own_copy(kernel->function, &accesses, type);
            }
        FOR_SET (Value, store, accesses.stores)
            if (is_unread(graph, usages, store)) {
                LLVMInstructionEraseFromParent(store);
                changed = true;
            }
        FOR_SET (Value, load, accesses.loads) {
            Value constant = constant_for(graph, usages, load);
            if (constant) replace_instruction(load, constant);
            changed |= constant != NULL;
        }
    }
    free(usages);
    set_free(&accesses.loads);
    set_free(&accesses.stores);
    return changed;
}

bool state_fold(const struct set *spmd_kernels) {
    SCOPED_GRAPH graph = graph_build();
    bool changed = false;
    FOR_GLOBALS (global)
        if (space_of(global) == SHARED_SPACE && !LLVMIsDeclaration(global))
            changed |= fold_variable(&graph, global, spmd_kernels);
    return changed;
}

static bool is_aligned_barrier(Value instruction) {
    return calls(instruction, "llvm.nvvm.barrier.cta.sync.aligned.all");
}

static bool concerns_other_threads(Value instruction) {
    bool stores = LLVMIsAStoreInst(instruction);
    if (stores || LLVMIsALoadInst(instruction))
        return !LLVMIsAAllocaInst(
            strip_offsets(LLVMGetOperand(instruction, stores), &(int64_t){0}));
    if (LLVMIsACallInst(instruction))
        return !calls(instruction, "llvm.nvvm.read.ptx.sreg.") &&
               !calls(instruction, "llvm.lifetime.") && !calls(instruction, "llvm.assume") &&
               !calls(instruction, "llvm.umin.") && !calls(instruction, "llvm.smin.");
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
           LLVMIsAFenceInst(instruction);
}

static void add_neighbours(struct set *reached, Value instruction, bool forward) {
    Value next =
        forward ? LLVMGetNextInstruction(instruction) : LLVMGetPreviousInstruction(instruction);
    if (next)
        set_add(reached, next);
    else if (forward)
        for (unsigned i = 0; i < LLVMGetNumSuccessors(instruction); i++)
            set_add(reached, LLVMGetFirstInstruction(LLVMGetSuccessor(instruction, i)));
    else
        FOR_USES (edge, LLVMBasicBlockAsValue(LLVMGetInstructionParent(instruction)))
            set_add(reached, LLVMGetUser(edge));
}

// Whether nothing happens between a barrier and the next on that side, or the kernel's start or
// end.
static bool side_is_idle(Value barrier, bool forward) {
    SCOPED_SET reached = {0};
    add_neighbours(&reached, barrier, forward);
    FOR_SET (Value, instruction, reached) {
        if (is_aligned_barrier(instruction)) continue;
        if (concerns_other_threads(instruction)) return false;
        add_neighbours(&reached, instruction, forward);
    }
    return true;
}

void barriers_remove(void) {
    FOR_FUNCTIONS (function) {
        if (!is_kernel(function)) continue;
        FOR_INSTRUCTIONS (barrier, function)
            if (is_aligned_barrier(barrier) &&
                (side_is_idle(barrier, false) || side_is_idle(barrier, true)))
                LLVMInstructionEraseFromParent(barrier);
    }
}
