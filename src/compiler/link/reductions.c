// Writes anew the functions that move a reduction's values between threads and teams.
//
// The compilers' own move a value in words that may be wider than the value or its alignment, and
// reckon too little room for a team's record. Only the list of types and the combining function are
// kept.
#include <stdlib.h>

#include "base/vector.h"
#include "compiler/link/graph.h"
#include "compiler/link/kernel.h"
#include "compiler/link/steps.h"
#include "device/compiler.h"

// The arguments of the two entry points.
enum { TEAM_SHUFFLE = 3, TEAM_GATHER };
enum { LEAGUE_SHUFFLE = 5, LEAGUE_STORE = 7, LEAGUE_LOAD = 9, LEAGUE_COMBINE };

struct variable {
    size_t size, alignment;
    size_t offset;   // In a record, which holds a copy of each variable.
    Type descriptor; // If the lists have the address of a Fortran descriptor, not of the variable.
};

struct reduction {
    VECTOR(struct variable) variables;
    size_t record_size, record_alignment;
    Value combine; // Takes two lists of addresses, and combines the second into the first.
};

static void add_variable(struct reduction *reduction, Type type, Type descriptor) {
    size_t size = LLVMABISizeOfType(ir.layout, type), alignment = frame_alignment(size ?: 1);
    struct variable variable = {size, LLVMABIAlignmentOfType(ir.layout, type),
                                align_up(reduction->record_size, alignment), descriptor};
    reduction->record_size = variable.offset + size;
    reduction->record_alignment = max_u64(reduction->record_alignment, alignment);
    VECTOR_PUSH(reduction->variables, variable);
}

// The shuffle function lists a temporary for each variable, and passes that list to the combiner.
static void read_reduction(struct reduction *reduction, Value shuffle) {
    Value list = NULL;
    Type described = NULL;
    FOR_INSTRUCTIONS (call, shuffle) {
        if (!callee_of(call) || LLVMIsDeclaration(callee_of(call))) continue;
        reduction->combine = callee_of(call);
        list = strip_offsets(LLVMGetOperand(call, 1), &(int64_t){0});
    }
    FOR_INSTRUCTIONS (store, shuffle) {
        if (!LLVMIsAStoreInst(store)) continue;
        Value temporary = LLVMIsAAllocaInst(strip_offsets(LLVMGetOperand(store, 0), &(int64_t){0}));
        if (!temporary) continue;
        // flang lists a descriptor, once it has stored in it the address of the real temporary.
        Type type = LLVMGetAllocatedType(temporary);
        if (strip_offsets(LLVMGetOperand(store, 1), &(int64_t){0}) != list) {
            described = type;
            continue;
        }
        add_variable(reduction, described ?: type, described ? type : NULL);
        described = NULL;
    }
    reduction->record_size = align_up(reduction->record_size, reduction->record_alignment ?: 1);
}

static Value slot_for(const struct reduction *reduction, Value list,
                      const struct variable *variable) {
    return build_offset(list, (variable - reduction->variables.at) * sizeof(void *));
}

// A descriptor starts with the address.
static Value address_of(const struct reduction *reduction, Value values,
                        const struct variable *variable) {
    Value listed = build_load(ir.pointer, slot_for(reduction, values, variable), 0);
    return variable->descriptor ? build_load(ir.pointer, listed, 0) : listed;
}

// Lists the copies in a record. A descriptor is that of the caller's own copy, but for the address.
static Value build_list(const struct reduction *reduction, Value record, Value values) {
    Value list =
        LLVMBuildAlloca(ir.builder, LLVMArrayType2(ir.pointer, reduction->variables.count), "");
    FOR_EACH (variable, reduction->variables) {
        Value listed = build_offset(record, variable->offset);
        if (variable->descriptor) {
            Value copy = LLVMBuildAlloca(ir.builder, variable->descriptor, "");
            Value own = build_load(ir.pointer, slot_for(reduction, values, variable), 0);
            LLVMBuildMemCpy(ir.builder, copy, sizeof(void *), own, sizeof(void *),
                            int64(LLVMABISizeOfType(ir.layout, variable->descriptor)));
            LLVMBuildStore(ir.builder, listed, copy);
            listed = copy;
        }
        LLVMBuildStore(ir.builder, listed, slot_for(reduction, list, variable));
    }
    return list;
}

