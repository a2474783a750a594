// A library that needs far more static TLS than the loader keeps spare.
static _Thread_local char block[100000] __attribute__((tls_model("initial-exec")));

char *thread_block(void) { return block; }
