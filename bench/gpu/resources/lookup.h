// One look-up of a Monte Carlo neutron transport code, in the manner of XSBench: a random energy
// and material, a search of the energy grid, and an interpolation for each nuclide. It is C and
// CUDA C.
#pragma once

enum { REACTIONS = 5, MATERIALS = 12 };
enum grid_kind { GRID_OF_NUCLIDE, GRID_UNITED, GRID_HASHED };

struct point {
    double energy, section[REACTIONS];
};

struct tables {
    const int *nuclide_counts, *nuclides, *indices;
    const double *densities, *energies;
    const struct point *points;
    long isotopes, points_each;
    int most_nuclides, bins, grid;
};

DEVICE double next_random(unsigned long *state) {
    *state = (*state * 2806196910506780709UL + 1) & (~0UL >> 1);
    return (double)*state / (double)(1UL << 63);
}

// The generator's state after `steps` steps.
DEVICE unsigned long skip_ahead(unsigned long state, unsigned long steps) {
    unsigned long factor = 2806196910506780709UL, term = 1;
    for (; steps; steps >>= 1, term *= factor + 1, factor *= factor)
        if (steps & 1) state = state * factor + term;
    return state & (~0UL >> 1);
}

DEVICE int pick_material(unsigned long *state) {
    double shares[MATERIALS] = {0.14, 0.05, 0.27, 0.13, 0.15, 0.06,
                                0.07, 0.05, 0.01, 0.02, 0.03, 0.02};
    double roll = next_random(state);
    for (int material = 0; material < MATERIALS; material++)
        if ((roll -= shares[material]) < 0) return material;
    return 0;
}

// The last of the energies, which lie `stride` doubles apart, that is not above the one wanted.
DEVICE long search(const double *energies, long stride, long low, long high, double wanted) {
    while (high - low > 1) {
        long middle = low + (high - low) / 2;
        if (energies[middle * stride] > wanted)
            high = middle;
        else
            low = middle;
    }
    return low;
}

DEVICE void interpolate(const struct tables *t, int nuclide, long row, double energy,
                        double *sections) {
    const struct point *points = t->points + nuclide * t->points_each;
    long low = 0, high = t->points_each - 1;
    if (t->grid != GRID_OF_NUCLIDE) low = t->indices[row * t->isotopes + nuclide];
    if (t->grid == GRID_HASHED && row + 1 < t->bins)
        high = t->indices[(row + 1) * t->isotopes + nuclide] + 1;
    if (t->grid != GRID_UNITED) low = search(&points->energy, REACTIONS + 1, low, high, energy);
    const struct point *below = points + (low == t->points_each - 1 ? low - 1 : low);
    double part = (below[1].energy - energy) / (below[1].energy - below[0].energy);
    for (int k = 0; k < REACTIONS; k++)
        sections[k] = below[1].section[k] - part * (below[1].section[k] - below[0].section[k]);
}

// Returns the likeliest reaction.
DEVICE int look_up(const struct tables *t, int number) {
    unsigned long state = skip_ahead(1070, 2UL * number);
    double energy = next_random(&state), total[REACTIONS] = {0};
    int material = pick_material(&state), likeliest = 0;
    long row = t->grid == GRID_UNITED
                   ? search(t->energies, 1, 0, t->isotopes * t->points_each - 1, energy)
                   : (long)(energy * t->bins);
    for (int j = 0; j < t->nuclide_counts[material]; j++) {
        int at = material * t->most_nuclides + j;
        double sections[REACTIONS];
        interpolate(t, t->nuclides[at], row, energy, sections);
        for (int k = 0; k < REACTIONS; k++) total[k] += sections[k] * t->densities[at];
    }
    double most = -1;
    for (int k = 0; k < REACTIONS; k++)
        if (total[k] > most) most = total[k], likeliest = k;
    return likeliest;
}
