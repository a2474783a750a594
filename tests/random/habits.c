// Runs the nodes that rely on what OpenMP leaves open, as far as the compiler's own runtime has
// always done it. Each has a team of its own with few tasks, since both peers stop deferring tasks
// once a team has many.
#include "program.h"
#include "support.h"

// libomp runs the tasks of a team of one on the spot.
static bool tasks_are_deferred(void) { return BUILT_BY_GCC || omp_get_num_threads() > 1; }

// The child's tasks go to another team.
static uint64_t run_apart(const struct node *node, uint64_t input) {
    uint64_t result = 0;
#pragma omp parallel num_threads(1)
    result = run(node->child, input);
    return result;
}

struct producer {
    const struct node *node;
    uint64_t input, result;
    omp_lock_t lock;
    pthread_mutex_t mutex;
    signal_count count;
};

typedef void production(struct producer *producer);

static void descend(struct producer *producer, int depth, production *produce) {
    if (depth == 0) {
        produce(producer);
        return;
    }
#pragma omp task
    descend(producer, depth - 1, produce);
    if (choice(producer->node, -depth, 2)) {
#pragma omp taskwait
    }
}

// One member produces, from inside as many as `deepest` tasks.
static uint64_t run_producer(const struct node *node, uint64_t input, int deepest,
                             production *produce) {
    struct producer producer = {node, input, .mutex = PTHREAD_MUTEX_INITIALIZER};
    omp_init_lock(&producer.lock);
#pragma omp parallel num_threads(node->threads)
#pragma omp masked filter(choice(node, 0, omp_get_num_threads()))
    descend(&producer, choice(node, 1, deepest + 1), produce);
    omp_destroy_lock(&producer.lock);
    return producer.result;
}

static void under_lock(struct producer *producer, void (*body)(struct producer *, uint64_t),
                       uint64_t value) {
    switch (choice(producer->node, 2, 3)) {
    case 0:
        omp_set_lock(&producer->lock);
        body(producer, value);
        omp_unset_lock(&producer->lock);
        break;
    case 1:
        pthread_mutex_lock(&producer->mutex);
        body(producer, value);
        pthread_mutex_unlock(&producer->mutex);
        break;
    default:
#pragma omp critical(producer)
        body(producer, value);
    }
}

static void add(struct producer *producer, uint64_t value) { producer->result += value; }

static void spawn_adders(struct producer *producer, uint64_t input) {
    for (int i = 0; i < producer->node->count; i++) {
#pragma omp task
        under_lock(producer, add, run_apart(producer->node, input + i));
    }
}

static void produce_under_lock(struct producer *producer) {
    if (tasks_are_deferred())
        under_lock(producer, spawn_adders, producer->input);
    else
        spawn_adders(producer, producer->input);
}

uint64_t run_tasks_made_under_lock(const struct node *node, uint64_t input) {
    return run_producer(node, input, 12, produce_under_lock);
}

static void produce_consumers(struct producer *producer) {
    if (!tasks_are_deferred()) count_up(&producer->count);
    for (int i = 0; i < producer->node->count; i++) {
#pragma omp task
        {
            await_count(&producer->count, 1);
            under_lock(producer, add, run_apart(producer->node, producer->input + i));
        }
    }
    count_up(&producer->count);
}

uint64_t run_tasks_that_await_their_creator(const struct node *node, uint64_t input) {
    return run_producer(node, input, 12, produce_consumers);
}

// The creator may take the newest task and wait in it, but its teammates take the oldest.
static void produce_in_order(struct producer *producer) {
    for (int i = 0; i < producer->node->count; i++) {
#pragma omp task
        {
            uint64_t value = run_apart(producer->node, producer->input + i);
            await_count(&producer->count, i);
            producer->result = mix(producer->result, value);
            count_up(&producer->count);
        }
    }
    if (omp_get_num_threads() > 1 && choice(producer->node, 2, 2)) {
#pragma omp taskwait
    }
}

uint64_t run_tasks_that_await_earlier_ones(const struct node *node, uint64_t input) {
    return run_producer(node, input, 0, produce_in_order);
}

// One member waits until another has left constructs that have nowait. With more than four threads
// libomp waits in a reduction.
uint64_t run_ahead_of_a_member(const struct node *node, uint64_t input) {
    uint64_t sum = 0, single = 0;
    int reduced = 0;
    signal_count passed = {0};
#pragma omp parallel num_threads(node->threads)
    {
        int size = omp_get_num_threads();
        if (size > 1 && omp_get_thread_num() == choice(node, 0, size)) await_count(&passed, 1);
#pragma omp for schedule(dynamic) nowait
        for (int i = 1; i < node->count; i++)
            __atomic_add_fetch(&sum, run(node->child, input + i), __ATOMIC_RELAXED);
#pragma omp single nowait
        single = run(node->child, input);
        if (!BUILT_BY_GCC && size > 4) count_up(&passed);
#pragma omp for schedule(static) reduction(+ : reduced) nowait
        for (int i = 0; i < 100; i++) reduced++;
        count_up(&passed);
    }
    CHECK_EQ(reduced, 100);
    return sum + single;
}
