// Barriers, the instructions of a warp, and scheduling.
#include <stdio.h>
#include <string.h>

#include "kernels.h"

enum { SCHEDULES = 20 };

#define FOR_EACH_SCHEDULE for (int schedule = 0; schedule < SCHEDULES; schedule++)

TEST(a_barrier_holds_a_team_with_a_partial_warp) {
    FOR_EACH_SCHEDULE {
        const uint64_t *out = RUN_KERNEL(
                .body =
                    ".shared .b32 count; setp.eq.u32 %p1, %t, 69; @%p1 st.shared.b32 [count], 0;"
                    "bar.sync 0; red.shared.add.u32 [count], 1; bar.sync 0;"
                    "ld.shared.b32 %r1, [count]; st.b32 [%mine], %r1;",
                .teams = 5, .threads = 70);
        for (int i = 0; i < 5 * 70; i++) CHECK_EQ(out[i], 70);
    }
}

TEST(threads_that_exit_release_a_barrier_of_the_whole_team) {
    FOR_EACH_SCHEDULE {
        const uint64_t *out = RUN_KERNEL(
                .body = "setp.lt.u32 %p1, %t, 40; @%p1 bra wait; red.add.u64 [%out+1024], 1; exit;"
                        "wait: barrier.sync 3; ld.b64 %x1, [%out+1024]; st.b64 [%mine], %x1;",
                .threads = 100);
        for (int t = 0; t < 40; t++) CHECK_EQ(out[t], 60);
    }
}

// The first warp produces and the second consumes, while the third waits at another barrier.
TEST(named_barriers_count_only_their_own_warps) {
    FOR_EACH_SCHEDULE {
        const uint64_t *out = RUN_KERNEL(
                .body =
                    "setp.ge.u32 %p1, %t, 64; @%p1 bra end; setp.ge.u32 %p1, %t, 32; @%p1 bra take;"
                    "st.b32 [%mine], %t; bar.arrive 1, 64; bar.sync 2, 64; st.b32 [%mine], 0; bra "
                    "end;"
                    "take: bar.sync 1, 64; ld.b32 %r1, [%mine+-256]; st.b32 [%mine], %r1;"
                    "bar.arrive 2, 64; end: bar.sync 0;",
                .threads = 96);
        for (int t = 0; t < 32; t++) CHECK(out[t] == 0 && out[32 + t] == (uint64_t)t);
    }
}

TEST(lanes_meet_at_different_instructions_of_an_unaligned_barrier) {
    const uint64_t *out = RUN_KERNEL(
            .body = "setp.eq.u32 %p1, %t, 5; @%p1 bra other; barrier.sync 1, 32; ld.b32 %r1, "
                    "[%out+512];"
                    "st.b32 [%mine], %r1; exit; other: st.b32 [%out+512], 9; barrier.sync 1, 32;",
            .threads = 32);
    for (int t = 0; t < 32; t++) CHECK_EQ(out[t], t == 5 ? 0 : 9);
}

TEST(a_barrier_reduces_predicates) {
    const uint64_t *out =
        RUN_KERNEL(.body = "setp.lt.u32 %p1, %t, 37; bar.red.popc.u32 %r1, 0, !%p1; "
                           "bar.red.and.pred %p2, 1, 64, %p1;"
                           "barrier.red.or.pred %p3, 0, %p1; @%p2 add.u32 %r1, %r1, 100;"
                           "@%p3 add.u32 %r1, %r1, 1000; st.b32 [%mine], %r1;",
                   .threads = 50);
    for (int t = 0; t < 50; t++) CHECK_EQ(out[t], 1013);
}

// The instruction reads the thread's number from %r1, and leaves its results in %r1 and %p1.
static const uint64_t *in_warp(const char *instruction, unsigned threads) {
    char body[400];
    snprintf(body, sizeof body,
             "mov.b32 %%r1, %%t; mov.pred %%p1, 0; %s; selp.b32 %%r2, 1, 0, %%p1;"
             "st.v2.b32 [%%mine], {%%r1, %%r2};",
             instruction);
    return RUN_KERNEL(.body = body, .threads = threads);
}

#define HOLDS (UINT64_C(1) << 32)
#define CHECK_LANES(instruction, threads, expected)                                                \
    do {                                                                                           \
        const uint64_t *out = in_warp(instruction, threads);                                       \
        for (uint64_t t = 0; t < (threads); t++) CHECK_EQ(out[t], expected);                       \
    } while (0)

TEST(shuffles_stay_within_their_segment) {
    CHECK_LANES("shfl.sync.down.b32 %r1|%p1, %r1, 3, 31, -1", 64, t % 32 < 29 ? HOLDS + t + 3 : t);
    CHECK_LANES("shfl.sync.up.b32 %r1|%p1, %r1, 2, 0x1800, -1", 32, t % 8 >= 2 ? HOLDS + t - 2 : t);
    CHECK_LANES("shfl.sync.bfly.b32 %r1, %r1, 5, 31, -1", 32, t ^ 5);
    CHECK_LANES("shfl.sync.idx.b32 %r1, %r1, 18, 0x101f, -1", 32, t / 16 * 16 + 2);
}

TEST(a_shuffle_from_an_absent_lane_gives_poison) {
    CHECK_LANES("shfl.sync.down.b32 %r1, %r1, 4, 31, -1", 10, t < 6 ? t + 4 : (uint32_t)POISON64);
}

