// Special registers.
#include "vgpu/isa/isa.h"
#include "vgpu/machine/machine.h"

static const struct launch_request *request(const struct thread *thread) {
    return &thread->launch->request;
}

static const struct model *model(const struct thread *thread) {
    return request(thread)->kernel->module->model;
}

// Time passes between turns, so reading it ends one. A thread that watches the clock is not stuck.
static const struct instruction *read_time(struct thread *thread, const struct instruction *in) {
    thread->launch->progress++;
    return end_turn(thread, result(thread, in, launch_time(thread->launch) >> in->constant[1]));
}

// `a` is the row's argument, or the axis.
COMPUTE(read_constant, a)
COMPUTE(read_thread, coordinate(thread->number, request(thread)->team_shape, a))
COMPUTE(read_team_shape, request(thread)->team_shape[a])
COMPUTE(read_team, coordinate(thread->team->number, request(thread)->grid, a))
COMPUTE(read_grid, request(thread)->grid[a])
COMPUTE(read_lane, lane_of(thread))
COMPUTE(read_warp, thread->number / WARP_SIZE)
COMPUTE(read_multiprocessor, thread->team->number % model(thread)->multiprocessors)
COMPUTE(read_multiprocessors, model(thread)->multiprocessors)
COMPUTE(read_warps, model(thread)->threads / WARP_SIZE)
COMPUTE(read_dynamic_shared, request(thread)->dynamic_shared_bytes)
COMPUTE(read_total_shared,
        request(thread)->dynamic_shared_bytes + request(thread)->needs->shared_bytes)
COMPUTE(read_lane_mask, (a & LESS ? (1U << lane_of(thread)) - 1 : 0) |
                            (a & EQUAL ? 1U << lane_of(thread) : 0) |
                            (a & GREATER ? ~1U << lane_of(thread) : 0))

// Each team is a cluster of its own.
static const struct special_register {
    const char *name;
    handler *read;
    unsigned argument;
    bool has_axes;
} special_registers[] = {
    {"%tid", read_thread, 0, true},
    {"%ntid", read_team_shape, 0, true},
    {"%ctaid", read_team, 0, true},
    {"%nctaid", read_grid, 0, true},
    {"%clusterid", read_team, 0, true},
    {"%nclusterid", read_grid, 0, true},
    {"%cluster_ctarank", read_constant, 0, false},
    {"%cluster_nctarank", read_constant, 1, false},
    {"%laneid", read_lane, 0, false},
    {"%warpid", read_warp, 0, false},
    {"%nwarpid", read_warps, 0, false},
    {"%smid", read_multiprocessor, 0, false},
    {"%nsmid", read_multiprocessors, 0, false},
    {"%lanemask_lt", read_lane_mask, LESS, false},
    {"%lanemask_le", read_lane_mask, LESS | EQUAL, false},
    {"%lanemask_eq", read_lane_mask, EQUAL, false},
    {"%lanemask_ge", read_lane_mask, GREATER | EQUAL, false},
    {"%lanemask_gt", read_lane_mask, GREATER, false},
    {"%dynamic_smem_size", read_dynamic_shared, 0, false},
    {"%total_smem_size", read_total_shared, 0, false},
    {"%clock", read_time, 0, false},
    {"%clock_hi", read_time, 32, false},
    {"%clock64", read_time, 0, false},
    {"%globaltimer", read_time, 0, false},
    {"%globaltimer_lo", read_time, 0, false},
    {"%globaltimer_hi", read_time, 32, false},
};

bool special_register_decode(const char *name, size_t length, struct instruction *in) {
    bool has_axis = length > 2 && name[length - 2] == '.' && strchr("xyz", name[length - 1]);
    size_t stem = has_axis ? length - 2 : length;
    for (size_t i = 0; i < COUNT_OF(special_registers); i++) {
        const struct special_register *known = &special_registers[i];
        if (known->has_axes != has_axis || strncmp(known->name, name, stem) != 0 ||
            known->name[stem])
            continue;
        in->run = known->read;
        in->constant[1] = has_axis ? (unsigned)(name[length - 1] - 'x') : known->argument;
        return true;
    }
    return false;
}
