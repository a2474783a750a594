// Chooses the memory of each local.
//
// A thread's stack is private to it. clang puts every local whose address is taken on the
// data-sharing stack, which is slow, and yet misses some that other threads do use. In an SPMD
// kernel it gives each thread a copy of what should be the team's. Here a local goes on the stack
// if only its thread can reach it, in a fixed place in shared memory if a team has one at a time,
// and on the data-sharing stack otherwise.
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "compiler/annotation.h"
#include "compiler/link/flow.h"
#include "compiler/link/graph.h"
#include "compiler/link/kernel.h"
#include "compiler/link/steps.h"
#include "device/compiler.h"
#include "device/launch.h"

// Of a block's 48 KB, the rest is for the runtime and for dynamic shared memory.
enum { SHARED_BUDGET = 40 << 10, SMALL_LOCAL = 1 << 10 };

struct placer {
    struct graph graph;
    size_t *shared_used; // By each of the graph's kernels.
};

// Zero if it is not a constant.
static size_t size_of(Value local) {
    Value count = LLVMGetOperand(local, 0);
    if (!LLVMIsAConstantInt(count)) return 0;
    size_t each =
        LLVMIsAAllocaInst(local) ? LLVMABISizeOfType(ir.layout, LLVMGetAllocatedType(local)) : 1;
    return each * LLVMConstIntGetZExtValue(count);
}

// Zero without an annotation.
static size_t annotated_alignment(Value call) {
    if (!calls(call, "llvm.var.annotation")) return 0;
    Value text = LLVMGetInitializer(strip_offsets(LLVMGetOperand(call, 1), &(int64_t){0}));
    const char *words = LLVMIsConstantString(text) ? LLVMGetAsString(text, &(size_t){0}) : "";
    if (!starts_with(words, ALIGNMENT_ANNOTATION)) return 0;
    return strtoull(words + sizeof ALIGNMENT_ANNOTATION - 1, NULL, 10);
}

static unsigned align_kind(void) { return LLVMGetEnumAttributeKindForName("align", 5); }

static void set_alignment(Value call, size_t alignment) {
    LLVMAddCallSiteAttribute(call, LLVMAttributeReturnIndex,
                             LLVMCreateEnumAttribute(ir.context, align_kind(), alignment));
}

static size_t alignment_of(Value local) {
    if (LLVMIsAAllocaInst(local)) return LLVMGetAlignment(local);
    LLVMAttributeRef known =
        LLVMGetCallSiteEnumAttribute(local, LLVMAttributeReturnIndex, align_kind());
    return known ? LLVMGetEnumAttributeValue(known) : 1;
}

// The call's `align` attribute is clang's guess. From here on it is what the local needs.
static void state_alignments(void) {
    SCOPED_SET locals = {0}, annotations = {0};
    find_calls(&locals, ALLOCATE_SHARED);
    FOR_SET (Value, local, locals) set_alignment(local, frame_alignment(size_of(local) ?: 16));
    find_calls(&annotations, "llvm.var.annotation");
    FOR_SET (Value, annotation, annotations) {
        size_t alignment = annotated_alignment(annotation);
        Value local = strip_offsets(LLVMGetOperand(annotation, 0), &(int64_t){0});
        if (alignment && calls(local, ALLOCATE_SHARED)) set_alignment(local, alignment);
        LLVMInstructionEraseFromParent(annotation);
    }
}

static void move(Value local, Value place) {
    FOR_USES (use, local) {
        Value user = LLVMGetUser(use);
        if (calls(user, FREE_SHARED) || calls(user, "llvm.lifetime."))
            LLVMInstructionEraseFromParent(user);
    }
    replace_instruction(local, place);
}

static void move_to_stack(Value local) {
    build_before(first_instruction(function_of(local)));
    Value place = LLVMBuildAlloca(ir.builder, LLVMArrayType2(ir.i8, size_of(local)), "");
    LLVMSetAlignment(place, alignment_of(local));
    move(local, place);
}

static size_t *shared_used_by(struct placer *placer, const struct node *kernel) {
    return &placer->shared_used[set_index(&placer->graph.kernels, kernel)];
}

