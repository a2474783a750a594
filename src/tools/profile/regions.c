// Times regions, worksharing constructs and barriers.
#include "tools/profile/frames.h"
#include "tools/profile/listener.h"

enum {
    SHORTEST_RELOAD = 20 * MICROSECOND, // No library is unloaded and another loaded in less.
    WORK_BITS = 44,
};

// The frame of the region, if the thread is directly in its implicit task.
static struct frame *implicit_frame(const struct recorder *recorder, const struct thread *self) {
    struct frame *frame = top_frame(recorder);
    return frame == region_frame(recorder) && !self->member->team->is_initial ? frame : NULL;
}

static void describe_team(struct site *site, const struct team *team) {
    uint64_t width = team->size;
    for (const struct member *outer = team->outer; outer; outer = outer->team->outer)
        width = min_u64(width * member_team_size(outer), UINT32_MAX);
    site->team_size = max_u64(site->team_size, team->size);
    site->width = max_u64(site->width, width);
    site->totals.calls++;
}

void profile_begin_region(struct recorder *recorder, const struct member *member,
                          const void *function) {
    const struct team *team = member->team;
    struct record *record = recorder->record;
    bool is_primary = member_number(member) == 0;
    int64_t before = record->last_seen;
    int64_t now = record->last_seen = is_primary ? recorder->formed_at : clock_ns();
    const void *caller = is_primary ? recorder->formed_by : NULL;
    const void *address = function ? function : caller;
    enum site_kind kind = team->is_league ? SITE_TEAMS : SITE_PARALLEL;
    uint32_t number = now - before < SHORTEST_RELOAD ? site_find(recorder, kind, 0, address)
                                                     : site_find_afresh(recorder, kind, address);
    struct site *site = &record->sites[number];
    if (unlikely(!site->totals.thread_time) && function) site_set_entry(site, function, caller);
    if (is_primary) describe_team(site, team);

    struct frame *frame = frame_push(recorder, ACTIVITY_REGION, number, now);
    if (!frame) return;
    // The primary thread has been releasing the workers since it formed the team.
    if (is_primary && team->size > 1) frame->mark = recorder_now(recorder);
    site->totals.lost[LOSS_RUNTIME] += frame->mark - now;
    frame->led_size = is_primary ? team->size : 0;
    frame->outer_region = recorder->region;
    frame->barriers = frame->construct = 0;
    recorder->region = record->depth;
}

// The thread has just left the last barrier, and that time serves.
void profile_end_region(struct recorder *recorder) {
    const struct frame *frame = frame_ending(recorder, ACTIVITY_REGION);
    if (!frame) return;
    struct record *record = recorder->record;
    struct totals *totals = totals_of(recorder, frame->site);
    int64_t now = record->last_seen, time = now - frame->start;
    charge(totals, time, frame->led_size);
    totals->team_time += time * frame->led_size;
    recorder->region = frame->outer_region;
    if (!recorder->region && !recorder->is_worker) {
        if (!record->parallel_begin) record->parallel_begin = frame->start;
        record->parallel_end = now;
        record->parallel_time += time;
    }
    frame_pop(recorder, frame, now);
}

void profile_begin_work(struct recorder *recorder, const struct thread *self, enum work_kind work,
                        const void *caller, uint64_t iterations) {
    static const uint8_t kinds[WORK_SCOPE + 1] = {[WORK_LOOP] = SITE_LOOP,
                                                  [WORK_SECTIONS] = SITE_SECTIONS,
                                                  [WORK_SINGLE_EXECUTOR] = SITE_SINGLE,
                                                  [WORK_SINGLE_OTHER] = SITE_SINGLE};
    struct frame *region = implicit_frame(recorder, self);
    if (!region || work >= COUNT_OF(kinds) || !kinds[work]) return;
    region->construct = site_here(recorder, kinds[work], caller);
    region->construct_mark = recorder_now(recorder);
    region->ending_call = NULL;
    if (!region->led_size) return;
    struct site *site = &recorder->record->sites[region->construct];
    site->team_size = max_u64(site->team_size, region->led_size);
    site->totals.calls++;
    site->totals.iterations += iterations;
}

void profile_end_work(struct recorder *recorder, const struct thread *self, enum work_kind work,
                      const void *caller) {
    struct frame *region = implicit_frame(recorder, self);
    if (!region || !region->construct || work > WORK_SINGLE_EXECUTOR) return;
    int64_t now = recorder_now(recorder);
    charge(totals_of(recorder, region->construct), now - region->construct_mark, region->led_size);
    record_span(recorder,
                (struct span){region->construct_mark, now, region->construct, ACTIVITY_OTHER});
    region->construct_mark = now;
    if (work != WORK_SINGLE_EXECUTOR) region->ending_call = caller;
}

