// Threadprivate variables that the compiler leaves to the runtime: flang's, Intel's, and clang's
// under -fnoopenmp-use-tls. The process's first thread uses the variable itself. Any other gets a
// copy at its first use, which is destroyed when the thread ends.
#include <stdlib.h>
#include <string.h>

#include "abi/export.h"
#include "base/alloc.h"
#include "base/message.h"
#include "core/memory/address_set.h"
#include "core/thread.h"
#include "os/lifetime.h"
#include "os/memory.h"
#include "os/threads.h"

// The compiler's functions. Only those of an array read the last argument.
typedef void *constructor(void *copy, size_t length);
typedef void *copy_constructor(void *copy, void *original, size_t length);
typedef void destructor(void *copy, size_t length);

struct lifetime {
    constructor *construct;
    copy_constructor *copy;
    destructor *destroy;
    size_t length;
};

// Written under the lock of the address sets, and constant from the variable's first use.
struct variable {
    void *original;
    size_t index; // In each thread's `copies`.
    size_t size;
    void *image; // Its bytes at the first use; NULL until then.
    struct lifetime lifetime;
};

// One thread's, written by that thread.
struct copies {
    size_t count;
    struct copy {
        void *address;
        const struct variable *variable;
    } of[];
};

static struct address_set registry;
static size_t variable_count;
static struct os_key copies_key; // Made with the first variable.

static void destroy_copies(void *value) {
    struct copies *copies = value;
    os_key_set(copies_key, copies); // A destructor may use a variable made before its own.
    for (size_t index = copies->count; index-- > 0; copies = os_key_get(copies_key)) {
        struct copy copy = copies->of[index];
        if (!copy.address || copy.address == copy.variable->original) continue;
        const struct lifetime *lifetime = &copy.variable->lifetime;
        if (lifetime->destroy) lifetime->destroy(copy.address, lifetime->length);
        ((struct copies *)os_key_get(copies_key))->of[index].address = NULL;
        free(copy.address);
    }
    os_key_set(copies_key, NULL);
    free(copies);
}

// The caller holds the lock of the address sets.
static struct variable *variable_add(void *original) {
    struct variable *variable = allocate_zeroed(1, sizeof *variable, "a threadprivate variable");
    *variable = (struct variable){.original = original, .index = variable_count++};
    if ((variable->index == 0 && !os_key_create(&copies_key, destroy_copies)) ||
        !address_set_add(&registry, original, variable))
        fatal("out of resources for a threadprivate variable");
    return variable;
}

static const struct variable *variable_for_use(void *original, size_t size) {
    address_sets_lock();
    struct variable *variable = address_set_find(&registry, original, false);
    if (!variable) variable = variable_add(original);
    if (!variable->image) {
        variable->size = size;
        variable->image = allocate_zeroed(1, size + 1, "a threadprivate variable");
        memcpy(variable->image, original, size);
    }
    address_sets_unlock();
    if (size > variable->size)
        fatal("a threadprivate common block has %zu bytes in one program unit and %zu in another",
              variable->size, size);
    return variable;
}

static void construct(void *copy, const struct variable *variable) {
    const struct lifetime *lifetime = &variable->lifetime;
    if (lifetime->construct || lifetime->copy) memset(copy, 0, variable->size);
    if (lifetime->construct)
        lifetime->construct(copy, lifetime->length);
    else if (lifetime->copy)
        lifetime->copy(copy, variable->original, lifetime->length);
    else
        memcpy(copy, variable->image, variable->size);
}

static bool uses_original(void) {
    if (os_thread_is_first()) return true;
    const struct member *member = thread_current()->member;
    while (member->team->outer && member_number(member) == 0) member = member->team->outer;
    return !settings.foreign_threadprivate && !member->team->outer;
}

static void *allocate_copy(const struct variable *variable) {
    // The type's alignment is not passed, but it divides the original's address.
    uintptr_t bits = (uintptr_t)variable->original | os_page_size();
    size_t alignment = max_u64(bits & -bits, LINE_PAIR);
    while (alignment < settings.threadprivate_alignment) alignment *= 2;
    return allocate_aligned(align_up(variable->size + 1, LINE_PAIR), alignment,
                            "a threadprivate variable");
}

static COLD void *make_copy(const struct variable *variable) {
    struct copies *copies = os_key_get(copies_key);
    size_t count = copies ? copies->count : 0;
    if (variable->index >= count) {
        size_t wanted = 2 * variable->index + 1;
        copies = reallocate(copies, 1, sizeof *copies + wanted * sizeof *copies->of,
                            "threadprivate variables");
        memset(copies->of + count, 0, (wanted - count) * sizeof *copies->of);
        copies->count = wanted;
        if (!os_key_set(copies_key, copies)) fatal("out of memory for threadprivate variables");
    }
    void *address = uses_original() ? variable->original : allocate_copy(variable);
    copies->of[variable->index] = (struct copy){address, variable};
    if (address != variable->original) construct(address, variable);
    return address;
}

static void *copy_of(const struct variable *variable) {
    const struct copies *copies = os_key_get(copies_key);
    if (likely(copies && variable->index < copies->count && copies->of[variable->index].address))
        return copies->of[variable->index].address;
    return make_copy(variable);
}

LLVM_ENTRY(void *, __kmpc_threadprivate, UNUSED void *location, UNUSED int32_t gtid, void *original,
           size_t size) {
    return copy_of(variable_for_use(original, size));
}

// `cache` is a zeroed word that the compiler keeps for the variable.
LLVM_ENTRY(void *, __kmpc_threadprivate_cached, UNUSED void *location, UNUSED int32_t gtid,
           void *original, size_t size, _Atomic(const struct variable *) *cache) {
    const struct variable *variable = load_acquire(cache);
    if (unlikely(!variable)) {
        variable = variable_for_use(original, size);
        store_release(cache, variable);
    }
    return copy_of(variable);
}

// Each file that sees the variable's definition may register it.
static void register_lifetime(void *original, struct lifetime lifetime) {
    address_sets_lock();
    struct variable *variable = address_set_find(&registry, original, false);
    (variable ? variable : variable_add(original))->lifetime = lifetime;
    address_sets_unlock();
}

LLVM_ENTRY(void, __kmpc_threadprivate_register, UNUSED void *location, void *original,
           constructor *construct, copy_constructor *copy, destructor *destroy) {
    register_lifetime(original, (struct lifetime){construct, copy, destroy, 1});
}

LLVM_ENTRY(void, __kmpc_threadprivate_register_vec, UNUSED void *location, void *original,
           constructor *construct, copy_constructor *copy, destructor *destroy, size_t length) {
    register_lifetime(original, (struct lifetime){construct, copy, destroy, length});
}
