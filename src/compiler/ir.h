// Short ways to read and write LLVM's IR through its C interface, for one module at a time.
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "base/compiler.h"
#include "compiler/set.h"

typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;
typedef LLVMBasicBlockRef Block;

extern struct ir {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    Type nothing, i8, i16, i32, i64, pointer;
} ir;

void ir_open(LLVMModuleRef module);

enum { GLOBAL_SPACE = 1, SHARED_SPACE = 3 };

// The body of each of these loops may delete the present element, but not the one after it.
#define FOR_LINKED(type, item, first, next)                                                        \
    for (type item = (first), item##_next; item && (item##_next = next(item), true);               \
         item = item##_next)
#define FOR_FUNCTIONS(f) FOR_LINKED (Value, f, LLVMGetFirstFunction(ir.module), LLVMGetNextFunction)
#define FOR_GLOBALS(g) FOR_LINKED (Value, g, LLVMGetFirstGlobal(ir.module), LLVMGetNextGlobal)
#define FOR_USES(use, value) FOR_LINKED (LLVMUseRef, use, LLVMGetFirstUse(value), LLVMGetNextUse)
#define FOR_INSTRUCTIONS(i, f) FOR_LINKED (Value, i, first_instruction(f), next_instruction)
#define FOR_BLOCK(i, b) FOR_LINKED (Value, i, LLVMGetFirstInstruction(b), LLVMGetNextInstruction)
Value first_instruction(Value function);
Value next_instruction(Value instruction); // Goes on into the next block.

const char *name_of(Value value);
bool starts_with(const char *text, const char *prefix);
char *join(const char *first, const char *second); // The caller frees it.

Value function_of(Value instruction);
Value callee_of(Value value); // NULL unless it is a call that names a function.
bool is_indirect_call(Value value);
bool calls(Value value, const char *prefix); // A function whose name starts so.
void find_calls(struct set *found, const char *prefix);
Value only_call_in(Value function, const char *prefix); // NULL if there is none, or several.
bool is_constant(Value value, int64_t number);
bool is_pointer(Value value);
bool is_atomic(Value instruction);
bool is_kernel(Value function);
unsigned space_of(Value pointer);

// Takes casts and address arithmetic off a pointer, and adds what they amount to to `offset`.
#define UNKNOWN_OFFSET INT64_MIN
Value strip_offsets(Value pointer, int64_t *offset);
int64_t add_offsets(int64_t one, int64_t other);

bool has_attribute(Value function, const char *name);
void add_attribute(Value function, const char *name);
void remove_attribute(Value function, LLVMAttributeIndex index, const char *name);
void set_text_attribute(Value function, const char *name, const char *text);

Value int32(int64_t number);
Value int64(int64_t number);

// Puts the builder before an instruction. What it makes gets the nearest source line.
void build_before(Value instruction);

// Adds a function that returns nothing, and puts the builder in it.
#define BEGIN_FUNCTION(name, ...)                                                                  \
    begin_function(name, (Type[]){__VA_ARGS__}, COUNT_OF(((Type[]){__VA_ARGS__})))
Value begin_function(const char *name, Type *parameters, unsigned count);

// Calls a function, which is declared if need be.
#define BUILD_CALL(result, name, ...)                                                              \
    build_call(result, name, (Value[]){__VA_ARGS__}, COUNT_OF(((Value[]){__VA_ARGS__})))
Value build_call(Type result, const char *name, Value *arguments, unsigned count);
Value build_call_to(Value function, Value *arguments, unsigned count);

Value build_offset(Value pointer, int64_t bytes);
Value build_load(Type type, Value pointer, int64_t offset);

void replace_instruction(Value instruction, Value replacement);
void set_element(Value global, unsigned index, Value element); // Of its constant array.
