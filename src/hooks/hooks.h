// The events that the core reports to tools. With no tool, an event costs one predicted branch;
// the hottest paths fold even that into a test that they make anyway.
#pragma once

#include "base/atomic.h"
#include "base/compiler.h"

// A listener runs on the thread that the event happened on. After each name: `object`; `detail`.
enum event {
    EVENT_THREAD_BEGIN, // thread; whether it is a worker
    EVENT_THREAD_END,   // thread
    EVENT_FORKED,       // In the child of a fork.

    // These pairs nest, in this order. In each of them the thread's seat is in the team, except
    // in the first, where it is still, or again, in the enclosing one.
    EVENT_REGION_BEGIN,        // team; the number of threads asked for
    EVENT_REGION_END,          // team
    EVENT_IMPLICIT_TASK_BEGIN, // task; the region's outlined function, or 0
    EVENT_IMPLICIT_TASK_END,   // task
    // The current task's body is about to be called. body_call, or none if the program calls it.
    EVENT_BODY_CALL,

    EVENT_WORK_BEGIN, // work_size; enum work_kind
    EVENT_WORK_END,   // none; enum work_kind
    EVENT_CHUNK,      // A uint64_t[2]: the iterations [begin, end); enum work_kind
    EVENT_MASKED_BEGIN,
    EVENT_MASKED_END,

    EVENT_SYNC_BEGIN, // none; enum sync_kind
    EVENT_SYNC_END,   // none; enum sync_kind
    EVENT_TASKGROUP_BEGIN,

    EVENT_MUTEX_HINT,     // none; the omp_sync_hint_t of the next of these events
    EVENT_MUTEX_INIT,     // lock; enum mutex_kind
    EVENT_MUTEX_DESTROY,  // lock; enum mutex_kind
    EVENT_MUTEX_REQUEST,  // lock; enum mutex_kind
    EVENT_MUTEX_ACQUIRED, // lock; enum mutex_kind
    EVENT_MUTEX_RELEASE,  // lock; enum mutex_kind. Sent while it is still held.

    EVENT_TASK_CREATE,      // task; enum creation_flag
    EVENT_TASK_DEPENDENCES, // dependence_list of the task just created, or of a taskwait
    EVENT_TASK_BEGIN,       // task, now the current one; the task that the thread came from
    EVENT_TASK_DISCARD,     // task, which has begun but is cancelled
    EVENT_TASK_END,         // task, whose body has ended; the task that the thread goes back to
    EVENT_TASK_FULFILL,     // task
    EVENT_TASK_STEAL,       // task

    EVENT_CANCEL_REQUEST,  // none; enum cancel_kind
    EVENT_CANCEL_DETECTED, // none; enum cancel_kind
    EVENT_DOACROSS_WAIT,   // A uint64_t for each loop of the nest; their number
    EVENT_DOACROSS_POST,   // The same.
    EVENT_SOURCE, // The string ";file;function;line;column;;", for the next events of this caller.
    EVENT_FLUSH,
    EVENT_ERROR,  // error_directive
    EVENT_DEVICE, // device_event (hooks/device.h); enum event_phase. On any thread.
};

struct body_call {
    // A listener may set this, to have the canonical address of the calling frame stored there.
    _Atomic(void *) *frame;
};

struct work_size {
    uint64_t count;    // Of iterations or sections. Some constructs give only this.
    unsigned schedule; // Of a loop: an enum schedule_kind.
    uint64_t chunk;    // Of a loop; 0 when not given.
    // Of a taskloop: the first `longer` tasks have one iteration more than `length`.
    uint64_t length, longer;
    bool has_no_end; // Of a single construct: no EVENT_WORK_END will follow its body.
};

enum creation_flag { CREATION_UNDEFERRED = 1, CREATION_DEPENDS = 2 };

struct error_directive {
    const char *message; // May be NULL.
    size_t length;       // SIZE_MAX for a C string.
    bool is_fatal;
};

enum work_kind {
    WORK_LOOP,
    WORK_SECTIONS,
    WORK_SINGLE_EXECUTOR,
    WORK_SINGLE_OTHER,
    WORK_DISTRIBUTE,
    WORK_TASKLOOP,
    WORK_SCOPE,
};

enum sync_kind {
    SYNC_BARRIER, // Explicit or at the end of a construct: GCC does not say which.
    SYNC_BARRIER_EXPLICIT,
    SYNC_BARRIER_WORKSHARE,
    SYNC_BARRIER_INTERNAL,
    SYNC_BARRIER_JOIN,
    SYNC_TASKWAIT,
    SYNC_TASKGROUP,
    SYNC_REDUCTION,
};

enum mutex_kind {
    MUTEX_LOCK,
    MUTEX_TEST_LOCK,
    MUTEX_NEST_LOCK,
    MUTEX_TEST_NEST_LOCK,
    MUTEX_CRITICAL,
    MUTEX_ATOMIC,
    MUTEX_ORDERED,
};

// `caller` is where the program entered the runtime, or NULL.
typedef void event_listener(enum event event, const void *caller, const void *object,
                            uintptr_t detail);

// Whether anybody hears the events. The profiler may come and go at any moment, so two threads of
// a team can disagree: nothing may depend on this but whether an event is sent.
extern _Atomic bool hooks_audible;
#define hooks_on load_relaxed(&hooks_audible)

// Whether a tool needs every event, in the order that the specification gives. The runtime then
// takes slower ways that have that order, such as a whole barrier at the end of each region. The
// profiler does not ask for them. This is set during start-up, and is constant after.
extern bool hooks_exact;

// Whether an OMPT tool seems to be there, and the runtime has yet to start it.
extern _Atomic bool hooks_tool_waits;

// The tools define these. The core calls the first once, on the first thread that uses OpenMP,
// before any event and while other threads wait. That thread may already call OpenMP routines. The
// second finalizes the OMPT tool, if there is one.
void hooks_attach_tools(void);
void hooks_stop_tool(void);

// Adds a listener for good, and sets hooks_exact. Only hooks_attach_tools may call this.
void hooks_listen(event_listener *listener);

// Sets the one listener that only looks on, or removes it (NULL). It may hear an end without its
// beginning, and some events after it was removed. It misses some chunks of loops, and for it
// SYNC_BARRIER_JOIN is no barrier: only the primary thread waits there for the whole team.
void hooks_observe(event_listener *listener);

// Calls the body of the current task from a frame that tools are told of. These calls may nest.
void hooks_call_body(void (*body)(void *), void *argument);

event_listener hooks_emit __attribute__((cold));

#define EMIT(event, caller, object, detail)                                                        \
    do {                                                                                           \
        if (unlikely(hooks_on)) hooks_emit(event, caller, object, (uintptr_t)(detail));            \
    } while (0)
