// The force that damps the hourglass modes of one brick of a Lagrangian mesh, in the manner of
// LULESH: many doubles are live at once. It is C and CUDA C.
#pragma once

enum { CORNERS = 8, MODES = 4 };

DEVICE void damp_axis(double shapes[CORNERS][MODES], const int *nodes, const double *velocity,
                      double coefficient, double *force) {
    double amplitudes[MODES] = {0};
    for (int c = 0; c < CORNERS; c++)
        for (int m = 0; m < MODES; m++) amplitudes[m] += shapes[c][m] * velocity[nodes[c]];
    for (int c = 0; c < CORNERS; c++) {
        double sum = 0;
        for (int m = 0; m < MODES; m++) sum += shapes[c][m] * amplitudes[m];
        force[c] = coefficient * sum;
    }
}

// Each mode is +1 at the corners of its mask, and -1 at the others.
DEVICE double mode_at(int mode, int corner) {
    return 0x5aa599c3U >> (8 * mode + corner) & 1 ? 1 : -1;
}

// `position` is of the brick's corners, and `slope` is its volume's derivative by that.
DEVICE void correct_shapes(double shapes[CORNERS][MODES], const double *position,
                           const double *slope, double inverse_volume) {
    for (int m = 0; m < MODES; m++) {
        double amplitude = 0;
        for (int c = 0; c < CORNERS; c++) amplitude += position[c] * mode_at(m, c);
        for (int c = 0; c < CORNERS; c++) shapes[c][m] -= inverse_volume * slope[c] * amplitude;
    }
}

#define HOURGLASS_PARAMETERS                                                                       \
    const int *nodes, const double *x, const double *y, const double *z, const double *dx,         \
        const double *dy, const double *dz, const double *vx, const double *vy, const double *vz,  \
        const double *volume, const double *stiffness, double *fx, double *fy, double *fz

#define HOURGLASS(brick)                                                                           \
    do {                                                                                           \
        int at = CORNERS * (brick);                                                                \
        double shapes[CORNERS][MODES], inverse_volume = 1 / volume[brick];                         \
        for (int c = 0; c < CORNERS; c++)                                                          \
            for (int m = 0; m < MODES; m++) shapes[c][m] = mode_at(m, c);                          \
        correct_shapes(shapes, x + at, dx + at, inverse_volume);                                   \
        correct_shapes(shapes, y + at, dy + at, inverse_volume);                                   \
        correct_shapes(shapes, z + at, dz + at, inverse_volume);                                   \
        double coefficient = -0.01 * stiffness[brick] * inverse_volume;                            \
        damp_axis(shapes, nodes + at, vx, coefficient, fx + at);                                   \
        damp_axis(shapes, nodes + at, vy, coefficient, fy + at);                                   \
        damp_axis(shapes, nodes + at, vz, coefficient, fz + at);                                   \
    } while (0)
