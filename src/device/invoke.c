// Calls a region's body with a list of arguments. A PTX call must match its callee exactly, so
// there is one call for each length; all but one fold away where the region is started.
#include "parallel.h"

// LIST_n(item, i) is `, item(i), ..., item(i + n - 1)`.
#define LIST_1(item, i) , item(i)
#define LIST_2(item, i) LIST_1(item, i) LIST_1(item, (i) + 1)
#define LIST_4(item, i) LIST_2(item, i) LIST_2(item, (i) + 2)
#define LIST_8(item, i) LIST_4(item, i) LIST_4(item, (i) + 4)
#define LIST_16(item, i) LIST_8(item, i) LIST_8(item, (i) + 8)
#define LIST_32(item, i) LIST_16(item, i) LIST_16(item, (i) + 16)
#define LIST_64(item, i) LIST_32(item, i) LIST_32(item, (i) + 32)
#define LIST_IF_0(n, item, i)
#define LIST_IF_1(n, item, i) LIST_##n(item, i)

// The list whose length has the binary digits a to g.
#define LIST(item, a, b, c, d, e, f, g)                                                            \
    LIST_IF_##a(64, item, 0) LIST_IF_##b(32, item, 0b##a##000000)                                  \
        LIST_IF_##c(16, item, 0b##a##b##00000) LIST_IF_##d(8, item, 0b##a##b##c##0000)             \
            LIST_IF_##e(4, item, 0b##a##b##c##d##000) LIST_IF_##f(2, item, 0b##a##b##c##d##e##00)  \
                LIST_IF_##g(1, item, 0b##a##b##c##d##e##f##0)

#define TYPE(i) void *
#define VALUE(i) arguments[i]
#define CALL(a, b, c, d, e, f, g)                                                                  \
    case 0b##a##b##c##d##e##f##g:                                                                  \
        ((void (*)(int32_t *, int32_t *LIST(TYPE, a, b, c, d, e, f, g)))body)(                     \
            &thread, &bound LIST(VALUE, a, b, c, d, e, f, g));                                     \
        return;

#define CALLS_2(...) CALL(__VA_ARGS__, 0) CALL(__VA_ARGS__, 1)
#define CALLS_4(...) CALLS_2(__VA_ARGS__, 0) CALLS_2(__VA_ARGS__, 1)
#define CALLS_8(...) CALLS_4(__VA_ARGS__, 0) CALLS_4(__VA_ARGS__, 1)
#define CALLS_16(...) CALLS_8(__VA_ARGS__, 0) CALLS_8(__VA_ARGS__, 1)
#define CALLS_32(...) CALLS_16(__VA_ARGS__, 0) CALLS_16(__VA_ARGS__, 1)
#define CALLS_64(...) CALLS_32(__VA_ARGS__, 0) CALLS_32(__VA_ARGS__, 1)

INLINED void invoke(region_body body, int32_t thread, void **arguments, size_t count) {
    // Adds zero. Otherwise OpenMPOpt turns the calls below into a choice among all the bodies that
    // it can see, and where regions nest that makes __kmpc_parallel_60 recursive, so never inlined.
    body = (region_body)((char *)body + (count >> 63));
    int32_t bound = 0;
    switch (count) {
        CALLS_64(0)
        CALLS_64(1)
    default:
        fail("this parallel region uses %lld variables of the code around it, and at most %lld are "
             "possible: gather some in a struct",
             count, MAX_DIRECT_ARGUMENTS);
    }
}
