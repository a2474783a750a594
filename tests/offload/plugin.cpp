// A library for dlopen, whose device variable has a constructor and a destructor.
#include <omp.h>
#include <stdio.h>

#pragma omp begin declare target
struct Tally {
    int calls;
    Tally() : calls(100 + omp_get_device_num()) {}
    ~Tally() {
        if (!omp_is_initial_device()) printf("device tally %d\n", calls);
    }
};

Tally tally;
#pragma omp end declare target

extern "C" int count_calls() {
    int calls = 0;
#pragma omp target map(from : calls) thread_limit(1)
    calls = ++tally.calls;
    return calls;
}
