// One rank of a hybrid program, with MPI's own hwloc in the process: every thread stays inside the
// mask that the launcher gave the rank.
#include <dlfcn.h>
#include <err.h>
#include <mpi.h>
#include <omp.h>
#include <sched.h>

static cpu_set_t own_cpus(void) {
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus)) err(1, "sched_getaffinity");
    return cpus;
}

int main(int argc, char **argv) {
    enum { THREADS = 3 };
    int provided, ranks, inside = 0, total;
    cpu_set_t given = own_cpus();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (!dlsym(RTLD_DEFAULT, "hwloc_get_api_version")) errx(1, "MPI has brought no hwloc");
    if (!dlopen("libomp-heddle.so", RTLD_LAZY | RTLD_NOLOAD)) errx(1, "Heddle is not loaded");
    if (omp_get_num_places() != CPU_COUNT(&given) || omp_get_max_threads() > CPU_COUNT(&given))
        errx(1, "%d places and %d threads for %d CPUs", omp_get_num_places(), omp_get_max_threads(),
             CPU_COUNT(&given));

#pragma omp parallel num_threads(THREADS) reduction(+ : inside)
    {
        cpu_set_t cpus = own_cpus(), common;
        CPU_AND(&common, &cpus, &given);
        inside += CPU_COUNT(&cpus) == 1 && CPU_COUNT(&common) == 1;
    }
    MPI_Allreduce(&inside, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    if (total != ranks * THREADS) errx(1, "%d of %d threads stayed inside", total, ranks * THREADS);
}
