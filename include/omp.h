/* The OpenMP API of Heddle, for C and C++.

   Where the compilers' own headers give a type different layouts, this one follows the compiler in
   use, so that objects built with either header can be linked together. */
#ifndef HEDDLE_OMP_H
#define HEDDLE_OMP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __clang__
/* Programs written against LLVM's header get this one with it. */
#if __has_include(<stdlib.h>)
#include <stdlib.h>
#endif
#define HEDDLE_API_ extern
/* Names the form of a routine that has clang's depend objects or its omp_invalid_device. */
#define HEDDLE_CLANG_FORM_(name) __asm__(name)
#else
#define HEDDLE_API_ extern __attribute__((__nothrow__))
#define HEDDLE_CLANG_FORM_(name)
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#define HEDDLE_HANDLE_(name)                                                                       \
    name:                                                                                          \
    omp_uintptr_t
#else
#define HEDDLE_HANDLE_(name) name
#endif

#ifdef __cplusplus
#define HEDDLE_DEFAULT_(value) = value
extern "C" {
#else
#define HEDDLE_DEFAULT_(value)
#endif

typedef intptr_t omp_intptr_t;
typedef uintptr_t omp_uintptr_t;

/* Threads and parallel regions */

__extension__ typedef enum omp_sched_t {
    omp_sched_static = 1,
    omp_sched_dynamic = 2,
    omp_sched_guided = 3,
    omp_sched_auto = 4,
    omp_sched_monotonic = 0x80000000U
} omp_sched_t;

HEDDLE_API_ void omp_set_num_threads(int num_threads);
HEDDLE_API_ int omp_get_num_threads(void);
HEDDLE_API_ int omp_get_max_threads(void);
HEDDLE_API_ int omp_get_thread_num(void);
HEDDLE_API_ int omp_get_thread_limit(void);
HEDDLE_API_ int omp_in_parallel(void);
HEDDLE_API_ void omp_set_dynamic(int dynamic_threads);
HEDDLE_API_ int omp_get_dynamic(void);
HEDDLE_API_ int omp_get_cancellation(void);
HEDDLE_API_ void omp_set_nested(int nested);
HEDDLE_API_ int omp_get_nested(void);
HEDDLE_API_ void omp_set_schedule(omp_sched_t kind, int chunk_size);
HEDDLE_API_ void omp_get_schedule(omp_sched_t *kind, int *chunk_size);
HEDDLE_API_ int omp_get_supported_active_levels(void);
HEDDLE_API_ void omp_set_max_active_levels(int max_levels);
HEDDLE_API_ int omp_get_max_active_levels(void);
HEDDLE_API_ int omp_get_level(void);
HEDDLE_API_ int omp_get_active_level(void);
HEDDLE_API_ int omp_get_ancestor_thread_num(int level);
HEDDLE_API_ int omp_get_team_size(int level);

/* Teams */

HEDDLE_API_ int omp_get_num_teams(void);
HEDDLE_API_ int omp_get_team_num(void);
HEDDLE_API_ void omp_set_num_teams(int num_teams);
HEDDLE_API_ int omp_get_max_teams(void);
HEDDLE_API_ void omp_set_teams_thread_limit(int thread_limit);
HEDDLE_API_ int omp_get_teams_thread_limit(void);

/* Thread affinity */

typedef enum omp_proc_bind_t {
    omp_proc_bind_false = 0,
    omp_proc_bind_true = 1,
    omp_proc_bind_primary = 2,
    omp_proc_bind_master = omp_proc_bind_primary, /* Deprecated. */
    omp_proc_bind_close = 3,
    omp_proc_bind_spread = 4
} omp_proc_bind_t;

HEDDLE_API_ omp_proc_bind_t omp_get_proc_bind(void);
HEDDLE_API_ int omp_get_num_places(void);
HEDDLE_API_ int omp_get_place_num_procs(int place_num);
HEDDLE_API_ void omp_get_place_proc_ids(int place_num, int *ids);
HEDDLE_API_ int omp_get_place_num(void);
HEDDLE_API_ int omp_get_partition_num_places(void);
HEDDLE_API_ void omp_get_partition_place_nums(int *place_nums);
HEDDLE_API_ void omp_set_affinity_format(const char *format);
HEDDLE_API_ size_t omp_get_affinity_format(char *buffer, size_t size);
HEDDLE_API_ void omp_display_affinity(const char *format);
HEDDLE_API_ size_t omp_capture_affinity(char *buffer, size_t size, const char *format);

/* Tasks */

#ifdef __clang__
typedef void *omp_depend_t;
#else
typedef struct omp_depend_t {
    void *opaque_[2];
} omp_depend_t;
#endif

/* GCC recognizes this type by its tag. */
__extension__ typedef enum HEDDLE_HANDLE_(omp_event_handle_t) {
    omp_event_handle_max_ = UINTPTR_MAX
} omp_event_handle_t;

HEDDLE_API_ int omp_get_max_task_priority(void);
HEDDLE_API_ int omp_in_explicit_task(void);
HEDDLE_API_ int omp_in_final(void);
HEDDLE_API_ void omp_fulfill_event(omp_event_handle_t event);

/* Locks */

#ifdef __clang__
typedef struct omp_lock_t {
    void *opaque_;
} omp_lock_t;
typedef struct omp_nest_lock_t {
    void *opaque_;
} omp_nest_lock_t;
#else
typedef struct omp_lock_t {
    uint32_t opaque_;
} omp_lock_t;
typedef struct omp_nest_lock_t {
    void *opaque_[2];
} omp_nest_lock_t;
#endif

typedef enum omp_sync_hint_t {
    omp_sync_hint_none = 0,
    omp_sync_hint_uncontended = 1,
    omp_sync_hint_contended = 2,
    omp_sync_hint_nonspeculative = 4,
    omp_sync_hint_speculative = 8,
    /* The deprecated spellings. */
    omp_lock_hint_none = omp_sync_hint_none,
    omp_lock_hint_uncontended = omp_sync_hint_uncontended,
    omp_lock_hint_contended = omp_sync_hint_contended,
    omp_lock_hint_nonspeculative = omp_sync_hint_nonspeculative,
    omp_lock_hint_speculative = omp_sync_hint_speculative,
    /* LLVM's extensions. */
    kmp_lock_hint_hle = 1 << 16,
    kmp_lock_hint_rtm = 1 << 17,
    kmp_lock_hint_adaptive = 1 << 18
} omp_sync_hint_t;
typedef omp_sync_hint_t omp_lock_hint_t;

HEDDLE_API_ void omp_init_lock(omp_lock_t *lock);
HEDDLE_API_ void omp_init_lock_with_hint(omp_lock_t *lock, omp_sync_hint_t hint);
HEDDLE_API_ void omp_destroy_lock(omp_lock_t *lock);
HEDDLE_API_ void omp_set_lock(omp_lock_t *lock);
HEDDLE_API_ void omp_unset_lock(omp_lock_t *lock);
HEDDLE_API_ int omp_test_lock(omp_lock_t *lock);
HEDDLE_API_ void omp_init_nest_lock(omp_nest_lock_t *lock);
HEDDLE_API_ void omp_init_nest_lock_with_hint(omp_nest_lock_t *lock, omp_sync_hint_t hint);
HEDDLE_API_ void omp_destroy_nest_lock(omp_nest_lock_t *lock);
HEDDLE_API_ void omp_set_nest_lock(omp_nest_lock_t *lock);
HEDDLE_API_ void omp_unset_nest_lock(omp_nest_lock_t *lock);
HEDDLE_API_ int omp_test_nest_lock(omp_nest_lock_t *lock);

/* Timing, resources and tools */

typedef enum omp_pause_resource_t {
    omp_pause_resume = 0, /* LLVM's extension. */
    omp_pause_soft = 1,
    omp_pause_hard = 2,
    omp_pause_stop_tool = 3
} omp_pause_resource_t;

typedef enum omp_control_tool_t {
    omp_control_tool_start = 1,
    omp_control_tool_pause = 2,
    omp_control_tool_flush = 3,
    omp_control_tool_end = 4
} omp_control_tool_t;

typedef enum omp_control_tool_result_t {
    omp_control_tool_notool = -2,
    omp_control_tool_nocallback = -1,
    omp_control_tool_success = 0,
    omp_control_tool_ignored = 1
} omp_control_tool_result_t;

HEDDLE_API_ double omp_get_wtime(void);
HEDDLE_API_ double omp_get_wtick(void);
HEDDLE_API_ int omp_pause_resource(omp_pause_resource_t kind, int device_num);
HEDDLE_API_ int omp_pause_resource_all(omp_pause_resource_t kind);
HEDDLE_API_ int omp_control_tool(int command, int modifier, void *arg);
HEDDLE_API_ void omp_display_env(int verbose);

/* Devices */

#ifdef __clang__
#define omp_initial_device (-1)
#define omp_invalid_device (-2)
#else
enum { omp_initial_device = -1, omp_invalid_device = -4, omp_default_device = -5 };
#endif

HEDDLE_API_ int omp_get_num_procs(void);
HEDDLE_API_ void omp_set_default_device(int device_num);
HEDDLE_API_ int omp_get_default_device(void);
HEDDLE_API_ int omp_get_num_devices(void);
HEDDLE_API_ int omp_get_device_num(void);
HEDDLE_API_ int omp_is_initial_device(void);
HEDDLE_API_ int omp_get_initial_device(void);
HEDDLE_API_ int omp_get_device_from_uid(const char *uid)
    HEDDLE_CLANG_FORM_("ompc_get_device_from_uid");
HEDDLE_API_ const char *omp_get_uid_from_device(int device_num);

/* clang compiles host and device code apart, so the answer is known; GCC folds the call itself. */
#if defined(__clang__) && defined(_OPENMP) && _OPENMP >= 201811
#pragma omp begin declare variant match(device = {kind(host)})
static __inline__ int omp_is_initial_device(void) { return 1; }
#pragma omp end declare variant
#pragma omp begin declare variant match(device = {kind(nohost)})
static __inline__ int omp_is_initial_device(void) { return 0; }
#pragma omp end declare variant
#endif

/* Device memory */

HEDDLE_API_ void *omp_target_alloc(size_t size, int device_num);
HEDDLE_API_ void omp_target_free(void *device_ptr, int device_num);
HEDDLE_API_ int omp_target_is_present(const void *ptr, int device_num);
HEDDLE_API_ int omp_target_is_accessible(const void *ptr, size_t size, int device_num);
HEDDLE_API_ void *omp_get_mapped_ptr(const void *ptr, int device_num);
HEDDLE_API_ int omp_target_associate_ptr(const void *host_ptr, const void *device_ptr, size_t size,
                                         size_t device_offset, int device_num);
HEDDLE_API_ int omp_target_disassociate_ptr(const void *ptr, int device_num);
HEDDLE_API_ int omp_target_memcpy(void *dst, const void *src, size_t length, size_t dst_offset,
                                  size_t src_offset, int dst_device_num, int src_device_num);
HEDDLE_API_ int omp_target_memcpy_rect(void *dst, const void *src, size_t element_size,
                                       int num_dims, const size_t *volume,
                                       const size_t *dst_offsets, const size_t *src_offsets,
                                       const size_t *dst_dimensions, const size_t *src_dimensions,
                                       int dst_device_num, int src_device_num);
HEDDLE_API_ void *omp_target_memset(void *ptr, int val, size_t count, int device_num);
HEDDLE_API_ int omp_target_memcpy_async(void *dst, const void *src, size_t length,
                                        size_t dst_offset, size_t src_offset, int dst_device_num,
                                        int src_device_num, int depobj_count,
                                        omp_depend_t *depobj_list)
    HEDDLE_CLANG_FORM_("ompc_target_memcpy_async");
HEDDLE_API_ int omp_target_memcpy_rect_async(
    void *dst, const void *src, size_t element_size, int num_dims, const size_t *volume,
    const size_t *dst_offsets, const size_t *src_offsets, const size_t *dst_dimensions,
    const size_t *src_dimensions, int dst_device_num, int src_device_num, int depobj_count,
    omp_depend_t *depobj_list) HEDDLE_CLANG_FORM_("ompc_target_memcpy_rect_async");
HEDDLE_API_ void *omp_target_memset_async(void *ptr, int val, size_t count, int device_num,
                                          int depobj_count, omp_depend_t *depobj_list)
    HEDDLE_CLANG_FORM_("ompc_target_memset_async");

/* Interoperability */

typedef enum omp_interop_fr_t {
    omp_ifr_cuda = 1,
    omp_ifr_cuda_driver = 2,
    omp_ifr_opencl = 3,
    omp_ifr_sycl = 4,
    omp_ifr_hip = 5,
    omp_ifr_level_zero = 6,
    omp_ifr_hsa = 7,
    omp_ifr_last = omp_ifr_hsa
} omp_interop_fr_t;

typedef enum omp_interop_property_t {
    omp_ipr_fr_id = -1,
    omp_ipr_fr_name = -2,
    omp_ipr_vendor = -3,
    omp_ipr_vendor_name = -4,
    omp_ipr_device_num = -5,
    omp_ipr_platform = -6,
    omp_ipr_device = -7,
    omp_ipr_device_context = -8,
    omp_ipr_targetsync = -9,
    omp_ipr_first = omp_ipr_targetsync
} omp_interop_property_t;

typedef enum omp_interop_rc_t {
    omp_irc_no_value = 1,
    omp_irc_success = 0,
    omp_irc_empty = -1,
    omp_irc_out_of_range = -2,
    omp_irc_type_int = -3,
    omp_irc_type_ptr = -4,
    omp_irc_type_str = -5,
    omp_irc_other = -6
} omp_interop_rc_t;

/* The return code is an int in OpenMP 5.1, which clang follows, and the enumeration in 6.0. */
#ifdef __clang__
typedef void *omp_interop_t;
#define omp_interop_none ((omp_interop_t)0)
typedef int omp_interop_code_;
#else
__extension__ typedef enum HEDDLE_HANDLE_(omp_interop_t) {
    omp_interop_none = 0,
    omp_interop_max_ = UINTPTR_MAX
} omp_interop_t;
typedef omp_interop_rc_t omp_interop_code_;
#endif

HEDDLE_API_ int omp_get_num_interop_properties(omp_interop_t interop);
HEDDLE_API_ omp_intptr_t omp_get_interop_int(omp_interop_t interop,
                                             omp_interop_property_t property_id,
                                             omp_interop_code_ *ret_code HEDDLE_DEFAULT_(NULL));
HEDDLE_API_ void *omp_get_interop_ptr(omp_interop_t interop, omp_interop_property_t property_id,
                                      omp_interop_code_ *ret_code HEDDLE_DEFAULT_(NULL));
HEDDLE_API_ const char *omp_get_interop_str(omp_interop_t interop,
                                            omp_interop_property_t property_id,
                                            omp_interop_code_ *ret_code HEDDLE_DEFAULT_(NULL));
HEDDLE_API_ const char *omp_get_interop_name(omp_interop_t interop,
                                             omp_interop_property_t property_id);
HEDDLE_API_ const char *omp_get_interop_type_desc(omp_interop_t interop,
                                                  omp_interop_property_t property_id);
HEDDLE_API_ const char *omp_get_interop_rc_desc(omp_interop_t interop, omp_interop_rc_t ret_code);

/* Memory spaces and allocators */

__extension__ typedef enum HEDDLE_HANDLE_(omp_memspace_handle_t) {
    omp_null_mem_space = 0,
#ifdef __clang__
    omp_default_mem_space = 99,
#else
    omp_default_mem_space = 0, /* GCC checks the values of the predefined spaces. */
#endif
    omp_large_cap_mem_space = 1,
    omp_const_mem_space = 2,
    omp_high_bw_mem_space = 3,
    omp_low_lat_mem_space = 4,
    omp_cgroup_mem_space = 5,
    llvm_omp_target_host_mem_space = 100,
    llvm_omp_target_shared_mem_space = 101,
    llvm_omp_target_device_mem_space = 102,
    ompx_gnu_managed_mem_space = 200,
    omp_memspace_handle_max_ = UINTPTR_MAX
} omp_memspace_handle_t;

__extension__ typedef enum HEDDLE_HANDLE_(omp_allocator_handle_t) {
    omp_null_allocator = 0,
    omp_default_mem_alloc = 1,
    omp_large_cap_mem_alloc = 2,
    omp_const_mem_alloc = 3,
    omp_high_bw_mem_alloc = 4,
    omp_low_lat_mem_alloc = 5,
    omp_cgroup_mem_alloc = 6,
    omp_pteam_mem_alloc = 7,
    omp_thread_mem_alloc = 8,
    llvm_omp_target_host_mem_alloc = 100,
    llvm_omp_target_shared_mem_alloc = 101,
    llvm_omp_target_device_mem_alloc = 102,
    ompx_gnu_pinned_mem_alloc = 200,
    ompx_gnu_managed_mem_alloc = 201,
    omp_allocator_handle_max_ = UINTPTR_MAX
} omp_allocator_handle_t;

typedef enum omp_alloctrait_key_t {
    omp_atk_sync_hint = 1,
    omp_atk_alignment = 2,
    omp_atk_access = 3,
    omp_atk_pool_size = 4,
    omp_atk_fallback = 5,
    omp_atk_fb_data = 6,
    omp_atk_pinned = 7,
    omp_atk_partition = 8,
    omp_atk_pin_device = 9,
    omp_atk_preferred_device = 10,
    omp_atk_device_access = 11,
    omp_atk_target_access = 12,
    omp_atk_atomic_scope = 13,
    omp_atk_part_size = 14
} omp_alloctrait_key_t;

__extension__ typedef enum omp_alloctrait_value_t {
    omp_atv_false = 0,
    omp_atv_true = 1,
    omp_atv_contended = 3,
    omp_atv_uncontended = 4,
    omp_atv_serialized = 5,
    omp_atv_sequential = omp_atv_serialized, /* Deprecated. */
    omp_atv_private = 6,
    omp_atv_device = 7,
    omp_atv_thread = 8,
    omp_atv_pteam = 9,
    omp_atv_cgroup = 10,
    omp_atv_default_mem_fb = 11,
    omp_atv_null_fb = 12,
    omp_atv_abort_fb = 13,
    omp_atv_allocator_fb = 14,
    omp_atv_environment = 15,
    omp_atv_nearest = 16,
    omp_atv_blocked = 17,
    omp_atv_interleaved = 18,
    omp_atv_all = 19,
    omp_atv_single = 20,
    omp_atv_multiple = 21,
    omp_atv_memspace = 22,
    omp_atv_default = UINTPTR_MAX
} omp_alloctrait_value_t;

typedef struct omp_alloctrait_t {
    omp_alloctrait_key_t key;
    omp_uintptr_t value;
} omp_alloctrait_t;

#define HEDDLE_ALLOCATOR_(name) omp_allocator_handle_t name HEDDLE_DEFAULT_(omp_null_allocator)

HEDDLE_API_ omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t memspace, int ntraits,
                                                      const omp_alloctrait_t traits[]);
