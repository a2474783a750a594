// The array has a header and then addresses, grouped by kind:
//
//     count, outs;                          outs, then ins
//     0, count, outs, mutexinoutsets, ins;  those, and then pointers to depend objects
#include "abi/gomp/depend.h"

#include "abi/export.h"
#include "base/message.h"

struct depend_object {
    void *address;
    uintptr_t kind;
};

// omp_all_memory is a write to the null address.
static struct dependence written(void *address) {
    return (struct dependence){address, address ? DEPEND_OUT : DEPEND_ALL_MEMORY};
}

static struct dependence from_object(const struct depend_object *object) {
    enum { IN = 1, OUT, INOUT, MUTEXINOUTSET, INOUTSET };
    switch (object->kind) {
    case IN: return (struct dependence){object->address, DEPEND_IN};
    case OUT:
    case INOUT: return written(object->address);
    case MUTEXINOUTSET: return (struct dependence){object->address, DEPEND_MUTEXINOUTSET};
    case INOUTSET: return (struct dependence){object->address, DEPEND_INOUTSET};
    default: fatal("a depend clause names a depend object that is not initialized");
    }
}

void gomp_decode_dependences(struct dependence_list *list, void **depend) {
    bool is_long = !depend[0];
    size_t count = (uintptr_t)depend[is_long];
    dependence_list_init(list, count);
    if (!count) return;
    size_t outs = (uintptr_t)depend[is_long + 1];
    size_t exclusive = is_long ? outs + (uintptr_t)depend[3] : outs;
    size_t plain = is_long ? exclusive + (uintptr_t)depend[4] : count;
    void **addresses = depend + (is_long ? 5 : 2);
    for (size_t i = 0; i < count; i++) {
        if (i < outs)
            list->items[i] = written(addresses[i]);
        else if (i < exclusive)
            list->items[i] = (struct dependence){addresses[i], DEPEND_MUTEXINOUTSET};
        else if (i < plain)
            list->items[i] = (struct dependence){addresses[i], DEPEND_IN};
        else
            list->items[i] = from_object(addresses[i]);
    }
}

void gomp_await_dependences(void **depend, bool nowait, const void *caller) {
    if (!depend) return;
    struct dependence_list list;
    gomp_decode_dependences(&list, depend);
    taskwait_for(thread_current(), &list, nowait, caller);
    dependence_list_free(&list);
}

GNU_ENTRY("GOMP_5.0", void, GOMP_taskwait_depend, void **depend) {
    gomp_await_dependences(depend, false, CALLER);
}

GNU_ENTRY("GOMP_5.1.1", void, GOMP_taskwait_depend_nowait, void **depend) {
    gomp_await_dependences(depend, true, CALLER);
}
