// Weak memory: each classic pattern goes wrong without its fences, and never with them.
#include <stdio.h>

#include "kernels.h"

enum { RUNS = 60 };

// Where the second of the two threads is.
enum distance { SAME_WARP = 1, SAME_TEAM = 32, OTHER_TEAM = 64 };

// Runs `first` on thread 0 and `second` on the thread at that distance, under many schedules. The
// words at %out+64 and %out+72 are theirs to share, and each leaves a result in %r1. Returns how
// often the results were `a` and `b`.
static unsigned count_outcome(enum distance distance, const char *first, const char *second,
                              uint64_t a, uint64_t b) {
    char body[1024];
    snprintf(body, sizeof body,
             "mov.b32 %%r1, 0; setp.eq.u32 %%p1, %%r0, %d; @%%p1 bra second;"
             "setp.ne.u32 %%p1, %%r0, 0; @%%p1 exit;"
             "%s st.b32 [%%out], %%r1; exit; second: %s st.b32 [%%out+8], %%r1;",
             distance, first, second);
    unsigned count = 0;
    for (unsigned run = 0; run < RUNS; run++) {
        const uint64_t *out = RUN_KERNEL(.body = body, .teams = 2, .threads = OTHER_TEAM);
        count += out[0] == a && out[1] == b;
    }
    return count;
}

#define SEND(fence, order) "st.b32 [%out+64], 7;" fence "st." order ".b32 [%out+72], 1;"
#define AWAIT(order)                                                                               \
    "spin: ld." order ".b32 %r2, [%out+72]; setp.eq.u32 %p2, %r2, 0; @%p2 bra spin;"
#define RECEIVE(order, fence) AWAIT(order) fence "ld.b32 %r1, [%out+64];"
#define RELAXED "relaxed.gpu"

static bool loses_message(enum distance distance, const char *send, const char *receive) {
    return count_outcome(distance, send, receive, 0, 7) < RUNS;
}

TEST(a_message_needs_a_release_and_an_acquire) {
    static const enum distance distances[] = {SAME_WARP, SAME_TEAM, OTHER_TEAM};
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        enum distance at = distances[i];
        CHECK(loses_message(at, SEND("", RELAXED), RECEIVE(RELAXED, "membar.gl;")));
        CHECK(loses_message(at, SEND("membar.gl;", RELAXED), RECEIVE(RELAXED, "")));
        CHECK(loses_message(at, SEND("", "volatile"), RECEIVE("volatile", "")));
        CHECK(!loses_message(at, SEND("membar.gl;", RELAXED),
                             RECEIVE(RELAXED, "fence.acq_rel.gpu;")));
        CHECK(!loses_message(at, SEND("", "release.gpu"), RECEIVE("acquire.gpu", "")));
    }
}

TEST(a_fence_reaches_only_as_far_as_its_scope) {
    CHECK(!loses_message(SAME_TEAM, SEND("membar.cta;", RELAXED), RECEIVE(RELAXED, "membar.cta;")));
    CHECK(loses_message(OTHER_TEAM, SEND("membar.cta;", RELAXED), RECEIVE(RELAXED, "membar.gl;")));
    CHECK(loses_message(OTHER_TEAM, SEND("membar.gl;", RELAXED), RECEIVE(RELAXED, "membar.cta;")));
    CHECK(loses_message(SAME_TEAM, SEND("bar.warp.sync 1;", RELAXED),
                        RECEIVE(RELAXED, "membar.cta;")));
}

TEST(an_atomic_releases_only_if_it_says_so) {
    CHECK(loses_message(OTHER_TEAM, "st.b32 [%out+64], 7; atom.add.u32 _, [%out+72], 1; membar.gl;",
                        RECEIVE("acquire.gpu", "")));
    CHECK(!loses_message(OTHER_TEAM, "st.b32 [%out+64], 7; red.release.gpu.add.u32 [%out+72], 1;",
                         RECEIVE("acquire.gpu", "")));
}

#define STORE_THEN_LOAD(own, fence, other)                                                         \
    "st.relaxed.gpu.b32 [%out+" own "], 1;" fence "ld.relaxed.gpu.b32 %r1, [%out+" other "];"

TEST(a_load_may_pass_an_earlier_store) {
    CHECK(count_outcome(SAME_TEAM, STORE_THEN_LOAD("64", "", "72"), STORE_THEN_LOAD("72", "", "64"),
                        0, 0));
    CHECK(!count_outcome(SAME_TEAM, STORE_THEN_LOAD("64", "fence.sc.cta;", "72"),
                         STORE_THEN_LOAD("72", "fence.sc.cta;", "64"), 0, 0));
}

#define OVERWRITE(fence)                                                                           \
    AWAIT(RELAXED) fence "st.b32 [%out+64], 9; nanosleep.u32 1; ld.b32 %r1, [%out+64];"

TEST(a_store_may_land_after_a_later_one_of_another_thread) {
    CHECK(count_outcome(SAME_TEAM, SEND("", RELAXED), OVERWRITE("membar.cta;"), 0, 7));
    CHECK_EQ(count_outcome(SAME_TEAM, SEND("membar.cta;", RELAXED), OVERWRITE("membar.cta;"), 0, 9),
             RUNS);
}

TEST(a_thread_never_sees_a_value_go_back_or_tear) {
    const char *count_up =
        "mov.b64 %x1, 0; up: add.u64 %x1, %x1, 0x100000001;"
        "st.relaxed.gpu.b64 [%out+64], %x1; setp.lt.u64 %p2, %x1, 0x6400000064; @%p2 bra up;";
    const char *watch =
        "mov.b32 %r4, 0; again: ld.relaxed.gpu.b64 %x1, [%out+64]; mov.b64 {%r2, %r3}, %x1;"
        "setp.ne.u32 %p2, %r2, %r3; setp.lt.or.u32 %p2, %r2, %r4, %p2; @%p2 mov.b32 %r1, 1;"
        "mov.b32 %r4, %r2; setp.lt.u32 %p2, %r2, 100; @%p2 bra again;";
    CHECK_EQ(count_outcome(OTHER_TEAM, count_up, watch, 0, 0), RUNS);
}

// Each team stores, and one thread of each then speaks for it, as in a reduction across teams.
TEST(a_fence_passes_on_what_a_barrier_has_gathered) {
    for (unsigned run = 0; run < RUNS; run++) {
        const uint64_t *out = RUN_KERNEL(
                .body =
                    "st.b32 [%mine+8], 1; bar.sync 0; setp.ne.u32 %p1, %t, 0; @%p1 bra wait;"
                    "membar.gl; red.add.u32 [%out], 1;"
                    "spin: ld.relaxed.gpu.b32 %r1, [%out]; setp.lt.u32 %p2, %r1, 2; @%p2 bra spin;"
                    "membar.gl; wait: bar.sync 0; xor.b32 %r1, %r0, 64; mad.wide.u32 %x1, %r1, 8, "
                    "%out;"
                    "ld.b32 %r1, [%x1+8]; red.add.u32 [%out+4], %r1;",
                .teams = 2, .threads = 64);
        CHECK_EQ(out[0] >> 32, 128);
    }
}
