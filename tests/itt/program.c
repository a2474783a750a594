// One of each construct that a collector hears of.
#include <omp.h>
#include <unistd.h>

static _Atomic int items;

static void loops(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp for
        for (int i = 0; i < 101; i++) items++;
#pragma omp for schedule(static, 3) nowait
        for (int i = 0; i < 102; i++) items++;
#pragma omp for schedule(dynamic, 4)
        for (int i = 0; i < 103; i++) items++;
#pragma omp for schedule(guided, 5)
        for (int i = 0; i < 104; i++) items++;
#pragma omp single
        items++;
#pragma omp sections
        {
            items++;
#pragma omp section
            items++;
        }
        items++;
    }
}

static void uneven(void) {
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1) usleep(20000);
#pragma omp barrier
        items++;
    }
}

static void locks(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        omp_set_lock(&lock);
        omp_unset_lock(&lock);
#pragma omp critical
        items++;
#pragma omp for ordered
        for (int i = 0; i < 2; i++) {
#pragma omp ordered
            items++;
        }
        items++;
    }
    if (omp_test_lock(&lock) && !omp_test_lock(&lock)) omp_unset_lock(&lock);
    omp_destroy_lock(&lock);
}

static void tasks(void) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
#pragma omp task
        items++;
#pragma omp taskwait
        items++;
    }
}

static void inactive(void) {
#pragma omp parallel num_threads(1)
    items++;
#pragma omp parallel num_threads(2)
    {
#pragma omp parallel num_threads(2)
        items++;
        items++;
    }
}

int main(void) {
    loops();
    uneven();
    locks();
    tasks();
    inactive();
}
