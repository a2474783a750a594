// Estimates the stack that a call of a function takes on hardware. There the frame holds the local
// variables, the return address, and the registers that must outlive a call.
#include <stdlib.h>

#include "vgpu/isa/isa.h"
#include "vgpu/ptx/parser.h"

enum { LEAF_OVERHEAD = 8, CALLER_OVERHEAD = 16, PARAMETERS_IN_REGISTERS = 128 };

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

static uint32_t most_live_across_a_call(const struct parser *parser) {
    const struct function *function = parser->function;
    struct span *spans = find_spans(function);
    int32_t *changes = allocate_zeroed(function->code.count + 1, sizeof *changes, "registers");
    for (uint32_t slot = FIRST_FREE_SLOT; slot < function->slots; slot++) {
        changes[spans[slot].first] += parser->slot_bytes.at[slot];
        changes[spans[slot].last] -= parser->slot_bytes.at[slot];
    }
    int32_t live = 0;
    uint32_t most = 0;
    for (size_t i = 0; i < function->code.count; i++) {
        live += changes[i + 1];
        if (function->code.at[i].run == run_call) most = max_u64(most, live);
    }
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
