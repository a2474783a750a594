// The Fortran bindings that pass strings or return wide integers. A string has no NUL: its length
// follows the other arguments, and spaces fill it.
#include <stdlib.h>

#include "abi/fortran/integers.h"
#include "abi/omp/routine.h"
#include "base/message.h"
#include "core/affinity_display.h"

DECLARE_ROUTINE(omp_get_schedule);
DECLARE_ROUTINE(omp_get_place_num_procs);
DECLARE_ROUTINE(omp_get_place_proc_ids);
DECLARE_ROUTINE(omp_get_partition_num_places);
DECLARE_ROUTINE(omp_get_partition_place_nums);
DECLARE_ROUTINE(omp_get_device_from_uid);
DECLARE_ROUTINE(omp_get_uid_from_device);
DECLARE_ROUTINE(omp_get_interop_str);
DECLARE_ROUTINE(omp_get_interop_name);
DECLARE_ROUTINE(omp_get_interop_type_desc);
DECLARE_ROUTINE(omp_get_interop_rc_desc);
DECLARE_ROUTINE(kmp_set_defaults);
__typeof__(omp_get_schedule) llvm_omp_get_schedule;
__typeof__(omp_get_device_from_uid) llvm_omp_get_device_from_uid;

#define FORM(versioned_name, function, result, ...)                                                \
    static result function(__VA_ARGS__);                                                           \
    EXPORT_AS(function, versioned_name);                                                           \
    static result function(__VA_ARGS__)

// gfortran's omp_lib has no omp_sched_monotonic, so its programs are not shown that bit.
FORM("omp_get_schedule_@@OMP_3.0", gnu_get_schedule, void, omp_sched_t *kind, int *chunk) {
    routine_omp_get_schedule(kind, chunk);
    *kind &= ~omp_sched_monotonic;
}

FORM("omp_get_schedule_@VERSION", llvm_get_schedule, void, omp_sched_t *kind, int *chunk) {
    llvm_omp_get_schedule(kind, chunk);
}

GNU_ENTRY("OMP_3.0", void, omp_get_schedule_8_, omp_sched_t *kind, int64_t *wide_chunk) {
    int chunk;
    gnu_get_schedule(kind, &chunk);
    *wide_chunk = chunk;
}

GNU_ENTRY("OMP_4.5", void, omp_get_place_proc_ids_8_, const int64_t *place, int64_t ids[]) {
    routine_omp_get_place_proc_ids(narrow(*place), (int *)ids);
    widen_in_place(ids, routine_omp_get_place_num_procs(narrow(*place)));
}

GNU_ENTRY("OMP_4.5", void, omp_get_partition_place_nums_8_, int64_t places[]) {
    routine_omp_get_partition_place_nums((int *)places);
    widen_in_place(places, routine_omp_get_partition_num_places());
}

// Strings that are arguments.

static size_t fill_with_spaces(char *buffer, size_t size, size_t length) {
    if (length < size) memset(buffer + length, ' ', size - length);
    return length;
}

GNU_ENTRY("OMP_5.0", void, omp_set_affinity_format_, const char *format, size_t length) {
    affinity_set_format((struct text_view){format, length});
}

#define REPORTS(dialect, version)                                                                  \
    FORM("omp_get_affinity_format_" version, get_format_##dialect, size_t, char *buffer,           \
         size_t size) {                                                                            \
        return fill_with_spaces(buffer, size, affinity_get_format(dialect, buffer, size));         \
    }                                                                                              \
    FORM("omp_capture_affinity_" version, capture_##dialect, size_t, char *buffer,                 \
         const char *format, size_t size, size_t length) {                                         \
        struct text_view view = {format, length};                                                  \
        return fill_with_spaces(buffer, size, affinity_capture(dialect, buffer, size, view));      \
    }                                                                                              \
    FORM("omp_display_affinity_" version, display_##dialect, void, const char *format,             \
         size_t length) {                                                                          \
        affinity_display(dialect, (struct text_view){format, length});                             \
    }

REPORTS(AFFINITY_GNU, "@@OMP_5.0")
REPORTS(AFFINITY_LLVM, "@VERSION")

// Without the spaces that fill it; to be released with free().
static char *c_string(const char *text, size_t length) {
    while (length > 0 && text[length - 1] == ' ') length--;
    char *copy = strndup(text, length);
    if (!copy) fatal("out of memory for a string of %zu bytes from Fortran", length);
    return copy;
}

LLVM_ENTRY(void, kmp_set_defaults_, const char *text, size_t length) {
    char *assignments = c_string(text, length);
    routine_kmp_set_defaults(assignments);
    free(assignments);
}

static int device_from_uid(int (*routine)(const char *), const char *text, size_t length) {
    char *uid = c_string(text, length);
    int device = routine(uid);
    free(uid);
    return device;
}

FORM("omp_get_device_from_uid_@@GOMP_6.0", gnu_from_uid, int, const char *text, size_t length) {
    return device_from_uid(routine_omp_get_device_from_uid, text, length);
}

FORM("omp_get_device_from_uid_@VERSION", llvm_from_uid, int, const char *text, size_t length) {
    return device_from_uid(llvm_omp_get_device_from_uid, text, length);
}

// Strings that are results. gfortran takes a pointer of deferred length through two leading
// arguments; libomp's forms return the C string.

#define GNU_STRING(symbol, version, call, ...)                                                     \
    FORM(#symbol "@@" version, gnu_##symbol, void, const char **text, size_t *length,              \
         __VA_ARGS__) {                                                                            \
        *text = call;                                                                              \
        *length = *text ? strlen(*text) : 0;                                                       \
    }

#define STRING(name, version, arguments, ...)                                                      \
    GNU_STRING(name##_, version, routine_##name arguments, __VA_ARGS__)                            \
    FORM(#name "_@VERSION", llvm_##name##_, const char *, __VA_ARGS__) {                           \
        return routine_##name arguments;                                                           \
    }

STRING(omp_get_uid_from_device, "GOMP_6.0", (device), int32_t device)
GNU_STRING(omp_get_uid_from_device_8_, "GOMP_6.0", routine_omp_get_uid_from_device(narrow(device)),
           int64_t device)
STRING(omp_get_interop_str, "GOMP_5.1.3", (interop, id, code), omp_interop_t interop,
       omp_interop_property_t id, void *code)
STRING(omp_get_interop_name, "GOMP_5.1.3", (interop, id), omp_interop_t interop,
       omp_interop_property_t id)
STRING(omp_get_interop_type_desc, "GOMP_5.1.3", (interop, id), omp_interop_t interop,
       omp_interop_property_t id)
STRING(omp_get_interop_rc_desc, "GOMP_5.1.3", (interop, code), omp_interop_t interop,
       omp_interop_rc_t code)
