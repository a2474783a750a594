#include "compiler/ir.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"

struct ir ir;

void ir_open(LLVMModuleRef module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    ir = (struct ir){.context = context,
                     .module = module,
                     .layout = LLVMGetModuleDataLayout(module),
                     .builder = LLVMCreateBuilderInContext(context),
                     .nothing = LLVMVoidTypeInContext(context),
                     .i8 = LLVMInt8TypeInContext(context),
                     .i16 = LLVMInt16TypeInContext(context),
                     .i32 = LLVMInt32TypeInContext(context),
                     .i64 = LLVMInt64TypeInContext(context),
                     .pointer = LLVMPointerTypeInContext(context, 0)};
}

Value first_instruction(Value function) {
    Block entry = LLVMGetFirstBasicBlock(function);
    return entry ? LLVMGetFirstInstruction(entry) : NULL;
}

Value next_instruction(Value instruction) {
    Value next = LLVMGetNextInstruction(instruction);
    if (next) return next;
    Block block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

const char *name_of(Value value) { return LLVMGetValueName2(value, &(size_t){0}); }

bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

char *join(const char *first, const char *second) {
    char *text = allocate_zeroed(strlen(first) + strlen(second) + 1, 1, "a name");
    stpcpy(stpcpy(text, first), second);
    return text;
}

Value function_of(Value instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

Value callee_of(Value value) {
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool is_indirect_call(Value value) {
    return LLVMIsACallInst(value) && !callee_of(value) &&
           !LLVMIsAInlineAsm(LLVMGetCalledValue(value));
}

bool calls(Value value, const char *prefix) {
    Value callee = callee_of(value);
    return callee && starts_with(name_of(callee), prefix);
}

void find_calls(struct set *found, const char *prefix) {
    FOR_FUNCTIONS (function) {
        if (!starts_with(name_of(function), prefix)) continue;
        FOR_USES (use, function)
            if (callee_of(LLVMGetUser(use)) == function) set_add(found, LLVMGetUser(use));
    }
}

Value only_call_in(Value function, const char *prefix) {
    Value found = NULL;
    FOR_INSTRUCTIONS (instruction, function) {
        if (!calls(instruction, prefix)) continue;
        if (found) return NULL;
        found = instruction;
    }
    return found;
}

bool is_constant(Value value, int64_t number) {
    return LLVMIsAConstantInt(value) && LLVMConstIntGetSExtValue(value) == number;
}

bool is_pointer(Value value) { return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind; }

bool is_atomic(Value instruction) {
    return LLVMIsAtomic(instruction) && !LLVMIsAFenceInst(instruction);
}

bool is_kernel(Value function) {
    return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv;
}

unsigned space_of(Value pointer) { return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)); }

int64_t add_offsets(int64_t one, int64_t other) {
    return one == UNKNOWN_OFFSET || other == UNKNOWN_OFFSET ? UNKNOWN_OFFSET : one + other;
}

static int64_t offset_of_element(Value address) {
    Type type = LLVMGetGEPSourceElementType(address);
    int64_t offset = 0;
    for (int i = 1; i < LLVMGetNumOperands(address); i++) {
        if (!LLVMIsAConstantInt(LLVMGetOperand(address, i))) return UNKNOWN_OFFSET;
        int64_t index = LLVMConstIntGetSExtValue(LLVMGetOperand(address, i));
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset += LLVMOffsetOfElement(ir.layout, type, index);
            type = LLVMStructGetTypeAtIndex(type, index);
        } else {
            if (i > 1) type = LLVMGetElementType(type);
            offset += index * LLVMABISizeOfType(ir.layout, type);
        }
    }
    return offset;
}

Value strip_offsets(Value pointer, int64_t *offset) {
    for (;; pointer = LLVMGetOperand(pointer, 0)) {
        LLVMOpcode code = LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer)
                                                       : LLVMGetInstructionOpcode(pointer);
        if (code == LLVMGetElementPtr)
            *offset = add_offsets(*offset, offset_of_element(pointer));
        else if (code != LLVMAddrSpaceCast && code != LLVMBitCast)
            return pointer;
    }
}

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool has_attribute(Value function, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

void add_attribute(Value function, const char *name) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(ir.context, attribute_kind(name), 0));
}

void remove_attribute(Value function, LLVMAttributeIndex index, const char *name) {
    if (LLVMIsACallInst(function))
        LLVMRemoveCallSiteEnumAttribute(function, index, attribute_kind(name));
    else
        LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
}

void set_text_attribute(Value function, const char *name, const char *text) {
    LLVMAddTargetDependentFunctionAttr(function, name, text);
}

Value int32(int64_t number) { return LLVMConstInt(ir.i32, (uint32_t)number, false); }
Value int64(int64_t number) { return LLVMConstInt(ir.i64, number, true); }

void build_before(Value instruction) {
    LLVMPositionBuilderBefore(ir.builder, instruction);
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(instruction);
    LLVMMetadataRef scope = LLVMGetSubprogram(function_of(instruction));
    if (!place && scope)
        place = LLVMDIBuilderCreateDebugLocation(ir.context, LLVMDISubprogramGetLine(scope), 0,
                                                 scope, NULL);
    LLVMSetCurrentDebugLocation2(ir.builder, place);
}

// Until the optimizer knows better, every function may hold a barrier.
static Value declare(const char *name, Type result, Type *parameters, unsigned count) {
    Value function =
        LLVMAddFunction(ir.module, name, LLVMFunctionType(result, parameters, count, false));
    if (!LLVMGetIntrinsicID(function)) add_attribute(function, "convergent");
    add_attribute(function, "nounwind");
    return function;
}

Value begin_function(const char *name, Type *parameters, unsigned count) {
    Value function = declare(name, ir.nothing, parameters, count);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMPositionBuilderAtEnd(ir.builder, LLVMAppendBasicBlockInContext(ir.context, function, ""));
    LLVMSetCurrentDebugLocation2(ir.builder, NULL);
    return function;
}

Value build_call_to(Value function, Value *arguments, unsigned count) {
    Type type = LLVMGlobalGetValueType(function);
    Value call = LLVMBuildCall2(ir.builder, type, function, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

Value build_call(Type result, const char *name, Value *arguments, unsigned count) {
    Type types[count + 1];
    for (unsigned i = 0; i < count; i++) types[i] = LLVMTypeOf(arguments[i]);
    Value function = LLVMGetNamedFunction(ir.module, name) ?: declare(name, result, types, count);
    return build_call_to(function, arguments, count);
}

Value build_offset(Value pointer, int64_t bytes) {
    return LLVMBuildGEP2(ir.builder, ir.i8, pointer, &(Value){int64(bytes)}, 1, "");
}

Value build_load(Type type, Value pointer, int64_t offset) {
    return LLVMBuildLoad2(ir.builder, type, build_offset(pointer, offset), "");
}

void replace_instruction(Value instruction, Value replacement) {
    LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

void set_element(Value global, unsigned index, Value element) {
    VECTOR(Value) elements = {0};
    for (Value old; (old = LLVMGetAggregateElement(LLVMGetInitializer(global), elements.count));)
        VECTOR_PUSH(elements, elements.count == index ? element : old);
    LLVMSetInitializer(global, LLVMConstArray2(LLVMTypeOf(element), elements.at, elements.count));
    free(elements.at);
}
