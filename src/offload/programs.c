#include "offload/programs.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "base/alloc.h"

_Atomic uint64_t programs_latest;

// Programs register while the dynamic loader holds its own lock, and the driver calls that loader.
// So this lock is never held across a call to either.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct program *programs;

static void lock_registry(void) { pthread_mutex_lock(&lock); }
static void unlock_registry(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(lock_registry, unlock_registry, unlock_registry);
}

enum entry_role entry_role(const struct offload_entry *entry) {
    if (entry->kind != ENTRY_KIND_OPENMP || entry->flags & ENTRY_REQUIRES) return ENTRY_IS_OTHER;
    if (entry->flags & (ENTRY_INDIRECT | ENTRY_VIRTUAL_TABLE)) return ENTRY_IS_FUNCTION;
    return entry->size > 0 ? ENTRY_IS_VARIABLE : ENTRY_IS_KERNEL;
}

static void read_entries(struct program *program) {
    const struct binary_descriptor *binary = program->binary;
    size_t size = (uintptr_t)binary->entries_end - (uintptr_t)binary->entries;
    program->is_foreign = size % sizeof(struct offload_entry) != 0;
    if (program->is_foreign) return;
    FOR_EACH_ENTRY (entry, program) {
        program->is_foreign |= entry->zero != 0 || entry->version != ENTRY_VERSION;
        if (entry->kind == ENTRY_KIND_OPENMP && entry->flags & ENTRY_REQUIRES)
            program->requirements |= entry->data;
    }
}

void programs_add(const struct binary_descriptor *binary) {
    struct program *program = allocate_zeroed(1, sizeof *program, "a program's device code");
    Dl_info object;
    program->binary = binary;
    program->file = dladdr(binary, &object) ? object.dli_fname : "the program";
    read_entries(program);

    lock_registry();
    struct program **link = &programs;
    while (*link) link = &(*link)->next;
    *link = program;
    program->serial = load_relaxed(&programs_latest) + 1;
    store_relaxed(&programs_latest, program->serial); // Who sees it takes the lock to see more.
    unlock_registry();
}

struct program *programs_remove(const struct binary_descriptor *binary) {
    lock_registry();
    struct program **link = &programs;
    while (*link && (*link)->binary != binary) link = &(*link)->next;
    struct program *program = *link;
    if (program) *link = program->next;
    unlock_registry();
    return program;
}

const struct program *programs_visit_after(uint64_t serial) {
    lock_registry();
    struct program *program = programs;
    while (program && program->serial <= serial) program = program->next;
    if (program) program->visited = true;
    unlock_registry();
    return program;
}

// NULL if an image was found.
static const char *find_obstacle(const struct program *program, const struct gpu *gpu,
                                 struct image *best) {
    if (program->is_foreign)
        return "its device code was built by clang-19 or older, and only clang-22 is supported";
    if (program->requirements & REQUIRES_REVERSE_OFFLOAD)
        return "it requires reverse_offload, which Heddle does not provide";
    if (program->requirements & REQUIRES_UNIFIED_MEMORY && !gpu->reaches_host_memory)
        return "it requires unified_shared_memory, and the GPU cannot reach all of the host's "
               "memory";
    if (program->binary->image_count <= 0) return "it holds no device code";
    int best_rank = 0;
    for (int i = 0; i < program->binary->image_count; i++) {
        const struct image_descriptor *descriptor = &program->binary->images[i];
        struct image image = {descriptor->start, (size_t)(descriptor->end - descriptor->start)};
        int rank = gpu_rank_image(gpu, image);
        if (rank > best_rank) {
            best_rank = rank;
            *best = image;
        }
    }
    return best_rank > 0 ? NULL : gpu_error();
}

bool program_choose_image(const struct program *program, const struct gpu *gpu, struct image *image,
                          struct refusal *refusal) {
    const char *obstacle = find_obstacle(program, gpu, image);
    if (obstacle)
        snprintf(refusal->text, sizeof refusal->text, "%s is refused: %s", program->file, obstacle);
    return !obstacle;
}

bool programs_accept(const struct gpu *gpu, struct refusal *refusal) {
    struct image image;
    lock_registry();
    const struct program *program = programs;
    while (program && program_choose_image(program, gpu, &image, refusal)) program = program->next;
    unlock_registry();
    return !program;
}
