#include "compiler/link/kernel.h"

#include "device/launch.h"

#define START "__kmpc_target_init"

Value kernel_start(Value kernel) {
    FOR_INSTRUCTIONS (instruction, kernel)
        if (calls(instruction, START)) return instruction;
    return NULL;
}

// The branch asks whether the call's result is -1, or whether it is not.
static Block successor(Value kernel, bool is_user) {
    Value test = LLVMGetUser(LLVMGetFirstUse(kernel_start(kernel)));
    Value branch = LLVMGetUser(LLVMGetFirstUse(test));
    return LLVMGetSuccessor(branch, (LLVMGetICmpPredicate(test) == LLVMIntEQ) != is_user);
}

Block kernel_user_block(Value kernel) { return successor(kernel, true); }
Block kernel_worker_block(Value kernel) { return successor(kernel, false); }

static Value environment_of(Value kernel) {
    return strip_offsets(LLVMGetOperand(kernel_start(kernel), 0), &(int64_t){0});
}

// The fields that are numbers form a structure at the start of the environment.
int64_t kernel_get(Value kernel, enum kernel_field field) {
    Value numbers = LLVMGetAggregateElement(LLVMGetInitializer(environment_of(kernel)), 0);
    return LLVMConstIntGetSExtValue(LLVMGetAggregateElement(numbers, field));
}

static Value with_field(Value structure, unsigned field, Value value) {
    unsigned count = LLVMCountStructElementTypes(LLVMTypeOf(structure));
    Value fields[count];
    for (unsigned i = 0; i < count; i++)
        fields[i] = i == field ? value : LLVMGetAggregateElement(structure, i);
    return LLVMConstNamedStruct(LLVMTypeOf(structure), fields, count);
}

void kernel_set(Value kernel, enum kernel_field field, int64_t value) {
    Value environment = LLVMGetInitializer(environment_of(kernel));
    Value numbers = LLVMGetAggregateElement(environment, 0);
    Type type = LLVMTypeOf(LLVMGetAggregateElement(numbers, field));
    numbers = with_field(numbers, field, LLVMConstInt(type, value, false));
    LLVMSetInitializer(environment_of(kernel), with_field(environment, 0, numbers));
}

bool kernel_is_spmd(Value kernel) {
    return !kernel_start(kernel) || kernel_get(kernel, FIELD_MODE) & KERNEL_SPMD;
}