HEDDLE_API_ void omp_destroy_allocator(omp_allocator_handle_t allocator);
HEDDLE_API_ void omp_set_default_allocator(omp_allocator_handle_t allocator);
HEDDLE_API_ omp_allocator_handle_t omp_get_default_allocator(void);
HEDDLE_API_ void *omp_alloc(size_t size, HEDDLE_ALLOCATOR_(allocator));
HEDDLE_API_ void *omp_aligned_alloc(size_t alignment, size_t size, HEDDLE_ALLOCATOR_(allocator));
HEDDLE_API_ void *omp_calloc(size_t nmemb, size_t size, HEDDLE_ALLOCATOR_(allocator));
HEDDLE_API_ void *omp_aligned_calloc(size_t alignment, size_t nmemb, size_t size,
                                     HEDDLE_ALLOCATOR_(allocator));
HEDDLE_API_ void *omp_realloc(void *ptr, size_t size, HEDDLE_ALLOCATOR_(allocator),
                              HEDDLE_ALLOCATOR_(free_allocator));
HEDDLE_API_ void omp_free(void *ptr, HEDDLE_ALLOCATOR_(allocator));

HEDDLE_API_ omp_memspace_handle_t omp_get_devices_memspace(int ndevs, const int *devs,
                                                           omp_memspace_handle_t memspace);
