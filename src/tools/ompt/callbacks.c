#include "tools/ompt/callbacks.h"

#include <link.h>
#include <string.h>

#include "config/settings.h"

_Atomic ompt_callback_t callbacks[CALLBACK_LIMIT];

static _Atomic bool is_open;
static bool calls_gomp, calls_kmp; // Of the code that was loaded when the tool started.

static bool holds(const char *names, size_t size, const char *prefix) {
    return memmem(names, size, prefix, strlen(prefix));
}

static int note_entry_points(struct dl_phdr_info *object, UNUSED size_t size, UNUSED void *data) {
    const ElfW(Dyn) *entry = NULL;
    for (unsigned i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const ElfW(Dyn) *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
    uintptr_t table = 0, length = 0;
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB) table = entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ) length = entry->d_un.d_val;
    }
    // The loader relocates the entry, unless it is read-only.
    const char *names =
        (const char *)(table < object->dlpi_addr ? table + object->dlpi_addr : table);
    // Heddle's own libraries define the names, and among them the version of the plugin interface.
    if (!length || holds(names, length, "GOMP_PLUGIN_1.4")) return 0;
    calls_gomp |= holds(names, length, "GOMP_");
    calls_kmp |= holds(names, length, "__kmpc_");
    return 0;
}

void callbacks_open(void) {
    dl_iterate_phdr(note_entry_points, NULL);
    store_relaxed(&is_open, true);
}

void callbacks_close(void) {
    store_relaxed(&is_open, false);
    for (unsigned i = 0; i < CALLBACK_LIMIT; i++) store_relaxed(&callbacks[i], NULL);
}

// GCC compiles static loops, masked, flush and most reductions with no call to the runtime.
static ompt_set_result_t how_often(ompt_callbacks_t event) {
    bool sees_all = calls_kmp && !calls_gomp;
    switch (event) {
    case ompt_callback_work:
    case ompt_callback_masked: return sees_all ? ompt_set_always : ompt_set_sometimes_paired;
    case ompt_callback_reduction:
        return sees_all && !settings.deterministic_reduction ? ompt_set_always
                                                             : ompt_set_sometimes_paired;
    case ompt_callback_flush: return sees_all ? ompt_set_always : ompt_set_sometimes;
    case ompt_callback_dispatch: // No compiler asks for the later chunks of a static loop.
    case ompt_callback_task_dependence: return ompt_set_sometimes;
    case ompt_callback_target_map:
    case ompt_callback_target_map_emi: return ompt_set_never;
    default: return ompt_set_always;
    }
}

static bool exists(ompt_callbacks_t event) {
    return event >= ompt_callback_thread_begin && event <= ompt_callback_error;
}

ompt_set_result_t callbacks_set(ompt_callbacks_t event, ompt_callback_t callback) {
    if (!exists(event) || !load_relaxed(&is_open)) return ompt_set_error;
    store_release(&callbacks[event], callback);
    return how_often(event);
}

int callbacks_get(ompt_callbacks_t event, ompt_callback_t *callback) {
    ompt_callback_t found = exists(event) ? load_acquire(&callbacks[event]) : NULL;
    if (found && callback) *callback = found;
    return found != NULL;
}
