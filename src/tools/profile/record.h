// What the recorder in the runtime and `heddle profile` share: one sparse file in memory, with a
// header and then a record for each thread of each process. The command makes the file and names it
// in HEDDLE_PROFILE. Nothing is ever flushed, so a crash, a kill or an exec loses nothing.
//
// Only its thread writes a record. The program may write over any of it by mistake, so neither side
// trusts an index that it finds there, and checksums tell the command what is still whole. Times
// are those of clock_ns. A thread is *starved* while it is ready to run and has no CPU.
#pragma once

#include "base/atomic.h"
#include "base/compiler.h"
#include "hooks/state.h"

#define RECORDING_MAGIC UINT64_C(0x48646c50726f6602) // The last byte is the layout's version.

enum {
    MAX_RECORDS = 65536,
    MAX_SITES = 4096,
    MAX_FRAMES = 4096,
    MAX_TEXT = 65536,
    SPARE_SPANS = 256,        // Past the limit, for those that were open when it was reached.
    RECORD_ALIGNMENT = 65536, // The largest page.
};

struct recording {
    uint64_t magic, check;
    uint32_t span_limit;      // For each thread; 0 when nobody wants a timeline.
    _Atomic uint32_t records; // Each thread adds one, and takes that record if there is one.
    int64_t start, end;       // heddle_profile_start and heddle_profile_stop also write these.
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
    SITE_ENDS_REGION = 1 << 3, // The region's join is its barrier.
};

enum loss { LOSS_NO_CPU, LOSS_IMBALANCE, LOSS_BARRIERS, LOSS_LOCKS, LOSS_RUNTIME, LOSSES };

// Below 1 us, below 10 us and so on; the last is 10 ms and more.
enum { SIZE_CLASSES = 6 };

// These add up over threads. What a whole team does is counted by its primary thread.
struct totals {
    uint64_t calls;
    uint64_t time;        // Of a team's construct, as its primary thread saw it.
    uint64_t thread_time; // Of every thread.
    uint64_t team_time;   // Of a region: `time` times the kernel threads that ran it.
    uint64_t work;        // The time before the barriers, less that of starving and of lock waits.
    uint64_t lost[LOSSES];
    uint64_t sizes[SIZE_CLASSES]; // The calls, by their work.
    uint64_t iterations, steals, bytes;
    // A worker does not see its region end, so its thread_time stops when it comes to the join. The
    // rest of team_time is imbalance as far as the first of these exceeds the second.
    uint64_t longest_work_at_join, work_at_join;
    // Of a region, how much of that rest was spent waiting for a starved thread. Of a lock, how
    // long its holders were starved.
    uint64_t held_up;
    // Of the calls in which a region ran on fewer kernel threads than it had members.
    uint64_t folded_calls, folded_time, folded_team_time, folded_work, folded_starved;
    uint64_t serial_before; // Of an outermost region: the time since the one before it.
    uint64_t repeats, repeated_bytes, repeated_time; // Copies of what the device has had before.
};

// An address in the program.
struct place {
    // In the record's text, where 0 is the empty string: the loader's name for the file, and after
    // that its absolute path.
    uint32_t module;
    uint64_t address; // As the module was linked.
};

// A construct of the program, as one thread met it in one region. A region has a site for each
// chain of calls that led to it. The first SITE_KINDS sites of a record have no address: each takes
// what is of its kind once the table is full.
struct site {
    uint64_t check;
    uint16_t kind, flags;
    uint32_t region; // The site of the region around it; 0 for none.
    struct place place;
    struct place callers[PROFILED_CALLERS]; // With SITE_IS_ENTRY: return addresses, and then zeros.
    uint32_t item;                          // In the text: the array that it copied again.
    uint32_t team_size, width; // The largest team, and the most threads with the teams around it.
    struct totals totals;
};

enum activity {
    ACTIVITY_REGION,
    ACTIVITY_TASK,
    ACTIVITY_BARRIER,
    ACTIVITY_TASKWAIT,
    ACTIVITY_LOCK_WAIT,
    ACTIVITY_JOIN, // A worker stays in this from the end of its part until its next region.
    // The rest are never frames.
    ACTIVITY_OTHER, // A share of a loop, a critical section, a copy or a kernel.
    ACTIVITY_WAKING,
    ACTIVITY_STARVED,
    ACTIVITIES,
};

// What the thread has begun and not ended. The command ends those that the program left open. The
// first frame of a record is a region with no site, and stands for the time outside regions.
struct frame {
    uint32_t site, activity;
    int64_t start;
    int64_t mark;  // In a region, the end of the last barrier. In a wait, that of the last task.
    int64_t inner; // Starved, or in the frames above it. In a region: lock waits since `mark`.
    // In a region, the time starved since `mark`. In a barrier, what that was when it arrived.
    int64_t starved;
    // The rest is for regions.
    uint32_t led_size; // The team's size in its primary thread, and 0 in the others.
    uint32_t kernel_threads;
    bool is_folded, has_left;
    uint32_t outer_region;
    uint32_t barriers;
    uint32_t construct;      // The last worksharing construct since `mark`, or 0.
    int64_t construct_mark;  // How far it has been charged.
    int64_t starved_before;  // The part of `starved` that came before it began.
    const void *ending_call; // That ended it.
};

// The spans of a region begin at the same time in all its threads, and the primary thread's says
// when it ended. In place of an end, a span of ACTIVITY_JOIN has its region's start.
struct span {
    int64_t start, end;
    uint32_t site, activity;
};

struct record {
    uint64_t check;          // It is written last, when the record is begun.
    int32_t process, thread; // The kernel's ids.
    char program[32], name[16];
    uint32_t cpus;
    uint32_t site_count, text_size, depth, span_count;
    uint64_t text_check;
    int64_t cut_at;    // The end of the first span past the limit; 0 if there was none.
    int64_t last_seen; // The last time that the thread read.
    // Its outermost regions: when the first began and the last ended, and their sum.
    int64_t parallel_begin, parallel_end, parallel_time;
    int64_t serial_seen, serial_starved; // The time that it spent before them, and starved then.
    char text[MAX_TEXT];
    struct site sites[MAX_SITES];
    struct frame frames[MAX_FRAMES];
    struct span spans[];
};

static inline uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static inline uint64_t recording_check(uint32_t span_limit) {
    return mix(RECORDING_MAGIC, span_limit);
}

static inline uint64_t record_check(const struct record *record) {
    return mix(mix(RECORDING_MAGIC, record->process), record->thread);
}

static inline uint64_t site_check(const struct site *site) {
    uint64_t check = mix(mix(RECORDING_MAGIC, site->kind), site->region);
    return mix(mix(check, site->place.module), site->place.address);
}

// Goes on from the checksum of the text before.
static inline uint64_t text_check(uint64_t check, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) check = mix(check, text[i]);
    return check;
}

static inline size_t record_size(uint32_t span_limit) {
    size_t spans = ((size_t)span_limit + SPARE_SPANS) * sizeof(struct span);
    return align_up(sizeof(struct record) + spans, RECORD_ALIGNMENT);
}

static inline uint64_t record_offset(uint32_t span_limit, uint32_t number) {
    return RECORD_ALIGNMENT + (uint64_t)number * record_size(span_limit);
}
