// The copyprivate clause.
//
// The variables are usually on their thread's stack, which no other thread can read, and clang
// passes neither their sizes nor their types: only their addresses, and a function that assigns
// one list of them to another. So their owner assigns them to an image of its stack in global
// memory, as large as a stack can be, and the others assign from there.
#include "lock.h"
#include "team.h"

enum { MAX_STACK_SIZE = 512 << 10, IMAGE_ALIGNMENT = 256, CLEARED_BYTES = 256 };

// One for the device, which teams take turns at.
static _Alignas(IMAGE_ALIGNMENT) char stack_image[MAX_STACK_SIZE + IMAGE_ALIGNMENT + CLEARED_BYTES];
static uint32_t stack_image_lock;

// Where the other threads find the variables. Written by their owner, before a barrier.
static void **SHARED published_list;

typedef void (*list_assignment)(void **to, void **from);

static void publish(void **list, size_t count, list_assignment assign) {
    uintptr_t lowest = UINTPTR_MAX;
    for (size_t i = 0; i < count; i++)
        if (__nvvm_isspacep_local(list[i])) lowest = MIN(lowest, list[i]);
    lowest = __builtin_align_down(lowest, IMAGE_ALIGNMENT);

    void **copies = __kmpc_alloc_shared(count * sizeof *list);
    lock_word(&stack_image_lock);
    for (size_t i = 0; i < count; i++) {
        copies[i] = list[i];
        if (!__nvvm_isspacep_local(list[i])) continue;
        copies[i] = &stack_image[(uintptr_t)list[i] - lowest];
        // A class's assignment may look at the object that it overwrites: let that be empty.
        __builtin_memset(copies[i], 0, CLEARED_BYTES);
    }
    assign(copies, list);
    published_list = copies;
}

void __kmpc_copyprivate(location, int32_t, size_t list_size, void **list, list_assignment assign,
                        int32_t ran_single) {
    await_events();
    if (team_size() == 1) return;
    // The whole team is here, so it cannot keep the lock while it waits for another team.
    team_barrier();
    if (ran_single) publish(list, list_size / sizeof *list, assign);
    // The list and the values are visible to the team.
    team_barrier();
    if (!ran_single) assign(list, published_list);
    // They do not change or go before all have copied them.
    team_barrier();
    if (!ran_single) return;
    unlock_word(&stack_image_lock);
    __kmpc_free_shared(published_list, list_size);
}
