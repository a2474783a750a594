// usage: helper [padded]
// One helper opens all the regions, for work that it is given as a function.
#include <stdbool.h>

#define KEPT __attribute__((noinline))

static volatile int sink;
static volatile bool is_padded;

static void add(int i) { sink += i; }
static void subtract(int i) { sink -= i; }

KEPT void parallel_for(void (*body)(int)) {
#pragma omp parallel for // @helper
    for (int i = 0; i < 4; i++) body(i);
}

// Its frame has another size at each call.
KEPT void dispatch(void (*body)(int), int padding) {
    volatile unsigned char pad[is_padded ? padding : 1];
    pad[0] = 0;
    parallel_for(body);
    sink = pad[0];
}

KEPT void assemble(int padding) {
    dispatch(add, padding);
    sink = 1;
}

KEPT void solve(int padding) {
    dispatch(subtract, padding);
    sink = 2;
}

int main(int argc, char **argv) {
    is_padded = argc > 1 && argv[1];
    for (int step = 1; step <= 300; step++) {
        if (step % 3 == 0) assemble(1 + step % 7 * 4000);
        solve(1 + step % 5 * 48);
    }
}