HEDDLE_API_ omp_memspace_handle_t omp_get_device_memspace(int dev, omp_memspace_handle_t memspace);
HEDDLE_API_ omp_memspace_handle_t omp_get_devices_and_host_memspace(int ndevs, const int *devs,
                                                                    omp_memspace_handle_t memspace);
HEDDLE_API_ omp_memspace_handle_t omp_get_device_and_host_memspace(int dev,
                                                                   omp_memspace_handle_t memspace);
HEDDLE_API_ omp_memspace_handle_t omp_get_devices_all_memspace(omp_memspace_handle_t memspace);
HEDDLE_API_ omp_allocator_handle_t omp_get_devices_allocator(int ndevs, const int *devs,
                                                             omp_memspace_handle_t memspace);
HEDDLE_API_ omp_allocator_handle_t omp_get_device_allocator(int dev,
                                                            omp_memspace_handle_t memspace);
HEDDLE_API_ omp_allocator_handle_t
omp_get_devices_and_host_allocator(int ndevs, const int *devs, omp_memspace_handle_t memspace);
HEDDLE_API_ omp_allocator_handle_t
omp_get_device_and_host_allocator(int dev, omp_memspace_handle_t memspace);
HEDDLE_API_ omp_allocator_handle_t omp_get_devices_all_allocator(omp_memspace_handle_t memspace);
HEDDLE_API_ int omp_get_memspace_num_resources(omp_memspace_handle_t memspace);
HEDDLE_API_ omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t memspace,
                                                      int num_resources, const int *resources);

