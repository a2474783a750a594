// Redirecting imports. A library calls the C library through a table of addresses that the loader
// fills. The entries for the functions below are changed to lead to a *relay*, which tells the
// listener and then calls what the entry would have led to.
#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#include "base/atomic.h"
#include "os/guard.h"
#include "os/library.h"
#include "os/linux/relays.h"
#include "os/memory.h"

// Besides the kinds of os/guard.h. The first argument decides the kind of the first three.
enum { BY_CLOCK = OS_CALL_EXTENDS + 1, BY_NUMBER, BY_OPTION, FORBIDDEN };

// In the order of strcmp. Code that imports a forbidden name uses a sanitizer, or has the kernel
// keep state for each thread: restartable sequences, and mutexes that pass on priorities.
static const struct function {
    const char *name;
    int kind;
} functions[] = {
    {"__asan_init", FORBIDDEN},
    {"__hwasan_init", FORBIDDEN},
    {"__lsan_init", FORBIDDEN},
    {"__msan_init", FORBIDDEN},
    {"__rseq_offset", FORBIDDEN},
    {"__sysv_signal", OS_CALL_SIGNALS},
    {"__tsan_init", FORBIDDEN},
    {"capset", OS_CALL_LASTS},
    {"chdir", OS_CALL_CHANGES_OWN},
    {"clock_gettime", BY_CLOCK},
    {"clock_nanosleep", OS_CALL_WAITS},
    {"dlmopen", OS_CALL_EXTENDS},
    {"dlopen", OS_CALL_EXTENDS},
    {"fchdir", OS_CALL_CHANGES_OWN},
    {"getpriority", OS_CALL_IS_OWN},
    {"getrusage", OS_CALL_IS_OWN},
    {"gettid", OS_CALL_IS_OWN},
    {"gsignal", OS_CALL_IS_OWN},
    {"nanosleep", OS_CALL_WAITS},
    {"nice", OS_CALL_REACHES},
    {"pause", OS_CALL_IS_OWN},
    {"pkey_alloc", OS_CALL_LASTS},
    {"prctl", BY_OPTION},
    {"pthread_barrier_wait", OS_CALL_WAITS},
    {"pthread_cancel", OS_CALL_SIGNALS},
    {"pthread_cond_clockwait", OS_CALL_WAITS},
    {"pthread_cond_timedwait", OS_CALL_WAITS},
    {"pthread_cond_wait", OS_CALL_WAITS},
    {"pthread_exit", OS_CALL_IS_OWN},
    {"pthread_getcpuclockid", OS_CALL_REACHES},
    {"pthread_getname_np", OS_CALL_IS_OWN},
    {"pthread_kill", OS_CALL_SIGNALS},
    {"pthread_mutexattr_setprotocol", FORBIDDEN},
    {"pthread_setaffinity_np", OS_CALL_REACHES},
    {"pthread_setname_np", OS_CALL_IS_OWN},
    {"pthread_setschedparam", OS_CALL_REACHES},
    {"pthread_sigmask", OS_CALL_CHANGES_OWN},
    {"pthread_sigqueue", OS_CALL_SIGNALS},
    {"raise", OS_CALL_IS_OWN},
    {"sched_setaffinity", OS_CALL_REACHES},
    {"sched_setscheduler", OS_CALL_REACHES},
    {"sched_yield", OS_CALL_WAITS},
    {"sem_timedwait", OS_CALL_WAITS},
    {"sem_wait", OS_CALL_WAITS},
    {"setegid", OS_CALL_SIGNALS},
    {"seteuid", OS_CALL_SIGNALS},
    {"setfsgid", OS_CALL_LASTS},
    {"setfsuid", OS_CALL_LASTS},
    {"setgid", OS_CALL_SIGNALS},
    {"setgroups", OS_CALL_SIGNALS},
    {"setns", OS_CALL_LASTS},
    {"setpriority", OS_CALL_REACHES},
    {"setregid", OS_CALL_SIGNALS},
    {"setresgid", OS_CALL_SIGNALS},
    {"setresuid", OS_CALL_SIGNALS},
    {"setreuid", OS_CALL_SIGNALS},
    {"setuid", OS_CALL_SIGNALS},
    {"sigaction", OS_CALL_SIGNALS},
    {"sigaltstack", OS_CALL_CHANGES_OWN},
    {"signal", OS_CALL_SIGNALS},
    {"sigpending", OS_CALL_IS_OWN},
    {"sigprocmask", OS_CALL_CHANGES_OWN},
    {"sigset", OS_CALL_SIGNALS},
    {"sigsuspend", OS_CALL_IS_OWN},
    {"sigtimedwait", OS_CALL_IS_OWN},
    {"sigwait", OS_CALL_IS_OWN},
    {"sigwaitinfo", OS_CALL_IS_OWN},
    {"sleep", OS_CALL_WAITS},
    {"syscall", BY_NUMBER},
    {"tgkill", OS_CALL_SIGNALS},
    {"thrd_yield", OS_CALL_WAITS},
    {"timer_create", OS_CALL_REACHES},
    {"unshare", OS_CALL_LASTS},
    {"usleep", OS_CALL_WAITS},
};

