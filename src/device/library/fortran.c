// The parts of flang's runtime for assignment, allocation, remainders and stopping.
#include "descriptor.h"

static void allocate(struct descriptor *array) {
    int64_t stride = array->element_size;
    for (int i = 0; i < array->rank; stride *= array->dimensions[i++].extent)
        array->dimensions[i].stride = stride;
    array->base = malloc(MAX(stride, 1));
}

// A character variable is padded with blanks.
static void copy_element(char *to, size_t size, const char *from, size_t from_size) {
    if (size == from_size && ((uintptr_t)to | (uintptr_t)from | size) % sizeof(uint32_t) == 0) {
        for (size_t i = 0; i < size; i += sizeof(uint32_t))
            __builtin_memcpy(__builtin_assume_aligned(to + i, sizeof(uint32_t)),
                             __builtin_assume_aligned(from + i, sizeof(uint32_t)),
                             sizeof(uint32_t));
    } else {
        for (size_t i = 0; i < size; i++) to[i] = i < from_size ? from[i] : ' ';
    }
}

static bool has_same_shape(const struct descriptor *one, const struct descriptor *other) {
    for (int i = 0; i < other->rank; i++)
        if (one->dimensions[i].extent != other->dimensions[i].extent) return false;
    return true;
}

// Whether the address ranges of two arrays meet.
static bool may_overlap(const struct descriptor *one, const struct descriptor *other) {
    const char *low[2], *high[2];
    for (int which = 0; which < 2; which++) {
        const struct descriptor *array = which ? other : one;
        low[which] = array->base;
        high[which] = array->base + array->element_size;
        for (int i = 0; i < array->rank; i++) {
            int64_t span = (array->dimensions[i].extent - 1) * array->dimensions[i].stride;
            *(span < 0 ? &low[which] : &high[which]) += span;
        }
    }
    return low[0] < high[1] && low[1] < high[0];
}

// An allocatable takes the shape of the value. All of the value is read before any of it changes.
WEAK void _FortranAAssign(struct descriptor *to, const struct descriptor *from, const char *, int) {
    char *old = NULL;
    if (to->attribute == ATTRIBUTE_ALLOCATABLE && (!to->base || !has_same_shape(to, from))) {
        old = to->base;
        for (int i = 0; i < from->rank; i++) to->dimensions[i] = from->dimensions[i];
        allocate(to);
        if (!to->base) fail_plainly("the device's heap has no room for an assigned array");
    }
    size_t count = element_count(to), size = from->element_size;
    char *saved =
        from->rank && count && may_overlap(to, from) ? malloc_or_fail(count * size) : NULL;
    for (size_t i = 0; saved && i < count; i++)
        copy_element(saved + i * size, size, element_at(from, i), size);
    for (size_t i = 0; i < count; i++)
        copy_element(element_at(to, i), to->element_size,
                     saved ? saved + i * size : element_at(from, i), size);
    if (saved) free(saved);
    if (old) free(old);
}

WEAK void _FortranAAssignTemporary(struct descriptor *to, const struct descriptor *from,
                                   const char *file, int line) {
    _FortranAAssign(to, from, file, line);
}

WEAK void _FortranAAllocatableSetBounds(struct descriptor *array, int index, int64_t lower,
                                        int64_t upper) {
    array->dimensions[index] = (struct dimension){lower, MAX(upper - lower + 1, 0), 0};
}

enum { STAT_NOT_ALLOCATED = 11, STAT_ALLOCATED, STAT_NO_MEMORY = 19 };

static int report(int status, bool has_stat, const char *what, int line) {
    if (status && !has_stat) fail("%s failed at line %lld", (intptr_t)what, line);
    return status;
}

WEAK int _FortranAAllocatableAllocate(struct descriptor *array, void *, bool has_stat, void *,
                                      const char *, int line) {
    if (array->base) return report(STAT_ALLOCATED, has_stat, "allocate", line);
    allocate(array);
    return report(array->base ? 0 : STAT_NO_MEMORY, has_stat, "allocate", line);
}

WEAK int _FortranAAllocatableDeallocate(struct descriptor *array, bool has_stat, void *,
                                        const char *, int line) {
    if (!array->base) return report(STAT_NOT_ALLOCATED, has_stat, "deallocate", line);
    free(array->base);
    array->base = NULL;
    return 0;
}

WEAK bool _FortranAIsContiguous(const struct descriptor *array) {
    int64_t stride = array->element_size;
    for (int i = 0; i < array->rank; stride *= array->dimensions[i++].extent)
        if (array->dimensions[i].extent != 1 && array->dimensions[i].stride != stride)
            return element_count(array) == 0;
    return true;
}

// These two pass a section that is not contiguous to a procedure that wants an array that is.
WEAK void _FortranACopyInAssign(struct descriptor *copy, const struct descriptor *array,
                                const char *file, int line) {
    *copy = *array;
    copy->base = NULL;
    copy->attribute = ATTRIBUTE_ALLOCATABLE;
    _FortranAAssign(copy, array, file, line);
}

WEAK void _FortranACopyOutAssign(struct descriptor *array, struct descriptor *copy,
                                 const char *file, int line) {
    if (array) _FortranAAssign(array, copy, file, line);
    free(copy->base);
}

double fmod(double, double);
float fmodf(float, float);

// The result of `mod` has the sign of the dividend, and that of `modulo` the sign of the divisor.
#define DEFINE_REMAINDERS(bytes, real, f)                                                          \
    WEAK real _FortranAModReal##bytes(real x, real y, const char *, int) { return fmod##f(x, y); } \
    WEAK real _FortranAModuloReal##bytes(real x, real y, const char *, int) {                      \
        real rest = fmod##f(x, y);                                                                 \
        return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;                               \
    }
DEFINE_REMAINDERS(4, float, f)
DEFINE_REMAINDERS(8, double, )

WEAK _Noreturn void _FortranAStopStatement(int code, bool is_error, bool) {
    fail("a target region ran %sstop %lld", (intptr_t)(is_error ? "error " : ""), code);
}

WEAK _Noreturn void _FortranAStopStatementText(const char *text, size_t length, bool is_error,
                                               bool) {
    char copy[256] = {0};
    __builtin_memcpy(copy, text, MIN(length, sizeof copy - 1));
    fail("a target region ran %sstop '%s'", (intptr_t)(is_error ? "error " : ""), (intptr_t)copy);
}

WEAK _Noreturn void _FortranAReportFatalUserError(const char *message, const char *, int line) {
    fail("%s, at line %lld", (intptr_t)message, line);
}
