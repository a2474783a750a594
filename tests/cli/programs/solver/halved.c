#pragma omp begin declare target
double halved(double x) { return x / 2; }
#pragma omp end declare target