// A relay is made for an entry that is filled, and so has a target, or for a name and a version
// that the loader has yet to look up.
static struct relay {
    const struct function *function;
    _Atomic(any_function *) target;
    char version[24];
    bool is_by_name;
    bool skips_program; // The program has taken the function's address, so its own entry is that.
} relays[RELAYS];
static unsigned relay_count;
static _Atomic(os_call_listener *) listener;

static enum os_call_kind kind_of_system_call(long number) {
    switch (number) {
    case SYS_futex:
    case SYS_sched_yield: return OS_CALL_WAITS;
    case SYS_gettid: return OS_CALL_IS_OWN;
    case SYS_tgkill:
    case SYS_tkill: return OS_CALL_SIGNALS;
    case SYS_capset:
    case SYS_perf_event_open:
    case SYS_seccomp:
    case SYS_setfsgid:
    case SYS_setfsuid:
    case SYS_setns:
    case SYS_unshare: return OS_CALL_LASTS;
    default: return OS_CALL_REACHES;
    }
}

any_function *relay_announce(unsigned index, long first_argument) {
    int kind = relays[index].function->kind, selector = (int)first_argument;
    if (kind == BY_NUMBER) kind = kind_of_system_call(first_argument);
    if (kind == BY_OPTION) kind = selector == PR_SET_SECCOMP ? OS_CALL_LASTS : OS_CALL_REACHES;
    if (kind == BY_CLOCK && (selector < 0 || selector == CLOCK_THREAD_CPUTIME_ID))
        kind = OS_CALL_IS_OWN;
    if (kind != BY_CLOCK) load_relaxed (&listener)((enum os_call_kind)kind);
    return load_acquire(&relays[index].target);
}

// NULL when there is no room for another.
static struct relay *relay_like(const struct relay *wanted) {
    for (struct relay *relay = relays; relay < relays + relay_count; relay++) {
        if (relay->function != wanted->function) continue;
        if (wanted->is_by_name
                ? relay->is_by_name && relay->skips_program == wanted->skips_program &&
                      strcmp(relay->version, wanted->version) == 0
                : load_relaxed(&relay->target) == load_relaxed(&wanted->target))
            return relay;
    }
    return relay_count < RELAYS ? memcpy(&relays[relay_count++], wanted, sizeof *wanted) : NULL;
}

// What the loader knows of one loaded file.
struct file {
    uintptr_t bias, begin, end, protected_begin, protected_end;
    const ElfW(Dyn) * dynamic;
};

static struct file describe(const struct dl_phdr_info *object) {
    struct file file = {.bias = object->dlpi_addr, .begin = UINTPTR_MAX};
    uintptr_t page_mask = -(uintptr_t)os_page_size();
    for (const ElfW(Phdr) *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum;
         at++) {
        uintptr_t begin = file.bias + at->p_vaddr, end = begin + at->p_memsz;
        if (at->p_type == PT_DYNAMIC) file.dynamic = (const ElfW(Dyn) *)begin;
        if (at->p_type == PT_GNU_RELRO) {
            file.protected_begin = begin & page_mask;
            file.protected_end = end & page_mask;
        }
        if (at->p_type != PT_LOAD) continue;
        file.begin = min_u64(file.begin, begin);
        file.end = max_u64(file.end, end);
    }
    return file;
}

