// Small repairs, each for one thing that the compilers or LLVM's back end get wrong on a GPU.
#include <stdio.h>
#include <string.h>

#include "compiler/link/steps.h"

// The same bits under another type. A real cast would assume that the address is a global one.
static void keep_bits(Value cast) {
    if (!LLVMIsAAddrSpaceCastInst(cast)) return;
    Value source = LLVMGetOperand(cast, 0);
    if (space_of(source) != GLOBAL_SPACE && space_of(cast) != GLOBAL_SPACE) return;
    build_before(cast);
    Value bits = LLVMBuildPtrToInt(ir.builder, source, ir.i64, "");
    replace_instruction(cast, LLVMBuildIntToPtr(ir.builder, bits, LLVMTypeOf(cast), ""));
}

// With -g, a region's code moves to a function of its own. Its parameters claim that mapped
// variables do not overlap and are in global memory, though it may be handed a private copy.
static void mend_debug_function(Value function) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        remove_attribute(function, i + 1, "noalias");
    FOR_INSTRUCTIONS (instruction, function)
        if (LLVMIsAAddrSpaceCastInst(instruction) &&
            LLVMIsALoadInst(LLVMGetOperand(instruction, 0)))
            keep_bits(instruction);
    FOR_USES (use, function) {
        Value call = LLVMGetUser(use);
        for (unsigned i = 0; callee_of(call) && i < LLVMGetNumArgOperands(call); i++)
            keep_bits(LLVMGetOperand(call, i));
    }
}

static bool is_debug_function(Value function) {
    const char *name = name_of(function), *suffix = "_debug__";
    size_t length = strlen(name);
    return length > strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0;
}

// Afterwards kernels and regions have the same form with -g as without.
static void inline_debug_functions(void) {
    FOR_FUNCTIONS (function) {
        if (is_debug_function(function) && LLVMGetFirstUse(function)) {
            mend_debug_function(function);
            Value caller = function_of(LLVMGetUser(LLVMGetFirstUse(function)));
            if (has_attribute(function, "optnone")) {
                add_attribute(caller, "optnone");
                add_attribute(caller, "noinline");
            }
            remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
            remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
            add_attribute(function, "alwaysinline");
        } else if (has_attribute(function, "alwaysinline")) {
            remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
            set_text_attribute(function, "heddle-inline-later", "");
        }
    }
    run_passes("always-inline");
    FOR_FUNCTIONS (function)
        if (LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                          "heddle-inline-later", strlen("heddle-inline-later")) &&
            !has_attribute(function, "noinline"))
            add_attribute(function, "alwaysinline");
}

void mend_emitted_code(void) {
    inline_debug_functions();
    // PTX has aliases only for some functions.
    FOR_LINKED (Value, alias, LLVMGetFirstGlobalAlias(ir.module), LLVMGetNextGlobalAlias) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
    FOR_FUNCTIONS (function) {
        if (LLVMIsDeclaration(function)) continue;
        // A switch that chooses among addresses in shared memory would become a table, which PTX
        // cannot initialize with them.
        set_text_attribute(function, "no-jump-tables", "true");
    }
}

// The back end makes every read-modify-write a relaxed one.
void mend_atomics(void) {
    FOR_FUNCTIONS (function)
        FOR_INSTRUCTIONS (atomic, function) {
            if (!LLVMIsAAtomicRMWInst(atomic)) continue;
            LLVMAtomicOrdering order = LLVMGetOrdering(atomic);
            if (order == LLVMAtomicOrderingMonotonic) continue;
            LLVMSetOrdering(atomic, LLVMAtomicOrderingMonotonic);
            LLVMAtomicOrdering fence = order == LLVMAtomicOrderingSequentiallyConsistent
                                           ? order
                                           : LLVMAtomicOrderingAcquireRelease;
            unsigned scope = LLVMGetAtomicSyncScopeID(atomic);
            build_before(atomic);
            if (order != LLVMAtomicOrderingAcquire)
                LLVMBuildFenceSyncScope(ir.builder, fence, scope, "");
            build_before(LLVMGetNextInstruction(atomic));
            if (order != LLVMAtomicOrderingRelease)
                LLVMBuildFenceSyncScope(ir.builder, fence, scope, "");
        }
}

// The name in libm of an operation that the back end cannot do, or only roughly. Otherwise NULL.
static const char *libm_name(Value operation) {
    static const char *const names[] = {
        "sin", "cos",  "tan",   "asin", "acos", "atan",  "atan2", "sinh",  "cosh",   "tanh",
        "exp", "exp2", "exp10", "log",  "log2", "log10", "pow",   "ldexp", "lround", "llround"};
    if (LLVMGetInstructionOpcode(operation) == LLVMFRem) return "fmod";
    if (calls(operation, "llvm.powi.")) return "heddle_powi";
    if (!calls(operation, "llvm.")) return NULL;
    const char *name = name_of(callee_of(operation)) + strlen("llvm.");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (starts_with(name, names[i]) && name[strlen(names[i])] == '.') return names[i];
    return NULL;
}

