void saxpy(int n, float a, const float *x, float *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(y[ : n])
    for (int i = 0; i < n; i++) y[i] += a * x[i];
}
