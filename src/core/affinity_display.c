// affinity-format-var, and the facts about the calling thread that a format shows.
#include "core/affinity_display.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/cancellation.h"
#include "core/thread.h"
#include "os/process.h"
#include "os/threads.h"
#include "sync/overseer.h"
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

static struct text_view format_variable(enum affinity_dialect dialect) {
    static const char *const defaults[] = {
        [AFFINITY_GNU] = "level %L thread %i affinity %A",
        [AFFINITY_LLVM] = "OMP: pid %P tid %i thread %n bound to OS proc set {%A}"};
    const struct stored_format *chosen = load_acquire(&chosen_format);
    if (chosen) return (struct text_view){chosen->text, chosen->length};
    settings_load();
    const char *format = settings.affinity_format ? settings.affinity_format : defaults[dialect];
    return (struct text_view){format, strlen(format)};
}

size_t affinity_get_format(enum affinity_dialect dialect, char *buffer, size_t size) {
    struct text_view format = format_variable(dialect);
    if (size > 0) memcpy(buffer, format.start, min_u64(size, format.length));
    return format.length;
}

struct own_facts {
    struct affinity_facts facts;
    char host[OS_HOST_NAME_SIZE], id[24];
    char *cpus; // To be released with free().
};

// libomp writes two neighbours as 0,1, and only three or more as a range.
static void split_pairs(char *cpus) {
    for (char *end = cpus; *cpus; cpus = end + (*end != '\0')) {
        unsigned long first = strtoul(cpus, &end, 10);
        char *dash = end;
        if (*dash == '-' && strtoul(dash + 1, &end, 10) == first + 1) *dash = ',';
    }
}

static void gather(enum affinity_dialect dialect, struct own_facts *own) {
    const struct member *member = thread_current()->member;
    const struct team *team = member->team;
    *own = (struct own_facts){.cpus = thread_cpu_list(&member->placement)};
    os_host_name(own->host);
    if (dialect == AFFINITY_LLVM) {
        split_pairs(own->cpus);
        overseer_before_call(OS_CALL_IS_OWN);
        snprintf(own->id, sizeof own->id, "%d", os_thread_id());
    } else {
        snprintf(own->id, sizeof own->id, "0x%" PRIxPTR, os_thread_token());
    }
    own->facts = (struct affinity_facts){
        .team_num = (int)team->group->team_number,
        .num_teams = (int)team->group->num_teams,
        .nesting_level = (int)team->level,
        .thread_num = (int)member_number(member),
        .num_threads = (int)member_team_size(member),
        .ancestor_tnum = team->level ? (int)member_number(team->outer) : -1,
        .process_id = os_process_id(),
        .native_thread_id = own->id,
        .host = own->host,
        .thread_affinity = own->cpus,
    };
}

size_t affinity_capture(enum affinity_dialect dialect, char *buffer, size_t size,
                        struct text_view format) {
    struct own_facts own;
    gather(dialect, &own);
    size_t length = affinity_expand(buffer, size, format.length ? format : format_variable(dialect),
                                    &own.facts);
    free(own.cpus);
    return length;
}

void affinity_display(enum affinity_dialect dialect, struct text_view format) {
    struct own_facts own;
    gather(dialect, &own);
    if (!format.length) format = format_variable(dialect);
    size_t length = affinity_expand(NULL, 0, format, &own.facts);
    char *line = allocate_zeroed(1, length + 1, "a line of affinity");
    affinity_expand(line, length, format, &own.facts);
    line[length] = '\n';
    HOLD_CANCELLATION();
    fwrite(line, 1, length + 1, dialect == AFFINITY_GNU ? stderr : stdout);
    free(line);
    free(own.cpus);
}

static uint64_t mix(uint64_t digest, uint64_t value) {
    return (digest ^ value ^ digest >> 32) * 0x9e3779b97f4a7c15U;
}

// Stands for all that a format can show of a team's threads.
static uint64_t digest_of(const struct team *team) {
    const uint64_t facts[] = {
        os_process_id(),          team->level,           team->size, member_number(team->outer),
        team->group->team_number, team->group->num_teams};
    uint64_t digest = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++) digest = mix(digest, facts[i]);
    for (unsigned i = 0; team->placements && i < team->size; i++)
        digest = mix(digest, team->placements[i].place);
    return digest;
}

void affinity_plan_display(const struct thread *primary, struct team *team, FILE *stream) {
    team->affinity_stream = primary->shown_affinity != digest_of(team) ? stream : NULL;
}

void affinity_display_if_changed(struct thread *self) {
    const struct team *team = self->member->team;
    if (!team->affinity_stream) return;
    self->shown_affinity = digest_of(team);
    affinity_display(team->affinity_stream == stderr ? AFFINITY_GNU : AFFINITY_LLVM,
                     (struct text_view){0});
}