static uintptr_t number_in(const struct file *file, ElfW(Sxword) tag) {
    const ElfW(Dyn) *entry = file->dynamic;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

// The loader relocates some of these addresses, and not others.
static const void *table_in(const struct file *file, ElfW(Sxword) tag) {
    uintptr_t address = number_in(file, tag);
    return (const void *)(address && address < file->bias ? address + file->bias : address);
}

static const char *version_of(const struct file *file, size_t symbol) {
    const ElfW(Half) *numbers = table_in(file, DT_VERSYM);
    const char *needs = numbers ? table_in(file, DT_VERNEED) : NULL;
    for (size_t i = number_in(file, DT_VERNEEDNUM); needs && i > 0; i--) {
        const ElfW(Verneed) *need = (const ElfW(Verneed) *)needs;
        const char *versions = needs + need->vn_aux;
        for (unsigned j = 0; j < need->vn_cnt; j++) {
            const ElfW(Vernaux) *version = (const ElfW(Vernaux) *)versions;
            if (version->vna_other == (numbers[symbol] & INT16_MAX))
                return (const char *)table_in(file, DT_STRTAB) + version->vna_name;
            versions += version->vna_next;
        }
        needs += need->vn_next;
    }
    return "";
}

// One walk of the loaded files. The first of two finds the entries, and the second writes them.
enum { NOTED_FILES = 2048 };
struct pass {
    unsigned long long loads, unloads; // In the life of the process, when the first walk began.
    size_t guarded_files;              // So many at the head of the list need nothing more.
    size_t index;                      // Of the file in hand.
    bool writes;
    bool has_entries[NOTED_FILES]; // Files beyond these are taken to have some.
    void *open_page;               // A read-only page that has been made writable, or NULL.
};

static void close_page(struct pass *pass) {
    if (pass->open_page) mprotect(pass->open_page, 1, PROT_READ);
    pass->open_page = NULL;
}

// A file's entries come in the order of their addresses, so each page is opened about once.
static bool write_entry(const struct file *file, _Atomic(any_function *) *entry, any_function *code,
                        struct pass *pass) {
    bool is_protected =
        (uintptr_t)entry - file->protected_begin < file->protected_end - file->protected_begin;
    void *page = (void *)((uintptr_t)entry & -(uintptr_t)os_page_size());
    if (is_protected && page != pass->open_page) {
        close_page(pass);
        if (mprotect(page, 1, PROT_READ | PROT_WRITE)) return false;
        pass->open_page = page;
    }
    store_release(entry, code);
    return true;
}

static bool is_relay(any_function *code) {
    return (uintptr_t)code - (uintptr_t)relay_table < (uintptr_t)RELAYS * RELAY_BYTES;
}

// An entry that is bound on first use leads into its own file until then.
static bool redirect(const struct file *file, const ElfW(Rela) * relocation,
                     const struct function *function, struct pass *pass) {
    size_t index = ELF64_R_SYM(relocation->r_info);
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)table_in(file, DT_SYMTAB) + index;
    _Atomic(any_function *) *entry = (_Atomic(any_function *) *)(file->bias + relocation->r_offset);
    any_function *target = load_relaxed(entry);
    if (!target || is_relay(target)) return true;
    struct relay wanted = {.function = function};
    if ((uintptr_t)target - file->begin < file->end - file->begin) {
        wanted.is_by_name = true;
        wanted.skips_program = symbol->st_value;
        strncat(wanted.version, version_of(file, index), sizeof wanted.version - 1);
    } else {
        store_relaxed(&wanted.target, target);
    }
    const struct relay *relay = relay_like(&wanted);
    if (!relay) return false;
    if (pass->index < NOTED_FILES) pass->has_entries[pass->index] = true;
    return !pass->writes || !load_relaxed(&relay->target) ||
           write_entry(file, entry, relay_code(relay - relays), pass);
}

static int compare_names(const void *name, const void *function) {
    return strcmp(name, ((const struct function *)function)->name);
}

static bool redirect_all(const struct file *file, const ElfW(Rela) * relocations, size_t begin,
                         size_t bytes, struct pass *pass) {
    const ElfW(Sym) *symbols = table_in(file, DT_SYMTAB);
    const char *names = table_in(file, DT_STRTAB);
    for (size_t i = begin; relocations && i < bytes / sizeof *relocations; i++) {
        unsigned type = ELF64_R_TYPE(relocations[i].r_info);
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        bool is_entry = type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT ||
                        type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
        if (!is_entry || symbol->st_shndx != SHN_UNDEF) continue;
        const struct function *function =
            bsearch(names + symbol->st_name, functions, COUNT_OF(functions), sizeof *functions,
                    compare_names);
        if (function &&
            (function->kind == FORBIDDEN || !redirect(file, &relocations[i], function, pass)))
            return false;
    }
    return true;
}

