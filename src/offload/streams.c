#include "offload/streams.h"

#include "base/message.h"

gpu_stream stream_provide(const struct gpu *gpu, gpu_stream *stream) {
    if (unlikely(!*stream) && !gpu_stream_create(gpu, stream))
        fatal("cannot create a stream on %s: %s", gpu->model, gpu_error());
    return *stream;
}

struct shared_stream *streams_join(const struct gpu *gpu, struct streams *streams) {
    struct shared_stream *best = streams->shared;
    for (size_t i = 1; i < SHARED_STREAMS && best->users > 0; i++)
        if (streams->shared[i].users < best->users) best = &streams->shared[i];
    stream_provide(gpu, &best->handle);
    best->users++;
    return best;
}

void stream_discard(const struct gpu *gpu, gpu_stream *stream) {
    if (*stream && !gpu_stream_destroy(gpu, *stream) && !gpu_driver_has_exited())
        fatal("cannot destroy a stream on %s: %s", gpu->model, gpu_error());
    *stream = NULL;
}

void streams_discard(const struct gpu *gpu, struct streams *streams) {
    for (size_t i = 0; i < SHARED_STREAMS; i++) stream_discard(gpu, &streams->shared[i].handle);
    stream_discard(gpu, &streams->completion);
}
