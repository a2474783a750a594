// Finds out why a thread waited at a barrier.
//
// A wait is imbalance as far as a teammate had more work, and is for want of a CPU as far as a
// teammate was starved. So before it arrives each thread raises two words of the team, to its work
// and its starved time since the last barrier, and reads them when it leaves: the barrier orders
// the two. Two pairs of words take turns, since a thread may come to the next barrier before a
// teammate has left this one. A tag above the time says whose turn it was.
#include "tools/profile/frames.h"
#include "tools/profile/listener.h"

enum { TIME_BITS = 44 };

static struct barrier_figures *figures_of(const struct member *member, const struct frame *region) {
    return &member->team->tools.profile.barriers[region->barriers % 2];
}

static uint64_t tag_of(const struct frame *region) {
    return (uint64_t)(region->start + region->barriers) << TIME_BITS;
}

static int64_t time_in(uint64_t word, const struct frame *region) {
    word ^= tag_of(region);
    return word >> TIME_BITS ? 0 : (int64_t)word;
}

static void raise_word(_Atomic uint64_t *word, const struct frame *region, int64_t time) {
    if (time < NEGLIGIBLE || region->is_folded || region->led_size == 1) return;
    uint64_t seen = load_relaxed(word);
    while (time_in(seen, region) < time && !cas_relaxed(word, &seen, tag_of(region) | time))
        continue;
}

// A thread that was starved as it left the last barrier has come late to this one.
static void publish_starving(const struct recorder *recorder, const struct member *member) {
    const struct frame *region = region_frame(recorder);
    raise_word(&figures_of(member, region)->longest_starved, region,
               region->starved + recorder->late);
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
    struct site *site = site_at(recorder, number);
    site->team_size = max_u64(site->team_size, region->led_size);
    site->totals.calls += region->led_size > 0;
    return number;
}

static int64_t work_before(const struct frame *region, int64_t arrival, int64_t starved) {
    return clamp_time(arrival - region->mark - region->inner - starved, arrival - region->start);
}

static void charge_starving(struct recorder *recorder, struct frame *region, uint32_t site) {
    if (likely(!region->starved)) return;
    int64_t weight = weight_of(region), starved = region->starved * weight;
    int64_t before =
        site == region->construct ? clamp_time(region->starved_before * weight, starved) : 0;
    totals_of(recorder, region->site)->lost[LOSS_NO_CPU] += before;
    totals_of(recorder, site)->lost[LOSS_NO_CPU] += starved - before;
    if (region->is_folded) totals_of(recorder, region->site)->folded_starved += starved;
    region->starved = 0;
}

static void charge_construct(struct recorder *recorder, const struct frame *region, uint32_t site,
                             int64_t now) {
    if (site != region->site)
        charge_member(totals_of(recorder, site), now - region->construct_mark, region);
}

// A worker leaves the join as soon as it may, and does not learn how long the region goes on.
static void leave_region(struct recorder *recorder, uint32_t site, int64_t work, int64_t now) {
    struct frame *region = region_frame(recorder);
    struct totals *totals = totals_of(recorder, region->site);
    charge_member(totals, now - region->start, region);
    if (!region->is_folded) totals->work_at_join += work + region->starved;
    charge_construct(recorder, region, site, now);
    charge_starving(recorder, region, site);
    region->has_left = true;
    record_span(recorder, (struct span){region->start, now, region->site, ACTIVITY_REGION});
    record_span(recorder, (struct span){now, region->start, site, ACTIVITY_JOIN});
    frame_push(recorder, ACTIVITY_JOIN, site, now);
}

void profile_begin_barrier(struct recorder *recorder, const struct thread *self,
                           enum sync_kind kind, const void *caller) {
    struct frame *region = profile_implicit_frame(recorder, self);
    int64_t now = recorder_now(recorder);
    if (!region) {
        frame_push(recorder, ACTIVITY_BARRIER, SITE_IGNORED, now);
        return;
    }
    uint32_t site = barrier_site(recorder, region, kind, caller);
    int64_t work = work_before(region, now, region->starved);
    totals_of(recorder, site)->work += work;
    if (region->led_size) count_size(totals_of(recorder, site), work);
    if (region->is_folded) totals_of(recorder, region->site)->folded_work += work;
    raise_word(&figures_of(self->member, region)->longest_work, region, work);
    publish_starving(recorder, self->member);
    if (kind == SYNC_BARRIER_JOIN && !region->led_size) {
        leave_region(recorder, site, work, now);
        return;
    }
    struct frame *wait = frame_push(recorder, ACTIVITY_BARRIER, site, now);
    if (wait) wait->starved = region->starved;
}

