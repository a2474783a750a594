#include "calls.h"

enum { MOST_TRIPS = 128 };

// A loop, and which thread ran each of its iterations.
struct trial {
    int64_t first, last, step, chunk;
    unsigned flags;
    bool is_wide;
    _Atomic int runs[MOST_TRIPS];
    int thread[MOST_TRIPS];
    int order[MOST_TRIPS], ordered_count;
};

static bool is_up(const struct trial *trial) { return trial->first <= trial->last; }

static int number_of(const struct trial *trial, int64_t value) {
    return (int)((is_up(trial) ? value - trial->first : trial->first - value) / trial->step);
}

static int trips_of(const struct trial *trial) { return number_of(trial, trial->last) + 1; }

static void run_chunk(struct trial *trial, int64_t begin, int64_t end) {
    int64_t step = is_up(trial) ? trial->step : -trial->step;
    for (int64_t value = begin; is_up(trial) ? value <= end : value >= end; value += step) {
        int number = number_of(trial, value);
        CHECK(number >= 0 && number < trips_of(trial));
        trial->runs[number]++;
        trial->thread[number] = omp_get_thread_num();
        if (!(trial->flags & ORDERED)) continue;
        if (number % 3 != 1) {
            _vcomp_ordered_begin();
            trial->order[trial->ordered_count++] = number;
            _vcomp_ordered_end();
        }
        _vcomp_ordered_loop_end();
    }
}

static void run_evenly(struct trial *trial) {
    int64_t begin, end;
    int narrow[2];
    if (trial->is_wide)
        _vcomp_for_static_simple_init_i8(trial->first, trial->last, trial->step, is_up(trial),
                                         &begin, &end);
    else
        _vcomp_for_static_simple_init((int)trial->first, (int)trial->last, (int)trial->step,
                                      is_up(trial), narrow, narrow + 1);
    run_chunk(trial, trial->is_wide ? begin : narrow[0], trial->is_wide ? end : narrow[1]);
    _vcomp_for_static_end();
}

static void run_in_turn(struct trial *trial) {
    enum { COUNT, BEGIN, END, STRIDE, LAST_BEGIN, RESULTS };
    int64_t got[RESULTS] = {0};
    int narrow[RESULTS] = {0};
    if (trial->is_wide)
        _vcomp_for_static_init_i8(trial->first, trial->last, trial->step, trial->chunk, got,
                                  got + 1, got + 2, got + 3, got + 4);
    else
        _vcomp_for_static_init((int)trial->first, (int)trial->last, (int)trial->step,
                               (int)trial->chunk, narrow, narrow + 1, narrow + 2, narrow + 3,
                               narrow + 4);
    for (int i = 0; i < RESULTS && !trial->is_wide; i++) got[i] = narrow[i];
    for (; got[COUNT] > 0; got[COUNT]--, got[BEGIN] += got[STRIDE], got[END] += got[STRIDE])
        run_chunk(trial, got[BEGIN], got[BEGIN] == got[LAST_BEGIN] ? trial->last : got[END]);
    _vcomp_for_static_end();
}

static bool next_chunk(const struct trial *trial, int64_t *begin, int64_t *end) {
    if (trial->is_wide) return _vcomp_for_dynamic_next_i8(begin, end);
    int narrow[2] = {0};
    bool more = _vcomp_for_dynamic_next(narrow, narrow + 1);
    *begin = narrow[0];
    *end = narrow[1];
    return more;
}

static void run_on_request(struct trial *trial) {
    unsigned flags = trial->flags | (is_up(trial) ? UP : 0);
    if (trial->is_wide)
        _vcomp_for_dynamic_init_i8(flags, trial->first, trial->last, trial->step, trial->chunk);
    else
        _vcomp_for_dynamic_init(flags, (int)trial->first, (int)trial->last, (int)trial->step,
                                (int)trial->chunk);
    int reached = -1;
    for (int64_t begin, end; next_chunk(trial, &begin, &end);) {
        CHECK(number_of(trial, begin) > reached);
        reached = number_of(trial, end);
        if (reached == trips_of(trial) - 1 && flags & HAS_CHUNK) CHECK_EQ(end, trial->last);
        run_chunk(trial, begin, end);
    }
}

// Runs loops of many shapes, and calls `judge` on each.
static void try_loops(void *body, unsigned flags, void (*judge)(const struct trial *)) {
    static const int64_t loops[][4] = {{0, 99, 1, 4},
                                       {0, 0, 1, 1},
                                       {0, 1, 1, 4},
                                       {-50, 50, 7, 2},
                                       {99, 0, 1, 3},
                                       {20, -20, 3, 2},
                                       {0, 10, 1, 2},
                                       {3, 60, 5, 100},
                                       {INT32_MAX - 90, INT32_MAX - 60, 2, 1},
                                       {INT32_MIN + 90, INT32_MIN + 60, 2, 1}};
    for (size_t i = 0; i < 2 * sizeof loops / sizeof *loops; i++) {
        const int64_t *loop = loops[i / 2], offset = i % 2 ? 5LL << 32 : 0;
        struct trial trial = {loop[0] + offset, loop[1] + offset, loop[2], loop[3], flags,
                              .is_wide = i % 2};
        _vcomp_fork(true, 1, body, &trial);
        for (int number = 0; number < trips_of(&trial); number++) CHECK_EQ(trial.runs[number], 1);
        if (judge) judge(&trial);
    }
}

