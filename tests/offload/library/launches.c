// The sizes that kernels are launched with.
#include "offload.h"

struct shape {
    int teams, threads;
};

static struct shape shape_of_loop(long count) {
    struct shape shape = {0};
    long sum = 0;
#pragma omp target teams distribute parallel for map(from : shape) reduction(+ : sum)
    for (long i = 0; i < count; i++) {
        if (i == 0) shape = (struct shape){omp_get_num_teams(), omp_get_num_threads()};
        sum += i;
    }
    CHECK_EQ(sum, count * (count - 1) / 2);
    return shape;
}

TEST(short_loop_gets_no_more_teams_than_it_fills) {
    struct shape shape = shape_of_loop(5);
    CHECK(shape.teams == 1 && shape.threads == 32);
    shape = shape_of_loop(1000);
    CHECK(shape.teams * shape.threads >= 1000 && (shape.teams - 1) * shape.threads < 1000);
}

TEST(reduction_buffer_serves_launches_of_changing_sizes) {
    const long counts[] = {40, 3000, 1, 700, 6000};
    for (int i = 0; i < 5; i++) CHECK(shape_of_loop(counts[i]).teams > 0);
}

PROCESS_TEST(settings_limit_teams_and_threads, "OMP_NUM_TEAMS_DEV=3", "OMP_TEAMS_THREAD_LIMIT=20") {
    struct shape shape = shape_of_loop(1000);
    CHECK(shape.teams == 3 && shape.threads == 20);
}

static struct shape shape_with_clauses(int teams, int threads) {
    struct shape shape = {0};
#pragma omp target teams num_teams(teams) thread_limit(threads) map(from : shape)
#pragma omp parallel
    if (omp_get_team_num() == 0 && omp_get_thread_num() == 0)
        shape = (struct shape){omp_get_num_teams(), omp_get_num_threads()};
    return shape;
}

TEST(clauses_are_followed_exactly_up_to_the_largest_block) {
    struct shape shape = shape_with_clauses(3, 33);
    CHECK(shape.teams == 3 && shape.threads == 33);
    shape = shape_with_clauses(1, 100000);
    CHECK(shape.teams == 1 && shape.threads >= 992 && shape.threads <= 1024);
}

TEST(generic_kernel_gets_its_whole_thread_limit) {
    int threads = 0;
#pragma omp target thread_limit(5) map(from : threads)
    {
        int teams = omp_get_num_teams();
#pragma omp parallel
#pragma omp masked
        threads = teams * omp_get_num_threads();
    }
    CHECK_EQ(threads, 5);
}

TEST(distribute_loop_gets_a_team_for_each_iteration) {
    int teams[5];
#pragma omp target teams distribute map(from : teams)
    for (int i = 0; i < 5; i++) teams[i] = 10 * omp_get_num_teams() + omp_get_team_num();
    for (int i = 0; i < 5; i++) CHECK_EQ(teams[i], 50 + i);
}

static int last_of_dynamic_shared(int size) {
    int last = 0;
#pragma omp target ompx_dyn_cgroup_mem(size) map(from : last)
    {
        volatile unsigned char *block = llvm_omp_target_dynamic_shared_alloc();
        block[size - 1] = 7;
        last = block[size - 1];
    }
    return last;
}

SCENARIO(asks_for_too_much_shared_memory) { last_of_dynamic_shared(1 << 20); }

TEST(dynamic_shared_memory_may_pass_48_kilobytes_but_not_the_device_limit) {
    CHECK_EQ(last_of_dynamic_shared(64 << 10), 7);
    CHECK_STOPS(asks_for_too_much_shared_memory, "1048576 bytes of dynamic shared memory");
}

TEST(private_copies_keep_their_alignment) {
    char odd[3] = {1};
    _Alignas(64) double wide[2] = {2};
    size_t address = 1;
#pragma omp target firstprivate(odd, wide) map(from : address)
    address = (size_t)wide + odd[1];
    CHECK_EQ(address % 64, 0);
}
