// What a kernel needs of the device, from its call graph.
#include <stdlib.h>

#include "vgpu/hardware.h"
#include "vgpu/ptx/module.h"

enum { MAX_CHAIN = 4096 }; // A longer chain of calls is taken for recursion.

// Tarjan's search, which finds the functions that can call themselves.
struct search {
    const struct module *module;
    struct visit {
        uint32_t number, lowest;
        bool is_open;
        uint64_t stack_bytes;
    } *visits;
    uint32_t visited;
    index_list open;
    bool *has_variable;
    struct needs needs;
};

// An indirect call is taken to reach every function whose address is taken and whose prototype
// fits.
static bool may_call(const struct function *caller, const struct function *callee) {
    if (!callee->is_address_taken || callee->is_kernel) return false;
    FOR_EACH (call, caller->calls) {
        if (!call->callee && call->arguments.count >= callee->parameters.count) return true;
    }
    return false;
}

static index_list callees_of(const struct function *function) {
    index_list callees = {0};
    if (function->alias) VECTOR_PUSH(callees, function->alias->index);
    FOR_EACH (callee, function->callees) VECTOR_PUSH(callees, *callee);
    if (!function->calls_indirectly) return callees;
    FOR_EACH (other, function->module->functions) {
        if (may_call(function, *other)) VECTOR_PUSH(callees, (*other)->index);
    }
    return callees;
}

static void note_own_needs(struct search *search, const struct function *function) {
    struct needs *needs = &search->needs;
    needs->uses_heap |= function->builtin && !strcmp(function->name, "malloc");
    needs->prints |= function->builtin && !strcmp(function->name, "vprintf");
    FOR_EACH (variable, function->shared) {
        if (search->has_variable[*variable]) continue;
        search->has_variable[*variable] = true;
        VECTOR_PUSH(needs->shared_variables, *variable);
        needs->shared_bytes += search->module->shared.at[*variable].size;
    }
}

// As ptxas does, this counts no stack for a recursive function, nor for what that calls.
static void visit(struct search *search, uint32_t index,
                  unsigned depth) { // NOLINT(misc-no-recursion)
    const struct function *function = search->module->functions.at[index];
    struct visit *own = &search->visits[index];
    own->number = own->lowest = ++search->visited;
    own->is_open = true;
    VECTOR_PUSH(search->open, index);
    note_own_needs(search, function);

    bool is_recursive = false;
    uint64_t deepest = 0;
    index_list callees = depth < MAX_CHAIN ? callees_of(function) : (index_list){0};
    FOR_EACH (callee, callees) {
        const struct visit *other = &search->visits[*callee];
        if (!other->number) visit(search, *callee, depth + 1);
        if (other->is_open) own->lowest = min_u64(own->lowest, other->lowest);
        is_recursive |= other->is_open;
        deepest = max_u64(deepest, other->stack_bytes);
    }
    free(callees.at);
    own->stack_bytes = is_recursive ? 0 : function->frame_bytes + deepest;
    while (own->lowest == own->number && own->is_open)
        search->visits[search->open.at[--search->open.count]].is_open = false;
}

struct needs kernel_needs(const struct function *kernel) {
    const struct module *module = kernel->module;
    struct search search = {
        .module = module,
        .visits = allocate_zeroed(module->functions.count, sizeof *search.visits, "a call graph"),
        .has_variable = allocate_zeroed(module->shared.count, sizeof(bool), "a call graph")};
    visit(&search, kernel->index, 0);
    search.needs.stack_bytes = min_u64(search.visits[kernel->index].stack_bytes, MAX_STACK_BYTES);
    free(search.visits);
    free(search.open.at);
    free(search.has_variable);
    return search.needs;
}
