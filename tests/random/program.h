// A random OpenMP program, as a tree of constructs.
//
// Each node is a function from one number to another. It hands numbers between threads in plain
// variables, so a lost, repeated or misordered step changes the result. The result depends neither
// on the schedule nor on the sizes of the teams, and expected_result computes it without OpenMP.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// X(name, most repetitions of its child). One task runs these.
#define TASK_KINDS(X)                                                                              \
    X(REGION, 1)                                                                                   \
    X(CANCELLED_REGION, 12)                                                                        \
    X(TASKS, 12)                                                                                   \
    X(TASK_REDUCTION, 12)                                                                          \
    X(TASKLOOP, MAX_COUNT)                                                                         \
    X(TASK_GRAPH, MAX_COUNT)                                                                       \
    X(DETACHED_TASKS, 6)                                                                           \
    X(CANCELLED_GROUP, 12)

// One task runs these too. They rely on habits of libgomp and libomp that OpenMP does not promise.
#define HABIT_KINDS(X)                                                                             \
    X(TASKS_MADE_UNDER_LOCK, 40)                                                                   \
    X(TASKS_THAT_AWAIT_THEIR_CREATOR, 40)                                                          \
    X(TASKS_THAT_AWAIT_EARLIER_ONES, 40)                                                           \
    X(AHEAD_OF_A_MEMBER, 24)

// The steps of a REGION, which every member of its team meets.
#define STEP_KINDS(X)                                                                              \
    X(LOOP, MAX_COUNT)                                                                             \
    X(REDUCTION, MAX_COUNT)                                                                        \
    X(ORDERED, 24)                                                                                 \
    X(RISING_LOOP, MAX_COUNT)                                                                      \
    X(DOACROSS, 24)                                                                                \
    X(CANCELLED_LOOP, 24)                                                                          \
    X(SECTIONS, 3)                                                                                 \
    X(SINGLE, 1)                                                                                   \
    X(BROADCAST, 1)                                                                                \
    X(EXCLUSION, 24)                                                                               \
    X(LOOSE_TASKS, MAX_COUNT)                                                                      \
    X(BARRIER, 1)

#ifdef __clang__
enum { BUILT_BY_GCC = false };
#else
enum { BUILT_BY_GCC = true };
#endif

enum { MAX_COUNT = 80, MAX_STEPS = 10, MAX_NODES = 400, GRAPH_CELLS = 5 };

#define KIND_NAME(name, most) name,
enum kind { LEAF, TASK_KINDS(KIND_NAME) HABIT_KINDS(KIND_NAME) STEP_KINDS(KIND_NAME) KIND_COUNT };

struct node {
    enum kind kind;
    int count;                // How often the child runs.
    int threads;              // Of a region.
    uint64_t salt;            // The source of the node's clauses, through `choice`.
    const struct node *child; // A region's is its first step.
    const struct node *next;  // The next step of the same region.
};

struct program {
    struct node nodes[MAX_NODES]; // The first is the root.
    int size;
};

static inline uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t bits = (a ^ a >> 29) * 0xbf58476d1ce4e5b9 + b + 1;
    return (bits ^ bits >> 32) * 0x94d049bb133111eb;
}

// A node's fixed answer, below `options`, to the question with this number.
static inline int choice(const struct node *node, int question, int options) {
    return (int)((mix(node->salt, question) >> 33) % options);
}

// One task of a TASK_GRAPH.
struct graph_task {
    enum { UPDATE, UNDEFERRED_UPDATE, COMMUTING_UPDATE, AWAITED_UPDATE, GRAPH_ACTIONS } action;
    int source, target; // Cells. They differ.
};

static inline struct graph_task graph_task(const struct node *node, int index) {
    int action = choice(node, 3 * index, 4 * GRAPH_ACTIONS);
    int source = choice(node, 3 * index + 1, GRAPH_CELLS);
    int distance = 1 + choice(node, 3 * index + 2, GRAPH_CELLS - 1);
    if (action >= GRAPH_ACTIONS) action = action % 2 ? UPDATE : COMMUTING_UPDATE;
    return (struct graph_task){action, source, (source + distance) % GRAPH_CELLS};
}

// Set before the first program is made.
extern struct choices {
    bool cancels;
    bool suits_peer; // Leaves out what the compiler's own runtime gets wrong.
    int threads;     // About as many are in the outermost team; 0 for small teams.
} choices;

void generate(struct program *program, uint64_t seed);
void print_program(FILE *stream, const struct node *node, int depth);
uint64_t expected_result(const struct node *node, uint64_t input);

// Runs a node of the task kinds, or a leaf. Its tasks are complete when it returns.
uint64_t run(const struct node *node, uint64_t input);
uint64_t run_region(const struct node *node, uint64_t input);
uint64_t run_cancelled_region(const struct node *node, uint64_t input);
uint64_t run_tasks_made_under_lock(const struct node *node, uint64_t input);
uint64_t run_tasks_that_await_their_creator(const struct node *node, uint64_t input);
uint64_t run_tasks_that_await_earlier_ones(const struct node *node, uint64_t input);
uint64_t run_ahead_of_a_member(const struct node *node, uint64_t input);
