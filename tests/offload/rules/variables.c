// `declare target` variables and functions.
#include "offload.h"

int counter = 5;
int *cursor;
#pragma omp declare target enter(counter, cursor)

int linked[4];
#pragma omp declare target link(linked)

static int add_to_linked(int amount) { return linked[2] += amount; }

TEST(declared_variable_has_a_lasting_copy_with_its_initial_value) {
    counter = 100;
#pragma omp target map(tofrom : counter)
    counter++;
#pragma omp target exit data map(delete : counter)
    CHECK_EQ(counter, 100);
    CHECK_EQ(on_device(&counter), 6);
#pragma omp target update from(counter)
    CHECK_EQ(counter, 6);
}

TEST(declared_pointer_is_attached) {
    int a[2] = {1, 2}, seen = 0;
    cursor = a;
#pragma omp target map(to : cursor[0 : 2]) map(from : seen)
    seen = cursor[1]++;
    CHECK(seen == 2 && a[1] == 2 && cursor == a);
    cursor = NULL;
}

TEST(link_variable_is_present_only_while_mapped) {
    for (int round = 1; round <= 2; round++) {
        CHECK(!PRESENT(linked));
        linked[2] = round;
        int seen = 0;
#pragma omp target map(to : linked) map(from : seen)
        seen = add_to_linked(10);
        CHECK(seen == round + 10 && linked[2] == round);
    }
}

int read_counter(void) { return counter; }
int negate_counter(void) { return -counter; }
#pragma omp declare target enter(read_counter, negate_counter) indirect

TEST(indirect_function_is_called_through_its_host_address) {
    int (*single)(void) = negate_counter, (*table[2])(void) = {read_counter, negate_counter};
    int seen[3], expected = on_device(&counter);
    counter = expected + 1;
#pragma omp target map(tofrom : table) map(from : seen)
    {
        seen[0] = table[0]();
        seen[1] = table[1]();
        seen[2] = single();
    }
    CHECK(seen[0] == expected && seen[1] == -expected && seen[2] == -expected);
    CHECK(table[0] == read_counter);
}
