#include "expected.h"

double expected_empty(struct data) { return 0; }

#define ELEMENTWISE(name, expression)                                                              \
    double expected_##name(struct data data) {                                                     \
        for (int i = 0; i < data.length; i++) data.c[i] = (expression);                            \
        return 0;                                                                                  \
    }

ELEMENTWISE(copy, data.a[i])
ELEMENTWISE(scale, SCALAR *data.a[i])
ELEMENTWISE(add, data.a[i] + data.b[i])
ELEMENTWISE(triad, data.a[i] + SCALAR * data.b[i])

double expected_dot(struct data data) {
    double sum = 0;
    for (int i = 0; i < data.length; i++) sum += data.a[i] * data.b[i];
    return sum;
}

double expected_generic(struct data data) {
    for (int start = 0; start < data.length; start += ROW) {
        double sum = 0;
        for (int i = start; i < start + ROW; i++) sum += data.a[i];
        for (int i = start; i < start + ROW; i++) data.c[i] = sum / ROW * data.a[i];
    }
    return 0;
}

double expected_matrix_product(struct data data) {
    int n = data.order;
#pragma omp parallel for
    for (int row = 0; row < n; row++)
        for (int k = 0; k < n; k++)
            for (int column = 0; column < n; column++)
                data.c[row * n + column] += data.a[row * n + k] * data.b[k * n + column];
    return 0;
}

double expected_stencil(struct data data) {
    int n = data.side;
    for (int y = 1; y < n - 1; y++)
        for (int i = y * n + 1; i < (y + 1) * n - 1; i++)
            data.c[i] = (data.a[i - n] + data.a[i + n] + data.a[i - 1] + data.a[i + 1]) / 4;
    return 0;
}

double expected_histogram(struct data data) {
    for (int i = 0; i < data.length; i++) data.c[(int)data.a[i]]++;
    return 0;
}
