// C++ in target regions.
#include "device_check.h"

#include <array>
#include <complex>
#include <cstdint>
#include <memory>
#include <numeric>

using complex = std::complex<double>;
#pragma omp declare reduction(+ : complex : omp_out += omp_in)

DEVICE_TEST(complex_numbers_multiply_and_reduce) {
    complex sum = 0;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(35) reduction(+ : sum)
    for (int i = 0; i < 200; i++) {
        CHECK_MODE(SPMD);
        sum += complex(i, 1) * complex(0, 2);
    }
    CHECK(sum == complex(-400, 39800));
}

template <typename Body> static void for_each_index(int count, Body body) {
#pragma omp target teams distribute parallel for firstprivate(body)
    for (int i = 0; i < count; i++) {
        CHECK_MODE(SPMD);
        body(i);
    }
}

DEVICE_TEST(a_lambda_brings_its_captures) {
    int device = omp_get_default_device(), scale = 3;
    std::array<int, 50> values{};
    auto *cells = static_cast<int *>(omp_target_alloc(sizeof values, device));
    for_each_index(50, [=](int i) { cells[i] = scale * i; });
    omp_target_memcpy(values.data(), cells, sizeof values, 0, 0, omp_get_initial_device(), device);
    omp_target_free(cells, device);
    CHECK_EQ(std::accumulate(values.begin(), values.end(), 0), 3 * 1225);
}

namespace {
#pragma omp begin declare target
struct shape {
    virtual ~shape() = default;
    virtual int corners() const = 0;
};

struct triangle : shape {
    int corners() const override { return 3; }
};

struct alignas(64) polygon : shape {
    int count;
    explicit polygon(int count) : count(count) {}
    int corners() const override { return count; }
};

struct counted {
    int *alive;
    explicit counted(int *alive) : alive(alive) { __atomic_add_fetch(alive, 1, __ATOMIC_RELAXED); }
    counted(const counted &other) : counted(other.alive) {}
    ~counted() { __atomic_sub_fetch(alive, 1, __ATOMIC_RELAXED); }
};
#pragma omp end declare target
} // namespace

DEVICE_TEST(objects_made_on_the_device_have_virtual_functions) {
#pragma omp target parallel for num_threads(6)
    for (int i = 0; i < 12; i++) {
        CHECK_MODE(SPMD);
        std::unique_ptr<shape> made(i % 2 ? static_cast<shape *>(new triangle) : new polygon(i));
        CHECK_EQ(made->corners(), i % 2 ? 3 : i);
        CHECK(i % 2 || reinterpret_cast<std::uintptr_t>(made.get()) % 64 == 0);
    }
}

DEVICE_TEST(private_copies_in_regions_and_tasks_are_destroyed) {
    int alive = 0;
#pragma omp target thread_limit(4) map(alive)
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        counted original(&alive);
#pragma omp parallel firstprivate(original)
#pragma omp taskloop num_tasks(3) firstprivate(original)
        for (int i = 0; i < 6; i++) CHECK(__atomic_load_n(original.alive, __ATOMIC_RELAXED) >= 3);
        CHECK_EQ(alive, 1);
    }
    CHECK_EQ(alive, 0);
}

struct square : shape {
    int corners() const override { return 4; }
};

DEVICE_TEST(a_mapped_object_has_its_virtual_functions) {
    square on_host;
    shape *mapped = &on_host;
    int corners = 0;
#pragma omp target map(to : on_host) map(corners)
    corners = mapped->corners() + square().corners();
    CHECK_EQ(corners, 8);
}

static int first_ticket(int *tickets) {
    static const int first = __atomic_add_fetch(tickets, 1, __ATOMIC_RELAXED);
    return first;
}

DEVICE_TEST(one_thread_initializes_a_static_variable) {
    int tickets = 0;
#pragma omp target teams distribute parallel for num_teams(2) map(tickets)
    for (int i = 0; i < 200; i++) CHECK_EQ(first_ticket(&tickets), 1);
    CHECK_EQ(tickets, 1);
}

struct tally {
    int count;
    tally() : count(3) {}
};

DEVICE_TEST(a_team_constructs_its_private_object_once) {
    tally shared;
    int seen = 0;
#pragma omp target private(shared) map(seen)
#pragma omp parallel num_threads(40)
    {
#pragma omp atomic
        shared.count++;
#pragma omp barrier
        if (omp_get_thread_num() == 39) seen = shared.count;
    }
    CHECK_EQ(seen, 43);
}
