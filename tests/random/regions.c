// Runs parallel regions and their steps.
#include <stdlib.h>

#include "program.h"
#include "support.h"

// What a team shares for one step. The step's result is `total` plus all the parts.
struct step {
    const struct node *node;
    uint64_t input, total, *parts;
    signal_count finished;
    omp_lock_t lock;
};

static struct step begin_step(const struct node *node, uint64_t input) {
    return (struct step){node, input, .parts = calloc(node->count, sizeof(uint64_t))};
}

static uint64_t run_child(const struct step *step, int index) {
    return run(step->node->child, step->input + index);
}

static uint64_t result_of(const struct step *step) {
    uint64_t result = step->total;
    for (int i = 0; i < step->node->count; i++) result += step->parts[i];
    return result;
}

static uint64_t end_step(struct step *step) {
    uint64_t result = result_of(step);
    free(step->parts);
    return result;
}

// Sets what schedule(runtime) means for the calling member, and returns the chunk size.
static int choose_schedule(const struct node *node) {
    int chunk = choice(node, 0, 4);
    omp_set_schedule(omp_sched_static + choice(node, 1, 4), chunk);
    return chunk + 1;
}

// Whoever runs the last iteration must run none after it, or lastprivate would be wrong. libomp
// does not hold to that.
#define RUN_LOOP(type, ...)                                                                        \
    PRAGMA(omp for schedule(__VA_ARGS__) nowait)                                                   \
    for (type i = 0; i < (type)count; i++) {                                                       \
        CHECK(!ran_last || choices.suits_peer);                                                    \
        ran_last = (int)i == count - 1;                                                            \
        step->parts[i] += run_child(step, (int)i);                                                 \
    }

static void run_loop(struct step *step) {
    int count = step->node->count, chunk = choose_schedule(step->node);
    bool ran_last = false;
    switch (choice(step->node, 2, 5)) {
    case 0: RUN_LOOP(int, dynamic) break;
    case 1: RUN_LOOP(unsigned long long, dynamic, chunk) break;
    case 2: RUN_LOOP(long, monotonic : dynamic, chunk) break;
    case 3: RUN_LOOP(unsigned, guided, chunk) break;
    default: RUN_LOOP(int, runtime) break;
    }
}

static void run_reduction(struct step *step) {
    uint64_t *total = &step->total;
    choose_schedule(step->node);
    if (choice(step->node, 2, 2)) {
#pragma omp for schedule(runtime) reduction(+ : total[0 : 1]) nowait
        for (int i = 0; i < step->node->count; i++) total[0] += run_child(step, i);
    } else {
#pragma omp for schedule(runtime) reduction(+ : total[0 : 1])
        for (int i = 0; i < step->node->count; i++) total[0] += run_child(step, i);
        CHECK_EQ(step->total, expected_result(step->node, step->input));
    }
}

static void run_ordered(struct step *step) {
    choose_schedule(step->node);
#pragma omp for ordered schedule(runtime) nowait
    for (int i = 0; i < step->node->count; i++) {
        uint64_t value = run_child(step, i);
#pragma omp ordered
        step->total = mix(step->total, value);
    }
}

// libgomp hands out every loop's chunks in rising order, and libomp those of a monotonic one.
// Either way an iteration may wait for the one before it.
#define RUN_RISING_LOOP(rises, ...)                                                                \
    PRAGMA(omp for schedule(__VA_ARGS__) nowait)                                                   \
    for (int i = 0; i < step->node->count; i++) {                                                  \
        CHECK(i > previous || !(rises));                                                           \
        uint64_t value = run_child(step, previous = i);                                            \
        await_count(&step->finished, i);                                                           \
        step->total = mix(step->total, value);                                                     \
        count_up(&step->finished);                                                                 \
    }

static void run_rising_loop(struct step *step) {
    int chunk = choose_schedule(step->node), previous = -1;
    switch (choice(step->node, 2, 4)) {
    case 0: RUN_RISING_LOOP(BUILT_BY_GCC, dynamic, chunk) break;
    case 1: RUN_RISING_LOOP(true, monotonic : dynamic, chunk) break;
    case 2: RUN_RISING_LOOP(true, guided, chunk) break;
    default: RUN_RISING_LOOP(BUILT_BY_GCC, runtime) break;
    }
}

static void run_doacross(struct step *step) {
    choose_schedule(step->node);
#pragma omp for ordered(1) schedule(runtime) nowait
    for (int i = 0; i < step->node->count; i++) {
        uint64_t value = run_child(step, i);
#pragma omp ordered depend(sink : i - 1)
        step->total = mix(step->total, value);
#pragma omp ordered depend(source)
    }
}