static void longer_parts_come_first(const struct trial *trial) {
    int trips = trips_of(trial), number = 0;
    for (int thread = 0; thread < check_threads; thread++)
        for (int i = 0; i < trips / check_threads + (thread < trips % check_threads); i++)
            CHECK_EQ(trial->thread[number++], thread);
}

static void chunks_go_round(const struct trial *trial) {
    for (int number = 0; number < trips_of(trial); number++)
        CHECK_EQ(trial->thread[number], number / trial->chunk % check_threads);
}

static void chunks_stay_whole(const struct trial *trial) {
    for (int number = 0; number < trips_of(trial); number++)
        CHECK_EQ(trial->thread[number], trial->thread[number - number % trial->chunk]);
}

static void regions_are_in_order(const struct trial *trial) {
    int count = 0;
    for (int number = 0; number < trips_of(trial); number++)
        if (number % 3 != 1) CHECK_EQ(trial->order[count++], number);
    CHECK_EQ(trial->ordered_count, count);
}

TEAM_TEST(a_static_loop_is_split_evenly) {
    try_loops(run_evenly, 0, longer_parts_come_first);
    try_loops(run_on_request, STATIC, longer_parts_come_first);
}

TEAM_TEST(a_static_loop_deals_out_its_chunks) {
    try_loops(run_in_turn, 0, chunks_go_round);
    try_loops(run_on_request, STATIC | HAS_CHUNK, chunks_go_round);
}

static void add_singly(_Atomic int *sum) {
    int count, value, stride;
    _vcomp_for_static_init(1, 10, 1, 1, &count, NULL, &value, &stride, NULL);
    for (; count > 0; count--, value += stride) *sum += value;
    _vcomp_for_static_end();
}

TEAM_TEST(a_static_loop_with_chunks_of_one_asks_for_one_bound) {
    _Atomic int sum = 0;
    _vcomp_fork(true, 1, add_singly, &sum);
    CHECK_EQ(sum, 55);
}

static void request_singly(_Atomic int *count) {
    for (int round = 0; round < 20; round++) {
        _vcomp_for_dynamic_init((round % 4 ? DYNAMIC : STATIC) | HAS_CHUNK | UP, 1, 5000, 1, 1);
        for (int begin, end; _vcomp_for_dynamic_next(&begin, &end); ++*count) CHECK_EQ(begin, end);
    }
}

TEAM_TEST(chunks_of_one_iteration_are_never_joined) {
    _Atomic int count = 0;
    _vcomp_fork(true, 1, request_singly, &count);
    CHECK_EQ(count, 20 * 5000);
}

TEAM_TEST(dynamic_and_guided_loops_give_chunks_in_rising_order) {
    try_loops(run_on_request, DYNAMIC | HAS_CHUNK, chunks_stay_whole);
    try_loops(run_on_request, GUIDED | HAS_CHUNK, NULL);
}

TEAM_TEST(a_runtime_schedule_is_static_by_default) {
    try_loops(run_on_request, RUNTIME, longer_parts_come_first);
}

static void threes_go_round(const struct trial *trial) {
    for (int number = 0; number < trips_of(trial); number++)
        CHECK_EQ(trial->thread[number], number / 3 % 4);
}

PROCESS_TEST(a_runtime_schedule_follows_the_environment, "OMP_SCHEDULE=static,3",
             "OMP_NUM_THREADS=4") {
    try_loops(run_on_request, RUNTIME, threes_go_round);
}

TEAM_TEST(ordered_regions_run_in_order_though_some_iterations_have_none) {
    try_loops(run_on_request, ORDERED | STATIC, regions_are_in_order);
    for (unsigned kind = STATIC; kind <= GUIDED; kind++)
        try_loops(run_on_request, ORDERED | HAS_CHUNK | kind, regions_are_in_order);
}

static void run_many_without_waiting(_Atomic int *sum) {
    for (int round = 0; round < 50; round++) {
        _vcomp_for_dynamic_init(DYNAMIC | HAS_CHUNK | UP, 1, 10, 1, 1);
        for (int begin, end; _vcomp_for_dynamic_next(&begin, &end);)
            for (int i = begin; i <= end; i++) *sum += i;
        _vcomp_sections_init(4);
        for (int section; (section = _vcomp_sections_next()) != -1;) *sum += 1000 * section;
    }
}

TEAM_TEST(loops_and_sections_follow_each_other_without_a_barrier) {
    _Atomic int sum = 0;
    _vcomp_fork(true, 1, run_many_without_waiting, &sum);
    CHECK_EQ(sum, 50 * 6055);
}

TEST(loops_and_sections_run_outside_any_region) {
    _Atomic int sum = 0;
    run_many_without_waiting(&sum);
    CHECK_EQ(sum, 50 * 6055);
}
