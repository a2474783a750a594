// Breadth-first search of `count` vertices, with a region for each level. Edges are short, as in a
// road network, so there are many levels with a few hundred vertices in each.
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

enum { DEGREE = 8, REACH = 256, BATCH = 256, UNSEEN = -1 };

struct search {
    int (*edges)[DEGREE];
    _Atomic int *depth;
    int *queue; // Vertices in the order of discovery.
    _Alignas(128) _Atomic long queued;
};

static void enqueue(struct search *search, const int found[], int count) {
    long at = atomic_fetch_add_explicit(&search->queued, count, memory_order_relaxed);
    memcpy(search->queue + at, found, count * sizeof *found);
}

static bool claim(_Atomic int *depth, int value) {
    int unseen = UNSEEN;
    return atomic_load_explicit(depth, memory_order_relaxed) == UNSEEN &&
           atomic_compare_exchange_strong_explicit(depth, &unseen, value, memory_order_relaxed,
                                                   memory_order_relaxed);
}

static void expand(struct search *search, long first, long end, int depth) {
#pragma omp parallel
    {
        int found[BATCH + DEGREE], count = 0;
#pragma omp for schedule(dynamic, 16) nowait
        for (long i = first; i < end; i++) {
            const int *neighbours = search->edges[search->queue[i]];
            for (int edge = 0; edge < DEGREE; edge++)
                if (claim(&search->depth[neighbours[edge]], depth))
                    found[count++] = neighbours[edge];
            if (count < BATCH) continue;
            enqueue(search, found, count);
            count = 0;
        }
        enqueue(search, found, count);
    }
}

static void check_serially(const struct search *search, long vertices) {
    int *queue = allocate(vertices, sizeof *queue);
    bool *seen = allocate(vertices, sizeof *seen);
    long queued = 1;
    seen[0] = true;
    for (long i = 0; i < queued; i++)
        for (int edge = 0; edge < DEGREE; edge++) {
            int next = search->edges[queue[i]][edge];
            if (seen[next]) continue;
            REQUIRE(search->depth[next] == search->depth[queue[i]] + 1);
            seen[next] = true;
            queue[queued++] = next;
        }
    REQUIRE(search->queued == queued);
    free(queue);
    free(seen);
}

BENCHMARK(breadth_first, "ms", 100000, 1000) {
    struct search search = {.edges = allocate(count, sizeof *search.edges),
                            .depth = allocate(count, sizeof *search.depth),
                            .queue = allocate(count, sizeof *search.queue),
                            .queued = 1};
    for (long vertex = 0; vertex < count; vertex++) {
        atomic_init(&search.depth[vertex], vertex ? UNSEEN : 0);
        search.queue[vertex] = 0;
        for (int edge = 0; edge < DEGREE; edge++) {
            long next = vertex - REACH + (long)(scramble(vertex * DEGREE + edge) % (2 * REACH + 1));
            search.edges[vertex][edge] = (int)(next >= 0 && next < count ? next : vertex);
        }
    }

    int64_t start = now_ns();
    int levels = 0;
    for (long first = 0, end = 1; first < end; first = end, end = search.queued)
        expand(&search, first, end, ++levels);
    double elapsed = ms_since(start);

    check_serially(&search, count);
    benchmark_note("%d levels", levels);
    free(search.edges);
    free(search.depth);
    free(search.queue);
    return elapsed;
}