/* The block that a dyn_groupprivate or ompx_dyn_cgroup_mem clause gives each team on a GPU */

typedef enum omp_access_t { omp_access_cgroup = 0, omp_access_pteam = 1 } omp_access_t;

#define HEDDLE_ACCESS_GROUP_ omp_access_t access_group HEDDLE_DEFAULT_(omp_access_cgroup)

HEDDLE_API_ void *omp_get_dyn_gprivate_ptr(size_t offset HEDDLE_DEFAULT_(0), HEDDLE_ACCESS_GROUP_);
HEDDLE_API_ void *omp_get_dyn_gprivate_nofb_ptr(size_t offset HEDDLE_DEFAULT_(0),
                                                HEDDLE_ACCESS_GROUP_);
HEDDLE_API_ size_t omp_get_dyn_gprivate_size(HEDDLE_ACCESS_GROUP_);
HEDDLE_API_ omp_memspace_handle_t omp_get_dyn_gprivate_memspace(HEDDLE_ACCESS_GROUP_);
HEDDLE_API_ void *llvm_omp_target_dynamic_shared_alloc(void);

/* The extensions of LLVM's and Intel's runtimes */

typedef void *kmp_affinity_mask_t;

HEDDLE_API_ int kmp_get_stacksize(void);
HEDDLE_API_ void kmp_set_stacksize(int size);
HEDDLE_API_ size_t kmp_get_stacksize_s(void);
HEDDLE_API_ void kmp_set_stacksize_s(size_t size);
HEDDLE_API_ int kmp_get_blocktime(void);
HEDDLE_API_ void kmp_set_blocktime(int milliseconds);
HEDDLE_API_ int kmp_get_library(void);
HEDDLE_API_ void kmp_set_library(int mode);
HEDDLE_API_ void kmp_set_library_serial(void);
HEDDLE_API_ void kmp_set_library_turnaround(void);
HEDDLE_API_ void kmp_set_library_throughput(void);
HEDDLE_API_ void kmp_set_defaults(const char *settings);
HEDDLE_API_ void kmp_set_disp_num_buffers(int count);
HEDDLE_API_ void kmp_set_warnings_on(void);
HEDDLE_API_ void kmp_set_warnings_off(void);

