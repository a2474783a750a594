// Keeps the runtime's idle threads from taking the program's signals. Windows has none to take.
#pragma once

#include <stdint.h>

struct os_signal_mask {
    uint64_t opaque[16];
};

// Blocks the signals that are sent to a process as a whole, so that the program's own threads get
// them. All others stay open, since profilers, collectors and watchdogs aim them at each thread.
void os_signals_block(struct os_signal_mask *previous);
void os_signals_get(struct os_signal_mask *mask);
void os_signals_restore(const struct os_signal_mask *previous);

// Makes that block nothing. Call it before any worker starts.
void os_never_block_signals(void);
