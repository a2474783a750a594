// Makes the program of a seed, and works out its result without OpenMP.
#include "program.h"

// Limits on one program: the leaves that it runs, its depth, and the threads that it needs.
enum { MAX_LEAVES = 600, MAX_DEPTH = 7, MAX_THREADS = 16 };

#define KIND_ROW(name, most) [name] = {#name, most},
static const struct {
    const char *name;
    int most;
} kinds[KIND_COUNT] = {[LEAF] = {"LEAF", 1},
                       TASK_KINDS(KIND_ROW) HABIT_KINDS(KIND_ROW) STEP_KINDS(KIND_ROW)};

struct choices choices;

struct generator {
    struct program *program;
    uint64_t state;
};

// What is left for a subtree.
struct budget {
    int leaves, depth, threads;
    int scale; // Of the repetitions of a step.
    bool in_task;
};

static int draw(struct generator *generator, int options) {
    generator->state = mix(generator->state, 0);
    return (int)((generator->state >> 33) % options);
}

static enum kind draw_task_kind(struct generator *generator, struct budget budget) {
    // Every unfinished level may still need a step and a leaf for each of its steps.
    bool has_room = generator->program->size < MAX_NODES - 2 * MAX_STEPS * MAX_DEPTH;
    if (budget.leaves < 2 || budget.depth < 2 || !has_room || draw(generator, 8) == 0) return LEAF;
    return draw(generator, 4) == 0 ? REGION : REGION + draw(generator, LOOP - REGION);
}

static enum kind without_cancellation(enum kind kind) {
    switch (kind) {
    case CANCELLED_REGION: return REGION;
    case CANCELLED_GROUP: return TASKS;
    case CANCELLED_LOOP: return LOOP;
    default: return kind;
    }
}

static bool opens_region(enum kind kind) {
    return kind == REGION || kind == CANCELLED_REGION ||
           (kind >= TASKS_MADE_UNDER_LOCK && kind < LOOP);
}

// Both peers crash or hang now and then with detached tasks, and with a region inside a task.
static enum kind for_peer(enum kind kind, struct budget budget) {
    return kind == DETACHED_TASKS || (budget.in_task && opens_region(kind)) ? TASKS : kind;
}

static bool makes_tasks(enum kind kind) {
    return kind == LOOSE_TASKS || (kind >= TASKS && kind < AHEAD_OF_A_MEMBER);
}

// A large team's size changes from program to program, and few of its members open regions.
static int draw_team_size(struct generator *generator, struct budget *budget, bool is_root) {
    static const int sizes[] = {1, 2, 2, 2, 3, 3, 4, 5, 8};
    int large = choices.threads;
    if (large && is_root) {
        budget->threads = 2;
        budget->scale = (large + 15) / 16;
        return draw(generator, 2) ? large : large - draw(generator, 1 + large / 2);
    }
    int size = sizes[draw(generator, sizeof sizes / sizeof *sizes)];
    if (size > budget->threads) size = budget->threads;
    budget->threads /= size;
    budget->scale = 1;
    return size;
}

static struct node *grow(struct generator *generator, enum kind kind, struct budget budget) {
    if (!choices.cancels) kind = without_cancellation(kind);
    if (choices.suits_peer) kind = for_peer(kind, budget);
    struct node *node = &generator->program->nodes[generator->program->size++];
    int most = kinds[kind].most;
    if (kind >= LOOP && most >= 24) most *= budget.scale;
    if (most > budget.leaves) most = budget.leaves;
    int count = 1 + draw(generator, 1 + draw(generator, most));
    *node = (struct node){.kind = kind, .count = count, .salt = generator->state};
    if (kind == LEAF) return node;

    if (opens_region(kind))
        node->threads = draw_team_size(generator, &budget, node == generator->program->nodes);
    budget.in_task |= makes_tasks(kind);
    budget.depth--;
    if (kind != REGION) {
        budget.leaves /= count;
        node->child = grow(generator, draw_task_kind(generator, budget), budget);
        return node;
    }
    int steps = 1 + draw(generator, budget.leaves < MAX_STEPS ? budget.leaves : MAX_STEPS);
    budget.leaves /= steps;
    for (int i = 0; i < steps; i++) {
        struct node *step = grow(generator, LOOP + draw(generator, KIND_COUNT - LOOP), budget);
        step->next = node->child;
        node->child = step;
    }
    return node;
}

void generate(struct program *program, uint64_t seed) {
    struct generator generator = {program, mix(seed, seed)};
    struct budget budget = {MAX_LEAVES + 16 * choices.threads, MAX_DEPTH, MAX_THREADS, 1, false};
    program->size = 0;
    enum kind root = draw(&generator, 4) ? REGION : draw_task_kind(&generator, budget);
    bool needs_region = choices.threads || choices.suits_peer;
    grow(&generator, needs_region && !opens_region(root) ? REGION : root, budget);
}

void print_program(FILE *stream, const struct node *node, int depth) {
    for (; node; node = node->next) {
        fprintf(stream, "%*s%s", 2 * depth, "", kinds[node->kind].name);
        if (node->threads) fprintf(stream, " of %d threads", node->threads);
        if (node->count > 1) fprintf(stream, ", %d times", node->count);
        fputc('\n', stream);
        print_program(stream, node->child, depth + 1);
    }
}

static uint64_t expected_of_graph(const struct node *node, uint64_t input) {
    uint64_t cells[GRAPH_CELLS] = {0}, result = 0;
    for (int i = 0; i < node->count; i++) {
        struct graph_task task = graph_task(node, i);
        uint64_t value = expected_result(node->child, input + cells[task.source]);
        cells[task.target] = task.action == COMMUTING_UPDATE ? cells[task.target] + value
                                                             : mix(cells[task.target], value);
    }
    for (int i = 0; i < GRAPH_CELLS; i++) result = mix(result, cells[i]);
    return result;
}

uint64_t expected_result(const struct node *node, uint64_t input) {
    uint64_t result = 0;
    switch (node->kind) {
    case LEAF: return mix(input, node->salt);
    case TASK_GRAPH: return expected_of_graph(node, input);
    case REGION:
        for (const struct node *step = node->child; step; step = step->next)
            result = mix(result, expected_result(step, input));
        return result;
    case ORDERED:
    case RISING_LOOP:
    case DOACROSS:
    case TASKS_THAT_AWAIT_EARLIER_ONES:
    case DETACHED_TASKS:
    case CANCELLED_GROUP: // The order counts.
        for (int i = 0; i < node->count; i++)
            result = mix(result, expected_result(node->child, input + i));
        return result;
    default:
        for (int i = 0; i < node->count; i++) result += expected_result(node->child, input + i);
        return result;
    }
}
