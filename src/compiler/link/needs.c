// Works out the stack and the heap that the image's kernels need. See NEEDS_PREFIX in launch.h.
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "compiler/link/graph.h"
#include "compiler/link/kernel.h"
#include "compiler/link/steps.h"
#include "device/launch.h"

// What ptxas may add to a frame for saved registers, and what malloc adds to a block.
enum { FRAME_OVERHEAD = 256, BLOCK_OVERHEAD = 96 };

struct survey {
    struct graph graph;
    struct chain {
        enum { UNSEEN, OPEN, DONE } state;
        size_t stack; // The deepest chain of frames from this function on, without recursion.
    } *chains;
    size_t recursive_frame; // The largest that may repeat.
};

static size_t frame_of(struct survey *survey, Value function) {
    size_t size = FRAME_OVERHEAD;
    FOR_INSTRUCTIONS (local, function) {
        if (!LLVMIsAAllocaInst(local)) continue;
        Value count = LLVMIsAConstantInt(LLVMGetOperand(local, 0));
        size_t each = LLVMABISizeOfType(ir.layout, LLVMGetAllocatedType(local));
        if (count) size += each * LLVMConstIntGetZExtValue(count) + LLVMGetAlignment(local);
        // An array of unknown length gets as much room as a recursion.
        if (!count) survey->recursive_frame = max_u64(survey->recursive_frame, FRAME_OVERHEAD);
    }
    return size;
}

static size_t stack_from(struct survey *survey, const struct node *node) {
    struct chain *chain = &survey->chains[node - survey->graph.nodes];
    if (chain->state == DONE) return chain->stack;
    size_t frame = frame_of(survey, node->function), below = 0;
    if (chain->state == OPEN) {
        survey->recursive_frame = max_u64(survey->recursive_frame, frame);
        return 0;
    }
    chain->state = OPEN;
    FOR_SET (struct node *, callee, node->callees)
        below = max_u64(below, stack_from(survey, callee));
    if (node->calls_indirectly)
        FOR_SET (struct node *, callee, survey->graph.address_taken)
            below = max_u64(below, stack_from(survey, callee));
    *chain = (struct chain){DONE, frame + below};
    return chain->stack;
}

// The driver sizes the stack itself unless a kernel recurses or calls through a pointer.
static void survey_stack(struct needs *needs) {
    struct survey survey = {.graph = graph_build()};
    size_t count = survey.graph.functions.count;
    survey.chains = allocate_zeroed(count + 1, sizeof *survey.chains, "a call graph");
    bool calls_indirectly = false;
    for (const struct node *node = survey.graph.nodes; node < survey.graph.nodes + count; node++) {
        needs->stack = max_u64(needs->stack, stack_from(&survey, node));
        calls_indirectly |= node->calls_indirectly;
    }
    needs->recursive_frame = survey.recursive_frame;
    if (!survey.recursive_frame && !calls_indirectly) needs->stack = 0;
    free(survey.chains);
    graph_free(&survey.graph);
}

static struct needs needs;

// The frames of the data-sharing stack may all end up on the heap.
void needs_survey_frames(void) {
    SCOPED_GRAPH graph = graph_build();
    struct needs *totals = allocate_zeroed(graph.kernels.count + 1, sizeof *totals, "kernels");
    SCOPED_SET frames = {0};
    find_calls(&frames, ALLOCATE_SHARED);
    FOR_SET (Value, frame, frames) {
        Value size = LLVMIsAConstantInt(LLVMGetOperand(frame, 0));
        size_t bytes = (size ? LLVMConstIntGetZExtValue(size) : 0) + BLOCK_OVERHEAD;
        const struct node *node = graph_node(&graph, function_of(frame));
        FOR_SET (struct node *, kernel, node->kernels) {
            struct needs *total = &totals[set_index(&graph.kernels, kernel)];
            *(node->contexts & IN_REGION ? &total->thread_heap : &total->team_heap) += bytes;
            needs.thread_heap = max_u64(needs.thread_heap, total->thread_heap);
            needs.team_heap = max_u64(needs.team_heap, total->team_heap);
        }
    }
    free(totals);
}

void needs_record(void) {
    survey_stack(&needs);
    char name[128];
    snprintf(name, sizeof name, NEEDS_PREFIX NEEDS_FORMAT, needs.stack, needs.recursive_frame,
             needs.thread_heap, needs.team_heap);
    Value symbol = LLVMAddGlobal(ir.module, ir.i8, name);
    LLVMSetInitializer(symbol, LLVMConstNull(ir.i8));
}
