// Estimates the stack that a call of a function takes on hardware. There the frame holds the local
// variables, the return address, and the registers that must outlive a call.
#include <stdlib.h>

#include "vgpu/isa/isa.h"
#include "vgpu/ptx/parser.h"

enum { LEAF_OVERHEAD = 8, CALLER_OVERHEAD = 32, PARAMETERS_IN_REGISTERS = 128 };

// A register is taken to be live from its first mention to its last, in instructions from 1.
struct span {
    uint32_t first, last;
};

static void mention(struct span spans[], uint32_t slot, uint32_t position) {
    if (!spans[slot].first) spans[slot].first = position;
    spans[slot].last = position;
}

static struct span *find_spans(const struct function *function) {
    struct span *spans = allocate_zeroed(function->slots, sizeof *spans, "registers");
    FOR_EACH (place, function->parameters) mention(spans, place->slot, 1);
    for (uint32_t position = 1; position <= function->code.count; position++) {
        const struct instruction *in = &function->code.at[position - 1];
        for (unsigned i = 0; i < MAX_OPERANDS; i++) mention(spans, in->slot[i], position);
        if (in->run != run_call) continue;
        const struct call *call = &function->calls.at[in->constant[1]];
        FOR_EACH (place, call->arguments) mention(spans, place->slot, position);
        FOR_EACH (place, call->results) mention(spans, place->slot, position);
    }
    return spans;
}

// For each position, the outermost loop around it, or else nothing.
static struct span *find_loops(const struct function *function) {
    struct span *loops = allocate_zeroed(function->code.count + 1, sizeof *loops, "loops");
    for (uint32_t end = function->code.count; end; end--) {
        const struct instruction *in = &function->code.at[end - 1];
        int64_t distance = (int64_t)in->constant[0];
        if ((in->run != run_branch && in->run != run_branch_if) || distance >= 0) continue;
        struct span loop = {end + distance, end};
        uint32_t position = loops[end].last ? loops[end].first - 1 : end;
        for (; position >= loop.first; position--) loops[position] = loop;
    }
    return loops;
}

static uint32_t most_live_across_a_call(const struct parser *parser) {
    const struct function *function = parser->function;
    struct span *spans = find_spans(function);
    int32_t *changes = allocate_zeroed(function->code.count + 1, sizeof *changes, "registers");
    struct span *loops = find_loops(function);
    for (uint32_t slot = FIRST_FREE_SLOT; slot < function->slots; slot++) {
        // A value from before a loop is needed in every round.
        struct span loop = loops[spans[slot].last];
        if (spans[slot].first < loop.first) spans[slot].last = loop.last;
        changes[spans[slot].first] += parser->slot_bytes.at[slot];
        changes[spans[slot].last] -= parser->slot_bytes.at[slot];
    }
    int32_t live = 0;
    uint32_t most = 0;
    for (size_t i = 0; i < function->code.count; i++) {
        live += changes[i + 1];
        if (function->code.at[i].run == run_call) most = max_u64(most, live);
    }
    free(loops);
    free(changes);
    free(spans);
    return most;
}

// A kernel has no caller whose registers it would have to keep.
uint32_t estimate_frame(const struct parser *parser) {
    const struct function *function = parser->function;
    uint32_t bytes = function->local_bytes;
    if (function->is_kernel) return bytes;
    if (function->parameter_bytes > PARAMETERS_IN_REGISTERS) bytes += function->parameter_bytes;
    bytes +=
        function->calls.count ? CALLER_OVERHEAD + most_live_across_a_call(parser) : LEAF_OVERHEAD;
    return align_up(bytes, sizeof(uint64_t));
}
