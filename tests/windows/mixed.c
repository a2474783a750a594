// Code for GCC's, LLVM's and Microsoft's interfaces in one process, and in one team.
#include "mixed/part.h"
#include "vcomp/calls.h"

static void open_region(int threads, void (*body)(void *), void *argument) {
    fork_with(threads, body, argument);
}

static void add_up_to(int count, int *sum) {
    _vcomp_for_dynamic_init(DYNAMIC | HAS_CHUNK | UP, 1, count, 1, 2);
    for (int begin, end; _vcomp_for_dynamic_next(&begin, &end);)
        for (int i = begin; i <= end; i++) _vcomp_atomic_add_i4(sum, i);
    _vcomp_barrier();
}

static void count_once(int *count) {
    if (_vcomp_single_begin(0)) ++*count;
    _vcomp_single_end();
    _vcomp_barrier();
}

static const struct part microsoft_part = {open_region, _vcomp_get_thread_num, _vcomp_barrier,
                                           add_up_to, .count_once = count_once};

enum { PARTS = 3 };
static const struct part *const parts[PARTS] = {&gcc_part, &clang_part, &microsoft_part};

struct tally {
    int sum, singles;
    _Atomic int arrivals;
    DWORD threads[MAX_TEST_THREADS];
};

static void use_every_part(void *argument) {
    struct tally *tally = argument;
    int me = omp_get_thread_num();
    tally->threads[me] = GetCurrentThreadId();
    for (int i = 0; i < PARTS; i++) {
        CHECK_EQ(parts[i]->thread_number(), me);
        parts[i]->add_up_to(100, &tally->sum);
        parts[i]->count_once(&tally->singles);
        // Here the members meet in one barrier through different interfaces.
        tally->arrivals++;
        parts[(me + i) % PARTS]->barrier();
        CHECK(tally->arrivals >= (i + 1) * check_threads);
    }
}

TEAM_TEST(three_interfaces_share_one_pool_and_one_team) {
    CHECK(GetModuleHandleA("libgomp-1") && GetModuleHandleA("libiomp5md") &&
          GetModuleHandleA("vcomp140"));
    struct tally tallies[PARTS] = {{0}};
    for (int i = 0; i < PARTS; i++) {
        parts[i]->open_region(check_threads, use_every_part, &tallies[i]);
        CHECK_EQ(tallies[i].sum, PARTS * 5050);
        CHECK_EQ(tallies[i].singles, PARTS);
        for (int member = 0; member < check_threads; member++)
            CHECK(tallies[i].threads[member] &&
                  tallies[i].threads[member] == tallies[0].threads[member]);
    }
}
