#include "tools/itt/collector.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/atomic.h"
#include "base/message.h"
#include "os/collector.h"
#include "os/mutex.h"

enum { METADATA_U64 = 1, LONGEST_NAME = 1024 };

struct itt_calls itt;
static struct itt_domain *metadata_domain;
static void *metadata_keys[METADATA_KEYS];

static struct os_mutex names_lock;
static void *domains, *locks; // Search trees, under the lock.

bool collector_load(const char *path) {
#define ROW(group, result, name, ...) {"__itt_" #name, (void **)&itt.name, {0}, group},
    static struct os_collector_call table[] = {ITT_CALLS(ROW){0}};
    const char *refusal = os_collector_load(path, table);
    if (refusal) {
        warn_user("INTEL_LIBITTNOTIFY64=%s is ignored: %s", path, refusal);
        return false;
    }
    if (itt.domain_create && itt.string_handle_create) {
        metadata_domain = itt.domain_create("OMP Metadata");
        metadata_keys[METADATA_IMBALANCE] = itt.string_handle_create("omp_metadata_imbalance");
        metadata_keys[METADATA_LOOP] = itt.string_handle_create("omp_metadata_loop");
        metadata_keys[METADATA_SINGLE] = itt.string_handle_create("omp_metadata_single");
    }
    return true;
}

// A thread that is gone may have been changing the trees.
void collector_forked(void) {
    names_lock = (struct os_mutex){0};
    domains = locks = NULL;
}

struct location {
    const char *file, *function;
    int file_length, function_length;
    unsigned long line, column;
};

static const char *next_field(const char *field) {
    field += strcspn(field, ";");
    return field + (*field != '\0');
}

static struct location parse(const char *source) {
    const char *file = next_field(source), *function = next_field(file);
    const char *line = next_field(function);
    return (struct location){file,
                             function,
                             (int)strcspn(file, ";"),
                             (int)strcspn(function, ";"),
                             strtoul(line, NULL, 10),
                             strtoul(next_field(line), NULL, 10)};
}

struct named_domain {
    const char *name;
    struct itt_domain *domain;
};

static int compare_names(const void *a, const void *b) {
    return strcmp(((const struct named_domain *)a)->name, ((const struct named_domain *)b)->name);
}

// Collectors do not expect to be asked for one domain again and again.
static struct itt_domain *domain_named(const char *name) {
    os_mutex_lock(&names_lock);
    struct named_domain **known =
        tfind(&(struct named_domain){.name = name}, &domains, compare_names);
    struct named_domain *named = known ? *known : NULL;
    if (!named) {
        named = allocate_zeroed(1, sizeof *named + strlen(name) + 1, "a collector");
        named->name = memcpy(named + 1, name, strlen(name));
        named->domain = itt.domain_create(named->name);
        if (!tsearch(named, &domains, compare_names)) fatal("out of memory for a collector");
    }
    os_mutex_unlock(&names_lock);
    return named->domain;
}

static bool is_on(struct itt_domain *domain) { return domain && load_relaxed(&domain->is_on); }

// VTune reads the construct, the team's size and the place out of the domain's name.
void collector_add_frame(const char *source, unsigned team_size, uint64_t begin, uint64_t end) {
    if (!itt.frame_submit_v3 || !itt.domain_create) return;
    struct location at = parse(source);
    char name[LONGEST_NAME];
    if (team_size) {
        snprintf(name, sizeof name, "%.*s$omp$parallel:%u@%.*s:%lu:%lu", at.function_length,
                 at.function, team_size, at.file_length, at.file, at.line, at.column);
    } else {
        snprintf(name, sizeof name, "%.*s$omp$barrier@%.*s:%lu", at.function_length, at.function,
                 at.file_length, at.file, at.line);
    }
    struct itt_domain *domain = domain_named(name);
    if (is_on(domain)) itt.frame_submit_v3(domain, NULL, begin, end);
}

void collector_add_metadata(enum metadata_key key, const char *source, const uint64_t figures[],
                            size_t count) {
    if (!is_on(metadata_domain)) return;
    uint64_t data[6], *end = data;
    if (source) {
        struct location at = parse(source);
        *end++ = at.line;
        *end++ = at.column;
    }
    for (size_t i = 0; i < count; i++) *end++ = figures[i];
    ITT(metadata_add, metadata_domain, (struct itt_id){0}, metadata_keys[key], METADATA_U64,
        end - data, data);
}

static int compare_addresses(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void collector_introduce(const void *lock, const char *type, const char *source) {
    if (!itt.sync_create) return;
    os_mutex_lock(&names_lock);
    if (!tfind(lock, &locks, compare_addresses) && tsearch(lock, &locks, compare_addresses))
        itt.sync_create(lock, type, source, false);
    os_mutex_unlock(&names_lock);
}

int collector_mark(const char *prefix, const char *text) {
    if (!itt.mark_create) return 0;
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "%s%s", prefix, text);
    int mark = itt.mark_create(name);
    ITT(mark, mark, NULL);
    return mark;
}
