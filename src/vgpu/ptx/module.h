// A PTX module, decoded and placed in the memory of one device. It is constant once loaded.
#pragma once

#include "vgpu/alloc.h"
#include "vgpu/model.h"
#include "vgpu/ptx/instruction.h"

struct allocation;
struct device_memory;

// Where an argument or a result is: a register or literal, or a .param variable.
struct place {
    bool in_memory;
    uint32_t slot, size;
    uint64_t constant; // In memory, the offset from SLOT_PARAMETERS.
};
typedef VECTOR(struct place) place_list;

struct call {
    const struct function *callee; // NULL when the instruction's first operand gives it.
    place_list arguments, results;
};

struct position {
    uint32_t ptx_line;
    uint32_t file, line; // From .loc; line 0 means unknown.
};

// A function that the driver provides.
enum { MAX_BUILTIN_ARGUMENTS = 5 };
typedef uint64_t builtin(struct thread *thread, const struct instruction *in,
                         const uint64_t arguments[]);

typedef VECTOR(uint32_t) index_list;

struct function {
    char *name;
    struct module *module;
    uint32_t index;
    bool is_kernel, is_defined, is_address_taken, calls_indirectly;
    uint32_t first_use;           // The line of PTX; 0 if there is none.
    const struct function *alias; // What runs in its place, if anything does.
    builtin *builtin;
    place_list parameters, results;
    uint32_t slots, parameter_bytes, local_bytes, stack_alignment;
    uint32_t frame_bytes;                      // On hardware, by estimate.
    uint32_t max_threads, required_threads[3]; // 0 when not stated.
    VECTOR(struct instruction) code;
    VECTOR(struct position) positions; // One for each instruction.
    VECTOR(struct call) calls;
    index_list branch_targets;  // The tables of brx.idx, as instruction numbers.
    index_list callees, shared; // What it names, as indices in the module's lists.
};

// A .global or .const variable.
struct variable {
    char *name;
    uint64_t address, size;
};

struct shared_variable {
    char *name;
    uint32_t offset, size;
};

struct source_file {
    uint32_t number;
    char *path;
};

// All .extern .shared arrays start at this offset; the other shared variables lie below it.
enum { DYNAMIC_SHARED_OFFSET = 1 << 23, FUNCTION_ADDRESS_STEP = 16, MAX_FUNCTIONS = 1 << 18 };

struct module {
    struct device_memory *memory;
    const struct model *model;
    uint64_t code_address; // Function i has the address code_address + i * FUNCTION_ADDRESS_STEP.
    uint32_t shared_extent;
    bool needs_lockstep; // Its code assumes that the lanes of a warp run together.
    VECTOR(struct function *) functions;
    VECTOR(struct variable) variables;
    VECTOR(struct shared_variable) shared;
    VECTOR(struct source_file) files;
};

struct load_error {
    enum { LOAD_MALFORMED, LOAD_TOO_NEW, LOAD_OUT_OF_MEMORY } kind;
    char text[512];
};

// Returns NULL, with the reason in `error`, unless all of the texts are PTX that can be executed.
// They are linked into one module.
struct module *module_load(const char *const texts[], size_t count, struct device_memory *memory,
                           const struct model *model, struct load_error *error);
void module_free(struct module *module);

const struct function *module_kernel(const struct module *module, const char *name);
const struct variable *module_variable(const struct module *module, const char *name);
const char *module_file(const struct module *module, uint32_t number);

// What a kernel and all that it may call need of the device.
struct needs {
    index_list shared_variables; // For the caller to free.
    uint32_t shared_bytes;
    uint32_t stack_bytes; // As the driver reckons it, which is without recursion and alloca.
    bool uses_heap, prints;
};
struct needs kernel_needs(const struct function *kernel);
