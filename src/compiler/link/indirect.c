// Lets a call go through the host's address of an `indirect` function, or of a table of virtual
// functions. An object that was made on the host and then mapped has the latter.
//
// For each of these the compiler emits a constant with its device address, under a name that the
// host knows. Here each gets a struct host_range beside it, which the offload library fills in.
#include <stdlib.h>

#include "compiler/link/steps.h"
#include "device/launch.h"

static bool is_published_address(Value global) {
    Value value = LLVMGetInitializer(global);
    return starts_with(name_of(global), "__omp_offloading_") && LLVMIsGlobalConstant(global) &&
           value && is_pointer(value);
}

static Value add_host_range(Value global) {
    char *name = join(name_of(global), HOST_RANGE_SUFFIX);
    Type type = LLVMArrayType2(ir.i64, sizeof(struct host_range) / sizeof(uint64_t));
    Value range = LLVMAddGlobal(ir.module, type, name);
    free(name);
    LLVMSetInitializer(range, LLVMConstNull(type));
    LLVMSetVisibility(range, LLVMProtectedVisibility);
    return range;
}

// Returns a function that translates the pointer at an address, or NULL if none could need it.
static Value make_translator(bool for_functions) {
    Value function = NULL, pointer = NULL, result = NULL;
    LLVMBuilderRef b = ir.builder;
    FOR_GLOBALS (global) {
        if (!is_published_address(global)) continue;
        Value device = LLVMGetInitializer(global);
        if ((LLVMIsAFunction(device) != NULL) != for_functions) continue;
        if (!function) {
            function = BEGIN_FUNCTION("translate_address", ir.pointer);
            add_attribute(function, "alwaysinline");
            result = pointer = build_load(ir.pointer, LLVMGetParam(function, 0), 0);
        }
        Value range = add_host_range(global);
        Value offset =
            LLVMBuildSub(b, LLVMBuildPtrToInt(b, pointer, ir.i64, ""),
                         build_load(ir.i64, range, offsetof(struct host_range, start)), "");
        Value size = build_load(ir.i64, range, offsetof(struct host_range, size));
        if (!for_functions) device = LLVMBuildGEP2(b, ir.i8, device, &offset, 1, "");
        result =
            LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntULT, offset, size, ""), device, result, "");
    }
    if (!function) return NULL;
    LLVMBuildStore(b, result, LLVMGetParam(function, 0));
    LLVMBuildRetVoid(b);
    return function;
}

static void translate_operand(Value translator, Value instruction, unsigned operand) {
    build_before(first_instruction(function_of(instruction)));
    Value slot = LLVMBuildAlloca(ir.builder, ir.pointer, "");
    build_before(instruction);
    LLVMBuildStore(ir.builder, LLVMGetOperand(instruction, operand), slot);
    build_call_to(translator, &slot, 1);
    LLVMSetOperand(instruction, operand, build_load(ir.pointer, slot, 0));
}

// A virtual call loads its callee through a pointer that it has loaded.
static bool is_virtual(Value callee) {
    if (!LLVMIsALoadInst(callee)) return false;
    Value table = strip_offsets(LLVMGetOperand(callee, 0), &(int64_t){0});
    return LLVMIsALoadInst(table) && LLVMTypeOf(LLVMGetOperand(callee, 0)) == ir.pointer;
}

void indirect_translate(void) {
    SCOPED_SET sites = {0};
    FOR_FUNCTIONS (function)
        FOR_INSTRUCTIONS (call, function)
            if (is_indirect_call(call)) set_add(&sites, call);
    if (sites.count == 0) return;
    Value functions = make_translator(true), tables = make_translator(false);
    FOR_SET (Value, call, sites) {
        Value callee = LLVMGetCalledValue(call);
        if (tables && is_virtual(callee)) translate_operand(tables, callee, 0);
        if (functions) translate_operand(functions, call, LLVMGetNumOperands(call) - 1);
    }
}
