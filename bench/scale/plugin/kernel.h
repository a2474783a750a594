// The modelled kernel: system calls, their costs, and what they say of the machine.
#pragma once

#include "threads.h"

// Makes the program's first thread.
void kernel_start(void);

// Before and after QEMU carries out a call of the running thread.
void kernel_enter(int64_t number);
void kernel_leave(int64_t number, int64_t result);

// A thread that has just been started calls this, beside the running one. It returns in its turn.
void kernel_begin_thread(unsigned vcpu);
