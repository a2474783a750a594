// Refuses what the optimized program still has and a GPU cannot run, at a line of the user's.
#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/link/steps.h"

// The C++ library's. libLLVM has loaded it.
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

enum { MAX_ERRORS = 20 };
static unsigned errors;

static const char *file_of(LLVMMetadataRef place, unsigned *length) {
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(place));
    *length = 0;
    return file ? LLVMDIFileGetFilename(file, length) : "";
}

static bool is_users(LLVMMetadataRef place) {
    unsigned length;
    const char *file = file_of(place, &length);
    return LLVMDILocationGetLine(place) > 0 && !memmem(file, length, "/include/c++/", 13) &&
           !memmem(file, length, "/lib/clang/", 11) && !memmem(file, length, "/usr/include/", 13);
}

// Goes out through the callers and other users of a value until it is in the user's own code.
static LLVMMetadataRef find_place(Value start) {
    SCOPED_SET values = {0};
    set_add(&values, start);
    FOR_SET (Value, value, values) {
        if (!LLVMIsAInstruction(value)) {
            FOR_USES (use, value) set_add(&values, LLVMGetUser(use));
            continue;
        }
        for (LLVMMetadataRef place = LLVMInstructionGetDebugLoc(value); place;
             place = LLVMDILocationGetInlinedAt(place))
            if (is_users(place)) return place;
        set_add(&values, function_of(value));
    }
    return NULL;
}

static void refuse(Value value, const char *subject, const char *problem) {
    if (++errors > MAX_ERRORS) return;
    LLVMMetadataRef place = find_place(value);
    if (place) {
        unsigned length;
        const char *file = file_of(place, &length);
        fprintf(stderr, "%.*s:%u:%u: ", (int)length, file, LLVMDILocationGetLine(place),
                LLVMDILocationGetColumn(place));
    }
    char *readable = starts_with(subject, "_Z") ? __cxa_demangle(subject, NULL, NULL, NULL) : NULL;
    fprintf(stderr, "%serror: '%s' %s\n", place ? "" : "heddle: ", readable ?: subject, problem);
    free(readable);
}

static bool comes_from_driver(const char *name) {
    return !strcmp(name, "malloc") || !strcmp(name, "free") || !strcmp(name, "vprintf") ||
           !strcmp(name, "__assertfail");
}

static void check_defined(Value symbol) {
    const char *name = name_of(symbol);
    if (!LLVMIsDeclaration(symbol) || !LLVMGetFirstUse(symbol) || starts_with(name, "llvm.") ||
        starts_with(name, "__nvvm_reflect") || comes_from_driver(name) ||
        space_of(symbol) == SHARED_SPACE)
        return;
    if (LLVMGetLinkage(symbol) == LLVMExternalWeakLinkage)
        LLVMReplaceAllUsesWith(symbol, LLVMConstNull(LLVMTypeOf(symbol)));
    else if (starts_with(name, "_FortranA"))
        refuse(symbol, name,
               "is a part of Fortran's runtime that the device lacks; move this statement out of "
               "the target region, or write it as a loop over scalars");
    else if (starts_with(name, "__kmpc_") || starts_with(name, "__tgt_"))
        refuse(symbol, name,
               "is not in the device runtime; move this construct out of the target region");
    else
        refuse(symbol, name,
               "is not defined for the device; mark its definition 'declare target' and build "
               "that file with --gpu. Most of libm also needs the CUDA toolkit");
}

static bool is_wide_real(Value value) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMX86_FP80TypeKind || kind == LLVMFP128TypeKind ||
           kind == LLVMPPC_FP128TypeKind;
}

// One error for a function is enough. Not every instruction has a line.
static void check_types(Value function) {
    Value found = NULL;
    FOR_INSTRUCTIONS (instruction, function) {
        bool is_wide = is_wide_real(instruction);
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
            is_wide |= is_wide_real(LLVMGetOperand(instruction, i));
        if (is_wide && !(found && find_place(found))) found = instruction;
    }
    if (found)
        refuse(found, "long double",
               "and other reals of more than 64 bits do not exist on the device, and this line "
               "uses one, perhaps in a library. Use 'double'; for a distribution of <random>, "
               "scale the engine's result: g() / (g.max() + 1.0)");
}

bool refuse_faults(void) {
    FOR_FUNCTIONS (function) check_types(function);
    if (errors) return false;
    FOR_FUNCTIONS (function) check_defined(function);
    FOR_GLOBALS (global) check_defined(global);
    return errors == 0;
}
