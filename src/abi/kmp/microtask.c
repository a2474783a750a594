// C cannot make a call whose number of arguments is a variable. But the caller removes the
// arguments on every ABI that Heddle runs on, so a function may be given more than it takes.
#include "abi/kmp/microtask.h"

#include "base/message.h"

#define TIMES_4(X, i) X(i), X((i) + 1), X((i) + 2), X((i) + 3)
#define TIMES_16(X, i) TIMES_4(X, i), TIMES_4(X, (i) + 4), TIMES_4(X, (i) + 8), TIMES_4(X, (i) + 12)
#define TIMES_64(X, i)                                                                             \
    TIMES_16(X, i), TIMES_16(X, (i) + 16), TIMES_16(X, (i) + 32), TIMES_16(X, (i) + 48)
#define TIMES_256(X, i)                                                                            \
    TIMES_64(X, i), TIMES_64(X, (i) + 64), TIMES_64(X, (i) + 128), TIMES_64(X, (i) + 192)
#define TIMES_1024(X, i)                                                                           \
    TIMES_256(X, i), TIMES_256(X, (i) + 256), TIMES_256(X, (i) + 512), TIMES_256(X, (i) + 768)
#define TIMES_5(X, i) TIMES_4(X, i), X((i) + 4)

#define PARAMETER(i) void *
#define FROM_LAUNCH(i) work->arguments[i].pointer
#define FROM_SPILL(i) ((void **)work->arguments[0].pointer)[i]

#define INVOKER(count, ARGUMENT)                                                                   \
    static void invoke_##count(struct thread *self, const struct work *work) {                     \
        typedef void microtask(int32_t *, int32_t *, TIMES_##count(PARAMETER, 0));                 \
        int32_t id = self->id;                                                                     \
        int32_t number = (int32_t)member_number(self->member);                                     \
        ((microtask *)work->function)(&id, &number, TIMES_##count(ARGUMENT, 0));                   \
    }

_Static_assert(WORK_ARGUMENTS == 5 && KMP_MAX_CAPTURES == 1024, "the invokers match");
INVOKER(5, FROM_LAUNCH)
INVOKER(16, FROM_SPILL)
INVOKER(64, FROM_SPILL)
INVOKER(256, FROM_SPILL)
INVOKER(1024, FROM_SPILL)

size_t kmp_spill_words(int32_t count) {
    if (likely(count <= WORK_ARGUMENTS)) return 1;
    if (count > KMP_MAX_CAPTURES)
        fatal("a region uses %d variables from outside it; the limit is %d", count,
              KMP_MAX_CAPTURES);
    return count <= 16 ? 16 : count <= 64 ? 64 : count <= 256 ? 256 : 1024;
}

struct work kmp_work(void (*microtask)(void), void *capture) {
    return (struct work){invoke_5, microtask, {{capture}}};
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
    work->invoke = words == 16    ? invoke_16
                   : words == 64  ? invoke_64
                   : words == 256 ? invoke_256
                                  : invoke_1024;
}
