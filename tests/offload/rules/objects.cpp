// C++: constructors on the device, references, `this` and lambdas.
#include "offload.h"

#pragma omp begin declare target
static int constructions;

struct Numbered {
    int number, on_host;
    Numbered() : number(++constructions), on_host(omp_is_initial_device()) {}
};

Numbered usual;
Numbered early __attribute__((init_priority(200)));
#pragma omp end declare target

TEST(constructors_run_on_the_device_in_order_of_priority) {
    CHECK_EQ(usual.on_host, 1);
    CHECK_EQ(on_device(&usual.on_host), 0);
    CHECK_EQ(on_device(&early.number), 1);
    CHECK_EQ(on_device(&usual.number), 2);
}

namespace {

struct Counter {
    int &limit;

    explicit Counter(int &value) : limit(value) {}

    int increment() {
        int sum = 0;
#pragma omp target map(to : limit) map(from : sum)
        sum = ++limit;
        return sum;
    }
};

struct Owner {
    int *data;
    int size;

    Owner(int *values, int count) : data(values), size(count) {
#pragma omp target enter data map(to : this[0 : 1]) map(to : data[0 : size])
    }

    ~Owner() {
#pragma omp target exit data map(from : data[0 : size]) map(delete : this[0 : 1])
    }

    void double_all() {
#pragma omp target
        for (int i = 0; i < size; i++) data[i] *= 2;
    }
};

template <typename Body> void run_on_device(Body body) {
#pragma omp target
    body();
}

} // namespace

TEST(reference_member_refers_to_the_device_copy) {
    int limit = 4;
    Counter counter(limit);
    CHECK_EQ(counter.increment(), 5);
    CHECK(limit == 4 && &counter.limit == &limit);
}

TEST(object_maps_itself_for_its_lifetime) {
    int values[3] = {1, 2, 3};
    {
        Owner owner(values, 3);
        owner.double_all();
        CHECK_EQ(values[2], 3);
    }
    CHECK(values[2] == 6 && !PRESENT(values));
}

TEST(lambda_captures_refer_to_device_copies) {
    int a[2] = {0}, b[2] = {0}, *p = b;
#pragma omp target data map(to : a, b)
    {
        run_on_device([&a, p] { a[1] = p[1] = 7; });
        CHECK(a[1] == 0 && on_device(&a[1]) == 7);
        CHECK(b[1] == 0 && on_device(&b[1]) == 7);
    }
}

TEST(mapped_lambda_has_its_captures_attached) {
    int a[2] = {0};
    auto body = [&a] { return ++a[1]; };
#pragma omp target data map(to : a)
    {
#pragma omp target map(tofrom : body)
        body();
        CHECK(a[1] == 0 && on_device(&a[1]) == 1);
    }
    CHECK(body() == 1 && a[1] == 1);
}

TEST(private_pointer_reference_starts_out_translated) {
    int a[2] = {1, 2}, *pointer = a, *&p = pointer, seen = 0;
#pragma omp target map(to : p[0 : 2]) map(from : seen)
    seen = p[1]++;
    CHECK(seen == 2 && a[1] == 2 && pointer == a);
}
