// The Fortran bindings that only change how arguments are passed; special.c has the rest.
//
// Whoever calls NAME_ passes arguments as gfortran's omp_lib does: flang's uses BIND(C) for every
// routine whose arguments are values. NAME_8_ is gfortran's form for default integers of 8 bytes.
#include "abi/fortran/integers.h"
#include "abi/omp/routine.h"
#include "core/memory/allocator.h"

// The conventions of an argument: its type, and its value for the C routine.
#define INT_TYPE const int32_t *
#define INT_VALUE(argument) *(argument)
#define INT8_TYPE const int64_t *
#define INT8_VALUE(argument) narrow(*(argument))
#define WORD_TYPE const uintptr_t * // A handle or a size.
#define WORD_VALUE(argument) *(argument)
#define ADDRESS_TYPE void *const * // An integer that holds an address.
#define ADDRESS_VALUE(argument) *(argument)
#define OBJECT_TYPE void * // A variable or array that C takes by address too.
#define OBJECT_VALUE(argument) argument
#define INT_BY_VALUE_TYPE int32_t
#define INT_BY_VALUE_VALUE(argument) argument
#define INTEROP_TYPE omp_interop_t
#define INTEROP_VALUE(argument) argument
#define EVENT_TYPE omp_event_handle_t
#define EVENT_VALUE(argument) argument

#define EITHER_INT_TYPE const int32_t * // By address or by value.
#define EITHER_INT_VALUE(argument) either_int(argument)
#define EITHER_HANDLE_TYPE const uintptr_t *
#define EITHER_HANDLE_VALUE(argument) either_handle(argument)

// libomp reads a few routines' arguments by value, so its callers may pass them either way. No
// variable lies at an address that is a small number, and an allocator's handle points to itself.
static int32_t either_int(const int32_t *argument) {
    uintptr_t bits = (uintptr_t)argument;
    return (int16_t)bits == (int64_t)bits || (uint32_t)(int16_t)bits == bits ? (int16_t)bits
                                                                             : *argument;
}

static uintptr_t either_handle(const uintptr_t *argument) {
    return (uintptr_t)argument <= MAX_PREDEFINED_HANDLE ? (uintptr_t)argument : *argument;
}

#define PARAMETERS_0() void
#define PARAMETERS_1(A) A##_TYPE a
#define PARAMETERS_2(A, B) A##_TYPE a, B##_TYPE b
#define PARAMETERS_3(A, B, C) A##_TYPE a, B##_TYPE b, C##_TYPE c
#define ARGUMENTS_0()
#define ARGUMENTS_1(A) A##_VALUE(a)
#define ARGUMENTS_2(A, B) A##_VALUE(a), B##_VALUE(b)
#define ARGUMENTS_3(A, B, C) A##_VALUE(a), B##_VALUE(b), C##_VALUE(c)
#define FOURTH(a, b, c, fourth, ...) fourth
#define BY_COUNT(list, ...)                                                                        \
    FOURTH(__VA_ARGS__ __VA_OPT__(, ) list##_3, list##_2, list##_1, list##_0, )(__VA_ARGS__)

#define CALLING(form, result, name, suffix, ...)                                                   \
    static result fortran_##name##suffix(BY_COUNT(PARAMETERS, __VA_ARGS__)) {                      \
        extern __typeof__(name) form##_##name;                                                     \
        return form##_##name(BY_COUNT(ARGUMENTS, __VA_ARGS__));                                    \
    }
#define WRAPPER(...) CALLING(routine, __VA_ARGS__)

