// A program that itself needs a wheel's libgomp-HASH.so, or a runtime by its path, has loaded that
// one before any code of Heddle's can run. It cannot be unloaded, so it is put out of work: its
// names are hidden, its constructors are dropped, and what was bound to it is bound to Heddle.
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compiler.h"
#include "cli/loader/loader.h"
#include "cli/loader/names.h"
#include "os/linux/split_glibc.h"

typedef const struct dl_phdr_info object;

static const ElfW(Phdr) * segment_at(object *owner, ElfW(Word) type, uintptr_t address) {
    for (const ElfW(Phdr) *each = owner->dlpi_phdr; each < owner->dlpi_phdr + owner->dlpi_phnum;
         each++) {
        bool holds = address - owner->dlpi_addr - each->p_vaddr < each->p_memsz;
        if (each->p_type == type && (holds || type == PT_DYNAMIC)) return each;
    }
    return NULL;
}

static ElfW(Dyn) * entry_of(object *owner, ElfW(Sxword) tag) {
    const ElfW(Phdr) *dynamic = segment_at(owner, PT_DYNAMIC, 0);
    ElfW(Dyn) *entry = dynamic ? (ElfW(Dyn) *)(owner->dlpi_addr + dynamic->p_vaddr) : NULL;
    while (entry && entry->d_tag != tag) entry = entry->d_tag == DT_NULL ? NULL : entry + 1;
    return entry;
}

static size_t size_of(object *owner, ElfW(Sxword) tag) {
    const ElfW(Dyn) *entry = entry_of(owner, tag);
    return entry ? entry->d_un.d_val : 0;
}

// The loader adds the object's address to some entries, and not to others.
static void *table_of(object *owner, ElfW(Sxword) tag) {
    uintptr_t address = size_of(owner, tag);
    return (void *)(address && address < owner->dlpi_addr ? address + owner->dlpi_addr : address);
}

// Stores `size` bytes, or zeroes if `bytes` is NULL, whether or not the place is writable.
static bool overwrite(object *owner, void *place, const void *bytes, size_t size) {
    uintptr_t page_size = getpagesize(), page = (uintptr_t)place & -page_size;
    ElfW(Word) flags = segment_at(owner, PT_LOAD, (uintptr_t)place)->p_flags;
    // The loader protects only those pages whose end lies in the read-only part.
    bool is_writable = flags & PF_W && !segment_at(owner, PT_GNU_RELRO, page + page_size - 1);
    size_t span = (uintptr_t)place + size - page;
    if (!is_writable && mprotect((void *)page, span, PROT_READ | PROT_WRITE)) return false;
    bytes ? memcpy(place, bytes, size) : memset(place, 0, size);
    if (!is_writable) mprotect((void *)page, span, PROT_READ | (flags & PF_X ? PROT_EXEC : 0));
    return true;
}

// An empty Bloom filter, or empty buckets in the older kind of table, make every look-up fail.
static bool hide_names(object *runtime) {
    uint32_t *table = table_of(runtime, DT_GNU_HASH);
    if (table) return overwrite(runtime, table + 4, NULL, table[2] * sizeof(ElfW(Addr)));
    table = table_of(runtime, DT_HASH);
    return table && overwrite(runtime, table + 2, NULL, table[0] * sizeof *table);
}

static void drop_functions(object *runtime, ElfW(Sxword) size_tag) {
    ElfW(Dyn) *entry = entry_of(runtime, size_tag);
    if (entry) overwrite(runtime, &entry->d_un, NULL, sizeof entry->d_un);
}

// What the loader would now find for the object's symbol with this index.
static void *look_up(object *user, size_t index) {
    const char *texts = table_of(user, DT_STRTAB);
    const char *name = texts + ((const ElfW(Sym) *)table_of(user, DT_SYMTAB))[index].st_name;
    const ElfW(Versym) *versions = table_of(user, DT_VERSYM);
    const char *next = versions ? table_of(user, DT_VERNEED) : NULL;
    while (next) {
        const ElfW(Verneed) *library = (const void *)next;
        const ElfW(Vernaux) *version = (const void *)(next + library->vn_aux);
        for (unsigned i = 0; i < library->vn_cnt; i++) {
            if (version->vna_other == versions[index])
                return dlvsym(RTLD_DEFAULT, name, texts + version->vna_name);
            version = (const void *)((const char *)version + version->vna_next);
        }
        next = library->vn_next ? next + library->vn_next : NULL;
    }
    return dlsym(RTLD_DEFAULT, name);
}

static void rebind_table(object *user, object *runtime, ElfW(Sxword) tag, ElfW(Sxword) size_tag) {
    const ElfW(Rela) *table = table_of(user, tag);
    for (size_t i = 0; table && i < size_of(user, size_tag) / sizeof *table; i++) {
        if (!ELF64_R_SYM(table[i].r_info)) continue;
        void *place = (void *)(user->dlpi_addr + table[i].r_offset);
        uintptr_t bound;
        memcpy(&bound, place, sizeof bound);
        if (!segment_at(runtime, PT_LOAD, bound)) continue;
        void *ours = look_up(user, ELF64_R_SYM(table[i].r_info));
        if (ours) overwrite(user, place, (void *)&ours, sizeof ours);
    }
}

static int rebind(struct dl_phdr_info *user, UNUSED size_t size, void *runtime) {
    if (user->dlpi_phdr == ((object *)runtime)->dlpi_phdr) return 0;
    rebind_table(user, runtime, DT_RELA, DT_RELASZ);
    rebind_table(user, runtime, DT_JMPREL, DT_PLTRELSZ);
    return 0;
}

static int displace(struct dl_phdr_info *runtime, UNUSED size_t size, UNUSED void *unused) {
    static const char own_mark[] = "HEDDLE_PRIVATE"; // A version that only Heddle's files define.
    if (library_kind(runtime->dlpi_name) != LIBRARY_RUNTIME ||
        memmem(table_of(runtime, DT_STRTAB), size_of(runtime, DT_STRSZ), own_mark,
               sizeof own_mark) ||
        !hide_names(runtime))
        return 0;
    drop_functions(runtime, DT_INIT_ARRAYSZ);
    drop_functions(runtime, DT_FINI_ARRAYSZ);
    return dl_iterate_phdr(rebind, runtime);
}

// Not even the sanitizers have started yet, so the usual process makes no call that they intercept.
void heddle_displace_runtimes(void) {
    const struct link_map *each = _r_debug.r_map;
    while (each && library_kind(each->l_name) != LIBRARY_RUNTIME) each = each->l_next;
    // An older loader gives up a look-up at the library that was linked to. The program then stays
    // on its own runtime, which comes before Heddle.
    if (!each || strverscmp(gnu_get_libc_version(), "2.30") < 0) return;
    split_glibc_complete();
    dl_iterate_phdr(displace, NULL);
    dlerror();
}