static bool is_vector(Type type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }
static Type scalar_of(Type type) { return is_vector(type) ? LLVMGetElementType(type) : type; }

// A 16-bit number is computed as a float.
static Value call_libm(const char *name, Value operation, unsigned lane) {
    Type result = scalar_of(LLVMTypeOf(operation)), single = LLVMFloatTypeInContext(ir.context);
    Type real = scalar_of(LLVMTypeOf(LLVMGetOperand(operation, 0)));
    Type working = LLVMGetTypeKind(real) == LLVMDoubleTypeKind ? real : single;
    Value arguments[2];
    unsigned count = LLVMIsACallInst(operation) ? LLVMGetNumArgOperands(operation) : 2;
    for (unsigned i = 0; i < count; i++) {
        Value value = LLVMGetOperand(operation, i);
        if (is_vector(LLVMTypeOf(value)))
            value = LLVMBuildExtractElement(ir.builder, value, int32(lane), "");
        arguments[i] = LLVMTypeOf(value) == real ? LLVMBuildFPCast(ir.builder, value, working, "")
                                                 : LLVMBuildIntCast(ir.builder, value, ir.i32, "");
    }
    char full_name[16];
    snprintf(full_name, sizeof full_name, "%s%s", name, working == single ? "f" : "");
    Value call = build_call(result == real ? working : ir.i64, full_name, arguments, count);
    return result == real ? LLVMBuildFPCast(ir.builder, call, real, "")
                          : LLVMBuildIntCast(ir.builder, call, result, "");
}

void mend_math(void) {
    FOR_FUNCTIONS (function)
        FOR_INSTRUCTIONS (operation, function) {
            const char *name = libm_name(operation);
            if (!name) continue;
            Type type = LLVMTypeOf(operation), real = LLVMTypeOf(LLVMGetOperand(operation, 0));
            if (LLVMSizeOfTypeInBits(ir.layout, scalar_of(real)) > 64) continue;
            build_before(operation);
            Value result = is_vector(type) ? LLVMGetPoison(type) : call_libm(name, operation, 0);
            for (unsigned i = 0; is_vector(type) && i < LLVMGetVectorSize(type); i++)
                result = LLVMBuildInsertElement(ir.builder, result, call_libm(name, operation, i),
                                                int32(i), "");
            replace_instruction(operation, result);
        }
}

static bool leads_to(Value constant, Value global, struct set *seen) {
    if (constant == global) return true;
    if (!LLVMIsAConstant(constant) || LLVMIsAFunction(constant) || !set_add(seen, constant))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        if (leads_to(LLVMGetOperand(constant, i), global, seen)) return true;
    return false;
}

static void add_first_constructor(Value function) {
    static const char name[] = "llvm.global_ctors";
    Value old = LLVMGetNamedGlobal(ir.module, name);
    size_t count = old ? LLVMGetArrayLength2(LLVMGlobalGetValueType(old)) : 0;
    Value entries[count + 1], fields[] = {int32(0), function, LLVMConstNull(ir.pointer)};
    entries[0] = LLVMConstStructInContext(ir.context, fields, COUNT_OF(fields), false);
    for (size_t i = 0; i < count; i++)
        entries[i + 1] = LLVMGetAggregateElement(LLVMGetInitializer(old), i);
    if (old) LLVMDeleteGlobal(old);
    Value list = LLVMConstArray2(LLVMTypeOf(entries[0]), entries, count + 1);
    Value global = LLVMAddGlobal(ir.module, LLVMTypeOf(list), name);
    LLVMSetLinkage(global, LLVMAppendingLinkage);
    LLVMSetInitializer(global, list);
}

// In PTX a variable's first value cannot depend on its own address, as an empty list's head does.
// A constructor stores such values instead.
void mend_initializers(void) {
    Value constructor = NULL;
    FOR_GLOBALS (global) {
        SCOPED_SET seen = {0};
        Value value = LLVMGetInitializer(global);
        if (!value || !leads_to(value, global, &seen)) continue;
        if (!constructor) constructor = begin_function("store_first_values", NULL, 0);
        Value store = LLVMBuildStore(ir.builder, value, global);
        LLVMSetAlignment(store, LLVMGetAlignment(global) ?: 1);
        LLVMSetInitializer(global, LLVMConstNull(LLVMTypeOf(value)));
        LLVMSetGlobalConstant(global, false);
    }
    if (!constructor) return;
    LLVMBuildRetVoid(ir.builder);
    add_first_constructor(constructor);
}