// The kinds of row: a binding of both runtimes, gfortran's wide form, and one of libomp alone.
#define BOTH(version, result, name, ...)                                                           \
    WRAPPER(result, name, _, __VA_ARGS__) EXPORT_GNU(fortran_##name##_, name##_, version)
#define WIDE(version, result, name, ...)                                                           \
    WRAPPER(result, name, _8_, __VA_ARGS__) EXPORT_GNU(fortran_##name##_8_, name##_8_, version)
#define LLVM(result, name, ...)                                                                    \
    WRAPPER(result, name, _, __VA_ARGS__) EXPORT_LLVM(fortran_##name##_, name##_)

// A routine that has one form for libgomp's callers and one for libomp's.
#define TWO_FORMS(version, result, name, ...)                                                      \
    WRAPPER(result, name, _, __VA_ARGS__)                                                          \
    CALLING(llvm, result, name, _llvm, __VA_ARGS__)                                                \
    EXPORT_AS(fortran_##name##_, #name "_@@" version);                                             \
    EXPORT_AS(fortran_##name##_llvm, #name "_@VERSION")

// A routine of one integer or logical, in both widths.
#define EITHER_WIDTH(version, result, name)                                                        \
    BOTH(version, result, name, INT);                                                              \
    WIDE(version, result, name, INT8)

// A lock routine, which programs from before OpenMP 3.0 know by an older version.
#define LOCK(result, name)                                                                         \
    BOTH("OMP_3.0", result, name, OBJECT);                                                         \
    EXPORT_AS(fortran_##name##_, #name "_@OMP_1.0")

EITHER_WIDTH("OMP_1.0", void, omp_set_num_threads);
EITHER_WIDTH("OMP_1.0", void, omp_set_dynamic);
EITHER_WIDTH("OMP_1.0", void, omp_set_nested);
BOTH("OMP_1.0", int, omp_get_thread_num);
BOTH("OMP_1.0", int, omp_get_num_threads);
BOTH("OMP_1.0", int, omp_get_max_threads);
BOTH("OMP_1.0", int, omp_get_num_procs);
BOTH("OMP_1.0", int, omp_get_dynamic);
TWO_FORMS("OMP_1.0", int, omp_get_nested);
BOTH("OMP_1.0", int, omp_in_parallel);
BOTH("OMP_2.0", double, omp_get_wtime);
BOTH("OMP_2.0", double, omp_get_wtick);

LOCK(void, omp_init_lock);
LOCK(void, omp_destroy_lock);
LOCK(void, omp_set_lock);
LOCK(void, omp_unset_lock);
LOCK(int, omp_test_lock);
LOCK(void, omp_init_nest_lock);
LOCK(void, omp_destroy_nest_lock);
TWO_FORMS("OMP_3.0", void, omp_set_nest_lock, OBJECT); // locks.c has the older form of these two.
TWO_FORMS("OMP_3.0", int, omp_test_nest_lock, OBJECT);
LOCK(void, omp_unset_nest_lock);
LLVM(void, omp_init_lock_with_hint, OBJECT, INT);
LLVM(void, omp_init_nest_lock_with_hint, OBJECT, INT);

TWO_FORMS("OMP_3.0", void, omp_set_max_active_levels, INT);
WIDE("OMP_3.0", void, omp_set_max_active_levels, INT8);
EITHER_WIDTH("OMP_3.0", int, omp_get_ancestor_thread_num);
EITHER_WIDTH("OMP_3.0", int, omp_get_team_size);
BOTH("OMP_3.0", void, omp_set_schedule, INT, INT);
WIDE("OMP_3.0", void, omp_set_schedule, INT, INT8);
TWO_FORMS("OMP_3.0", int, omp_get_max_active_levels);
BOTH("OMP_3.0", int, omp_get_level);
BOTH("OMP_3.0", int, omp_get_active_level);
BOTH("OMP_3.0", int, omp_get_thread_limit);
BOTH("OMP_3.1", int, omp_in_final);

EITHER_WIDTH("OMP_4.0", void, omp_set_default_device);
TWO_FORMS("OMP_4.0", int, omp_get_default_device);
TWO_FORMS("OMP_4.0", int, omp_get_num_devices);
BOTH("OMP_4.0", int, omp_is_initial_device);
BOTH("OMP_4.0", int, omp_get_cancellation);
BOTH("OMP_4.0", omp_proc_bind_t, omp_get_proc_bind);
BOTH("OMP_4.0", int, omp_get_num_teams);
BOTH("OMP_4.0", int, omp_get_team_num);

BOTH("OMP_4.5", int, omp_get_place_num_procs, EITHER_INT);
WIDE("OMP_4.5", int, omp_get_place_num_procs, INT8);
BOTH("OMP_4.5", void, omp_get_place_proc_ids, EITHER_INT, OBJECT);
BOTH("OMP_4.5", void, omp_get_partition_place_nums, OBJECT);
BOTH("OMP_4.5", int, omp_get_partition_num_places);
BOTH("OMP_4.5", int, omp_get_num_places);
BOTH("OMP_4.5", int, omp_get_place_num);
BOTH("OMP_4.5", int, omp_get_initial_device);
BOTH("OMP_4.5", int, omp_get_max_task_priority);

TWO_FORMS("OMP_5.0", int, omp_pause_resource, EITHER_INT, EITHER_INT);
TWO_FORMS("OMP_5.0", int, omp_pause_resource_all, EITHER_INT);
TWO_FORMS("OMP_5.0.1", uintptr_t, omp_init_allocator, WORD, INT, OBJECT);
WIDE("OMP_5.0.1", uintptr_t, omp_init_allocator, WORD, INT8, OBJECT);
BOTH("OMP_5.0.1", void, omp_destroy_allocator, EITHER_HANDLE);
BOTH("OMP_5.0.1", void, omp_set_default_allocator, EITHER_HANDLE);
BOTH("OMP_5.0.1", uintptr_t, omp_get_default_allocator);
BOTH("OMP_5.0.1", void, omp_fulfill_event, EVENT);
TWO_FORMS("OMP_5.0.1", int, omp_get_supported_active_levels);
BOTH("OMP_5.0.2", int, omp_get_device_num);

BOTH("OMP_5.1", void, omp_display_env, EITHER_INT);
WIDE("OMP_5.1", void, omp_display_env, INT8);
EITHER_WIDTH("OMP_5.1", void, omp_set_num_teams);
EITHER_WIDTH("OMP_5.1", void, omp_set_teams_thread_limit);
BOTH("OMP_5.1", int, omp_get_max_teams);
BOTH("OMP_5.1", int, omp_get_teams_thread_limit);
BOTH("OMP_5.2", int, omp_in_explicit_task);

LLVM(int, omp_get_num_interop_properties, INTEROP);
LLVM(intptr_t, omp_get_interop_int, INTEROP, INT_BY_VALUE, OBJECT);
LLVM(void *, omp_get_interop_ptr, INTEROP, INT_BY_VALUE, OBJECT);

LLVM(uintptr_t, omp_get_device_memspace, INT, WORD);
LLVM(uintptr_t, omp_get_device_allocator, INT, WORD);
LLVM(uintptr_t, omp_get_device_and_host_memspace, INT, WORD);
LLVM(uintptr_t, omp_get_device_and_host_allocator, INT, WORD);
LLVM(uintptr_t, omp_get_devices_memspace, INT, OBJECT, WORD);
LLVM(uintptr_t, omp_get_devices_allocator, INT, OBJECT, WORD);
LLVM(uintptr_t, omp_get_devices_and_host_memspace, INT, OBJECT, WORD);
LLVM(uintptr_t, omp_get_devices_and_host_allocator, INT, OBJECT, WORD);
LLVM(uintptr_t, omp_get_devices_all_memspace, WORD);
LLVM(uintptr_t, omp_get_devices_all_allocator, WORD);
LLVM(int, omp_get_memspace_num_resources, WORD);
LLVM(uintptr_t, omp_get_submemspace, WORD, INT, OBJECT);

LLVM(void, kmp_set_stacksize, INT);
LLVM(void, kmp_set_stacksize_s, WORD);
LLVM(int, kmp_get_stacksize);
LLVM(size_t, kmp_get_stacksize_s);
LLVM(void, kmp_set_blocktime, INT);
LLVM(int, kmp_get_blocktime);
LLVM(void, kmp_set_library, INT);
LLVM(void, kmp_set_library_serial);
LLVM(void, kmp_set_library_turnaround);
LLVM(void, kmp_set_library_throughput);
LLVM(int, kmp_get_library);
LLVM(void, kmp_set_disp_num_buffers, INT);
LLVM(void, kmp_set_warnings_on);
LLVM(void, kmp_set_warnings_off);
LLVM(int, kmp_get_num_known_threads);
LLVM(int, kmp_get_cancellation_status, EITHER_INT);

LLVM(int, kmp_set_affinity, OBJECT);
LLVM(int, kmp_get_affinity, OBJECT);
LLVM(int, kmp_get_affinity_max_proc);
LLVM(void, kmp_create_affinity_mask, OBJECT);
LLVM(void, kmp_destroy_affinity_mask, OBJECT);
LLVM(int, kmp_set_affinity_mask_proc, INT, OBJECT);
LLVM(int, kmp_unset_affinity_mask_proc, INT, OBJECT);
LLVM(int, kmp_get_affinity_mask_proc, INT, OBJECT);

LLVM(void *, kmp_malloc, WORD);
LLVM(void *, kmp_aligned_malloc, WORD, WORD);
LLVM(void *, kmp_calloc, WORD, WORD);
LLVM(void *, kmp_realloc, ADDRESS, WORD);
LLVM(void, kmp_free, ADDRESS);
