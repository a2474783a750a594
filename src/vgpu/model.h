// The GPUs that the virtual GPU can play, with the figures of NVIDIA's programming guide.
#pragma once

#include "base/compiler.h"

struct model {
    unsigned architecture; // 90 for sm_90.
    unsigned first_ptx;    // The version of PTX that first has this target: 78 for 7.8.
    unsigned threads, teams, shared_kib; // What one multiprocessor holds.
    unsigned multiprocessors, memory_gib;
};

#define MODEL_NAMES                                                                                \
    "sm_70, sm_72, sm_75, sm_80, sm_86, sm_87, sm_89, sm_90, sm_100, sm_103, sm_110, sm_120 or "   \
    "sm_121"

// These return NULL for an architecture that is not played. A name is "sm_80", "80" or "8.0".
const struct model *model_of(uint64_t architecture);
const struct model *model_named(const char *name);

// Since sm_80, the driver keeps this much of each team's shared memory for itself.
static inline unsigned reserved_shared(const struct model *model) {
    return model->architecture >= 80 ? 1024 : 0;
}

static inline unsigned max_team_shared(const struct model *model) {
    return model->shared_kib * 1024 - reserved_shared(model);
}

// How many teams of the size a multiprocessor holds at once.
unsigned teams_per_multiprocessor(const struct model *model, unsigned threads,
                                  uint64_t shared_bytes);
