// Critical sections.
//
// A compiler gives each name a zeroed variable in the program, and its first use points that to a
// `struct critical`. GCC and clang give one name different variables, so those two are matched by
// their symbols (see critical.c).
#pragma once

#include "core/mutex.h"

enum critical_compiler { CRITICAL_GNU, CRITICAL_LLVM };

typedef _Atomic(struct critical *) critical_variable;

struct critical {
    LINE_ALIGNED struct lock lock;
    _Atomic(const struct member *) holder; // The holder writes it; NULL while the lock is free.
    _Atomic bool shared; // The other compiler's code has this name too. It is never cleared.

    // Whichever thread first needs one of these sets it.
    _Atomic(struct critical **) partners; // Older sections to take first; NULL ends the list.
    _Atomic(struct critical *) inner;     // Stands in for this one inside itself.
    _Atomic(const char *) name;
    // Constant.
    const critical_variable *variable;
    enum critical_compiler compiler;
    struct critical *older;
};

// GCC's code has no variable for the unnamed section.
extern critical_variable gnu_unnamed_critical;

void critical_enter_slowly(critical_variable *variable, enum critical_compiler compiler,
                           const void *caller);
void critical_leave_shared(struct critical *section, const void *caller);

static ALWAYS_INLINE void critical_take(struct critical *section, const void *caller) {
    const struct member *member = thread_current()->member;
    mutex_acquire(&section->lock, MUTEX_CRITICAL, caller);
    store_relaxed(&section->holder, member);
}

static ALWAYS_INLINE void critical_drop(struct critical *section, const void *caller) {
    store_relaxed(&section->holder, NULL);
    mutex_release(&section->lock, MUTEX_CRITICAL, caller);
}

static ALWAYS_INLINE void critical_enter(critical_variable *variable,
                                         enum critical_compiler compiler, const void *caller) {
    struct critical *section = load_acquire(variable);
    if (likely(section && !load_relaxed(&section->shared)))
        critical_take(section, caller);
    else
        critical_enter_slowly(variable, compiler, caller);
}

static ALWAYS_INLINE void critical_leave(critical_variable *variable, const void *caller) {
    struct critical *section = load_relaxed(variable);
    if (likely(!load_relaxed(&section->shared)))
        critical_drop(section, caller);
    else
        critical_leave_shared(section, caller);
}

// In the child of a fork, frees the sections whose holders are gone.
void critical_forget_holders(void);
