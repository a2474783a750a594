#include "core/icv.h"

#include "core/thread.h"

struct icvs icvs_initial(void) {
    unsigned levels = settings.num_threads_levels;
    return (struct icvs){
        .nested_threads = settings.num_threads + 1,
        .nested_thread_levels = levels ? levels - 1 : 0,
        .num_threads = levels ? settings.num_threads[0] : 0,
        .thread_limit = settings.thread_limit ? settings.thread_limit : NO_THREAD_LIMIT,
        .default_device = DEFAULT_DEVICE_UNSET,
        .schedule_chunk = settings.schedule_chunk,
        .schedule = settings.schedule,
        .schedule_monotonic = settings.schedule_monotonic,
        .dynamic = settings.dynamic,
        .max_active_levels = settings.max_active_levels,
    };
}

struct icvs *icvs_modify(struct thread *self) {
    if (!(self->task->flags & TASK_OWNS_ICVS)) task_own_icvs(self, self->task);
    return &self->task->extras->icvs;
}

unsigned default_team_size(void) {
    static _Atomic unsigned known;
    unsigned size = load_relaxed(&known);
    if (unlikely(!size)) store_relaxed(&known, size = placement_default_team_size());
    return size;
}

unsigned icv_num_threads(const struct thread *self) {
    unsigned size = self->task->icvs->num_threads;
    if (!size) size = self->member->team->group->default_size;
    return size ? size : default_team_size();
}

enum bind_policy icv_bind(const struct thread *self) {
    if (unlikely(self->task->icvs->inherited_bind)) return self->task->icvs->inherited_bind;
    return settings.bind[min_u64(self->member->team->level, settings.bind_levels - 1)];
}
