// The threads of a team must meet the same barriers and worksharing constructs in the same order.
// The first to meet each one writes it into the team's log, and the others compare, all before the
// core acts on it. So the report comes at the first difference, with no waiting.
#include <stdlib.h>

#include "base/alloc.h"
#include "tools/check/watcher.h"

// A thread that is further behind than this, through `nowait`, is compared only at its barrier.
enum { LOG_LENGTH = 256 };

struct step {
    enum construct construct;
    uint64_t iterations;
    struct site site;
};

struct log {
    struct lock lock; // Guards the rest.
    uint64_t count;
    // The first two different barriers that served as one. That works, but if a thread later has a
    // barrier too many, this is where it got it.
    struct site crossed[2];
    struct step steps[LOG_LENGTH];
    uint64_t positions[]; // Of each member.
};

static const char nouns[][24] = {
    [CONSTRUCT_REGION] = "the end of the region", [CONSTRUCT_BARRIER] = "a barrier",
    [CONSTRUCT_LOOP] = "a worksharing loop",      [CONSTRUCT_SECTIONS] = "a sections construct",
    [CONSTRUCT_SINGLE] = "a single construct",    [CONSTRUCT_SCOPE] = "a scope construct",
    [CONSTRUCT_MASKED] = "a masked construct",    [CONSTRUCT_CRITICAL] = "a critical section",
    [CONSTRUCT_ORDERED] = "an ordered construct",
};

void region_begun(struct team *team) {
    if (team->size == 1) return;
    size_t size = sizeof(struct log) + team->size * sizeof(uint64_t);
    team->tools.check.log = allocate_zeroed(1, size, "the checker");
    team->tools.check.lock_order = lock_order_create();
}

void region_ended(struct team *team) {
    free(team->tools.check.log);
    free(team->tools.check.lock_order);
    team->tools.check.log = NULL;
    team->tools.check.lock_order = NULL;
}

void construct_enter(struct watcher *watcher, enum construct construct, const struct site *site) {
    if (watcher->frame_count == watcher->frame_capacity) {
        watcher->frame_capacity = 2 * watcher->frame_capacity + 8;
        watcher->frames = reallocate(watcher->frames, watcher->frame_capacity,
                                     sizeof *watcher->frames, "the checker");
    }
    watcher->frames[watcher->frame_count++] =
        (struct frame){watcher->thread->task, construct, *site};
}

// The innermost construct that the current task is inside, or NULL.
static const struct frame *innermost(const struct watcher *watcher) {
    if (!watcher->frame_count) return NULL;
    const struct frame *top = &watcher->frames[watcher->frame_count - 1];
    return top->task == watcher->thread->task ? top : NULL;
}

const struct frame *frame_find(const struct watcher *watcher, enum construct construct) {
    for (unsigned i = watcher->frame_count; i-- > 0;)
        if (watcher->frames[i].construct == construct) return &watcher->frames[i];
    return NULL;
}

void construct_leave(struct watcher *watcher, enum construct construct) {
    const struct frame *top = innermost(watcher);
    if (top && top->construct == construct) watcher->frame_count--;
}

void constructs_leave_all(struct watcher *watcher) {
    while (innermost(watcher)) watcher->frame_count--;
}

// Alone, a thread has nobody to wait for, so the program can go on.
static void check_nesting(const struct watcher *watcher, enum construct construct) {
    const struct thread *self = watcher->thread;
    const struct site *site = &watcher->site;
    const struct frame *around = innermost(watcher);
    enum outcome outcome = self->member->alone ? GO_ON : END_PROGRAM;
    // A barrier in a loop works while each thread has as many iterations, and the log shows that.
    if (around && around->construct == CONSTRUCT_LOOP && construct == CONSTRUCT_BARRIER) return;
    if (around && around->construct != CONSTRUCT_REGION) {
        misuse(outcome,
               "%T reaches %s at %P inside %s at %P, where the rest of a team cannot follow", site,
               nouns[construct], site, nouns[around->construct], &around->site);
    } else if (task_parent(self->task) && !(self->task->flags & TASK_TARGET)) {
        misuse(outcome, "%T reaches %s at %P inside a task, where the rest of a team cannot follow",
               site, nouns[construct], site);
    }
}

#define OUT_OF_STEP "%T reaches %s at %P, but %T reaches %s at %P instead; "

