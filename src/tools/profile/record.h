// What the recorder in the runtime and `heddle profile` share: one sparse file in memory, with a
// header and then a record for each thread of each process. The command makes the file and names it
// in HEDDLE_PROFILE. Nothing is ever flushed, so a crash, a kill or an exec loses nothing.
//
// Only its thread writes a record. The command copies it, and trusts none of its indexes: the
// thread may still be running, and the program may have written over it. Times are clock_ns.
#pragma once

#include "base/atomic.h"
#include "base/compiler.h"

#define RECORDING_MAGIC UINT64_C(0x48646c50726f6601) // The last byte is the layout's version.

enum {
    MAX_RECORDS = 65536,
    MAX_SITES = 4096,
    MAX_FRAMES = 4096,
    MAX_TEXT = 65536,
    SPARE_SPANS = 256,        // Past the limit, for those that were open when it was reached.
    RECORD_ALIGNMENT = 65536, // The largest page.
};

struct recording {
    uint64_t magic;
    uint32_t span_limit;      // For each thread; 0 when nobody wants a timeline.
    _Atomic uint32_t records; // Each thread adds one, and takes that record if there is one.
};

enum site_kind {
    SITE_IGNORED, // A task that the runtime made for itself.
    SITE_PARALLEL,
    SITE_TEAMS,
    SITE_LOOP,
    SITE_SECTIONS,
    SITE_SINGLE,
    SITE_BARRIER, // With the work since the barrier before it.
    SITE_TASK,
    SITE_CRITICAL,
    SITE_LOCK,
    SITE_ATOMIC,
    SITE_ORDERED,
    SITE_COPY_IN,
    SITE_COPY_OUT,
    SITE_COPY_ACROSS,
    SITE_KERNEL,
    SITE_KINDS,
};

enum site_flag {
    SITE_IS_ENTRY = 1 << 0,  // Its address begins a function. Otherwise it is a return address.
    SITE_HAS_TASKS = 1 << 1, // Its team had queued tasks by the time of its barrier.
    SITE_IS_DYNAMIC = 1 << 2,
};

enum loss { LOSS_IMBALANCE, LOSS_BARRIERS, LOSS_LOCKS, LOSS_RUNTIME, LOSSES };

// Below 1 us, below 10 us and so on; the last is 10 ms and more.
enum { SIZE_CLASSES = 6 };

// These add up over threads. What a whole team does is counted by its primary thread.
struct totals {
    uint64_t calls;
    uint64_t time;        // Of a team's construct, as its primary thread saw it.
    uint64_t thread_time; // Of every thread.
    uint64_t team_time;   // Of a region: `time` times the team's size.
    uint64_t work;        // The part of thread_time that came before the barriers.
    uint64_t lost[LOSSES];
    uint64_t sizes[SIZE_CLASSES]; // The calls, by their work.
    uint64_t iterations, steals, bytes;
    uint64_t repeats, repeated_bytes, repeated_time; // Copies of what the device has had before.
};

// A construct of the program, as one thread met it in one region. The first SITE_KINDS sites of a
// record have no address: each takes what is of its kind once the table is full.
struct site {
    uint16_t kind, flags;
    uint32_t region; // The site of the region around it; 0 for none.
    // In the record's text, where 0 is the empty string. A module is the loader's name for it, and
    // after that its absolute path.
    uint32_t module, item;
    uint64_t address;          // As the module was linked.
    uint64_t caller;           // With SITE_IS_ENTRY, a return address in the same module, or 0.
    uint32_t team_size, width; // The largest team, and the most threads with the teams around it.
    struct totals totals;
};

enum activity {
    ACTIVITY_REGION,
    ACTIVITY_TASK,
    ACTIVITY_BARRIER,
    ACTIVITY_TASKWAIT,
    ACTIVITY_LOCK_WAIT,
    ACTIVITY_OTHER, // Never a frame: a share of a loop, a critical section, a copy or a kernel.
    ACTIVITIES,
};

// What the thread has begun and not ended. The command ends those that the program left open.
struct frame {
    uint32_t site, activity;
    int64_t start;
    int64_t mark;  // In a region, the end of the last barrier. In a wait, that of the last task.
    int64_t inner; // Time in the frames above it; in a region only lock waits, since `mark`.
    // The rest is for regions.
    uint32_t led_size; // The team's size in its primary thread, and 0 in the others.
    uint32_t outer_region;
    uint32_t barriers;
    uint32_t construct;      // The last worksharing construct since `mark`, or 0.
    int64_t construct_mark;  // How far it has been charged.
    const void *ending_call; // That ended it.
};

struct span {
    int64_t start, end;
    uint32_t site, activity;
};

struct record {
    int32_t process, thread; // The kernel's ids. `thread` is 0 in a record that was never begun.
    char program[32], name[16];
    uint32_t cpus;
    uint32_t site_count, text_size, depth, span_count;
    int64_t cut_at;    // The end of the first span past the limit; 0 if there was none.
    int64_t last_seen; // The last time that the thread read.
    // Its outermost regions: when the first began and the last ended, and their sum.
    int64_t parallel_begin, parallel_end, parallel_time;
    char text[MAX_TEXT];
    struct site sites[MAX_SITES];
    struct frame frames[MAX_FRAMES];
    struct span spans[];
};

static inline size_t record_size(uint32_t span_limit) {
    size_t spans = ((size_t)span_limit + SPARE_SPANS) * sizeof(struct span);
    return align_up(sizeof(struct record) + spans, RECORD_ALIGNMENT);
}

static inline uint64_t record_offset(uint32_t span_limit, uint32_t number) {
    return RECORD_ALIGNMENT + (uint64_t)number * record_size(span_limit);
}
