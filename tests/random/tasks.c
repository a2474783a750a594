// Runs the nodes that one task meets.
#include "program.h"
#include "support.h"

static uint64_t run_leaf(const struct node *node, uint64_t input) {
    uint64_t result = mix(input, node->salt);
    if (result >> 58 == 0) sched_yield();
    for (uint64_t spin = result >> 40 & 127; spin > 0; spin--) __asm__ volatile("");
    return result;
}

// Half of the nodes have no clause that keeps a task from being deferred.
static bool one_in(int chances, const struct node *node, int question) {
    return choice(node, -1, 2) && choice(node, question, chances) == 0;
}

static void spawn_children(const struct node *node, uint64_t input, uint64_t *results) {
    for (int i = 0; i < node->count; i++) {
        // An untied task may trip an assertion of libomp's.
        if (choice(node, 4 * i, 3) == 0 && (BUILT_BY_GCC || !choices.suits_peer)) {
#pragma omp task untied if (!one_in(4, node, 4 * i + 1))
            {
#pragma omp taskyield
                results[i] = run(node->child, input + i);
            }
        } else {
#pragma omp task if (!one_in(4, node, 4 * i + 1)) priority(choice(node, 4 * i + 2, 2) * i)
            results[i] = run(node->child, input + i);
        }
    }
}

static uint64_t run_tasks(const struct node *node, uint64_t input) {
    uint64_t results[MAX_COUNT] = {0}, sum = 0;
    if (choice(node, -2, 2)) {
        spawn_children(node, input, results);
#pragma omp taskwait
    } else { // The children outlive their parent.
#pragma omp taskgroup
#pragma omp task shared(results) if (choice(node, -3, 2)) final(one_in(4, node, -4))
        spawn_children(node, input, results);
    }
    for (int i = 0; i < node->count; i++) sum += results[i];
    return sum;
}

static uint64_t run_task_reduction(const struct node *node, uint64_t input) {
    uint64_t sum = 0;
#pragma omp taskgroup task_reduction(+ : sum)
    for (int i = 0; i < node->count; i++) {
#pragma omp task in_reduction(+ : sum) if (!one_in(4, node, i))
        {
            uint64_t value = run(node->child, input + i);
            sum += value;
        }
    }
    return sum;
}

static uint64_t run_taskloop(const struct node *node, uint64_t input) {
    uint64_t results[MAX_COUNT] = {0}, sum = 0;
    int size = 1 + choice(node, 0, 6), count = node->count;
    if (choice(node, 1, 2)) {
#pragma omp taskloop grainsize(size) shared(results) if (!one_in(4, node, 2))
        for (unsigned i = 0; i < (unsigned)count; i++) results[i] += run(node->child, input + i);
    } else {
#pragma omp taskloop num_tasks(size *size) shared(results) nogroup
        for (int i = count - 1; i >= 0; i--) results[i] += run(node->child, input + i);
#pragma omp taskwait
    }
    for (int i = 0; i < count; i++) sum += results[i];
    return sum;
}

static uint64_t run_task_graph(const struct node *node, uint64_t input) {
    uint64_t cells[GRAPH_CELLS] = {0}, result = 0;
    for (int i = 0; i < node->count; i++) {
        struct graph_task task = graph_task(node, i);
        uint64_t *source = &cells[task.source], *target = &cells[task.target];
        if (task.action == COMMUTING_UPDATE) {
#pragma omp task depend(in : source[0]) depend(mutexinoutset : target[0])
            *target += run(node->child, input + *source);
        } else if (task.action == AWAITED_UPDATE) {
#pragma omp taskwait depend(in : source[0]) depend(inout : target[0])
            *target = mix(*target, run(node->child, input + *source));
        } else {
#pragma omp task depend(in : source[0]) depend(inout : target[0]) if (task.action == UPDATE)
            *target = mix(*target, run(node->child, input + *source));
        }
    }
#pragma omp taskwait
    for (int i = 0; i < GRAPH_CELLS; i++) result = mix(result, cells[i]);
    return result;
}

struct request {
    omp_event_handle_t event;
    uint64_t value;
};

static void *fulfil(void *request) {
    omp_fulfill_event(((struct request *)request)->event);
    return NULL;
}

// Each event is fulfilled by a sibling task or by a foreign thread, once its value is stored.
static uint64_t run_detached_tasks(const struct node *node, uint64_t input) {
    uint64_t result = 0;
    struct request requests[MAX_COUNT];
    pthread_t helpers[MAX_COUNT];
    int helper_count = 0;
    for (int i = 0; i < node->count; i++) {
        struct request *request = &requests[i];
        bool foreign = choice(node, i, 8) == 0;
        // The child may have a taskwait, which must not find an event that nobody has yet.
        if (foreign) request->value = run(node->child, input + i);
        omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : request[0])
        run_leaf(node, i);
        request->event = event;
        if (foreign) {
            helpers[helper_count++] = start_thread(fulfil, request);
        } else {
#pragma omp task
            {
                request->value = run(node->child, input + i);
                fulfil(request);
            }
        }
#pragma omp task depend(in : request[0]) depend(inout : result) shared(result)
        result = mix(result, request->value);
    }
#pragma omp taskwait
    while (helper_count > 0) join_thread(helpers[--helper_count]);
    return result;
}

// The chain goes on past the task that cancels it, and its later links must have no effect.
static uint64_t run_cancelled_group(const struct node *node, uint64_t input) {
    uint64_t result = 0;
#pragma omp taskgroup
    for (int i = 0; i < node->count + 3; i++) {
#pragma omp task depend(inout : result) shared(result)
        {
#pragma omp cancel taskgroup if (i == node->count)
            result = mix(result, run(node->child, input + i));
        }
    }
    return result;
}

uint64_t run(const struct node *node, uint64_t input) {
    switch (node->kind) {
    case REGION: return run_region(node, input);
    case CANCELLED_REGION: return run_cancelled_region(node, input);
    case TASKS: return run_tasks(node, input);
    case TASK_REDUCTION: return run_task_reduction(node, input);
    case TASKLOOP: return run_taskloop(node, input);
    case TASK_GRAPH: return run_task_graph(node, input);
    case DETACHED_TASKS: return run_detached_tasks(node, input);
    case CANCELLED_GROUP: return run_cancelled_group(node, input);
    case TASKS_MADE_UNDER_LOCK: return run_tasks_made_under_lock(node, input);
    case TASKS_THAT_AWAIT_THEIR_CREATOR: return run_tasks_that_await_their_creator(node, input);
    case TASKS_THAT_AWAIT_EARLIER_ONES: return run_tasks_that_await_earlier_ones(node, input);
    case AHEAD_OF_A_MEMBER: return run_ahead_of_a_member(node, input);
    default: return run_leaf(node, input);
    }
}
