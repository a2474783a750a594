// The search visits each value that leads to the local: directly, or through memory that holds such
// a value. It keeps the calls of a function apart, since an accessor such as `operator[]` would
// otherwise mix up all the arrays of a program. The order of instructions is ignored.
#include "compiler/link/flow.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "compiler/link/kernel.h"

// Beyond these the address counts as escaped.
enum { MAX_LOADS = 4, MAX_LEADS = 20000 };

// One call of a function. The function that has the local has the frame NULL.
struct frame {
    Value call;
    struct frame *caller;
};

// A pointer from which `depth` loads lead to the local. The first is at `offsets[depth - 1]`.
struct lead {
    Value value;
    struct frame *frame;
    int64_t depth, offsets[MAX_LOADS];
};

struct search {
    struct flow flow;
    VECTOR(struct lead) leads;
    void *known_leads, *frames; // For tsearch.
    struct set examined;        // The functions whose blocks have been sorted into `combining`.
    struct set combining;       // The blocks that store a reduction's result.
};

static int compare_leads(const void *a, const void *b) { return memcmp(a, b, sizeof(struct lead)); }
static int compare_frames(const void *a, const void *b) {
    return memcmp(a, b, sizeof(struct frame));
}

static void *copy_of(const void *object, size_t size) {
    return memcpy(allocate_zeroed(1, size, "an analysis"), object, size);
}

static void add_lead(struct search *search, struct lead lead, Value value) {
    lead.value = value;
    if (tfind(&lead, &search->known_leads, compare_leads)) return;
    tsearch(copy_of(&lead, sizeof lead), &search->known_leads, compare_leads);
    VECTOR_PUSH(search->leads, lead);
}

static Value function_called(Value call) {
    return calls(call, PARALLEL_ENTRY) ? LLVMGetOperand(call, PARALLEL_BODY) : callee_of(call);
}

// NULL for a recursive call.
static struct frame *enter(struct search *search, Value call, struct frame *caller) {
    for (const struct frame *outer = caller; outer; outer = outer->caller)
        if (outer->call == call) return NULL;
    struct frame frame = {call, caller};
    struct frame **known =
        tfind(&frame, &search->frames, compare_frames)
            ?: tsearch(copy_of(&frame, sizeof frame), &search->frames, compare_frames);
    return *known;
}

static bool is_in_region(const struct frame *frame) {
    while (frame && !calls(frame->call, PARALLEL_ENTRY)) frame = frame->caller;
    return frame;
}

// They lie between the two successors of the test whether this thread has the result.
static void find_combining_blocks(struct search *search, Value function) {
    FOR_INSTRUCTIONS (call, function) {
        if (!calls(call, "__kmpc_nvptx_parallel_reduce")) continue;
        Value branch = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(call));
        if (LLVMGetNumSuccessors(branch) != 2) continue;
        SCOPED_SET blocks = {0};
        set_add(&blocks, LLVMGetSuccessor(branch, 0));
        FOR_SET (Block, block, blocks) {
            set_add(&search->combining, block);
            Value end = LLVMGetBasicBlockTerminator(block);
            for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
                if (LLVMGetSuccessor(end, i) != LLVMGetSuccessor(branch, 1))
                    set_add(&blocks, LLVMGetSuccessor(end, i));
        }
    }
}

static bool is_combining(struct search *search, Value instruction, const struct frame *frame) {
    for (; frame; instruction = frame->call, frame = frame->caller) {
        if (set_add(&search->examined, function_of(instruction)))
            find_combining_blocks(search, function_of(instruction));
        if (set_has(&search->combining, LLVMGetInstructionParent(instruction))) return true;
    }
    return false;
}

static void note_access(struct search *search, struct lead lead, Value instruction, bool writes) {
    search->flow.has_atomics |= lead.depth == 0 && is_atomic(instruction);
    if (lead.depth > 0 || !is_in_region(lead.frame)) return;
    if (is_combining(search, instruction, lead.frame))
        search->flow.takes_reduction = true;
    else
        *(writes ? &search->flow.is_written : &search->flow.is_read) = true;
}

// Unoptimized code keeps each parameter in a variable that is stored once.
static Value only_value_of(Value variable) {
    Value stored = NULL;
    FOR_USES (use, variable) {
        Value user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user) || calls(user, "llvm.lifetime.")) continue;
        if (stored || !LLVMIsAStoreInst(user) || LLVMGetOperand(user, 0) == variable) return NULL;
        stored = LLVMGetOperand(user, 0);
    }
    return stored;
}

static Value argument_for(Value parameter, Value call) {
    for (unsigned i = 0; !calls(call, PARALLEL_ENTRY) && i < LLVMGetNumArgOperands(call); i++)
        if (LLVMGetParam(callee_of(call), i) == parameter) return LLVMGetOperand(call, i);
    return NULL;
}

// `pointer` now leads to the local as `lead` says. So does the local that it points into.
static void add_holder(struct search *search, struct lead lead, Value pointer) {
    for (int steps = 0; pointer && steps < 64; steps++) {
        pointer = strip_offsets(pointer, &lead.offsets[lead.depth - 1]);
        if (LLVMIsAAllocaInst(pointer) || calls(pointer, ALLOCATE_SHARED)) {
            add_lead(search, lead, pointer);
            return;
        }
        if (LLVMIsALoadInst(pointer) && LLVMIsAAllocaInst(LLVMGetOperand(pointer, 0))) {
            pointer = only_value_of(LLVMGetOperand(pointer, 0));
        } else if (LLVMIsAArgument(pointer) && lead.frame) {
            pointer = argument_for(pointer, lead.frame->call);
            lead.frame = lead.frame->caller;
        } else {
            break;
        }
    }
    search->flow.escapes = true;
}

