// A library that asks the kernel for the calling thread.
#include <unistd.h>

long thread_id(void) { return gettid(); }