void profile_ran_task_in_barrier(struct recorder *recorder, const struct thread *self,
                                 int64_t time) {
    struct frame *region = region_frame(recorder);
    if (region->starved && recorder->region) publish_starving(recorder, self->member);
    if (!region->has_left) return;
    charge_member(totals_of(recorder, region->site), time, region);
    charge_starving(recorder, region, region->site);
}

// What the slowest members of the team took, since the last barrier.
struct longest {
    int64_t work, starved;
};

// A teammate that was starved inside a barrier tells of it only at the next.
static void explain_last_wait(struct recorder *recorder, int64_t starved) {
    int64_t explained = clamp_time(starved, recorder->unexplained);
    uint64_t *lost = totals_of(recorder, recorder->unexplained_site)->lost;
    lost[LOSS_BARRIERS] -= explained;
    lost[LOSS_NO_CPU] += explained;
}

static void charge_wait(struct recorder *recorder, const struct frame *wait, struct longest longest,
                        bool has_tasks, int64_t now) {
    const struct frame *region = region_frame(recorder);
    uint64_t *lost = totals_of(recorder, wait->site)->lost;
    int64_t waited = clamp_time(now - wait->mark, now - wait->start);
    int64_t busy = work_before(region, wait->start, 0);
    int64_t imbalance = has_tasks ? 0 : clamp_time(longest.work - busy, waited);
    int64_t held_up = clamp_time(longest.starved, waited - imbalance);
    int64_t rest = waited - imbalance - held_up;
    lost[LOSS_IMBALANCE] += imbalance;
    lost[LOSS_NO_CPU] += held_up;
    lost[!has_tasks ? LOSS_BARRIERS : rest < SHORTEST_IDLE ? LOSS_RUNTIME : LOSS_IMBALANCE] += rest;
    if (longest.starved > held_up + region->starved + recorder->late)
        explain_last_wait(recorder, longest.starved - held_up);
    recorder->unexplained = has_tasks ? 0 : rest;
    recorder->unexplained_site = wait->site;
}

// The primary thread says what the report needs in order to explain the workers' wait at the join.
static void describe_join(struct recorder *recorder, const struct frame *wait,
                          struct longest longest, int64_t now) {
    const struct frame *region = region_frame(recorder);
    struct totals *totals = totals_of(recorder, region->site);
    int64_t workers = region->led_size - 1;
    int64_t starved = longest.starved + region->starved - wait->starved;
    totals->longest_work_at_join += workers * longest.work;
    totals->held_up += workers * clamp_time(starved, now - region->mark - longest.work);
    site_at(recorder, wait->site)->flags |= SITE_ENDS_REGION;
}

void profile_end_barrier(struct recorder *recorder, const struct thread *self,
                         enum sync_kind kind) {
    const struct frame *wait = frame_ending(recorder, ACTIVITY_BARRIER);
    if (!wait) return;
    struct frame *region = region_frame(recorder);
    int64_t now = recorder_now(recorder);
    if (wait->site != SITE_IGNORED) {
        bool has_tasks = load_relaxed(&self->member->team->tools.profile.region_with_tasks) ==
                         self->member->region;
        if (has_tasks) site_at(recorder, wait->site)->flags |= SITE_HAS_TASKS;
        if (!region->is_folded) {
            const struct barrier_figures *figures = figures_of(self->member, region);
            struct longest longest = {time_in(load_relaxed(&figures->longest_work), region),
                                      time_in(load_relaxed(&figures->longest_starved), region)};
            charge_wait(recorder, wait, longest, has_tasks, now);
            if (kind == SYNC_BARRIER_JOIN) describe_join(recorder, wait, longest, now);
        }
        recorder->late = region->starved - wait->starved;
        charge_construct(recorder, region, wait->site, now);
        charge_starving(recorder, region, wait->site);
        region->mark = now;
        region->inner = region->construct = 0;
        region->barriers++;
    }
    frame_pop(recorder, wait, now);
}
