// Regions whose symbols are as long and as odd as those of C++ libraries.
#include <tuple>
#include <utility>

#define KEPT __attribute__((noinline))

static volatile int sink;

namespace common {
template <class Index, class Body> KEPT void parallel_for(Index count, Body body) {
#pragma omp parallel for // @helper
    for (Index i = 0; i < count; i++) body(i);
}

template <class Body> KEPT void for_each_row(Body body) {
    parallel_for(4L, [&](long row) { body(row); });
}
} // namespace common

namespace tree {
template <class T> struct Builder {
    KEPT void build(const std::pair<int, T> &) const {
        common::parallel_for(4, [](int i) { sink = i; });
    }

    KEPT void evaluate() {
        common::for_each_row([](long i) { sink = (int)i; });
    }

    KEPT bool operator<(const Builder &) const {
#pragma omp parallel
        sink = 1;
        return true;
    }
};

namespace {
KEPT void twice(int value) {
#pragma omp parallel
    sink = value;
#pragma omp parallel
    sink = -value;
}
} // namespace

template <int> struct a_rather_long_name_for_a_tag {};

// The symbol is past the length that the C++ library demangles.
template <class... Tags> KEPT void vast(Tags...) {
#pragma omp parallel
    sink = 2;
}

template <int... numbers> void call_vast(std::integer_sequence<int, numbers...>) {
    vast(a_rather_long_name_for_a_tag<numbers>{}...);
}
} // namespace tree

extern "C" int run_constructs(int count) {
    tree::Builder<std::tuple<float, char>> builder, other;
    builder.build({});
    builder.evaluate();
    tree::twice(count);
    tree::call_vast(std::make_integer_sequence<int, 150>{});
    return builder < other;
}
