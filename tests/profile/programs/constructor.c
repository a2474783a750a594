// A library that runs regions while the loader holds its lock.
int run_constructs(int count);

__attribute__((constructor)) static void run_at_load(void) { run_constructs(10); }