static void follow_load(struct search *search, struct lead lead, Value load) {
    note_access(search, lead, load, false);
    if (lead.depth == 0) return;
    int64_t offset = lead.offsets[lead.depth - 1];
    int64_t size = LLVMStoreSizeOfType(ir.layout, LLVMTypeOf(load));
    if (offset != UNKNOWN_OFFSET && (offset < 0 || offset >= size)) return;
    lead.offsets[--lead.depth] = 0;
    // A small structure travels as integers, and so may a pointer in it.
    if (is_pointer(load))
        add_lead(search, lead, load);
    else if (offset != UNKNOWN_OFFSET || size >= (int64_t)sizeof(void *))
        search->flow.escapes = true;
}

static void follow_declared(struct search *search, struct lead lead, Value call, int position) {
    if (calls(call, "llvm.memcpy") || calls(call, "llvm.memmove")) {
        note_access(search, lead, call, position == 0);
        if (position == 1 && lead.depth > 0) add_holder(search, lead, LLVMGetOperand(call, 0));
    } else if (!calls(call, "llvm.lifetime.") && !calls(call, FREE_SHARED)) {
        // No function of the runtime or the driver keeps a pointer for another thread.
        note_access(search, lead, call, true);
        if (is_pointer(call)) add_lead(search, lead, call);
    }
}

static void follow_call(struct search *search, struct lead lead, Value call, int position) {
    Value callee = function_called(call);
    if (calls(call, PARALLEL_ENTRY)) {
        // The list of arguments itself is copied for the other threads.
        if (lead.depth == 0) return;
        search->flow.reaches_region = true;
        position = 1;
    } else if (callee && LLVMIsDeclaration(callee)) {
        follow_declared(search, lead, call, position);
        return;
    } else if (callee && !is_in_region(lead.frame)) {
        search->flow.goes_to_user_code |= !starts_with(name_of(callee), "__omp_offloading_");
    }
    if (callee && position < (int)LLVMCountParams(callee) &&
        (lead.frame = enter(search, call, lead.frame)))
        add_lead(search, lead, LLVMGetParam(callee, position));
    else
        search->flow.escapes = true;
}

// The distance between two addresses leads nowhere.
static bool is_only_subtracted(Value number) {
    FOR_USES (use, number) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAICmpInst(user)) continue;
        if (LLVMGetInstructionOpcode(user) != LLVMSub ||
            !LLVMIsAPtrToIntInst(LLVMGetOperand(user, 0)) ||
            !LLVMIsAPtrToIntInst(LLVMGetOperand(user, 1)))
            return false;
    }
    return true;
}

// A pointer that a loop advances would give new leads without end.
static void follow_choice(struct search *search, struct lead lead, Value choice) {
    if (lead.depth > 0) lead.offsets[lead.depth - 1] = UNKNOWN_OFFSET;
    add_lead(search, lead, choice);
}

static void follow_offset(struct search *search, struct lead lead, Value address) {
    int64_t before = 0, after = 0;
    strip_offsets(lead.value, &before);
    strip_offsets(address, &after);
    int64_t back =
        before == UNKNOWN_OFFSET || after == UNKNOWN_OFFSET ? UNKNOWN_OFFSET : before - after;
    if (lead.depth > 0)
        lead.offsets[lead.depth - 1] = add_offsets(lead.offsets[lead.depth - 1], back);
    add_lead(search, lead, address);
}

static void follow_use(struct search *search, struct lead lead, LLVMUseRef use) {
    Value user = LLVMGetUser(use);
    int position = 0;
    while (LLVMGetOperandUse(user, position) != use) position++;
    switch (LLVMGetInstructionOpcode(user)) {
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
    case LLVMBitCast: follow_offset(search, lead, user); return;
    case LLVMPHI:
    case LLVMSelect:
    case LLVMFreeze: follow_choice(search, lead, user); return;
    case LLVMICmp: return;
    case LLVMLoad: follow_load(search, lead, user); return;
    case LLVMCall: follow_call(search, lead, user, position); return;
    case LLVMPtrToInt: search->flow.escapes |= !is_only_subtracted(user); return;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        if (position > 0 || lead.depth > 0) break;
        note_access(search, lead, user, true);
        return;
    case LLVMStore:
        if (position == 1) {
            note_access(search, lead, user, true);
            return;
        }
        if (lead.depth == MAX_LOADS) break;
        lead.depth++;
        add_holder(search, lead, LLVMGetOperand(user, 1));
        return;
    case LLVMRet:
        if (!lead.frame) break;
        Value call = lead.frame->call;
        lead.frame = lead.frame->caller;
        add_lead(search, lead, call);
        return;
    default: break;
    }
    search->flow.escapes = true;
}

struct flow flow_of(Value local) {
    struct search search = {0};
    add_lead(&search, (struct lead){0}, local);
    for (size_t i = 0; i < search.leads.count && !search.flow.escapes; i++) {
        FOR_USES (use, search.leads.at[i].value) follow_use(&search, search.leads.at[i], use);
        search.flow.escapes |= i == MAX_LEADS;
    }
    free(search.leads.at);
    tdestroy(search.known_leads, free);
    tdestroy(search.frames, free);
    set_free(&search.examined);
    set_free(&search.combining);
    return search.flow;
}