HEDDLE_API_ int kmp_set_affinity(kmp_affinity_mask_t *mask);
HEDDLE_API_ int kmp_get_affinity(kmp_affinity_mask_t *mask);
HEDDLE_API_ int kmp_get_affinity_max_proc(void);
HEDDLE_API_ void kmp_create_affinity_mask(kmp_affinity_mask_t *mask);
HEDDLE_API_ void kmp_destroy_affinity_mask(kmp_affinity_mask_t *mask);
HEDDLE_API_ int kmp_set_affinity_mask_proc(int proc, kmp_affinity_mask_t *mask);
HEDDLE_API_ int kmp_unset_affinity_mask_proc(int proc, kmp_affinity_mask_t *mask);
HEDDLE_API_ int kmp_get_affinity_mask_proc(int proc, kmp_affinity_mask_t *mask);

HEDDLE_API_ void *kmp_malloc(size_t size);
HEDDLE_API_ void *kmp_aligned_malloc(size_t size, size_t alignment);
HEDDLE_API_ void *kmp_calloc(size_t nmemb, size_t size);
HEDDLE_API_ void *kmp_realloc(void *ptr, size_t size);
HEDDLE_API_ void kmp_free(void *ptr);

#ifdef __cplusplus
}
#endif

/* The predefined allocators, for C++ containers */

