// OMP_ALLOCATOR: a predefined allocator, or a memory space with traits, as in
// "omp_large_cap_mem_space:alignment=64,pinned=true".
#include "core/memory/allocator.h"

#include "config/scanner.h"
#include "config/text.h"

#define NAMED(constant) {#constant, constant}
#define KEY(name) {#name, omp_atk_##name}
#define VALUE(name) {#name, omp_atv_##name}

static const struct keyword allocators[] = {
    NAMED(omp_default_mem_alloc),
    NAMED(omp_large_cap_mem_alloc),
    NAMED(omp_const_mem_alloc),
    NAMED(omp_high_bw_mem_alloc),
    NAMED(omp_low_lat_mem_alloc),
    NAMED(omp_cgroup_mem_alloc),
    NAMED(omp_pteam_mem_alloc),
    NAMED(omp_thread_mem_alloc),
    NAMED(ompx_gnu_pinned_mem_alloc),
    NAMED(ompx_gnu_managed_mem_alloc),
    {NULL, 0},
};

static const struct keyword spaces[] = {
    {"omp_default_mem_space", GNU_DEFAULT_SPACE},
    NAMED(omp_large_cap_mem_space),
    NAMED(omp_const_mem_space),
    NAMED(omp_high_bw_mem_space),
    NAMED(omp_low_lat_mem_space),
    NAMED(ompx_gnu_managed_mem_space),
    {NULL, 0},
};

static const struct keyword keys[] = {
    KEY(sync_hint), KEY(alignment), KEY(access),    KEY(pool_size), KEY(fallback),
    KEY(fb_data),   KEY(pinned),    KEY(partition), {NULL, 0},
};

static const struct keyword values[] = {
    {"false", omp_atv_false},
    {"true", omp_atv_true},
    VALUE(contended),
    VALUE(uncontended),
    VALUE(serialized),
    VALUE(sequential),
    VALUE(private),
    VALUE(all),
    VALUE(device),
    VALUE(thread),
    VALUE(pteam),
    VALUE(cgroup),
    VALUE(default_mem_fb),
    VALUE(null_fb),
    VALUE(abort_fb),
    VALUE(allocator_fb),
    VALUE(environment),
    VALUE(nearest),
    VALUE(blocked),
    VALUE(interleaved),
    {NULL, 0},
};

static bool scan_trait(struct scanner *scanner, omp_alloctrait_t *trait) {
    int key, word;
    if (!scan_keyword(scanner, keys, &key) || !scan_char(scanner, '=')) return false;
    trait->key = (omp_alloctrait_key_t)key;
    if (key == omp_atk_alignment || key == omp_atk_pool_size) {
        uint64_t bytes;
        if (!scan_size(scanner, 1, &bytes)) return false;
        trait->value = bytes;
        return true;
    }
    if (!scan_keyword(scanner, key == omp_atk_fb_data ? allocators : values, &word)) return false;
    trait->value = (omp_uintptr_t)word;
    return true;
}

// On failure the scanner is at the wrong character, or at the end if the traits do not go together.
static omp_allocator_handle_t scan_allocator(struct scanner *scanner) {
    int handle;
    if (scan_keyword(scanner, allocators, &handle))
        return scan_at_end(scanner) ? (omp_allocator_handle_t)handle : omp_null_allocator;
    if (!scan_keyword(scanner, spaces, &handle)) return omp_null_allocator;
    omp_alloctrait_t traits[COUNT_OF(keys)];
    int count = 0;
    for (char separator = ':'; count < (int)COUNT_OF(traits) && scan_char(scanner, separator);
         separator = ',')
        if (!scan_trait(scanner, &traits[count++])) return omp_null_allocator;
    if (!scan_at_end(scanner)) return omp_null_allocator;
    // With no traits, a standard space stands for its allocator, whose number is the next.
    if (count == 0 && handle <= omp_low_lat_mem_space) return (omp_allocator_handle_t)handle + 1;
    return allocator_create((omp_memspace_handle_t)handle, count, traits, false);
}

omp_allocator_handle_t allocator_parse(const char *text) {
    struct scanner scanner = {text};
    omp_allocator_handle_t handle = scan_allocator(&scanner);
    if (handle) return handle;
    warn_bad_setting("OMP_ALLOCATOR", text, scan_at_end(&scanner) ? NULL : scanner.at,
                     "an allocator such as omp_default_mem_alloc, or a memory space with traits "
                     "such as omp_default_mem_space:alignment=64,pinned=true");
    return omp_default_mem_alloc;
}