static Value finish(Value function) {
    LLVMBuildRetVoid(ir.builder);
    add_attribute(function, "alwaysinline");
    return function;
}

// Each of these has a type of its name in the runtime's reduction.c.
static Value make_shuffle_function(const struct reduction *reduction) {
    Value function = BEGIN_FUNCTION("reduction_shuffle", ir.pointer, ir.i32, ir.i32);
    Value values = LLVMGetParam(function, 0);
    Value fetched = LLVMBuildAlloca(ir.builder, LLVMArrayType2(ir.i8, reduction->record_size), "");
    LLVMSetAlignment(fetched, reduction->record_alignment);
    Value list = build_list(reduction, fetched, values);
    FOR_EACH (variable, reduction->variables)
        BUILD_CALL(ir.nothing, "heddle_shuffle", build_offset(fetched, variable->offset),
                   address_of(reduction, values, variable), int64(variable->size),
                   LLVMGetParam(function, 1));
    Block combine = LLVMAppendBasicBlockInContext(ir.context, function, "");
    Block end = LLVMAppendBasicBlockInContext(ir.context, function, "");
    LLVMBuildCondBr(ir.builder, LLVMBuildIsNotNull(ir.builder, LLVMGetParam(function, 2), ""),
                    combine, end);
    LLVMPositionBuilderAtEnd(ir.builder, combine);
    build_call_to(reduction->combine, (Value[]){values, list}, 2);
    LLVMBuildBr(ir.builder, end);
    LLVMPositionBuilderAtEnd(ir.builder, end);
    return finish(function);
}

static Value make_gather_function(const struct reduction *reduction) {
    Value function = BEGIN_FUNCTION("reduction_gather", ir.pointer, ir.i32);
    FOR_EACH (variable, reduction->variables)
        BUILD_CALL(ir.nothing, "heddle_gather",
                   address_of(reduction, LLVMGetParam(function, 0), variable),
                   int64(variable->size), LLVMGetParam(function, 1));
    return finish(function);
}

static Value make_record_function(const struct reduction *reduction, unsigned job) {
    Value function = BEGIN_FUNCTION("reduction_record", ir.pointer, ir.pointer);
    Value record = LLVMGetParam(function, 0), values = LLVMGetParam(function, 1);
    if (job == LEAGUE_COMBINE) {
        build_call_to(reduction->combine, (Value[]){values, build_list(reduction, record, values)},
                      2);
        return finish(function);
    }
    FOR_EACH (variable, reduction->variables) {
        Value own = address_of(reduction, values, variable);
        Value kept = build_offset(record, variable->offset);
        bool stores = job == LEAGUE_STORE;
        LLVMBuildMemCpy(ir.builder, stores ? kept : own, variable->alignment, stores ? own : kept,
                        variable->alignment, int64(variable->size));
    }
    return finish(function);
}

static void rewrite_league(const struct graph *graph, Value call, struct reduction *reduction) {
    for (unsigned job = LEAGUE_SHUFFLE; job <= LEAGUE_COMBINE; job++) {
        bool is_used = job == LEAGUE_STORE || job >= LEAGUE_LOAD;
        LLVMSetOperand(call, job,
                       is_used ? make_record_function(reduction, job) : LLVMConstNull(ir.pointer));
    }
    FOR_SET (struct node *, kernel, graph_node(graph, function_of(call))->kernels)
        kernel_set(kernel->function, FIELD_RECORD_SIZE, reduction->record_size);
}

void reductions_rewrite(void) {
    SCOPED_GRAPH graph = graph_build();
    SCOPED_SET reductions = {0};
    find_calls(&reductions, "__kmpc_nvptx_parallel_reduce");
    find_calls(&reductions, "__kmpc_nvptx_teams_reduce");
    FOR_SET (Value, call, reductions) {
        bool is_league = calls(call, "__kmpc_nvptx_teams_reduce");
        struct reduction reduction = {0};
        read_reduction(&reduction, LLVMGetOperand(call, is_league ? LEAGUE_SHUFFLE : TEAM_SHUFFLE));
        if (is_league) {
            rewrite_league(&graph, call, &reduction);
        } else {
            LLVMSetOperand(call, TEAM_SHUFFLE, make_shuffle_function(&reduction));
            LLVMSetOperand(call, TEAM_GATHER, make_gather_function(&reduction));
        }
        free(reduction.variables.at);
    }
}
