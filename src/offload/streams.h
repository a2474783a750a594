// The streams that a device's `nowait` operations share. The driver has only a few queues to the
// GPU, so further streams would cost memory and gain nothing.
#pragma once

#include "offload/gpu.h"

enum { SHARED_STREAMS = 16 };

// A stream is made at its first use. The shared ones are guarded by the device's lock.
struct streams {
    struct shared_stream {
        gpu_stream handle;
        unsigned users;
    } shared[SHARED_STREAMS];
    // The completion thread's, for copies back. In a shared stream they would wait for the kernels
    // that were launched meanwhile.
    gpu_stream completion;
};

// Makes `*stream` unless it exists.
gpu_stream stream_provide(const struct gpu *gpu, gpu_stream *stream);

// Returns the stream with the fewest users, and counts the caller among them.
struct shared_stream *streams_join(const struct gpu *gpu, struct streams *streams);

void stream_discard(const struct gpu *gpu, gpu_stream *stream); // If it exists.
void streams_discard(const struct gpu *gpu, struct streams *streams);
