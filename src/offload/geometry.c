#include "offload/geometry.h"

#include "base/cpu.h"

enum {
    USUAL_THREADS = 128,
    // A wave is as many teams as the GPU holds at once. Starting a team costs more than a further
    // turn of its loop, while with few waves much of the GPU idles during the last.
    MAX_WAVES = 16,
    // Teams that reduce leave a record each, which one of them must fold.
    MAX_REDUCING_WAVES = 1,
    MAX_REDUCTION_SIZE = 64 << 20,
};

// A limit of zero or less is none.
static uint64_t limited(uint64_t value, int64_t limit) {
    return limit > 0 ? min_u64(value, (uint64_t)limit) : value;
}

static unsigned extra_threads(const struct kernel *kernel) {
    return kernel->environment.mode == KERNEL_GENERIC ? WARP_SIZE : 0;
}

static unsigned choose_threads(const struct device *device, const struct kernel *kernel,
                               const struct kernel_arguments *arguments) {
    int32_t compiled_limit = kernel->environment.max_threads;
    uint64_t threads = compiled_limit > 0 ? compiled_limit : USUAL_THREADS;
    if (arguments->threads[0] > 0) {
        threads = arguments->threads[0];
    } else if (device->settings.teams_thread_limit > 0) {
        threads = device->settings.teams_thread_limit;
    } else if (kernel->environment.mode == KERNEL_SPMD && arguments->trip_count > 0 &&
               arguments->teams[0] == 0) {
        // Smaller teams spread a short loop over more multiprocessors.
        uint64_t share = divide_up(arguments->trip_count, device->gpu.multiprocessors);
        if (share < threads) threads = align_up(share, WARP_SIZE);
    }
    int room = kernel->code.max_block_size - (int)extra_threads(kernel);
    return (unsigned)limited(limited(threads, compiled_limit), room > 0 ? room : 1);
}

static bool find_wave(const struct device *device, struct kernel *kernel,
                      const struct gpu_grid *grid, unsigned *wave) {
    uint64_t block = grid->threads[0], known = load_relaxed(&kernel->occupancy);
    bool is_plain = grid->dynamic_shared_size == 0;
    *wave = (uint32_t)known;
    if (is_plain && known >> 32 == block) return true;
    if (!gpu_kernel_occupancy(&device->gpu, &kernel->code, block, grid->dynamic_shared_size, wave))
        return false;
    if (is_plain) store_relaxed(&kernel->occupancy, block << 32 | *wave);
    return true;
}

// The trip count is that of the loop that the teams share. In an SPMD kernel its iterations go to
// threads, and in any other to whole teams.
static unsigned choose_teams(const struct device *device, const struct kernel *kernel,
                             uint64_t trip_count, unsigned threads, unsigned wave) {
    const struct kernel_environment *environment = &kernel->environment;
    uint64_t teams = device->settings.num_teams ?: wave;
    if (trip_count > 0) {
        teams = environment->mode == KERNEL_SPMD ? divide_up(trip_count, threads) : trip_count;
        bool reduces = environment->reduction_record_size > 0;
        if (reduces || !kernel->assumes_enough_teams)
            teams = min_u64(teams, (uint64_t)wave * (reduces ? MAX_REDUCING_WAVES : MAX_WAVES));
    }
    if (environment->reduction_record_size > 0)
        teams = min_u64(teams, divide_up(MAX_REDUCTION_SIZE, environment->reduction_record_size));
    return (unsigned)limited(limited(teams, device->settings.num_teams), environment->max_teams);
}

static void copy_bare_grid(struct geometry *geometry, const struct kernel_arguments *arguments) {
    for (int axis = 0; axis < 3; axis++) {
        geometry->grid.blocks[axis] = arguments->teams[axis] > 0 ? arguments->teams[axis] : 1;
        geometry->grid.threads[axis] = arguments->threads[axis] > 0 ? arguments->threads[axis] : 1;
        geometry->teams *= geometry->grid.blocks[axis];
        geometry->threads *= geometry->grid.threads[axis];
    }
}

bool geometry_choose(struct geometry *geometry, const struct device *device, struct kernel *kernel,
                     const struct kernel_arguments *arguments) {
    *geometry = (struct geometry){1, 1, {{1, 1, 1}, {1, 1, 1}, arguments->dynamic_shared_size}};
    if (kernel->is_bare) {
        copy_bare_grid(geometry, arguments);
        return true;
    }
    geometry->threads = choose_threads(device, kernel, arguments);
    geometry->grid.threads[0] =
        min_u64(geometry->threads + extra_threads(kernel), kernel->code.max_block_size);
    if (arguments->teams[0] > 0) {
        geometry->teams = arguments->teams[0];
    } else if (arguments->teams[0] == 0) {
        unsigned wave;
        if (!find_wave(device, kernel, &geometry->grid, &wave)) return false;
        geometry->teams =
            choose_teams(device, kernel, arguments->trip_count, geometry->threads, wave);
    }
    geometry->grid.blocks[0] = geometry->teams = limited(geometry->teams, device->gpu.max_blocks);
    return true;
}
