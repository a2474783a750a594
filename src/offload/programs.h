// The executables and shared libraries that have registered device code.
#pragma once

#include "base/atomic.h"
#include "offload/abi.h"
#include "offload/gpu.h"

// Constant once registered, but for `next` and `visited`, which the registry's lock guards.
struct program {
    struct program *next;
    uint64_t serial; // Rises in order of registration.
    const struct binary_descriptor *binary;
    const char *file;
    bool is_foreign; // Its entries are laid out by another version of clang, and are not read.
    uint64_t requirements;
    bool visited; // A device has asked for it.
};

// The serial number of the latest program.
extern _Atomic uint64_t programs_latest;

void programs_add(const struct binary_descriptor *binary);

// Takes the program out of the registry. The caller frees it.
struct program *programs_remove(const struct binary_descriptor *binary);

// The first program with a serial number above `serial`, or NULL. The caller holds a device's
// load lock, which keeps the program from being freed.
const struct program *programs_visit_after(uint64_t serial);

// Why a device cannot run a program.
struct refusal {
    char text[2048];
};

// Picks the program's best image for the GPU.
bool program_choose_image(const struct program *program, const struct gpu *gpu, struct image *image,
                          struct refusal *refusal);

// Whether the GPU can run every program.
bool programs_accept(const struct gpu *gpu, struct refusal *refusal);

#define FOR_EACH_ENTRY(entry, program)                                                             \
    for (const struct offload_entry *entry = (program)->binary->entries;                           \
         entry != (program)->binary->entries_end; entry++)

enum entry_role { ENTRY_IS_OTHER, ENTRY_IS_KERNEL, ENTRY_IS_VARIABLE, ENTRY_IS_FUNCTION };
enum entry_role entry_role(const struct offload_entry *entry);
