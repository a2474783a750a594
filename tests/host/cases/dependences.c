// Task dependences.
#include "support.h"

enum { SIDE = 16 };

TEAM_TEST(a_wavefront_of_tasks_counts_lattice_paths) {
    long paths[SIDE][SIDE];
    for (int i = 0; i < SIDE; i++) paths[i][0] = paths[0][i] = 1;
#pragma omp parallel
#pragma omp single
    for (int i = 1; i < SIDE; i++) {
        for (int j = 1; j < SIDE; j++) {
#pragma omp task depend(in : paths[i - 1][j], paths[i][j - 1]) depend(out : paths[i][j])
            paths[i][j] = paths[i - 1][j] + paths[i][j - 1];
        }
    }
    CHECK_EQ(paths[SIDE - 1][SIDE - 1], 155117520);
}

TEAM_TEST(readers_of_one_address_run_at_the_same_time) {
    signal_count met = {0};
    int value = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : value)
        value = 1;
        for (int i = 0; i < check_threads; i++) {
#pragma omp task depend(in : value)
            {
                CHECK_EQ(value, 1);
                count_up(&met);
                await_count(&met, check_threads);
            }
        }
    }
}

TEAM_TEST(a_task_may_name_one_address_several_times) {
    int value = 0, *same = &value;
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 40; i++) {
#pragma omp task depend(in : value, same[0]) depend(inout : same[0]) depend(out : value)
        CHECK_EQ(value++, i);
#pragma omp task depend(in : value, same[0])
        CHECK_EQ(*same, i + 1);
    }
}

TEAM_TEST(mutexinoutset_tasks_exclude_each_other_on_every_address) {
    int accounts[3] = {0};
#pragma omp parallel
#pragma omp single
    for (int round = 1; round <= 3; round++) {
        for (int i = 0; i < 30; i++) {
            int *one = &accounts[i % 3], *other = &accounts[(i + 1) % 3];
#pragma omp task depend(mutexinoutset : one[0], other[0])
            {
                int before = *one;
                sched_yield();
                *one = before + 1;
                ++*other;
            }
        }
#pragma omp task depend(in : accounts[0], accounts[1], accounts[2])
        for (int i = 0; i < 3; i++) CHECK_EQ(accounts[i], 20 * round);
    }
}

TEAM_TEST(a_dependence_object_stands_for_its_dependence_and_can_be_updated) {
    int value = 0;
    omp_depend_t object;
#pragma omp parallel
#pragma omp single
    {
#pragma omp depobj(object) depend(inout : value)
        for (int i = 0; i < 20; i++) {
#pragma omp task depend(depobj : object)
            CHECK_EQ(value++, i);
        }
#pragma omp depobj(object) update(in)
#pragma omp task depend(depobj : object)
        CHECK_EQ(value, 20);
#pragma omp task depend(out : value)
        value = -1;
#pragma omp depobj(object) destroy
    }
}

TEAM_TEST(an_iterator_names_thousands_of_dependences) {
    enum { CELLS = 2000 };
    int cells[CELLS] = {0};
#pragma omp parallel
#pragma omp single
    {
        for (int i = 0; i < CELLS; i++) {
#pragma omp task depend(out : cells[i])
            cells[i] = i;
        }
#pragma omp task depend(iterator(i = 0 : CELLS), in : cells[i])
        for (int i = 0; i < CELLS; i++) CHECK_EQ(cells[i], i);
    }
}

TEAM_TEST(an_undeferred_task_waits_for_its_predecessors) {
#pragma omp parallel
    for (int i = 0; i < 20; i++) {
        int value = 0;
#pragma omp task depend(out : value) shared(value)
        value = 1;
#pragma omp task depend(inout : value) shared(value) if (0)
        value *= 2;
        CHECK_EQ(value, 2);
    }
}

TEAM_TEST(dependences_order_siblings_only) {
    int token = 0;
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 10; i++) {
#pragma omp task depend(inout : token)
        {
#pragma omp task depend(inout : token)
            token++;
#pragma omp taskwait
        }
    }
    CHECK_EQ(token, 10);
}

// The waiter's record is on its stack, and the predecessor ends at about the moment of the wait.
TEAM_TEST(taskwait_depend_races_with_the_end_of_its_predecessor) {
#pragma omp parallel
#pragma omp single
    for (int round = 1; round <= 3000; round++) {
        int value = 0;
#pragma omp task depend(out : value) shared(value)
        value = round;
        for (int spin = 0; spin < round % 400; spin++) __asm__ volatile("");
#pragma omp taskwait depend(in : value)
        CHECK_EQ(value, round);
    }
}

TEST(taskwait_depend_does_not_wait_for_other_children) {
    signal_count started = {0}, passed = {0};
    int value = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task
        {
            count_up(&started);
            await_count(&passed, 1);
        }
        await_count(&started, 1);
#pragma omp task depend(out : value)
        value = 1;
#pragma omp taskwait depend(in : value)
        CHECK_EQ(value, 1);
        count_up(&passed);
    }
}

TEAM_TEST(successors_are_released_after_their_parent_has_ended) {
    int chains[20] = {0};
#pragma omp parallel for
    for (int chain = 0; chain < 20; chain++) {
#pragma omp task
        for (int i = 0; i < 10; i++) {
#pragma omp task depend(inout : chains[chain])
            CHECK_EQ(chains[chain]++, i);
        }
    }
    for (int chain = 0; chain < 20; chain++) CHECK_EQ(chains[chain], 10);
}
