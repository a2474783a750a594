#include "topo/assign.h"

#include <stdlib.h>

#include "base/alloc.h"

// What a core with several hardware threads gets done when they are busy, in percent of one alone.
enum { SMT_THROUGHPUT = 125 };

// The parent's partition. A position counts places from its start.
struct partition {
    const struct place *places;
    unsigned first, size;
    unsigned primary; // The position of the primary thread.
};

// The position `steps` after the primary thread's, with wrap-around.
static unsigned after_primary(const struct partition *parent, uint64_t steps) {
    return (parent->primary + steps) % parent->size;
}

static struct placement in_part(const struct partition *parent, unsigned position, unsigned start,
                                unsigned size) {
    return (struct placement){.place = (int)(parent->first + position),
                              .partition_first = parent->first + start,
                              .partition_size = size,
                              .location = parent->places[position].location};
}

// Thread i goes `i * step` places after the primary thread, and keeps the whole partition.
static void assign_in_steps(const struct partition *parent, unsigned step, unsigned size,
                            struct placement team[]) {
    for (unsigned i = 0; i < size; i++)
        team[i] = in_part(parent, after_primary(parent, (uint64_t)i * step), 0, parent->size);
}

// Where a part begins when `whole` things are cut into `parts`. Larger and smaller parts alternate,
// so that each half of a machine gets half of a team.
static unsigned part_start(uint64_t part, unsigned whole, unsigned parts) {
    return (part * whole + parts - 1) / parts;
}

// The primary thread stays where it is, and the others take the first places of the parts that
// follow its own.
static void assign_spread(const struct partition *parent, unsigned size, struct placement team[]) {
    unsigned own = (uint64_t)parent->primary * size / parent->size;
    for (unsigned i = 0; i < size; i++) {
        unsigned part = (own + i) % size, start = part_start(part, parent->size, size);
        team[i] = in_part(parent, i ? start : parent->primary, start,
                          part_start(part + 1, parent->size, size) - start);
    }
}

// With more threads than places, each place gets the same number or one more. The extra ones are
// spread over the places that have a seat left for them, and then over the others.
static void load_evenly(const struct partition *parent, unsigned size, unsigned loads[]) {
    unsigned share = size / parent->size, extra = size % parent->size, roomy = 0;
    for (unsigned i = 0; i < parent->size; i++) roomy += parent->places[i].seats > share;
    struct {
        unsigned threads, places, seen;
    } groups[] = {{extra - min_u64(extra, roomy), parent->size - roomy, 0},
                  {min_u64(extra, roomy), roomy, 0}};
    for (unsigned step = 0; step < parent->size; step++) {
        unsigned position = after_primary(parent, step);
        __auto_type group = &groups[parent->places[position].seats > share];
        unsigned before = part_start(group->seen++, group->threads, group->places);
        loads[position] = share + part_start(group->seen, group->threads, group->places) - before;
    }
}

// Gives every core one thread before any gets a second. The list has the fast cores first.
static void load_by_seats(const struct partition *parent, unsigned size, unsigned loads[]) {
    unsigned most_seats = 1, last_sibling = 0;
    for (unsigned i = 0; i < parent->size; i++) {
        most_seats = max_u64(most_seats, parent->places[i].seats);
        last_sibling = max_u64(last_sibling, parent->places[i].sibling);
    }
    loads[parent->primary] = 1;
    for (unsigned round = 0, left = size - 1; left; round++) {
        for (unsigned sibling = 0; sibling <= last_sibling; sibling++) {
            for (unsigned step = round == 0; step < parent->size && left; step++) {
                unsigned position = after_primary(parent, step);
                const struct place *place = &parent->places[position];
                if (place->sibling != sibling || place->seats <= round % most_seats) continue;
                loads[position]++;
                left--;
            }
        }
    }
}

// Consecutive threads fill each place up to its load. With `divide`, a thread's partition runs from
// its place to the next one in use.
static void assign_by_load(const struct partition *parent, bool divide,
                           void (*load)(const struct partition *, unsigned, unsigned[]),
                           unsigned size, struct placement team[]) {
    unsigned *loads = allocate_zeroed(parent->size, sizeof *loads, "placement");
    load(parent, size, loads);
    for (unsigned step = 0; step < parent->size; step++) {
        unsigned position = after_primary(parent, step), end = position + 1;
        if (!loads[position]) continue;
        while (end < parent->size && !loads[end]) end++;
        for (unsigned i = 0; i < loads[position]; i++)
            *team++ = divide ? in_part(parent, position, position, end - position)
                             : in_part(parent, position, 0, parent->size);
    }
    free(loads);
}

static void assign_by_specification(const struct partition *parent, enum bind_policy policy,
                                    unsigned size, struct placement team[]) {
    if (policy == BIND_PRIMARY)
        assign_in_steps(parent, 0, size, team);
    else if (size > parent->size)
        assign_by_load(parent, policy == BIND_SPREAD, load_evenly, size, team);
    else if (policy == BIND_SPREAD)
        assign_spread(parent, size, team);
    else
        assign_in_steps(parent, 1, size, team);
}

// OMP_PROC_BIND=true leaves the policy to the runtime, which takes it from the form of the list.
static void assign_by_form(const struct place_list *list, const struct partition *parent,
                           unsigned step, unsigned size, struct placement team[]) {
    if (list->form == LIST_EXPLICIT)
        assign_by_specification(parent, BIND_CLOSE, size, team);
    else if (list->form == LIST_ABSTRACT && !list->hybrid && size < 2 * parent->size)
        assign_by_specification(parent, BIND_SPREAD, size, team);
    else if (list->form == LIST_ABSTRACT || list->form == LIST_BALANCED)
        assign_by_load(parent, true, load_by_seats, size, team);
    else
        assign_in_steps(parent, step, size, team);
}

// Two threads on a performance core are each about as fast as one alone on an efficiency core, so
// the weights of a hybrid team must allow for sharing.
static void share_capacity(const struct place_list *list, unsigned size, struct placement team[]) {
    int last_core = 0;
    for (unsigned i = 0; i < size; i++)
        if (team[i].location.core > last_core) last_core = team[i].location.core;
    unsigned *sharers = allocate_zeroed(last_core + 1, sizeof *sharers, "placement");
    for (unsigned i = 0; i < size; i++)
        if (team[i].location.core >= 0) sharers[team[i].location.core]++;
    for (unsigned i = 0; i < size; i++) {
        struct location *location = &team[i].location;
        if (location->core < 0 || sharers[location->core] == 1) continue;
        unsigned percent = list->places[team[i].place].smt ? SMT_THROUGHPUT : 100;
        location->capacity =
            max_u64(1, location->capacity * percent / 100 / sharers[location->core]);
    }
    free(sharers);
}

void assign_places(const struct place_list *list, const struct placement *primary,
                   enum bind_policy policy, unsigned size, struct placement team[]) {
    struct partition parent = {.places = list->places, .size = list->count};
    if (primary->partition_size) {
        parent.first = primary->partition_first;
        parent.size = primary->partition_size;
        parent.places += parent.first;
    }
    if (primary->place >= 0) parent.primary = primary->place - parent.first;
    unsigned step = max_u64(primary->enclosing_threads, 1);

    if (policy == BIND_TRUE)
        assign_by_form(list, &parent, step, size, team);
    else
        assign_by_specification(&parent, policy, size, team);

    // A step that is a multiple of the partition would pile a nested team on one place.
    unsigned enclosing = step * size < parent.size ? step * size : 1;
    for (unsigned i = 0; i < size; i++) team[i].enclosing_threads = enclosing;
    if (list->hybrid) share_capacity(list, size, team);
}
