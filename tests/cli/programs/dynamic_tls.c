// A library with an ordinary thread-local variable, as libstdc++ has.
static _Thread_local void *slot;

void **thread_slot(void) { return &slot; }