static void compare(const struct step *mine, const struct step *theirs,
                    const struct site crossed[2]) {
    const struct site *here = &mine->site, *there = &theirs->site;
    const char *noun = nouns[mine->construct];
    bool is_loop = mine->construct == CONSTRUCT_LOOP || mine->construct == CONSTRUCT_SECTIONS;
    if (mine->construct != theirs->construct || (is_loop && sites_differ(here, there, true)))
        misuse(
            END_PROGRAM,
            sites_differ(&crossed[0], &crossed[1], false) ? OUT_OF_STEP
                "they have been out of step since %T reached a barrier at %P and %T another at %P"
                                                          : OUT_OF_STEP
                "all threads of a team must meet the same barriers and worksharing constructs in "
                "the same order",
            here, noun, here, there, nouns[theirs->construct], there, &crossed[0], &crossed[0],
            &crossed[1], &crossed[1]);
    if (is_loop && mine->iterations != theirs->iterations)
        misuse(END_PROGRAM,
               "%T reaches %s at %P with %u iterations, but %T at %P with %u; they must agree",
               here, noun, here, mine->iterations, there, there, theirs->iterations);
}

static void log_step(const struct watcher *watcher, const struct step *step) {
    const struct member *member = watcher->thread->member;
    struct log *log = member->team->tools.check.log;
    if (member->alone || !log) return;
    bool waits = step->construct <= CONSTRUCT_BARRIER;
    lock_acquire(&log->lock);
    uint64_t position = log->positions[member_number(member)]++;
    if (position == log->count) log->steps[log->count++ % LOG_LENGTH] = *step;
    bool kept = log->count - position <= LOG_LENGTH;
    // Nobody passes a barrier alone, so whoever is that far ahead of one has not met it.
    struct step first = log->steps[(kept ? position : log->count) % LOG_LENGTH];
    if (step->construct == CONSTRUCT_BARRIER && first.construct == CONSTRUCT_BARRIER &&
        step->site.code != first.site.code && !log->crossed[0].code) {
        log->crossed[0] = step->site;
        log->crossed[1] = first.site;
    }
    struct site crossed[] = {log->crossed[0], log->crossed[1]};
    lock_release(&log->lock);
    // A thread that leaves a cancelled region has seen the request before it writes its end here.
    if ((kept || waits) && !load_acquire(&member->team->cancellation.region))
        compare(step, &first, crossed);
}

static enum construct work_construct(enum work_kind kind) {
    switch (kind) {
    case WORK_LOOP: return CONSTRUCT_LOOP;
    case WORK_SECTIONS: return CONSTRUCT_SECTIONS;
    case WORK_SINGLE_EXECUTOR:
    case WORK_SINGLE_OTHER: return CONSTRUCT_SINGLE;
    case WORK_SCOPE: return CONSTRUCT_SCOPE;
    default: return CONSTRUCT_REGION; // Not worksharing.
    }
}

void work_begun(struct watcher *watcher, enum work_kind kind, const struct work_size *size) {
    enum construct construct = work_construct(kind);
    if (construct == CONSTRUCT_REGION) return;
    watcher->site.construct = construct;
    check_nesting(watcher, construct);
    log_step(watcher, &(struct step){construct, size->count, watcher->site});
    watcher->work_site = watcher->site;
    if (kind == WORK_SINGLE_EXECUTOR && !size->has_no_end)
        construct_enter(watcher, construct, &watcher->site);
}

// A thread is inside a loop from its first chunk: GCC may put a barrier of its own before that.
void work_chunk_begun(struct watcher *watcher, enum work_kind kind) {
    enum construct construct = work_construct(kind);
    const struct frame *top = innermost(watcher);
    if (construct != CONSTRUCT_REGION && top && top->construct == CONSTRUCT_REGION)
        construct_enter(watcher, construct, &watcher->work_site);
}

// Compilers do not always name the same kind at both ends.
void work_ended(struct watcher *watcher) {
    const struct frame *top = innermost(watcher);
    if (top && top->construct >= CONSTRUCT_LOOP && top->construct <= CONSTRUCT_SINGLE)
        watcher->frame_count--;
}

void barrier_reached(struct watcher *watcher, enum sync_kind kind) {
    struct step step = {.construct = CONSTRUCT_BARRIER, .site = watcher->site};
    const struct frame *region = frame_find(watcher, CONSTRUCT_REGION);
    if (kind == SYNC_BARRIER_JOIN) {
        step.construct = CONSTRUCT_REGION;
        if (region && region->site.code) watcher->site = step.site = region->site;
    } else if (kind == SYNC_BARRIER || kind == SYNC_BARRIER_EXPLICIT) {
        check_nesting(watcher, CONSTRUCT_BARRIER);
    }
    log_step(watcher, &step);
}