#if defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {
#include <new>

namespace omp {
namespace allocator {

template <typename T, omp_allocator_handle_t handle> struct from_handle_ {
    using value_type = T;
    template <typename U> struct rebind {
        using other = from_handle_<U, handle>;
    };

    from_handle_() = default;
    template <typename U> constexpr from_handle_(const from_handle_<U, handle> &) noexcept {}

    T *allocate(size_t count) {
        bool fits = count <= SIZE_MAX / sizeof(T);
        void *block = fits ? omp_aligned_alloc(alignof(T), count * sizeof(T), handle) : nullptr;
#ifdef __cpp_exceptions
        if (!block && count > 0) throw std::bad_alloc();
#else
        if (!block && count > 0) __builtin_trap();
#endif
        return static_cast<T *>(block);
    }
    void deallocate(T *block, size_t) noexcept { omp_free(block, handle); }

    template <typename U>
    constexpr bool operator==(const from_handle_<U, handle> &) const noexcept {
        return true;
    }
    template <typename U>
    constexpr bool operator!=(const from_handle_<U, handle> &) const noexcept {
        return false;
    }
};

template <typename T> using null_allocator = from_handle_<T, omp_null_allocator>;
template <typename T> using default_mem = from_handle_<T, omp_default_mem_alloc>;
template <typename T> using large_cap_mem = from_handle_<T, omp_large_cap_mem_alloc>;
template <typename T> using const_mem = from_handle_<T, omp_const_mem_alloc>;
template <typename T> using high_bw_mem = from_handle_<T, omp_high_bw_mem_alloc>;
template <typename T> using low_lat_mem = from_handle_<T, omp_low_lat_mem_alloc>;
template <typename T> using cgroup_mem = from_handle_<T, omp_cgroup_mem_alloc>;
template <typename T> using pteam_mem = from_handle_<T, omp_pteam_mem_alloc>;
template <typename T> using thread_mem = from_handle_<T, omp_thread_mem_alloc>;

} /* namespace allocator */
} /* namespace omp */
}
#endif

#undef HEDDLE_ACCESS_GROUP_
#undef HEDDLE_ALLOCATOR_
#undef HEDDLE_API_
#undef HEDDLE_CLANG_FORM_
#undef HEDDLE_DEFAULT_
#undef HEDDLE_HANDLE_

#endif
