// Times tasks, each without the tasks and waits inside it.
#include "abi/kmp/task.h"
#include "tools/profile/frames.h"
#include "tools/profile/listener.h"

// NULL for a task that the runtime made for itself.
static const void *task_function(const struct task *task) {
    const void *body = (const void *)task->body;
    return is_program_code(body) ? body : (const void *)kmp_task_routine(task);
}

static uint32_t task_site(struct recorder *recorder, const struct task *task) {
    const void *function = task_function(task);
    uint32_t site = function ? site_here(recorder, SITE_TASK, function) : SITE_IGNORED;
    site_at(recorder, site)->flags |= SITE_IS_ENTRY;
    return site;
}

void profile_create_task(struct recorder *recorder, const struct task *task, const void *caller) {
    const struct member *member = thread_peek()->member;
    _Atomic uint64_t *region = &member->team->tools.profile.region_with_tasks;
    if (load_relaxed(region) != member->region) store_relaxed(region, member->region);
    struct site *site = site_at(recorder, task_site(recorder, task));
    if (unlikely(!site->totals.calls++)) site_set_caller(recorder, site, caller);
}

void profile_steal_task(struct recorder *recorder, const struct task *task) {
    totals_of(recorder, task_site(recorder, task))->steals++;
}

void profile_begin_task(struct recorder *recorder, const struct task *task) {
    uint32_t site = task_site(recorder, task);
    int64_t now = recorder_now(recorder);
    const struct frame *below = top_frame(recorder);
    if (below->activity > ACTIVITY_TASK) charge_idle(recorder, below, now);
    frame_push(recorder, ACTIVITY_TASK, site, now);
}

void profile_end_task(struct recorder *recorder, const struct thread *self) {
    const struct frame *frame = frame_ending(recorder, ACTIVITY_TASK);
    if (!frame) return;
    int64_t now = recorder_now(recorder), work = now - frame->start - frame->inner;
    struct totals *totals = totals_of(recorder, frame->site);
    charge(totals, work, true);
    count_size(totals, work);
    frame_pop(recorder, frame, now);
    enum activity below = top_frame(recorder)->activity;
    if (below == ACTIVITY_BARRIER || below == ACTIVITY_JOIN)
        profile_ran_task_in_barrier(recorder, self, now - frame->start);
}

// The idle time is that of the task, or of the construct, that waits.
void profile_begin_taskwait(struct recorder *recorder, const struct thread *self) {
    const struct frame *below = top_frame(recorder);
    if (!task_outstanding(self->task) && !recorder->excess_frames) return;
    uint32_t site = below->site;
    if (below->activity == ACTIVITY_REGION && below->construct && !below->ending_call)
        site = below->construct;
    frame_push(recorder, ACTIVITY_TASKWAIT, site, recorder_now(recorder));
}

void profile_end_taskwait(struct recorder *recorder) {
    const struct frame *wait = frame_ending(recorder, ACTIVITY_TASKWAIT);
    if (!wait) return;
    int64_t now = recorder_now(recorder);
    charge_idle(recorder, wait, now);
    frame_pop(recorder, wait, now);
}