static bool move_to_shared(struct placer *placer, const struct node *node, Value local) {
    size_t size = size_of(local), padded = size + alignment_of(local) + 16;
    if (size == 0 || node->contexts & (IN_REGION | IN_CONSTRUCTOR) ||
        graph_is_recursive(&placer->graph, node))
        return false;
    FOR_SET (struct node *, kernel, node->kernels)
        if (*shared_used_by(placer, kernel) + padded > SHARED_BUDGET) return false;
    FOR_SET (struct node *, kernel, node->kernels) *shared_used_by(placer, kernel) += padded;
    // LLVM may widen a load to the end of an aligned word.
    Type type = LLVMArrayType2(ir.i8, size > 2 ? align_up(size, size > 8 ? 16 : 4) : size);
    Value place = LLVMAddGlobalInAddressSpace(ir.module, type, "team_local", SHARED_SPACE);
    LLVMSetLinkage(place, LLVMInternalLinkage);
    LLVMSetInitializer(place, LLVMGetUndef(type));
    LLVMSetAlignment(place, alignment_of(local));
    move(local, LLVMConstAddrSpaceCast(place, ir.pointer));
    return true;
}

static void move_to_sharing_stack(Value local) {
    Value function = function_of(local), first = first_instruction(function);
    bool in_kernel = is_kernel(function);
    if (in_kernel) first = LLVMGetFirstInstruction(kernel_user_block(function));
    Value size = int64(size_of(local));
    build_before(first);
    Value place = BUILD_CALL(ir.pointer, ALLOCATE_SHARED, size);
    set_alignment(place, alignment_of(local));
    move(local, place);
    FOR_INSTRUCTIONS (end, function) {
        if (in_kernel ? !calls(end, "__kmpc_target_deinit") : !LLVMIsAReturnInst(end)) continue;
        build_before(end);
        BUILD_CALL(ir.nothing, FREE_SHARED, place, size);
    }
}

// A frame's alignment follows from its size, so a local that needs more gets a larger frame.
static void align_frame(Value local) {
    size_t size = size_of(local), alignment = alignment_of(local);
    if (size == 0 || alignment <= frame_alignment(size)) return;
    Value padded = int64(size + alignment);
    build_before(local);
    Value frame = BUILD_CALL(ir.pointer, ALLOCATE_SHARED, padded);
    FOR_USES (use, local) {
        Value user = LLVMGetUser(use);
        if (!calls(user, FREE_SHARED)) continue;
        LLVMSetOperand(user, 1, padded);
        LLVMSetOperand(user, 0, frame);
    }
    replace_instruction(local, BUILD_CALL(ir.pointer, "llvm.ptrmask.p0.i64",
                                          build_offset(frame, alignment - 1), int64(-alignment)));
}

// Every thread runs what comes before the kernel's start, which is to copy its parameters.
static void start_first(Value kernel) {
    Value start = kernel_start(kernel);
    if (!start) return;
    LLVMSetOperand(start, 1, LLVMGetParam(kernel, 0));
    Value first = LLVMGetFirstInstruction(kernel_user_block(kernel));
    FOR_BLOCK (instruction, LLVMGetInstructionParent(start)) {
        if (instruction == start) break;
        if (LLVMIsAAllocaInst(instruction)) continue;
        LLVMMetadataRef place = LLVMInstructionGetDebugLoc(instruction);
        LLVMPositionBuilderBefore(ir.builder, first);
        LLVMSetCurrentDebugLocation2(ir.builder, place);
        LLVMInstructionRemoveFromParent(instruction);
        LLVMInsertIntoBuilder(ir.builder, instruction);
    }
}

static void find_users(struct placer *placer, Value value, struct set *kernels) {
    FOR_USES (use, value) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user))
            FOR_SET (struct node *, kernel, graph_node(&placer->graph, function_of(user))->kernels)
                set_add(kernels, kernel);
        else if (LLVMIsAConstantExpr(user))
            find_users(placer, user, kernels);
    }
}

static struct placer placer_start(void) {
    struct placer placer = {.graph = graph_build()};
    placer.shared_used = allocate_zeroed(placer.graph.kernels.count + 1, sizeof(size_t), "kernels");
    FOR_GLOBALS (global) {
        if (space_of(global) != SHARED_SPACE) continue;
        SCOPED_SET kernels = {0};
        find_users(&placer, global, &kernels);
        FOR_SET (struct node *, kernel, kernels)
            *shared_used_by(&placer, kernel) +=
                LLVMABISizeOfType(ir.layout, LLVMGlobalGetValueType(global));
    }
    return placer;
}

