// Puts a process on Heddle, whichever runtime its programs and DLLs were linked with.
#pragma once

#include "os/windows/system.h"

// The core's export by which a process takes over the DLLs that it loads from then on, and the
// processes that it starts. A program into which `inject` has put the core also imports it, before
// anything else.
#define TAKE_OVER_EXPORT "heddle_take_over"

// For DllMain. In a process that `inject` has prepared, this takes over all that is loaded, all
// that will be, and the processes that they start.
void swap_if_injected(void);

// Makes a process that was created suspended load the DLL at `core` before any other. Returns NULL,
// or the reason why it could not; the process then runs as it would have.
const char *inject(HANDLE process, const wchar_t *core);
