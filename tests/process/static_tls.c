// A library whose thread-local data must lie in the static block, of which the loader has little.
static _Thread_local char block[8] __attribute__((tls_model("initial-exec")));

char *static_block(void) { return block; }
