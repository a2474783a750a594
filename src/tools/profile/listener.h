// What the profiler does at each event. docs/profiling.md defines the losses that these count.
#pragma once

#include "core/thread.h"
#include "hooks/device.h"
#include "tools/profile/recorder.h"

event_listener profile_listen;

// regions.c
void profile_form_region(struct recorder *recorder, struct team *team, const void *caller);
void profile_begin_region(struct recorder *recorder, const struct member *member,
                          const void *function);
void profile_end_region(struct recorder *recorder);
void profile_begin_work(struct recorder *recorder, const struct thread *self, enum work_kind work,
                        const void *caller, const struct work_size *size);
void profile_end_work(struct recorder *recorder, const struct thread *self, enum work_kind work,
                      const void *caller);
// The frame of the region, if the thread is directly in its implicit task; otherwise NULL.
struct frame *profile_implicit_frame(const struct recorder *recorder, const struct thread *self);

// barriers.c
void profile_begin_barrier(struct recorder *recorder, const struct thread *self,
                           enum sync_kind kind, const void *caller);
void profile_end_barrier(struct recorder *recorder, const struct thread *self, enum sync_kind kind);
void profile_ran_task_in_barrier(struct recorder *recorder, const struct thread *self,
                                 int64_t time);

// tasks.c
void profile_create_task(struct recorder *recorder, const struct task *task, const void *caller);
void profile_steal_task(struct recorder *recorder, const struct task *task);
void profile_begin_task(struct recorder *recorder, const struct task *task);
void profile_end_task(struct recorder *recorder, const struct thread *self);
void profile_begin_taskwait(struct recorder *recorder, const struct thread *self);
void profile_end_taskwait(struct recorder *recorder);

// locks.c
void profile_request_lock(struct recorder *recorder, enum mutex_kind kind, const void *caller);
void profile_acquire_lock(struct recorder *recorder, const void *lock, enum mutex_kind kind,
                          const void *caller);
void profile_release_lock(struct recorder *recorder, const void *lock, enum mutex_kind kind);

// devices.c
void profile_device_event(struct recorder *recorder, const struct device_event *event,
                          enum event_phase phase, const void *caller);