void profile_note_chunk(struct recorder *recorder, const struct thread *self) {
    const struct frame *region = region_frame(recorder);
    const struct loop *loop = &self->member->loop;
    if (region && loop->active && loop->method > LOOP_STATIC)
        recorder->record->sites[region->construct].flags |= SITE_IS_DYNAMIC;
}

// A wait is imbalance as far as a teammate had more work, and the barrier's beyond that. So before
// it arrives each thread raises a word of the team to its work since the last barrier, and reads it
// when it leaves: the barrier orders the two. Two words take turns, since a thread may come to the
// next barrier before a teammate has left this one. A tag above the work says whose turn it was.

static _Atomic uint64_t *longest_work(const struct member *member, const struct frame *region) {
    return &member->team->tools.profile.longest_work[region->barriers % 2];
}

static uint64_t barrier_tag(const struct member *member, const struct frame *region) {
    return (member->victims.region * 1021 + region->barriers) << WORK_BITS;
}

static int64_t work_under(uint64_t word, uint64_t tag) {
    return (word ^ tag) >> WORK_BITS ? 0 : (int64_t)(word ^ tag);
}

// A barrier belongs to the construct that it ends. GCC does not say whether it ends one, but it
// ends a loop and waits in one call.
static uint32_t barrier_site(struct recorder *recorder, struct frame *region, enum sync_kind kind,
                             const void *caller) {
    bool is_apart = kind == SYNC_BARRIER_EXPLICIT ||
                    (kind == SYNC_BARRIER && region->ending_call && region->ending_call != caller);
    if (region->construct && !is_apart) return region->construct;
    if (kind == SYNC_BARRIER_JOIN || !is_program_code(caller)) return region->site;
    region->construct_mark = region->mark;
    uint32_t number = site_here(recorder, SITE_BARRIER, caller);
    struct site *site = &recorder->record->sites[number];
    site->team_size = max_u64(site->team_size, region->led_size);
    site->totals.calls += region->led_size > 0;
    return number;
}

void profile_begin_barrier(struct recorder *recorder, const struct thread *self,
                           enum sync_kind kind, const void *caller) {
    struct frame *region = implicit_frame(recorder, self);
    int64_t now = recorder_now(recorder);
    uint32_t site = region ? barrier_site(recorder, region, kind, caller) : SITE_IGNORED;
    frame_push(recorder, ACTIVITY_BARRIER, site, now);
    if (!region) return;
    int64_t work = now - region->mark - region->inner;
    totals_of(recorder, site)->work += work;
    if (region->led_size) count_size(totals_of(recorder, site), work);
    if (work < NEGLIGIBLE) return;
    _Atomic uint64_t *longest = longest_work(self->member, region);
    uint64_t tag = barrier_tag(self->member, region), seen = load_relaxed(longest);
    while (work_under(seen, tag) < work && !cas_relaxed(longest, &seen, tag | work)) continue;
}

static void charge_barrier(struct recorder *recorder, const struct member *member,
                           const struct frame *wait, int64_t now) {
    const struct frame *region = region_frame(recorder);
    struct site *site = &recorder->record->sites[wait->site];
    if (load_relaxed(&member->team->has_tasks)) {
        site->flags |= SITE_HAS_TASKS;
        charge_idle(recorder, wait, now);
        return;
    }
    int64_t waited = now - wait->start, work = wait->start - region->mark - region->inner;
    int64_t longest = waited < NEGLIGIBLE ? 0
                                          : work_under(load_relaxed(longest_work(member, region)),
                                                       barrier_tag(member, region));
    int64_t imbalance = longest > work ? (int64_t)min_u64(longest - work, waited) : 0;
    site->totals.lost[LOSS_IMBALANCE] += imbalance;
    site->totals.lost[LOSS_BARRIERS] += waited - imbalance;
}

void profile_end_barrier(struct recorder *recorder, const struct thread *self) {
    const struct frame *wait = frame_ending(recorder, ACTIVITY_BARRIER);
    if (!wait) return;
    int64_t now = recorder_now(recorder);
    if (wait->site != SITE_IGNORED) {
        struct frame *region = region_frame(recorder);
        charge_barrier(recorder, self->member, wait, now);
        if (wait->site != region->site)
            charge(totals_of(recorder, wait->site), now - region->construct_mark, region->led_size);
        region->mark = now;
        region->inner = region->construct = 0;
        region->barriers++;
    }
    frame_pop(recorder, wait, now);
}
