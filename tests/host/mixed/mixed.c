// Code from GCC, clang and gfortran in one process, and in one team.
#include "part.h"
#include "support.h"

void fortran_open_region(int threads, void (*body)(void *), void *argument);
int fortran_thread_number(void);
void fortran_barrier(void);
void fortran_add_up_to(int count, int *sum);
void fortran_count_once(int *count);
void fortran_count_in_critical(int *count);
void fortran_append_digit_in_task(int *number, int digit);
void fortran_taskwait(void);

static const struct part fortran_part = {fortran_open_region,
                                         fortran_thread_number,
                                         fortran_barrier,
                                         fortran_add_up_to,
                                         fortran_count_once,
                                         fortran_count_in_critical,
                                         fortran_append_digit_in_task,
                                         .taskwait = fortran_taskwait};

enum { PARTS = 3 };
static const struct part *const parts[PARTS] = {&gcc_part, &clang_part, &fortran_part};

struct tally {
    int sum, singles, entries;
    pthread_t threads[MAX_TEST_THREADS];
};

static void use_every_part(void *argument) {
    struct tally *tally = argument;
    int me = omp_get_thread_num();
    CHECK_EQ(omp_get_num_threads(), check_threads);
    tally->threads[me] = pthread_self();
    for (int i = 0; i < PARTS; i++) {
        CHECK_EQ(parts[i]->thread_number(), me);
        parts[i]->add_up_to(100, &tally->sum);
        parts[i]->count_once(&tally->singles);
        // Here the members meet in one construct through different compilers' code.
        const struct part *mine = parts[(me + i) % PARTS];
        for (int j = 0; j < 100; j++) mine->count_in_critical(&tally->entries);
        mine->barrier();
        CHECK_EQ(tally->entries, 100 * (i + 1) * check_threads);
    }
}

TEAM_TEST(each_compilers_constructs_bind_to_the_regions_of_the_others_on_one_pool) {
    struct tally tallies[PARTS] = {{0}};
    for (int i = 0; i < PARTS; i++) {
        parts[i]->open_region(check_threads, use_every_part, &tallies[i]);
        CHECK_EQ(tallies[i].sum, PARTS * 5050);
        CHECK_EQ(tallies[i].singles, PARTS);
        for (int member = 0; member < check_threads; member++)
            CHECK(pthread_equal(tallies[i].threads[member], tallies[0].threads[member]));
    }
}

TEAM_TEST(tasks_of_different_compilers_depend_on_each_other) {
#pragma omp parallel
    for (int waiter = 0; waiter < PARTS; waiter++) {
        int number = 0;
        for (int digit = 1; digit <= 9; digit++)
            parts[digit % PARTS]->append_digit_in_task(&number, digit);
        parts[waiter]->taskwait();
        CHECK_EQ(number, 123456789);
    }
}

static void nest_next_part(void *leaves) {
    int level = omp_get_level();
    CHECK_EQ(omp_get_active_level(), level);
    if (level < PARTS)
        parts[level]->open_region(2, nest_next_part, leaves);
    else
        count_up(leaves);
}

TEST(regions_of_different_compilers_nest) {
    signal_count leaves = {0};
    omp_set_max_active_levels(PARTS);
    nest_next_part(&leaves);
    CHECK_EQ(count_of(&leaves), 8);
}
