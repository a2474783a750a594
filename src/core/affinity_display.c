// affinity-format-var, and the facts about the calling thread that a format shows.
#include "core/affinity_format.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "core/thread.h"
#include "topo/places.h"

// A format that a routine has set. Another thread may be reading the one that it replaces, so all
// are kept, and setting an earlier text again reuses its record.
struct stored_format {
    struct stored_format *older;
    size_t length;
    char text[];
};

static _Atomic(struct stored_format *) stored_formats, chosen_format;

static struct stored_format *store_format(struct text_view format) {
    struct stored_format *newest = load_acquire(&stored_formats);
    for (struct stored_format *stored = newest; stored; stored = stored->older)
        if (stored->length == format.length &&
            memcmp(stored->text, format.start, format.length) == 0)
            return stored;
    struct stored_format *stored =
        allocate_zeroed(1, sizeof *stored + format.length, "the affinity format");
    stored->length = format.length;
    memcpy(stored->text, format.start, format.length);
    stored->older = newest;
    while (!cas_acq_rel(&stored_formats, &stored->older, stored)) continue;
    return stored;
}

void affinity_set_format(struct text_view format) {
    if (format.start) store_release(&chosen_format, store_format(format));
}

static struct text_view format_variable(void) {
    const struct stored_format *chosen = load_acquire(&chosen_format);
    if (chosen) return (struct text_view){chosen->text, chosen->length};
    settings_load();
    return (struct text_view){settings.affinity_format, strlen(settings.affinity_format)};
}

size_t affinity_get_format(char *buffer, size_t size) {
    struct text_view format = format_variable();
    if (size > 0) memcpy(buffer, format.start, min_u64(size, format.length));
    return format.length;
}

struct own_facts {
    struct affinity_facts facts;
    char host[HOST_NAME_MAX + 1];
    char *cpus; // To be released with free().
};

static void gather(struct own_facts *own) {
    const struct member *member = thread_current()->member;
    const struct team *team = member->team;
    *own = (struct own_facts){.cpus = thread_cpu_list(&member->placement)};
    gethostname(own->host, sizeof own->host - 1);
    own->facts = (struct affinity_facts){
        .team_num = (int)team->group->team_number,
        .num_teams = (int)team->group->num_teams,
        .nesting_level = (int)team->level,
        .thread_num = (int)member_number(member),
        .num_threads = (int)member_team_size(member),
        .ancestor_tnum = team->level ? (int)member_number(team->outer) : -1,
        .process_id = getpid(),
        .native_thread_id = gettid(),
        .host = own->host,
        .thread_affinity = own->cpus,
    };
}

size_t affinity_capture(char *buffer, size_t size, struct text_view format) {
    struct own_facts own;
    gather(&own);
    size_t length =
        affinity_expand(buffer, size, format.length ? format : format_variable(), &own.facts);
    free(own.cpus);
    return length;
}

// With its newline, and a NUL after that; to be released with free().
static char *expand_line(struct text_view format, const struct affinity_facts *facts) {
    size_t length = affinity_expand(NULL, 0, format, facts);
    char *line = allocate_zeroed(1, length + 2, "a line of affinity");
    affinity_expand(line, length, format, facts);
    line[length] = '\n';
    return line;
}

void affinity_display(FILE *stream, struct text_view format) {
    struct own_facts own;
    gather(&own);
    char *line = expand_line(format.length ? format : format_variable(), &own.facts);
    fputs(line, stream);
    free(line);
    free(own.cpus);
}

// Each thread remembers, for each level, all the facts that it last showed there.
struct shown {
    char *at_level[MAX_LIST_LEVELS];
};

static pthread_key_t shown_key;
static bool has_shown_key;

static void forget_shown(void *value) {
    struct shown *shown = value;
    for (size_t level = 0; level < COUNT_OF(shown->at_level); level++) free(shown->at_level[level]);
    free(shown);
}

static void create_shown_key(void) {
    has_shown_key = !pthread_key_create(&shown_key, forget_shown);
}

static bool has_changed(const struct affinity_facts *facts) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_shown_key);
    if (!has_shown_key) return true;
    struct shown *shown = pthread_getspecific(shown_key);
    if (!shown) {
        shown = allocate_zeroed(1, sizeof *shown, "a thread's displayed affinity");
        pthread_setspecific(shown_key, shown);
    }
    static const char everything[] = "%t %T %L %n %N %a %P %A";
    char *now = expand_line((struct text_view){everything, sizeof everything - 1}, facts);
    char **before = &shown->at_level[facts->nesting_level % COUNT_OF(shown->at_level)];
    bool changed = !*before || strcmp(*before, now) != 0;
    free(*before);
    *before = now;
    return changed;
}

void affinity_display_if_changed(void) {
    struct own_facts own;
    gather(&own);
    if (has_changed(&own.facts)) affinity_display(stderr, format_variable());
    free(own.cpus);
}