static void placer_end(struct placer *placer) {
    graph_free(&placer->graph);
    free(placer->shared_used);
}

static void find_locals(struct set *locals, Value function, bool on_stack_too) {
    FOR_INSTRUCTIONS (local, function)
        if ((calls(local, ALLOCATE_SHARED) || (on_stack_too && LLVMIsAAllocaInst(local))) &&
            size_of(local) > 0)
            set_add(locals, local);
}

// All threads run an SPMD kernel's sequential code, which the compiler wrote: it gives variables
// their first values, and copies their last ones out. Each thread may have its own copy of a
// variable unless a region changes it. Otherwise one copy does for all, since they all store the
// same values, unless a constructor or the like is involved. Then the kernel must become generic.
static bool place_for_spmd(struct placer *placer, const struct node *node) {
    SCOPED_SET locals = {0};
    find_locals(&locals, node->function, true);
    FOR_SET (Value, local, locals) {
        struct flow flow = flow_of(local);
        if (flow.escapes || flow.is_written || (flow.takes_reduction && flow.is_read)) {
            if (flow.goes_to_user_code || !move_to_shared(placer, node, local)) return false;
        }
    }
    return true;
}

static void place_for_spmd_kernels(void) {
    struct placer placer = placer_start();
    for (size_t i = 0; i < placer.graph.functions.count; i++) {
        const struct node *node = &placer.graph.nodes[i];
        if (node->contexts != IN_SPMD_SEQUENCE || !graph_opens_region(&placer.graph, node) ||
            place_for_spmd(&placer, node))
            continue;
        FOR_SET (struct node *, kernel, node->kernels)
            if (kernel_start(kernel->function))
                kernel_set(kernel->function, FIELD_MODE, KERNEL_GENERIC);
    }
    placer_end(&placer);
}

// Small locals come first, so that a large one cannot take the room of many.
static void place(bool on_stack_too) {
    struct placer placer = placer_start();
    SCOPED_SET shared = {0};
    for (size_t i = 0; i < placer.graph.functions.count; i++) {
        const struct node *node = &placer.graph.nodes[i];
        bool has_workers =
            node->contexts & IN_GENERIC_SEQUENCE && graph_opens_region(&placer.graph, node);
        SCOPED_SET locals = {0};
        bool has_atomics = graph_reaches_atomics(&placer.graph, node);
        find_locals(&locals, node->function, on_stack_too && (has_workers || has_atomics));
        FOR_SET (Value, local, locals) {
            struct flow flow = flow_of(local);
            // Sequential code that opens no region has no thread to share with.
            if ((has_workers && (flow.escapes || flow.reaches_region)) ||
                ((has_atomics || node->contexts & IN_REGION) && flow.escapes) || flow.has_atomics)
                set_add(&shared, local);
            else if (!LLVMIsAAllocaInst(local))
                move_to_stack(local);
        }
    }
    for (int small = 1; small >= 0; small--) {
        for (size_t i = 0; i < shared.count; i++) {
            Value local = shared.at[i];
            if (!local || (size_of(local) <= SMALL_LOCAL) != small) continue;
            shared.at[i] = NULL;
            const struct node *node = graph_node(&placer.graph, function_of(local));
            bool is_one = !(node->contexts & IN_SPMD_SEQUENCE);
            if (!(is_one && move_to_shared(&placer, node, local)) && LLVMIsAAllocaInst(local))
                move_to_sharing_stack(local);
        }
    }
    placer_end(&placer);
}

void locals_share(void) {
    state_alignments();
    FOR_FUNCTIONS (function)
        if (is_kernel(function)) start_first(function);
    run_passes("always-inline,globaldce,function(sroa<preserve-cfg>)");
    place_for_spmd_kernels();
    place(true);
}

void locals_settle(void) {
    place(false);
    SCOPED_SET locals = {0};
    find_calls(&locals, ALLOCATE_SHARED);
    FOR_SET (Value, local, locals) align_frame(local);
}
