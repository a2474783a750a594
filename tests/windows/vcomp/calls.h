// Microsoft's compiler cannot run here, so these tests make the calls that it emits. What they
// expect was learnt by calling Microsoft's vcomp140.dll, and they pass on it as they do on Heddle.
#pragma once

#include <stdint.h>
#include <windows.h>

#include "check.h"

void _vcomp_fork(int condition, int count, void *body, ...);
void _vcomp_set_num_threads(int count);
int _vcomp_get_thread_num(void);
void C2VectParallel(int first, int bound, int step, int inclusive, int threads, int schedule,
                    void *body, int count, ...);

void _vcomp_for_static_simple_init(int first, int last, int step, int up, int *begin, int *end);
void _vcomp_for_static_simple_init_i8(int64_t first, int64_t last, int64_t step, int up,
                                      int64_t *begin, int64_t *end);
void _vcomp_for_static_init(int first, int last, int step, int chunk, int *count, int *begin,
                            int *end, int *stride, int *last_begin);
void _vcomp_for_static_init_i8(int64_t first, int64_t last, int64_t step, int64_t chunk,
                               int64_t *count, int64_t *begin, int64_t *end, int64_t *stride,
                               int64_t *last_begin);
void _vcomp_for_static_end(void);
void _vcomp_for_dynamic_init(unsigned flags, int first, int last, int step, int chunk);
void _vcomp_for_dynamic_init_i8(unsigned flags, int64_t first, int64_t last, int64_t step,
                                int64_t chunk);
int _vcomp_for_dynamic_next(int *begin, int *end);
int _vcomp_for_dynamic_next_i8(int64_t *begin, int64_t *end);
void _vcomp_sections_init(int count);
int _vcomp_sections_next(void);

void _vcomp_barrier(void);
void _vcomp_master_barrier(void);
void _vcomp_flush(void);
int _vcomp_master_begin(void);
void _vcomp_master_end(void);
int _vcomp_single_begin(int flags);
void _vcomp_single_end(void);
void _vcomp_copyprivate_broadcast(int count, ...);
void *_vcomp_copyprivate_receive(void);
void _vcomp_enter_critsect(void **name);
void _vcomp_leave_critsect(void *lock);
void _vcomp_ordered_begin(void);
void _vcomp_ordered_end(void);
void _vcomp_ordered_loop_end(void);
void _vcomp_atomic_add_i4(int *shared, int value);
void _vcomp_reduction_r8(unsigned flags, double *shared, double value);

void omp_set_num_threads(int count);
void omp_set_nested(int nested);
void omp_set_dynamic(int dynamic);
int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_max_threads(void);
int omp_in_parallel(void), omp_get_nested(void), omp_get_dynamic(void), omp_get_num_procs(void);
double omp_get_wtime(void), omp_get_wtick(void);
void omp_init_lock(void **lock), omp_destroy_lock(void **lock);
void omp_set_lock(void **lock), omp_unset_lock(void **lock);
void omp_init_nest_lock(void **lock), omp_destroy_nest_lock(void **lock);
void omp_set_nest_lock(void **lock), omp_unset_nest_lock(void **lock);
int omp_test_lock(void **lock), omp_test_nest_lock(void **lock);

enum { STATIC = 1, DYNAMIC, GUIDED, RUNTIME, ORDERED = 0x10, HAS_CHUNK = 0x20, UP = 0x40 };

static inline void fork_with(int threads, void *body, void *argument) {
    _vcomp_set_num_threads(threads);
    _vcomp_fork(true, 1, body, argument);
}
