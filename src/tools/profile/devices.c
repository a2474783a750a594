// Times copies and kernels, and notices data that a device is sent a second time.
#include <string.h>

#include "tools/profile/frames.h"
#include "tools/profile/listener.h"

enum { SAMPLES = 256, REMEMBERED_ARRAYS = 1024 };

// Whether the host's array seems to hold what it held at its last copy to or from this device. A
// sample is enough: if little has changed, little need be copied.
static bool is_unchanged(int device, const char *array, size_t size) {
    // Any thread writes these. Two arrays that share a word only hide each other's repeats.
    static _Atomic uint64_t last_seen[REMEMBERED_ARRAYS];
    uint64_t name = mix(mix(device, (uintptr_t)array), size), contents = name;
    size_t stride = (size / sizeof contents / SAMPLES | 1) * sizeof contents;
    for (size_t at = 0; at + sizeof contents <= size; at += stride) {
        uint64_t sample;
        memcpy(&sample, array + at, sizeof sample);
        contents = mix(contents, sample);
    }
    return exchange_relaxed(&last_seen[name % REMEMBERED_ARRAYS], contents) == contents;
}

// The site takes the name of any array that is larger than all its repeats so far.
static void count_repeat(struct recorder *recorder, struct site *site,
                         const struct device_event *copy, int64_t time) {
    const char *name = copy->name ? copy->name + (copy->name[0] == ';') : "unknown;";
    if (copy->size > site->totals.repeated_bytes && strncmp(name, "unknown;", 8) != 0)
        site->item = record_text(recorder, name, strcspn(name, ";"));
    site->totals.repeats++;
    site->totals.repeated_bytes += copy->size;
    site->totals.repeated_time += time;
}

static struct site *count(struct recorder *recorder, enum site_kind kind, const void *caller,
                          int64_t start, int64_t time) {
    uint32_t number = site_here(recorder, kind, caller);
    struct site *site = site_at(recorder, number);
    site->totals.calls++;
    charge(&site->totals, time, true);
    record_span(recorder,
                (struct span){start, recorder->record->last_seen, number, ACTIVITY_OTHER});
    return site;
}

static void end_copy(struct recorder *recorder, const struct device_event *copy,
                     const void *caller) {
    enum site_kind kind = copy->from_device == EVENT_HOST ? SITE_COPY_IN
                          : copy->to_device == EVENT_HOST ? SITE_COPY_OUT
                                                          : SITE_COPY_ACROSS;
    int64_t start = recorder->record->last_seen, time = recorder_now(recorder) - start;
    struct site *site = count(recorder, kind, caller, start, time);
    site->totals.bytes += copy->size;
    if (kind == SITE_COPY_OUT) is_unchanged(copy->device, copy->to, copy->size);
    if (kind == SITE_COPY_IN && is_unchanged(copy->device, copy->from, copy->size))
        count_repeat(recorder, site, copy, time);
}

// The device's clock gives a kernel's length. Its span ends when the thread learns that it has.
static void end_kernel(struct recorder *recorder, int64_t time, const void *caller) {
    int64_t earliest = recorder->record->last_seen, start = recorder_now(recorder) - time;
    count(recorder, SITE_KERNEL, caller, start > earliest ? start : earliest, time);
}

COLD void profile_device_event(struct recorder *recorder, const struct device_event *event,
                               enum event_phase phase, const void *caller) {
    if (event->kind == EVENT_COPY && phase == PHASE_BEGIN) recorder_now(recorder);
    if (event->kind == EVENT_COPY && phase == PHASE_END) end_copy(recorder, event, caller);
    if (event->kind == EVENT_KERNEL_DONE) end_kernel(recorder, (int64_t)event->nanoseconds, caller);
}
