// The routines of OpenMP 2.0, as Microsoft has them.
//
// There the number of threads, nesting and dynamic adjustment belong to the whole process, and
// programs size their arrays by what another thread has set. Here they belong to each task. So a
// change is also published, and each thread takes it over before its next region or question. A
// later call through another interface still changes only its own thread.
#include "abi/omp/routine.h"
#include "abi/vcomp/controls.h"
#include "abi/vcomp/entry.h"
#include "core/mutex.h"

DECLARE_ROUTINE(omp_set_num_threads);
DECLARE_ROUTINE(omp_set_dynamic);
DECLARE_ROUTINE(omp_set_nested);
DECLARE_ROUTINE(omp_get_num_procs);
DECLARE_ROUTINE(omp_get_wtime);
DECLARE_ROUTINE(omp_get_wtick);

enum control { CONTROL_THREADS, CONTROL_DYNAMIC, CONTROL_NESTED, CONTROLS };

// Any thread writes these: the value, and then the count.
static struct {
    _Atomic int value;
    _Atomic unsigned changes;
} published[CONTROLS];
static _Thread_local unsigned changes_seen[CONTROLS];

_Thread_local unsigned vcomp_lone_regions;

static bool in_parallel(const struct thread *self) {
    return self->member->team->active_level > 0 || vcomp_lone_regions;
}

// Inside a region the change would end with the implicit task, so it is made again afterwards.
static COLD void take_over(const struct thread *self, enum control control, unsigned changes) {
    static void (*const setters[])(int) = {routine_omp_set_num_threads, routine_omp_set_dynamic,
                                           routine_omp_set_nested};
    setters[control](load_relaxed(&published[control].value));
    if (self->member->team->level == 0) changes_seen[control] = changes;
}

struct thread *vcomp_thread(void) {
    struct thread *self = thread_current();
    for (enum control control = 0; control < CONTROLS; control++) {
        unsigned changes = load_acquire(&published[control].changes);
        if (unlikely(changes != changes_seen[control]) && !in_parallel(self))
            take_over(self, control, changes);
    }
    return self;
}

// A call inside a parallel region has no effect.
static void publish(enum control control, int value) {
    if (in_parallel(thread_current())) return;
    store_relaxed(&published[control].value, value);
    add_acq_rel(&published[control].changes, 1);
    vcomp_thread();
}

VCOMP_ENTRY(void, omp_set_num_threads, int count) {
    if (count > 0) publish(CONTROL_THREADS, count);
}

VCOMP_ENTRY(void, omp_set_dynamic, int dynamic) { publish(CONTROL_DYNAMIC, dynamic); }
VCOMP_ENTRY(void, omp_set_nested, int nested) { publish(CONTROL_NESTED, nested); }

VCOMP_ENTRY(int, omp_get_max_threads, void) { return (int)icv_num_threads(vcomp_thread()); }
VCOMP_ENTRY(int, omp_get_dynamic, void) { return vcomp_thread()->task->icvs->dynamic; }
VCOMP_ENTRY(int, omp_get_nested, void) { return vcomp_thread()->task->icvs->max_active_levels > 1; }
VCOMP_ENTRY(int, omp_in_parallel, void) { return in_parallel(thread_for_query()); }

VCOMP_ENTRY(int, omp_get_thread_num, void) {
    return (int)member_number(thread_for_query()->member);
}
EXPORT_VCOMP(entry_omp_get_thread_num, _vcomp_get_thread_num);

VCOMP_ENTRY(int, omp_get_num_threads, void) {
    return (int)member_team_size(thread_for_query()->member);
}

VCOMP_ENTRY(int, omp_get_num_procs, void) { return routine_omp_get_num_procs(); }
VCOMP_ENTRY(double, omp_get_wtime, void) { return routine_omp_get_wtime(); }
VCOMP_ENTRY(double, omp_get_wtick, void) { return routine_omp_get_wtick(); }

// A lock of either kind is the size of a pointer, and a nested one belongs to a thread.
_Static_assert(sizeof(struct nest_lock) <= sizeof(void *), "a nested lock fits");

VCOMP_ENTRY(void, omp_init_lock, struct lock *lock) { mutex_init(lock, MUTEX_LOCK, CALLER); }
VCOMP_ENTRY(void, omp_destroy_lock, struct lock *lock) { mutex_destroy(lock, MUTEX_LOCK, CALLER); }
VCOMP_ENTRY(void, omp_set_lock, struct lock *lock) { mutex_acquire(lock, MUTEX_LOCK, CALLER); }
VCOMP_ENTRY(void, omp_unset_lock, struct lock *lock) { mutex_release(lock, MUTEX_LOCK, CALLER); }
VCOMP_ENTRY(int, omp_test_lock, struct lock *lock) { return mutex_test(lock, CALLER); }

VCOMP_ENTRY(void, omp_init_nest_lock, struct nest_lock *nest) {
    mutex_init(&nest->lock, MUTEX_NEST_LOCK, CALLER);
}

VCOMP_ENTRY(void, omp_destroy_nest_lock, struct nest_lock *nest) {
    mutex_destroy(&nest->lock, MUTEX_NEST_LOCK, CALLER);
}

VCOMP_ENTRY(void, omp_set_nest_lock, struct nest_lock *nest) {
    nest_lock_acquire(nest, OWNER_THREAD, CALLER);
}

VCOMP_ENTRY(void, omp_unset_nest_lock, struct nest_lock *nest) { nest_lock_release(nest, CALLER); }

VCOMP_ENTRY(int, omp_test_nest_lock, struct nest_lock *nest) {
    return nest_lock_test(nest, OWNER_THREAD, CALLER);
}
