// Counts the ways to place `count` queens, with a task for every square that is tried.
#include <stdlib.h>

#include "harness.h"

enum { MAX_QUEENS = 14 };

struct board {
    int size, placed;
    signed char column[MAX_QUEENS];
};

static bool is_safe(const struct board *board, int column) {
    for (int row = 0; row < board->placed; row++)
        if (board->column[row] == column || abs(board->column[row] - column) == board->placed - row)
            return false;
    return true;
}

static long count_solutions(const struct board *board) {
    if (board->placed == board->size) return 1;
    long found[MAX_QUEENS] = {0}, total = 0;
    for (int column = 0; column < board->size; column++) {
#pragma omp task shared(found)
        if (is_safe(board, column)) {
            struct board next = *board;
            next.column[next.placed++] = (signed char)column;
            found[column] = count_solutions(&next);
        }
    }
#pragma omp taskwait
    for (int column = 0; column < board->size; column++) total += found[column];
    return total;
}

BENCHMARK(queens, "ms", 10, 6) {
    static const long known[MAX_QUEENS + 1] = {1,  1,   0,   0,    2,     10,    4,     40,
                                               92, 352, 724, 2680, 14200, 73712, 365596};
    REQUIRE(count <= MAX_QUEENS);
    long solutions;
    int64_t start = now_ns();
#pragma omp parallel
#pragma omp single
    solutions = count_solutions(&(struct board){.size = (int)count});
    double elapsed = ms_since(start);
    REQUIRE(solutions == known[count]);
    return elapsed;
}
