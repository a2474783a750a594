// Target constructs that GCC's code hands to the runtime, which runs them on the host.
#include <omp.h>

#include "check.h"

TEAM_TEST(a_target_region_starts_afresh_inside_a_parallel_one) {
#pragma omp parallel
    {
        int level = -1, inner = 0;
#pragma omp target map(level, inner)
        {
            level = omp_get_level() + omp_get_thread_num() + omp_get_num_threads() - 1;
#pragma omp parallel num_threads(2) reduction(+ : inner)
            inner++;
        }
        CHECK(level == 0 && inner == 2);
        CHECK_EQ(omp_get_num_threads(), check_threads);
    }
}

TEST(firstprivate_data_is_copied_with_its_alignment) {
    struct {
        _Alignas(256) int values[3];
    } data = {{1, 2, 3}};
    char text[] = "odd";
    uintptr_t address = 1;
    int sum = 0;
#pragma omp target firstprivate(text, data) map(address, sum)
    {
        address = (uintptr_t)&data;
        sum = data.values[2] + text[0];
        data.values[2] = 0;
        text[0] = 0;
    }
    CHECK(address % 256 == 0 && sum == 3 + 'o' && data.values[2] == 3 && text[0] == 'o');
}

TEAM_TEST(a_deferred_region_copies_at_once_and_waits_for_its_dependences) {
    int early[2] = {1, 2}, input = 0, output = 0, seen = 0;
#pragma omp parallel
#pragma omp single
    {
        omp_event_handle_t gate = {0};
#pragma omp task detach(gate) depend(out : input) shared(seen)
        seen = -1;
#pragma omp target nowait firstprivate(early) map(input, output) depend(in : input)                \
    depend(out : output)
        output = input + early[1];
#pragma omp target update nowait from(output) depend(in : output) depend(out : seen)
        early[1] = 100;
        input = 40;
        omp_fulfill_event(gate);
#pragma omp target enter data map(to : seen) depend(in : seen)
        CHECK_EQ(output, 42);
    }
}

TEST(teams_of_a_target_region_each_run_with_their_limit) {
    int threads[4] = {0};
#pragma omp target teams num_teams(4) thread_limit(2) map(threads)
#pragma omp parallel num_threads(8)
#pragma omp atomic
    threads[omp_get_team_num()] += omp_get_num_teams();
    for (int team = 0; team < 4; team++) CHECK_EQ(threads[team], 2 * 4);
    CHECK_EQ(omp_get_num_teams(), 1);
}

TEST(a_device_address_on_the_host_is_the_host_address) {
    int values[2] = {0}, *pointer = values;
#pragma omp target data map(values) use_device_ptr(pointer)
    CHECK(pointer == values);
}

SCENARIO(offloads_to_the_default_device) {
    int ran = 0;
#pragma omp target map(ran)
    ran = 1;
    CHECK(ran);
}

SCENARIO(asks_for_the_host) {
    int ran = 0;
#pragma omp target map(ran) if (ran)
    ran++;
#pragma omp target map(ran) device(omp_get_initial_device())
    ran++;
    CHECK_EQ(omp_get_default_device(), omp_invalid_device);
    omp_set_default_device(omp_get_initial_device());
#pragma omp target map(ran)
    ran++;
    CHECK_EQ(ran, 3);
}

TEST(mandatory_offload_allows_the_host_only_by_name) {
    CHECK_EQ(RUN_SCENARIO(asks_for_the_host, "OMP_TARGET_OFFLOAD=mandatory").status, 0);
    struct outcome outcome =
        RUN_SCENARIO(offloads_to_the_default_device, "OMP_TARGET_OFFLOAD=mandatory");
    CHECK_EQ(outcome.status, 1);
    CHECK_CONTAINS(outcome.output, "OMP_TARGET_OFFLOAD is mandatory");
    outcome = RUN_SCENARIO(offloads_to_the_default_device, "OMP_TARGET_OFFLOAD=mandatory",
                           "OMP_DEFAULT_DEVICE=0");
    CHECK_EQ(outcome.status, 0);
}

void GOMP_add_alloc(void *block);
bool GOMP_is_alloc(void *block);

TEST(a_fortran_allocatable_is_remembered_until_it_is_asked_about) {
    char blocks[3];
    GOMP_add_alloc(&blocks[0]);
    GOMP_add_alloc(&blocks[2]);
    CHECK(!GOMP_is_alloc(&blocks[1]) && GOMP_is_alloc(&blocks[2]) && !GOMP_is_alloc(&blocks[2]));
    CHECK(GOMP_is_alloc(&blocks[0]));
}
