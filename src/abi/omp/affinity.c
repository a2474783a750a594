// Place and affinity format routines.
#include <string.h>

#include "abi/omp/routine.h"
#include "core/affinity_display.h"
#include "core/thread.h"
#include "topo/places.h"

ROUTINE("OMP_4.5", int, omp_get_num_places, void) {
    thread_for_query();
    return (int)places_count();
}

ROUTINE("OMP_4.5", int, omp_get_place_num_procs, int place) {
    thread_for_query();
    return (int)place_num_cpus(place);
}

ROUTINE("OMP_4.5", void, omp_get_place_proc_ids, int place, int *ids) {
    thread_for_query();
    place_cpu_ids(place, ids);
}

static const struct placement *placement(void) { return &thread_current()->member->placement; }

ROUTINE("OMP_4.5", int, omp_get_place_num, void) { return placement_place(placement()); }

ROUTINE("OMP_4.5", int, omp_get_partition_num_places, void) {
    return (int)partition_num_places(placement());
}

ROUTINE("OMP_4.5", void, omp_get_partition_place_nums, int *places) {
    partition_place_nums(placement(), places);
}

static struct text_view view_of(const char *text) {
    return (struct text_view){text, text ? strlen(text) : 0};
}

static size_t terminate(char *buffer, size_t size, size_t length) {
    if (buffer && size > 0) buffer[min_u64(length, size - 1)] = '\0';
    return length;
}

ROUTINE("OMP_5.0", void, omp_set_affinity_format, const char *format) {
    thread_for_query();
    affinity_set_format(view_of(format));
}

#define REPORTS(dialect, FORM)                                                                     \
    FORM(size_t, omp_get_affinity_format, char *buffer, size_t size) {                             \
        return terminate(buffer, size, affinity_get_format(dialect, buffer, buffer ? size : 0));   \
    }                                                                                              \
    FORM(size_t, omp_capture_affinity, char *buffer, size_t size, const char *format) {            \
        return terminate(buffer, size,                                                             \
                         affinity_capture(dialect, buffer, buffer ? size : 0, view_of(format)));   \
    }                                                                                              \
    FORM(void, omp_display_affinity, const char *format) {                                         \
        affinity_display(dialect, view_of(format));                                                \
    }

#define GNU_5_0_FORM(...) GNU_FORM("OMP_5.0", __VA_ARGS__)
REPORTS(AFFINITY_GNU, GNU_5_0_FORM)
REPORTS(AFFINITY_LLVM, LLVM_FORM)

// The names that LLVM's omp.h substitutes.
EXPORT_LLVM(routine_omp_set_affinity_format, ompc_set_affinity_format);
EXPORT_LLVM(llvm_omp_get_affinity_format, ompc_get_affinity_format);
EXPORT_LLVM(llvm_omp_capture_affinity, ompc_capture_affinity);
EXPORT_LLVM(llvm_omp_display_affinity, ompc_display_affinity);