enum outcome { DONE, FAILED, INTERRUPTED };

// The C library's own imports come from its loader, and Heddle's own calls need no listener.
static bool guard_file(const struct dl_phdr_info *object, struct pass *pass) {
    struct file file = describe(object);
    if (!file.dynamic || (uintptr_t)relays - file.begin < file.end - file.begin ||
        strstr(object->dlpi_name, "/libc.so"))
        return true;
    bool done =
        redirect_all(&file, table_in(&file, DT_JMPREL), 0, number_in(&file, DT_PLTRELSZ), pass) &&
        redirect_all(&file, table_in(&file, DT_RELA), number_in(&file, DT_RELACOUNT),
                     number_in(&file, DT_RELASZ), pass);
    close_page(pass);
    return done;
}

static int visit(struct dl_phdr_info *object, UNUSED size_t size, void *data) {
    struct pass *pass = data;
    if (object->dlpi_adds != pass->loads || object->dlpi_subs != pass->unloads) return INTERRUPTED;
    bool is_due = pass->index >= pass->guarded_files &&
                  (!pass->writes || pass->index >= NOTED_FILES || pass->has_entries[pass->index]);
    if (is_due && !guard_file(object, pass)) return FAILED;
    pass->index++;
    return DONE;
}

static int begin_pass(struct dl_phdr_info *object, UNUSED size_t size, void *pass) {
    *(struct pass *)pass = (struct pass){.loads = object->dlpi_adds, .unloads = object->dlpi_subs};
    return 1;
}

#ifdef __GLIBC__
#define symbol_at_version(name, version) dlvsym(RTLD_DEFAULT, name, version)
#else
#define symbol_at_version(name, version) NULL // musl has no versions.
#endif

static void look_up_targets(void) {
    for (struct relay *relay = relays; relay < relays + relay_count; relay++) {
        const char *name = relay->function->name;
        if (load_relaxed(&relay->target)) continue;
        void *first = relay->skips_program ? os_symbol_next(name) : os_symbol_first(name);
        // Another library's own definition has no version, and comes first all the same.
        bool is_usual = first == os_symbol_next(name) && !relay->skips_program && *relay->version;
        void *versioned = is_usual ? symbol_at_version(name, relay->version) : NULL;
        store_release(&relay->target, (any_function *)(versioned ? versioned : first));
    }
}

// As of the last pass. New files join the end of the list, so only an unload moves the old ones.
static unsigned long long guarded_loads, guarded_unloads;
static size_t guarded_files;

// A file is listed before the loader has filled its table, but a search for a name waits until the
// loader is done. Names cannot be searched during a walk of the list, so there are two walks.
bool os_guard_libraries(os_call_listener *wanted) {
    // The last two libraries have the kernel count events for each thread.
    static const char *const forbidden[] = {"__sanitizer_set_report_path", "__rseq_abi",
                                            "PAPI_thread_init", "likwid_markerInit"};
    store_relaxed(&listener, wanted);
    for (enum outcome outcome = INTERRUPTED; outcome == INTERRUPTED;) {
        struct pass pass;
        dl_iterate_phdr(begin_pass, &pass);
        if (pass.unloads != guarded_unloads) guarded_files = 0;
        guarded_loads = pass.loads;
        guarded_unloads = pass.unloads;
        pass.guarded_files = guarded_files;
        for (size_t i = 0; i < COUNT_OF(forbidden); i++)
            if (os_symbol_first(forbidden[i])) return false;
        if ((outcome = dl_iterate_phdr(visit, &pass)) == DONE) {
            look_up_targets();
            pass.writes = true;
            pass.index = 0;
            outcome = dl_iterate_phdr(visit, &pass);
        }
        if (outcome == FAILED) return false;
        if (outcome == DONE) guarded_files = pass.index;
    }
    return true;
}

bool os_guard_is_stale(void) {
    struct pass pass;
    os_symbol_first("dlopen"); // This waits for a load that has begun.
    dl_iterate_phdr(begin_pass, &pass);
    return pass.loads != guarded_loads;
}
