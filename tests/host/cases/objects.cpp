// C++ objects in OpenMP's data environments: each copy is made once and destroyed once.
#include "support.h"

namespace {

int alive;

// Knows its own address, so a copy made byte by byte is found out.
struct tracked {
    const tracked *self = this;
    int value;

    explicit tracked(int value = 0) : value(value) {
        __atomic_add_fetch(&alive, 1, __ATOMIC_RELAXED);
    }
    tracked(const tracked &other) : tracked(other.get()) {}
    tracked &operator=(const tracked &other) {
        if (this != &other) value = other.get();
        return *this;
    }
    ~tracked() {
        CHECK(self == this);
        self = nullptr;
        __atomic_sub_fetch(&alive, 1, __ATOMIC_RELAXED);
    }
    int get() const {
        CHECK(self == this);
        return value;
    }
};

#pragma omp declare reduction(+ : tracked : omp_out.value += omp_in.get())

} // namespace

TEAM_TEST(tasks_copy_and_destroy_their_objects) {
#pragma omp parallel
    for (int i = 0; i < 300; i++) {
        tracked object(i);
#pragma omp task firstprivate(object) if (i % 3) final(i % 5 == 0)
        CHECK_EQ(object.get(), i);
#pragma omp task firstprivate(object) untied depend(inout : alive)
        CHECK_EQ(object.get(), i);
    }
    CHECK_EQ(alive, 0);
}

TEAM_TEST(a_taskloop_copies_its_objects_before_the_original_changes) {
#pragma omp parallel
#pragma omp single
    {
        tracked object(7), last;
#pragma omp taskloop firstprivate(object) lastprivate(last) grainsize(3)
        for (int i = 0; i < 300; i++) last.value = object.get() + i;
        CHECK_EQ(last.get(), 306);
#pragma omp taskloop firstprivate(object) nogroup num_tasks(40)
        for (int i = 0; i < 300; i++) CHECK_EQ(object.get(), 7);
        object.value = -1;
    }
    CHECK_EQ(alive, 0);
}

TEAM_TEST(the_objects_of_cancelled_tasks_are_destroyed) {
#pragma omp parallel
#pragma omp taskgroup
    for (int i = 0; i < 30; i++) {
        tracked object(i);
#pragma omp task firstprivate(object)
        {
            CHECK_EQ(object.get(), i);
#pragma omp cancel taskgroup
        }
    }
    CHECK_EQ(alive, 0);
}

TEAM_TEST(reductions_construct_combine_and_destroy_their_objects) {
    {
        tracked of_loop, of_tasks;
#pragma omp parallel
        {
#pragma omp for reduction(+ : of_loop)
            for (int i = 1; i <= 50; i++) of_loop.value += i;
#pragma omp single
#pragma omp taskloop reduction(+ : of_tasks)
            for (int i = 1; i <= 50; i++) of_tasks.value += i;
        }
        CHECK_EQ(of_loop.get(), 1275);
        CHECK_EQ(of_tasks.get(), 1275);
    }
    CHECK_EQ(alive, 0);
}

TEAM_TEST(copyprivate_assigns_objects) {
#pragma omp parallel
    {
        tracked object;
#pragma omp single copyprivate(object)
        object.value = 3;
        CHECK_EQ(object.get(), 3);
    }
    CHECK_EQ(alive, 0);
}

TEAM_TEST(an_exception_is_caught_inside_the_task_that_threw_it) {
    signal_count caught = {0};
#pragma omp parallel
#pragma omp task
    try {
        throw tracked(1);
    } catch (const tracked &) {
        count_up(&caught);
    }
    CHECK_EQ(count_of(&caught), check_threads);
}
