// Mends the host's side of a target region that runs as a task.
//
// clang fills the region's list items when it makes the task, with the addresses of the original
// variables. The task has copies of its firstprivate variables, and the thread that runs it has a
// copy of each `in_reduction` variable, but the launch uses neither. So a region would read a frame
// that is gone, or several regions would add to one variable at once.
#include "compiler/ir.h"
#include "offload/abi.h"

// The call of __tgt_target_kernel, and what was stored in its struct kernel_arguments.
struct launch {
    Value call, bases, begins, types, flags_store;
    Value fallback; // The call that runs the region on the host instead.
};

static bool read_launch(struct launch *launch, Value function) {
    *launch = (struct launch){.call = only_call_in(function, "__tgt_target_kernel"),
                              .fallback = only_call_in(function, "__omp_offloading_")};
    if (!launch->fallback || !launch->call) return launch->fallback;
    FOR_INSTRUCTIONS (store, function) {
        int64_t offset = 0;
        if (!LLVMIsAStoreInst(store) ||
            strip_offsets(LLVMGetOperand(store, 1), &offset) != LLVMGetOperand(launch->call, 5))
            continue;
        Value value = LLVMGetOperand(store, 0);
        if (offset == offsetof(struct kernel_arguments, clauses.bases)) launch->bases = value;
        if (offset == offsetof(struct kernel_arguments, clauses.begins)) launch->begins = value;
        if (offset == offsetof(struct kernel_arguments, clauses.types)) launch->types = value;
        if (offset == offsetof(struct kernel_arguments, flags)) launch->flags_store = store;
    }
    return launch->types && LLVMIsAGlobalVariable(launch->types);
}

// Zero beyond the last item.
static Value type_of_item(const struct launch *launch, unsigned item) {
    return LLVMGetAggregateElement(LLVMGetInitializer(launch->types), item);
}

static bool item_is(const struct launch *launch, unsigned item, uint64_t bits) {
    return (LLVMConstIntGetZExtValue(type_of_item(launch, item)) & bits) == bits;
}

// The region's arguments are the items that are marked as parameters, in their order.
static int item_for_argument(const struct launch *launch, unsigned argument) {
    for (unsigned item = 0; launch->call && type_of_item(launch, item); item++)
        if (item_is(launch, item, ITEM_PARAMETER) && argument-- == 0) return (int)item;
    return -1;
}

static void shift(Value addresses, unsigned item, Value bytes) {
    Value slot = build_offset(addresses, item * sizeof(void *));
    LLVMBuildStore(ir.builder, LLVMBuildAdd(ir.builder, build_load(ir.i64, slot, 0), bytes, ""),
                   slot);
}

// The items for a lambda's captures follow its own, and their bases lie within it.
static void move_item(const struct launch *launch, unsigned item, Value copy) {
    build_before(launch->call);
    Value bytes = LLVMBuildSub(ir.builder, LLVMBuildPtrToInt(ir.builder, copy, ir.i64, ""),
                               build_load(ir.i64, launch->bases, item * sizeof(void *)), "");
    shift(launch->begins, item, bytes);
    do shift(launch->bases, item++, bytes);
    while (type_of_item(launch, item) && item_is(launch, item, ITEM_LITERAL | ITEM_POINTEE));
}

// The task learns where its copies are from a function that it is given.
static bool is_task_copy(Value value) {
    if (!LLVMIsALoadInst(value) || !LLVMIsAAllocaInst(LLVMGetOperand(value, 0))) return false;
    FOR_USES (use, LLVMGetOperand(value, 0))
        if (is_indirect_call(LLVMGetUser(use))) return true;
    return false;
}

static void use_task_copies(const struct launch *launch) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(launch->fallback); i++) {
        Value argument = LLVMGetOperand(launch->fallback, i);
        int item = item_for_argument(launch, i);
        if (item >= 0 && item_is(launch, item, ITEM_PRIVATE | ITEM_TO) &&
            !item_is(launch, item, ITEM_ATTACH) && is_task_copy(argument))
            move_item(launch, item, argument);
    }
}

// Each use of a shared variable loads its address anew from the task's record.
static bool is_same_variable(Value one, Value other) {
    if (!LLVMIsALoadInst(one) || !LLVMIsALoadInst(other)) return one == other;
    int64_t first = 0, second = 0;
    return strip_offsets(LLVMGetOperand(one, 0), &first) ==
               strip_offsets(LLVMGetOperand(other, 0), &second) &&
           first == second;
}

// The thread waits for the kernel, since its next task would use the same copy.
static void use_thread_copy(const struct launch *launch, Value copy) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(launch->fallback); i++) {
        if (!is_same_variable(LLVMGetOperand(launch->fallback, i), LLVMGetOperand(copy, 2)))
            continue;
        LLVMSetOperand(launch->fallback, i, copy);
        int item = item_for_argument(launch, i);
        if (item < 0) continue;
        move_item(launch, item, copy);
        uint64_t type = LLVMConstIntGetZExtValue(type_of_item(launch, item));
        set_element(launch->types, item, int64(type | ITEM_ALWAYS));
        uint64_t flags = LLVMConstIntGetZExtValue(LLVMGetOperand(launch->flags_store, 0));
        LLVMSetOperand(launch->flags_store, 0, int64(flags & ~(uint64_t)KERNEL_NOWAIT));
    }
}

// The body of a task is the one function that its entry calls.
static void find_bodies(struct set *bodies) {
    SCOPED_SET tasks = {0};
    find_calls(&tasks, "__kmpc_omp_target_task_alloc");
    find_calls(&tasks, "__kmpc_omp_task_alloc");
    FOR_SET (Value, task, tasks) {
        Value entry = LLVMIsAFunction(LLVMGetOperand(task, 5));
        Value call = entry ? only_call_in(entry, ".omp_outlined.") : NULL;
        if (call) set_add(bodies, callee_of(call));
    }
}

void mend_target_tasks(LLVMModuleRef module) {
    ir_open(module);
    SCOPED_SET bodies = {0};
    find_bodies(&bodies);
    FOR_SET (Value, body, bodies) {
        struct launch launch;
        // A user's task with a plain target region in it fills the list items itself.
        if (!read_launch(&launch, body) ||
            (launch.call && LLVMIsAAllocaInst(strip_offsets(launch.bases, &(int64_t){0}))))
            continue;
        use_task_copies(&launch);
        FOR_INSTRUCTIONS (instruction, body)
            if (calls(instruction, "__kmpc_task_reduction_get_th_data"))
                use_thread_copy(&launch, instruction);
    }
    LLVMDisposeBuilder(ir.builder);
}