// Any iteration of the first loop may be skipped. None of the second may.
static void run_cancelled_loop(struct step *step) {
    int chunk = choose_schedule(step->node), canceller = choice(step->node, 2, 100);
#pragma omp for schedule(dynamic, chunk)
    for (int i = 0; i < 100; i++) {
#pragma omp cancel for if (i == canceller)
    }
#pragma omp for schedule(runtime)
    for (int i = 0; i < step->node->count; i++) {
#pragma omp cancel for if (i < 0)
        step->parts[i] += run_child(step, i);
    }
}

static void run_section(struct step *step, int index) {
    if (index < step->node->count) step->parts[index] += run_child(step, index);
}

static void run_sections(struct step *step) {
#pragma omp sections nowait
    {
        run_section(step, 0);
#pragma omp section
        run_section(step, 1);
#pragma omp section
        run_section(step, 2);
    }
}

static void run_single(struct step *step) {
#pragma omp single nowait
    step->total += run_child(step, 0);
}

static void run_broadcast(struct step *step) {
    uint64_t value = 0;
#pragma omp single copyprivate(value)
    step->total += value = run_child(step, 0);
    CHECK_EQ(value, step->total);
}

static void run_exclusion(struct step *step) {
#pragma omp for schedule(static, 1) nowait
    for (int i = 0; i < step->node->count; i++) {
        uint64_t value = run_child(step, i);
#pragma omp critical
        step->total += value / 2;
        omp_set_lock(&step->lock);
        step->parts[0] += value - value / 2;
        omp_unset_lock(&step->lock);
    }
}

// Only a barrier, or the end of the region, waits for these tasks.
static void run_loose_tasks(struct step *step) {
    int size = omp_get_num_threads(), producers = 1 + choice(step->node, 0, 3);
    for (int i = 0; i < step->node->count; i++) {
        if (choice(step->node, 1 + i % producers, size) != omp_get_thread_num()) continue;
#pragma omp task
        step->parts[i] += run_child(step, i);
    }
}

static void run_barrier(struct step *step, const struct step *first) {
#pragma omp masked filter(choice(step->node, 0, omp_get_num_threads()))
    step->total += run_child(step, 0);
#pragma omp barrier
    const struct step *earlier = first + omp_get_thread_num() % (step - first + 1);
    CHECK_EQ(result_of(earlier), expected_result(earlier->node, earlier->input));
}

static void run_step(struct step *step, const struct step *first) {
    switch (step->node->kind) {
    case LOOP: run_loop(step); break;
    case REDUCTION: run_reduction(step); break;
    case ORDERED: run_ordered(step); break;
    case RISING_LOOP: run_rising_loop(step); break;
    case DOACROSS: run_doacross(step); break;
    case CANCELLED_LOOP: run_cancelled_loop(step); break;
    case SECTIONS: run_sections(step); break;
    case SINGLE: run_single(step); break;
    case BROADCAST: run_broadcast(step); break;
    case EXCLUSION: run_exclusion(step); break;
    case LOOSE_TASKS: run_loose_tasks(step); break;
    default: run_barrier(step, first); break;
    }
}

uint64_t run_region(const struct node *node, uint64_t input) {
    struct step steps[MAX_STEPS];
    int count = 0, level = omp_get_level();
    for (const struct node *child = node->child; child; child = child->next) {
        steps[count] = begin_step(child, input);
        omp_init_lock(&steps[count++].lock);
    }
#pragma omp parallel num_threads(node->threads) if (choice(node, 0, 16))
    {
        int me = omp_get_thread_num();
        for (int i = 0; i < count; i++) run_step(&steps[i], steps);
        CHECK(omp_get_thread_num() == me && omp_get_level() == level + 1);
    }
    uint64_t result = 0;
    for (int i = 0; i < count; i++) {
        result = mix(result, end_step(&steps[i]));
        omp_destroy_lock(&steps[i].lock);
    }
    return result;
}

// The first loop counts. One member then cancels, while the others go on into work that does not.
uint64_t run_cancelled_region(const struct node *node, uint64_t input) {
    struct step step = begin_step(node, input);
    signal_count wasted = {0};
#pragma omp parallel num_threads(node->threads)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < node->count; i++) step.parts[i] += run_child(&step, i);
        int canceller = choice(node, 0, omp_get_num_threads()), last_round = choice(node, 1, 4);
        for (int round = 0; round <= last_round; round++) {
#pragma omp cancel parallel if (round == last_round && omp_get_thread_num() == canceller)
#pragma omp task
            count_up(&wasted);
#pragma omp single nowait
            count_up(&wasted);
#pragma omp for schedule(dynamic) nowait
            for (int i = 0; i < 20; i++) count_up(&wasted);
            if (choice(node, 2 + round, 2)) {
#pragma omp barrier
            }
        }
#pragma omp barrier
        CHECK(!"a member passed a barrier of a cancelled region");
    }
    return end_step(&step);
}
