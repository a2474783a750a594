// Keeps the mere presence of an audit module from breaking a program.
//
// With one, glibc fixes the size of static TLS before it has seen the program's libraries, which
// must then fit into the spare room. ThreadSanitizer's and LeakSanitizer's do not, and the loader
// would stop with "cannot allocate memory in static TLS block". So this file adds up what the
// libraries need while they are mapped, before any of their code has run, and starts the process
// again with a larger tunable if they need more than there is.
#include <fcntl.h>
#include <link.h>
#include <linux/limits.h>

#include "base/compiler.h"
#include "cli/loader/strings.h"
#include "os/linux/bare_syscall.h"

#define TUNABLES "GLIBC_TUNABLES="
// Marks where a restart's addition begins. glibc passes over tunables that it does not know.
#define RESTART_MARK ":heddle.restarted=1:"

// Written only under the loader's lock.
static char **arguments, **environment;
static const char *tunables = ""; // Without a restart's addition.
static size_t room, needed;
static bool starting_up = true;

// Removes a restart's addition, which the loader has read by now, so that children do not get it.
__attribute__((constructor)) static void read_room(UNUSED int argc, char **argv, char **envp) {
    arguments = argv;
    environment = envp;
    char *entry = *find_variable(environment, TUNABLES);
    if (entry) tunables = after(entry, TUNABLES);
    room = static_tls_in(tunables);
    while (entry && *entry && !after(entry, RESTART_MARK)) entry++;
    if (entry) *entry = '\0';
}

static bool needs_static_tls(const struct link_map *library) {
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_FLAGS) return entry->d_un.d_val & DF_STATIC_TLS;
    return false;
}

static size_t tls_size(const struct link_map *library) {
    const ElfW(Ehdr) *header = (const void *)library->l_addr;
    const ElfW(Phdr) *segments = (const void *)(library->l_addr + header->e_phoff);
    for (int i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_TLS) return segments[i].p_memsz + segments[i].p_align;
    return 0;
}

// Whether the command was `ld.so PROGRAM`. The loader has then removed its own arguments.
static bool loader_was_run_directly(char **end_of_environment) {
    for (const ElfW(auxv_t) *entry = (void *)(end_of_environment + 1); entry->a_type; entry++)
        if (entry->a_type == AT_BASE) return !entry->a_un.a_val;
    return true;
}

static char *append_number(char *end, size_t number) {
    size_t scale = 1;
    while (number / scale >= 10) scale *= 10;
    for (; scale; scale /= 10) *end++ = (char)('0' + number / scale % 10);
    *end = '\0';
    return end;
}

// Returns if that cannot be done; the loader then reports the shortage itself.
static void restart_with_room(size_t bytes) {
    size_t count = 0;
    while (environment[count]) count++;
    static char program[PATH_MAX];
    if (loader_was_run_directly(environment + count) ||
        bare_syscall(SYS_readlinkat, AT_FDCWD, (long)"/proc/self/exe", (long)program,
                     sizeof program - 1) < 0)
        return;

    char entry[find_or_end(tunables, '\0') - tunables + 128];
    char *end = append(append(entry, TUNABLES), tunables);
    append_number(append(end, RESTART_MARK STATIC_TLS_TUNABLE), bytes);

    char *changed[count + 2];
    for (size_t i = 0; i < count + 2; i++) changed[i] = i < count ? environment[i] : NULL;
    *find_variable(changed, TUNABLES) = entry;
    bare_syscall(SYS_execve, (long)program, (long)arguments, (long)changed, 0);
}

// The program itself (no name) is already counted. A library's first page holds its ELF header,
// and l_addr is where that lies, except in a prelinked library.
LOADER_CALLS unsigned la_objopen(struct link_map *map, Lmid_t lmid, UNUSED uintptr_t *cookie) {
    if (starting_up && lmid == LM_ID_BASE && *map->l_name && map->l_addr && needs_static_tls(map)) {
        needed += tls_size(map);
        if (needed > room) restart_with_room(needed + static_tls_in(tunables));
    }
    return 0;
}

// The program's namespace first becomes consistent just before the constructors run.
LOADER_CALLS void la_activity(uintptr_t *cookie, unsigned flag) {
    const struct link_map *first = (const struct link_map *)*cookie;
    if (flag == LA_ACT_CONSISTENT && !*first->l_name) starting_up = false;
}
