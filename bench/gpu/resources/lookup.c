#define DEVICE static inline
#include "lookup.h"

// The tables' pointers are device addresses.
void lookup(int n, struct tables tables, int *reactions) {
#pragma omp target teams distribute parallel for map(to : tables) map(from : reactions[ : n])
    for (int i = 0; i < n; i++) reactions[i] = look_up(&tables, i);
}
