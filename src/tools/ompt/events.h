// How the core's events become callbacks. Each function has its event's arguments, and `task` is
// the record of the thread's current task.
#pragma once

#include "core/task/depend.h"
#include "hooks/device.h"
#include "tools/ompt/records.h"

event_listener ompt_listen;

// regions.c
void on_thread_begin(bool is_worker);
void on_thread_end(void);
void on_region_begin(struct task_record *task, struct team *team, unsigned requested,
                     const void *caller);
void on_region_end(struct task_record *task, struct team *team, const void *caller);
void on_implicit_task_begin(void);
void on_implicit_task_end(struct task_record *task);
void on_join(struct task_record *task, ompt_scope_endpoint_t endpoint, const void *caller);
void end_implicit_task(struct task_record *task);

// constructs.c
void on_work_begin(struct task_record *task, const struct work_size *size, enum work_kind kind,
                   const void *caller);
void on_work_end(struct task_record *task, enum work_kind kind, const void *caller);
void on_chunk(struct task_record *task, const uint64_t bounds[2], enum work_kind kind);
void on_taskgroup_begin(struct task_record *task, const void *caller);
void on_sync(struct task_record *task, ompt_scope_endpoint_t endpoint, enum sync_kind kind,
             const void *caller);
void report_wait(struct task_record *task, ompt_scope_endpoint_t endpoint, ompt_sync_region_t kind,
                 const void *caller);
// GCC makes no call at the end of a single construct, so it ends where it can no longer be open.
void end_open_single(struct task_record *task);

// mutexes.c
void on_mutex(struct task_record *task, enum event event, const void *lock, enum mutex_kind kind,
              const void *caller);

// tasks.c
void on_task_create(struct task_record *task, struct task *created, unsigned creation,
                    const void *caller);
void on_task_dependences(const struct dependence_list *list);
void on_task_begin(struct task_record *task, const struct task *next);
void on_task_discard(struct task_record *task);
void on_task_end(struct task_record *task, const struct task *ended);
void on_task_fulfill(const struct task *fulfilled);
void on_doacross(struct task_record *task, const uint64_t iteration[], unsigned rank,
                 ompt_dependence_type_t type);

// target.c
bool tool_follows_devices(void);
void on_device(const struct device_event *event, enum event_phase phase, const void *caller);
