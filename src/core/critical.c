// Makes sections of one name from GCC and from clang exclude each other.
//
// All sections form one list, newest first. A new one looks for older ones of its name from the
// other compiler, its partners, and takes their locks before its own, oldest first. So a thread
// that is already inside the older section need not know. Names are read only once both compilers'
// code has been met. The list takes no lock, since its users may hold the loader's, or fork.
//
// Where each compiler has its own runtime, one's section may call into the other's, or open a
// region that does. A shared lock that the caller, or a primary thread above it, already holds is
// therefore not waited for: an inner lock takes its place.
#include "core/critical.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "os/library.h"

critical_variable gnu_unnamed_critical;

static _Atomic(struct critical *) newest;

// No name in a program has a space.
static const char UNKNOWN[] = " ";

// GCC calls the variable .gomp_critical_user_NAME, and clang adds ".var" to that. Returns UNKNOWN,
// or text to be released with free().
static const char *read_name(const critical_variable *variable) {
    char *name = variable == &gnu_unnamed_critical
                     ? strdup("")
                     : os_variable_name(variable, ".gomp_critical_user_");
    if (!name) return UNKNOWN;
    name[strcspn(name, ".")] = '\0';
    return name;
}

static void free_name(const char *name) {
    if (name != UNKNOWN) free((char *)name);
}

static const char *name_of(struct critical *section) {
    const char *name = load_acquire(&section->name);
    if (name) return name;
    const char *read = read_name(section->variable);
    if (cas_acq_rel(&section->name, &name, read)) return read;
    free_name(read);
    return name;
}

// A variable's address may have been that of another, in a library that has been unloaded.
static bool stands_for(struct critical *section, const critical_variable *variable,
                       enum critical_compiler compiler) {
    if (section->variable != variable || section->compiler != compiler) return false;
    const char *known = load_acquire(&section->name);
    if (!known) return true;
    const char *name = read_name(variable);
    bool same = strcmp(name, known) == 0;
    free_name(name);
    return same;
}

// The first few need no heap, since a program's own malloc may have a critical section.
static struct critical *create(void) {
    static struct critical first[32];
    static _Atomic unsigned used;
    unsigned index = add_relaxed(&used, 1);
    if (index < COUNT_OF(first)) return &first[index];
    return allocate_lines(sizeof(struct critical), "a critical section");
}

// Of threads that race to add one section, the losers leave theirs unused.
static struct critical *find_or_add(const critical_variable *variable,
                                    enum critical_compiler compiler) {
    struct critical *first = load_acquire(&newest), *added = NULL;
    do {
        for (struct critical *section = first; section; section = section->older)
            if (stands_for(section, variable, compiler)) return section;
        if (!added) added = create();
        added->variable = variable;
        added->compiler = compiler;
        added->older = first;
    } while (!cas_acq_rel(&newest, &first, added));
    return added;
}

static bool is_partner(struct critical *section, struct critical *older) {
    return older->compiler != section->compiler && name_of(section) != UNKNOWN &&
           strcmp(name_of(section), name_of(older)) == 0;
}

static void find_partners(struct critical *section) {
    size_t count = 0;
    for (struct critical *older = section->older; older; older = older->older)
        count += is_partner(section, older);
    if (!count) return;
    struct critical **partners = allocate_zeroed(count + 1, sizeof *partners, "a critical section");
    for (struct critical *older = section->older; older; older = older->older) {
        if (!is_partner(section, older)) continue;
        store_relaxed(&older->shared, true);
        partners[--count] = older;
    }
    if (!cas_acq_rel(&section->partners, &(struct critical **){NULL}, partners)) free(partners);
    store_relaxed(&section->shared, true);
}

static bool is_held_above(struct critical *section) {
    const struct member *holder = load_relaxed(&section->holder);
    for (const struct member *member = thread_peek()->member; member; member = member->team->outer)
        if (member == holder) return true;
    return false;
}

static struct critical *inner_of(struct critical *section) {
    struct critical *inner = load_acquire(&section->inner);
    if (inner) return inner;
    struct critical *added = create();
    return cas_acq_rel(&section->inner, &inner, added) ? added : inner;
}

static void take_innermost(struct critical *section, const void *caller) {
    while (load_relaxed(&section->shared) && is_held_above(section)) {
        section = inner_of(section);
        store_relaxed(&section->shared, true);
    }
    critical_take(section, caller);
}

static void drop_innermost(struct critical *section, const void *caller) {
    struct critical *held = section;
    while ((section = load_acquire(&section->inner)))
        if (load_relaxed(&section->holder) == thread_peek()->member) held = section;
    critical_drop(held, caller);
}

NOINLINE void critical_enter_slowly(critical_variable *variable, enum critical_compiler compiler,
                                    const void *caller) {
    struct critical *section = load_acquire(variable);
    if (!section) {
        struct critical *found = find_or_add(variable, compiler);
        find_partners(found);
        if (cas_acq_rel(variable, &section, found)) section = found;
    }
    for (struct critical **partner = load_acquire(&section->partners); partner && *partner;)
        take_innermost(*partner++, caller);
    take_innermost(section, caller);
}

NOINLINE void critical_leave_shared(struct critical *section, const void *caller) {
    drop_innermost(section, caller);
    struct critical **partners = load_relaxed(&section->partners);
    size_t count = 0;
    while (partners && partners[count]) count++;
    while (count > 0) drop_innermost(partners[--count], caller);
}

void critical_forget_holders(void) {
    for (struct critical *outer = load_acquire(&newest); outer; outer = outer->older) {
        for (struct critical *section = outer; section; section = load_acquire(&section->inner)) {
            if (is_held_above(section)) continue;
            store_relaxed(&section->holder, NULL);
            store_relaxed(&section->lock.word, 0);
        }
    }
}