TEST(votes_count_the_lanes_of_the_mask_that_have_not_exited) {
    CHECK_LANES("setp.lt.u32 %p2, %t, 3; vote.sync.ballot.b32 %r1, !%p2, -1", 8, 0xf8);
    CHECK_LANES("setp.lt.u32 %p2, %t, 40; vote.sync.all.pred %p1, %p2, -1", 64,
                t + (t < 32) * HOLDS);
    CHECK_LANES("setp.eq.u32 %p2, %t, 40; vote.sync.any.pred %p1, %p2, -1", 64,
                t + (t >= 32) * HOLDS);
    CHECK_LANES("setp.eq.u32 %p2, %t, 40; vote.sync.uni.pred %p1, %p2, -1", 64,
                t + (t < 32) * HOLDS);
    CHECK_LANES("setp.lt.u32 %p2, %t, 4; @%p2 exit; vote.sync.ballot.b32 %r1, !%p2, -1", 8,
                t < 4 ? 0 : 0xf0);
}

TEST(match_redux_and_elect_work_on_the_mask) {
    CHECK_LANES("rem.u32 %r1, %t, 2; match.any.sync.b32 %r1, %r1, -1", 8, 0x55 << t % 2);
    CHECK_LANES("mov.b64 %x1, {0, %t}; match.any.sync.b64 %r1, %x1, -1", 8, 1 << t);
    CHECK_LANES("div.u32 %r1, %t, 40; match.all.sync.b32 %r1|%p1, %r1, -1", 48,
                t < 32 ? HOLDS + 0xffffffff : 0);
    CHECK_LANES(
        "setp.lt.u32 %p2, %t, 4; selp.b32 %r2, 0x0f, 0xf0, %p2; redux.sync.add.u32 %r1, %r1, %r2",
        8, t < 4 ? 6 : 22);
    CHECK_LANES("sub.u32 %r1, %t, 2; redux.sync.min.s32 %r1, %r1, -1", 8, 0xfffffffe);
    CHECK_LANES("sub.u32 %r1, %t, 2; redux.sync.max.u32 %r1, %r1, -1", 8, 0xffffffff);
    CHECK_LANES("redux.sync.xor.b32 %r1, %r1, -1", 7, 7);
    CHECK_LANES("elect.sync %r1|%p1, -1", 8, t ? 0 : HOLDS);
}

TEST(activemask_names_the_lanes_on_the_same_path) {
    FOR_EACH_SCHEDULE {
        CHECK_LANES(
            "st.b32 [%mine], 0; setp.lt.u32 %p2, %t, 5; @%p2 bra few; activemask.b32 %r1; bra end;"
            "few: activemask.b32 %r1; end: bar.warp.sync -1",
            12, t < 5 ? 0x1f : 0xfe0);
    }
}

TEST(a_spin_lock_makes_progress_inside_a_warp_and_across_teams) {
    const uint64_t *out =
        RUN_KERNEL(.body = "spin: atom.acquire.gpu.cas.b32 %r1, [%out], 0, 1; setp.ne.u32 %p1, "
                           "%r1, 0; @%p1 bra spin;"
                           "ld.b64 %x1, [%out+8]; add.u64 %x1, %x1, 1; st.b64 [%out+8], %x1;"
                           "st.release.gpu.b32 [%out], 0;",
                   .teams = 4, .threads = 1024);
    CHECK_EQ(out[1], 4096);
}

TEST(all_teams_that_fit_on_the_device_can_wait_for_each_other) {
    RUN_KERNEL(.body = "red.add.u32 [%out], 1; spin: ld.volatile.b32 %r1, [%out];"
                       "setp.lt.u32 %p1, %r1, 16 ; @%p1 bra spin;",
               .teams = 16);
    RUN_KERNEL(.body = "red.add.u32 [%out], 1; spin: ld.b32 %r1, [%out];"
                       "setp.lt.u32 %p1, %r1, 4; @%p1 bra spin;",
               .teams = 4);
}

TEST(schedules_differ_enough_to_lose_an_update_between_teams) {
    int lost = 0;
    FOR_EACH_SCHEDULE {
        lost += RUN_KERNEL(.body = "ld.b64 %x1, [%out]; add.u64 %x1, %x1, 1; st.b64 [%out], %x1;",
                           .teams = 8)[0] < 8;
    }
    CHECK(lost >= SCHEDULES * 3 / 4);
}

SCENARIO(print_order_of_arrival) {
    const uint64_t *out =
        RUN_KERNEL(.body = "atom.add.u32 %r1, [%out+1024], 1; st.b32 [%mine], %r1;", .teams = 2,
                   .threads = 32);
    for (int i = 0; i < 64; i++) printf("%lu ", out[i]);
}

TEST(a_seed_repeats_its_schedule) {
    struct outcome first = RUN_SCENARIO(print_order_of_arrival, "HEDDLE_VGPU_SEED=7");
    CHECK_EQ(first.status, 0);
    CHECK_TEXT(RUN_SCENARIO(print_order_of_arrival, "HEDDLE_VGPU_SEED= 7\r").output, first.output);
    CHECK(strcmp(RUN_SCENARIO(print_order_of_arrival, "HEDDLE_VGPU_SEED=8").output, first.output) !=
          0);
}
