// The caller removes the arguments on every ABI that Heddle runs on, so a microtask may be given
// more than it takes.
#include "abi/kmp/microtask.h"

#include "base/call.h"

_Static_assert(WORK_ARGUMENTS == 5, "invoke_directly passes them all");

static void invoke_directly(struct thread *self, const struct work *work) {
    typedef void microtask(int32_t *, int32_t *, void *, void *, void *, void *, void *);
    int32_t id = self->id, number = (int32_t)member_number(self->member);
    ((microtask *)work->function)(&id, &number, work->arguments[0].pointer,
                                  work->arguments[1].pointer, work->arguments[2].pointer,
                                  work->arguments[3].pointer, work->arguments[4].pointer);
}

static void invoke_with_spill(struct thread *self, const struct work *work) {
    int32_t id = self->id, number = (int32_t)member_number(self->member);
    call_with_words(&id, &number, work->arguments[0].pointer, work->arguments[1].number,
                    work->function);
}

size_t kmp_spill_words(int32_t count) {
    return likely(count <= WORK_ARGUMENTS) ? 1 : max_u64(align_up(count, 2), 8);
}

struct work kmp_work(void (*microtask)(void), void *capture) {
    return (struct work){invoke_directly, microtask, {{capture}}};
}

// In place: a copy of words that were just stored one by one would wait for those stores.
ALWAYS_INLINE void kmp_capture(struct work *work, int32_t count, va_list captures, void **spill) {
    if (likely(count <= WORK_ARGUMENTS)) {
        for (int32_t i = 0; i < count; i++) work->arguments[i].pointer = va_arg(captures, void *);
        return;
    }
    size_t words = kmp_spill_words(count);
    for (size_t i = 0; i < words; i++)
        spill[i] = i < (size_t)count ? va_arg(captures, void *) : NULL;
    work->arguments[0].pointer = spill;
    work->arguments[1].number = words;
    work->invoke = invoke_with_spill;
}
