#include "compiler/link/graph.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "compiler/link/kernel.h"

struct node *graph_node(const struct graph *graph, Value function) {
    ptrdiff_t index = set_index(&graph->functions, function);
    return index < 0 ? NULL : &graph->nodes[index];
}

// The runtime calls a function that it is handed, and keeps it nowhere.
static bool is_runtime_call(Value call) {
    return (calls(call, "__kmpc_") || calls(call, "heddle_")) && LLVMIsDeclaration(callee_of(call));
}

static void add_edges(struct graph *graph, struct node *node) {
    FOR_INSTRUCTIONS (call, node->function) {
        node->calls_indirectly |= is_indirect_call(call);
        node->has_atomics |= is_atomic(call);
        if (!callee_of(call)) continue;
        struct set *edges = calls(call, PARALLEL_ENTRY) ? &node->regions : &node->callees;
        unsigned count = LLVMGetNumOperands(call);
        for (unsigned i = is_runtime_call(call) ? 0 : count - 1; i < count; i++) {
            struct node *target = graph_node(graph, LLVMGetOperand(call, i));
            if (target) set_add(edges, target);
        }
    }
}

static bool is_address_taken(Value function) {
    FOR_USES (use, function) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAConstant(user) && !LLVMIsAGlobalValue(user) && !LLVMGetFirstUse(user)) continue;
        if (!callee_of(user)) return true;
        if (use != LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) && !is_runtime_call(user))
            return true;
    }
    return false;
}

void graph_extend(const struct graph *graph, struct set *nodes, bool into_regions) {
    bool has_unknown_callees = false;
    FOR_SET (struct node *, node, *nodes) {
        FOR_SET (struct node *, callee, node->callees) set_add(nodes, callee);
        if (into_regions)
            FOR_SET (struct node *, region, node->regions) set_add(nodes, region);
        if (!node->calls_indirectly || has_unknown_callees) continue;
        has_unknown_callees = true;
        FOR_SET (struct node *, callee, graph->address_taken) set_add(nodes, callee);
    }
}

static void mark(const struct graph *graph, struct set *nodes, enum context context) {
    graph_extend(graph, nodes, context == IN_REGION);
    FOR_SET (struct node *, node, *nodes) node->contexts |= context;
}

static void mark_kernel(const struct graph *graph, struct node *kernel, struct set *regions) {
    SCOPED_SET nodes = {0};
    set_add(&nodes, kernel);
    mark(graph, &nodes, kernel_is_spmd(kernel->function) ? IN_SPMD_SEQUENCE : IN_GENERIC_SEQUENCE);
    FOR_SET (struct node *, node, nodes)
        FOR_SET (struct node *, region, node->regions) set_add(regions, region);
    graph_extend(graph, &nodes, true);
    FOR_SET (struct node *, node, nodes) set_add(&node->kernels, kernel);
}

static void add_structors(const struct graph *graph, struct set *nodes, const char *name) {
    Value list = LLVMGetNamedGlobal(ir.module, name), entry;
    for (unsigned i = 0; list && (entry = LLVMGetAggregateElement(LLVMGetInitializer(list), i));
         i++) {
        struct node *node = graph_node(graph, LLVMGetAggregateElement(entry, 1));
        if (node) set_add(nodes, node);
    }
}

struct graph graph_build(void) {
    struct graph graph = {0};
    FOR_FUNCTIONS (function)
        if (!LLVMIsDeclaration(function)) set_add(&graph.functions, function);
    graph.nodes = allocate_zeroed(graph.functions.count + 1, sizeof *graph.nodes, "a call graph");
    FOR_SET (Value, function, graph.functions) {
        struct node *node = graph_node(&graph, function);
        node->function = function;
        add_edges(&graph, node);
        if (is_kernel(function))
            set_add(&graph.kernels, node);
        else if (is_address_taken(function))
            set_add(&graph.address_taken, node);
    }
    SCOPED_SET regions = {0};
    FOR_SET (struct node *, kernel, graph.kernels) mark_kernel(&graph, kernel, &regions);
    mark(&graph, &regions, IN_REGION);
    SCOPED_SET structors = {0};
    add_structors(&graph, &structors, "llvm.global_ctors");
    add_structors(&graph, &structors, "llvm.global_dtors");
    mark(&graph, &structors, IN_CONSTRUCTOR);
    return graph;
}

void graph_free(struct graph *graph) {
    for (struct node *node = graph->nodes; node < graph->nodes + graph->functions.count; node++) {
        set_free(&node->callees);
        set_free(&node->regions);
        set_free(&node->kernels);
    }
    free(graph->nodes);
    set_free(&graph->functions);
    set_free(&graph->kernels);
    set_free(&graph->address_taken);
}

bool graph_is_recursive(const struct graph *graph, const struct node *node) {
    // A stand-in with the node's edges leads back to the node only through a cycle.
    struct node start = *node;
    SCOPED_SET nodes = {0};
    set_add(&nodes, &start);
    graph_extend(graph, &nodes, true);
    return set_has(&nodes, node);
}

bool graph_reaches_atomics(const struct graph *graph, const struct node *node) {
    SCOPED_SET nodes = {0};
    set_add(&nodes, node);
    graph_extend(graph, &nodes, true);
    FOR_SET (struct node *, callee, nodes)
        if (callee->has_atomics) return true;
    return false;
}

bool graph_opens_region(const struct graph *graph, const struct node *node) {
    SCOPED_SET nodes = {0};
    set_add(&nodes, node);
    graph_extend(graph, &nodes, false);
    FOR_SET (struct node *, callee, nodes)
        if (callee->regions.count > 0) return true;
    return false;
}
