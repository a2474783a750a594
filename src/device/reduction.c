// Reductions within a team, by warp shuffles, and across teams, through a tree in global memory.
// The linker writes the functions that know the variables' types; `values` lists the caller's
// copies. An entry point returns 1 to the thread that is left with the result, which then stores
// it.
#include "team.h"

// Fetches the values of the lane `distance` above, and may combine them into the caller's.
typedef void (*shuffle_function)(void *values, uint32_t distance, uint32_t combines);

// Moves the values of each warp's lane 0 to the first warp's lanes, using the team's barrier.
typedef void (*gather_function)(void *values, int32_t warps);

// Copies or combines, between the caller's values and a record.
typedef void (*record_function)(void *record, void *values);

// All of the team's lanes in a warp take part in each shuffle. The last argument keeps a lane from
// reading beyond them.
static ALWAYS_INLINE int32_t shuffle_down(int32_t value, uint32_t distance) {
    uint32_t lanes = lanes_among(region_size());
    return __nvvm_shfl_sync_down_i32(low_bits(lanes), value, distance, (int32_t)lanes - 1);
}

static ALWAYS_INLINE uint32_t word_at(const char *value, size_t size, size_t offset) {
    uint32_t word = 0;
    __builtin_memcpy(&word, value + offset, MIN(size - offset, sizeof word));
    return word;
}

static ALWAYS_INLINE void set_word_at(char *value, size_t size, size_t offset, uint32_t word) {
    __builtin_memcpy(value + offset, &word, MIN(size - offset, sizeof word));
}

// The linker's shuffle and gather functions call these two for each variable.
INLINED void heddle_shuffle(char *fetched, const char *value, size_t size, uint32_t distance) {
    for (size_t at = 0; at < size; at += sizeof(uint32_t))
        set_word_at(fetched, size, at, shuffle_down(word_at(value, size, at), distance));
}

INLINED void heddle_gather(char *value, size_t size, uint32_t warps) {
    static SHARED uint32_t words[MAX_BLOCK_THREADS / WARP_SIZE];
    uint32_t thread = is_spmd ? thread_in_block() : fresh_thread_in_block();
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        // The first warp has read the words before these.
        team_barrier();
        if (thread % WARP_SIZE == 0) words[thread / WARP_SIZE] = word_at(value, size, at);
        // The first warp sees every warp's word.
        team_barrier();
        if (thread < warps) set_word_at(value, size, at, words[thread]);
    }
}

// Leaves in lane 0 the combination of the first `count` lanes. A combiner never sees a value from
// outside them, since a user's may not tolerate one.
static ALWAYS_INLINE void reduce_lanes(void *values, shuffle_function shuffle, uint32_t count) {
#pragma nounroll
    while (count > 1) {
        uint32_t distance = (count + 1) / 2;
        shuffle(values, distance, lane_in_warp() + distance < count);
        count = distance;
    }
}

INLINED int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(location, uint64_t, void *values,
                                                       shuffle_function shuffle,
                                                       gather_function gather) {
    uint32_t threads = team_size();
    if (threads == 1) return true;
    reduce_lanes(values, shuffle, lanes_among(threads));
    if (threads > WARP_SIZE) {
        gather(values, (int32_t)warps_for(threads));
        if (warp_in_block() == 0) reduce_lanes(values, shuffle, warps_for(threads));
    }
    return thread_in_block() == 0;
}

void *__kmpc_reduction_get_fixed_buffer(void) { return launch_environment->reduction_records; }

// Whether the caller is the last of a group's `members` to have stored its record.
static ALWAYS_INLINE bool arrives_last(uint32_t *done, uint32_t members) {
    // Release: the record is visible to the whole device before the arrival is.
    fence_device();
    if (add_relaxed(done, 1) != members - 1) return false;
    // Acquire: pairs with the other members' release, and keeps stale lines of the records out of
    // this multiprocessor's cache.
    fence_device();
    store_relaxed(done, 0);
    return true;
}

// At each level, the records whose numbers are equal modulo `groups` form a group. The last team to
// arrive in a group combines its records, and goes up a level under the group's number. No team
// ever waits for another, which may not have been started yet. The order of combination depends
// only on the number of teams, so a floating-point result is the same on every run.
static ALWAYS_INLINE bool reduce_teams(char *records, void *values, record_function store,
                                       record_function load, record_function combine) {
    uint32_t *done = launch_environment->teams_done;
    size_t stride = reduction_record_size;
    uint32_t count = grid_size(), own = block_in_grid();
#pragma nounroll
    for (uint32_t groups = REDUCTION_GROUPS; groups; done += groups, groups /= REDUCTION_RADIX) {
        uint32_t group = own & (groups - 1);
        uint32_t members = ((count - 1 - group) >> __builtin_ctz(groups)) + 1;
        if (members > 1) {
            store(records + own * stride, values);
            if (!arrives_last(&done[group], members)) return false;
            load(records + group * stride, values);
            for (uint32_t i = group + groups; i < count; i += groups)
                combine(records + i * stride, values);
        }
        own = group;
        count = MIN(count, groups);
    }
    return true;
}

INLINED int32_t __kmpc_nvptx_teams_reduce_nowait_v2(location, void *records, uint32_t, uint64_t,
                                                    void *values, shuffle_function, gather_function,
                                                    record_function store, record_function,
                                                    record_function load, record_function combine) {
    // The team's values are those of its initial thread, or in flang's code of a region's first.
    bool is_alone = !is_spmd && region_threads == NO_REGION;
    bool has_result =
        (is_alone || thread_in_block() == 0) && reduce_teams(records, values, store, load, combine);
    if (!is_converted || region_threads != NO_REGION) return has_result;
    // OpenMPOpt has given the final store to thread 0, with an aligned barrier after it: either all
    // threads go there or none may.
    return __nvvm_bar0_or(has_result);
}
