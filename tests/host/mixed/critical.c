// Critical sections of one name from GCC, in this program, and from clang, in a library.
#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include "part.h"
#include "support.h"

static void stay_alone(void *inside) {
    CHECK_EQ(__atomic_add_fetch((int *)inside, 1, __ATOMIC_RELAXED), 1);
    pause_microseconds(100);
    __atomic_sub_fetch((int *)inside, 1, __ATOMIC_RELAXED);
}

static void take_turns(const struct part *first, const struct part *second) {
    int inside[2] = {0};
    first->in_critical(stay_alone, &inside[0]);
    first->in_named_critical(stay_alone, &inside[1]);
#pragma omp parallel for num_threads(4) schedule(static, 1)
    for (int i = 0; i < 80; i++) (i % 2 ? first : second)->in_critical(stay_alone, &inside[0]);
#pragma omp parallel for num_threads(4) schedule(static, 1)
    for (int i = 0; i < 80; i++)
        (i % 2 ? first : second)->in_named_critical(stay_alone, &inside[1]);
}

PROCESS_TEST(clangs_sections_join_gccs) { take_turns(&gcc_part, &clang_part); }
PROCESS_TEST(gccs_sections_join_clangs) { take_turns(&clang_part, &gcc_part); }

static void meet(void *met) {
    count_up(met);
    await_count(met, 2);
}

TEST(sections_of_different_names_stay_apart) {
    signal_count met = {0};
#pragma omp parallel num_threads(2)
    (omp_get_thread_num() ? gcc_part.in_critical : clang_part.in_named_critical)(meet, &met);
}

static void call_inner_part(void *inner) {
    const struct part *part = inner;
    int inside = 0;
    part->in_critical(stay_alone, &inside);
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < 30; i++) part->in_critical(stay_alone, &inside);
}

// This works where each compiler's code has its own runtime.
PROCESS_TEST(one_compilers_section_may_call_the_others_and_open_a_region_that_does) {
    gcc_part.in_critical(call_inner_part, (void *)&clang_part);
    clang_part.in_critical(call_inner_part, (void *)&gcc_part);
    take_turns(&gcc_part, &clang_part);
}

static void *use_both_parts(void *unused) {
    take_turns(&gcc_part, &clang_part);
    return unused;
}

static int join_a_user(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)module, (void)size;
    join_thread(start_thread(use_both_parts, unused));
    return 1;
}

PROCESS_TEST(names_are_found_while_another_thread_holds_the_list_of_libraries) {
    CHECK_EQ(dl_iterate_phdr(join_a_user, NULL), 1);
}

static void *hold_named_section(void *met) {
    clang_part.in_named_critical(meet, met);
    return NULL;
}

PROCESS_TEST(a_child_enters_a_section_that_another_thread_held_at_the_fork) {
    signal_count met = {0};
    int inside = 0, status;
    pthread_t holder = start_thread(hold_named_section, &met);
    await_count(&met, 1);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        clang_part.in_named_critical(stay_alone, &inside);
        _exit(0);
    }
    count_up(&met);
    join_thread(holder);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

TEST(a_nested_lock_counts_the_calls_of_both_compilers) {
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
    for (int round = 0; round < 2; round++) {
        CHECK_EQ((round ? gcc_part : clang_part).test_nest_lock(&lock), 1);
        CHECK_EQ((round ? clang_part : gcc_part).test_nest_lock(&lock), 2);
        omp_unset_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
    }
}
