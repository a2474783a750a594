// Times regions and worksharing constructs.
#include "tools/profile/frames.h"
#include "tools/profile/listener.h"

enum {
    SHORTEST_RELOAD = 20 * MICROSECOND, // No library is unloaded and another loaded in less.
    SHORTEST_WAKING = 5 * MICROSECOND,  // Less is not drawn.
};

struct frame *profile_implicit_frame(const struct recorder *recorder, const struct thread *self) {
    struct frame *frame = top_frame(recorder);
    bool is_implicit = frame == region_frame(recorder) && !self->member->team->is_initial;
    return is_implicit && recorder->region && !recorder->excess_frames ? frame : NULL;
}

void profile_form_region(struct recorder *recorder, struct team *team, const void *caller) {
    struct team_profile *shared = &team->tools.profile;
    shared->formed_at = recorder_now(recorder);
    shared->chain = *chain_find(recorder, caller);
}

static void describe_team(struct site *site, const struct team *team) {
    uint64_t width = team->size;
    for (const struct member *outer = team->outer; outer; outer = outer->team->outer)
        width = min_u64(width * member_team_size(outer), UINT32_MAX);
    site->team_size = max_u64(site->team_size, team->size);
    site->width = max_u64(site->width, width);
    site->totals.calls++;
}

static void end_serial_time(struct recorder *recorder, struct site *site, int64_t now) {
    struct record *record = recorder->record;
    struct frame *outside = &record->frames[0];
    int64_t time = clamp_time(now - outside->mark, now - recorder->session->start);
    if (record->parallel_begin) site->totals.serial_before += time;
    record->serial_seen += time;
    record->serial_starved += clamp_time(outside->starved, time);
    outside->starved = 0;
}

void profile_begin_region(struct recorder *recorder, const struct member *member,
                          const void *function) {
    const struct team *team = member->team;
    const struct team_profile *shared = &team->tools.profile;
    int64_t formed_at = shared->formed_at;
    bool is_primary = member_number(member) == 0;
    if (!is_primary) { // It is still in the frames of its last region.
        recorder->depth = 1;
        recorder->region = recorder->excess_frames = 0;
    }
    if (formed_at < recorder->session->start) return; // The recording is younger than the region.

    uint32_t number =
        site_find_region(recorder, team->is_league ? SITE_TEAMS : SITE_PARALLEL,
                         function ? function : shared->chain.callers[0], &shared->chain,
                         formed_at - recorder->began_at >= SHORTEST_RELOAD);
    recorder->began_at = formed_at;
    struct site *site = site_at(recorder, number);
    if (function) site->flags |= SITE_IS_ENTRY;
    if (is_primary) describe_team(site, team);
    if (is_primary && !recorder->region) end_serial_time(recorder, site, formed_at);

    struct frame *frame = frame_push(recorder, ACTIVITY_REGION, number, formed_at);
    if (!frame) return;
    frame->led_size = is_primary ? team->size : 0;
    frame->kernel_threads = team_kernel_threads(team);
    frame->is_folded = frame->kernel_threads < team->size;
    frame->has_left = false;
    frame->outer_region = recorder->region;
    frame->barriers = frame->construct = 0;
    recorder->region = recorder->depth - 1;
    recorder->late = 0;
    if (team->size == 1) return;

    // Since the team was formed, the primary thread has been releasing the workers.
    int64_t now = recorder_now_since(recorder, formed_at);
    frame->mark = now - frame->starved;
    if (frame->is_folded) return;
    site->totals.lost[LOSS_RUNTIME] += frame->mark - formed_at;
    if (frame->mark - formed_at >= SHORTEST_WAKING)
        record_span(recorder, (struct span){formed_at, now, number, ACTIVITY_WAKING});
}

// The primary thread has just left the join, and that time serves. A worker has no region on top.
void profile_end_region(struct recorder *recorder) {
    const struct frame *frame = frame_ending(recorder, ACTIVITY_REGION);
    if (!frame) return;
    struct record *record = recorder->record;
    struct totals *totals = totals_of(recorder, frame->site);
    int64_t now = record->last_seen, time = now - frame->start;
    charge_member(totals, time, frame);
    totals->team_time += time * frame->kernel_threads;
    if (frame->is_folded) {
        totals->folded_calls++;
        totals->folded_time += time;
        totals->folded_team_time += time * frame->kernel_threads;
    }
    recorder->region = frame->outer_region;
    if (!recorder->region) {
        if (!record->parallel_begin) record->parallel_begin = frame->start;
        record->parallel_end = record->frames[0].mark = now;
        record->parallel_time += time;
    }
    frame_pop(recorder, frame, now);
}

void profile_begin_work(struct recorder *recorder, const struct thread *self, enum work_kind work,
                        const void *caller, const struct work_size *size) {
    static const uint8_t kinds[WORK_SCOPE + 1] = {[WORK_LOOP] = SITE_LOOP,
                                                  [WORK_SECTIONS] = SITE_SECTIONS,
                                                  [WORK_SINGLE_EXECUTOR] = SITE_SINGLE,
                                                  [WORK_SINGLE_OTHER] = SITE_SINGLE};
    struct frame *region = profile_implicit_frame(recorder, self);
    if (!region || work >= COUNT_OF(kinds) || !kinds[work]) return;
    region->construct = site_here(recorder, kinds[work], caller);
    region->construct_mark = recorder_now(recorder);
    region->starved_before = region->starved;
    region->ending_call = NULL;
    if (!region->led_size) return;
    struct site *site = site_at(recorder, region->construct);
    site->team_size = max_u64(site->team_size, region->led_size);
    site->totals.calls++;
    site->totals.iterations += size->count;
    if (work == WORK_LOOP &&
        (size->schedule == SCHEDULE_DYNAMIC || size->schedule == SCHEDULE_GUIDED))
        site->flags |= SITE_IS_DYNAMIC;
}

void profile_end_work(struct recorder *recorder, const struct thread *self, enum work_kind work,
                      const void *caller) {
    struct frame *region = profile_implicit_frame(recorder, self);
    if (!region || !region->construct || work > WORK_SINGLE_EXECUTOR) return;
    int64_t now = recorder_now(recorder);
    charge_member(totals_of(recorder, region->construct), now - region->construct_mark, region);
    record_span(recorder,
                (struct span){region->construct_mark, now, region->construct, ACTIVITY_OTHER});
    region->construct_mark = now;
    if (work != WORK_SINGLE_EXECUTOR) region->ending_call = caller;
}
