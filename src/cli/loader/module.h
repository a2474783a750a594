// The audit module (see rtld-audit(7)) that `heddle run` names in LD_AUDIT. It links to nothing:
// a C library of its own would be loaded a second time into every process.
#pragma once

#define AUDIT_MODULE "heddle-audit.so"

// The loader skips a longer entry of LD_AUDIT without a word.
enum { AUDIT_PATH_LIMIT = 1024 };

// Spare static TLS, in bytes: the tunable, and what `heddle run` adds to it (enough for jemalloc).
#define STATIC_TLS_TUNABLE "glibc.rtld.optional_static_tls="
enum { STATIC_TLS_DEFAULT = 512, STATIC_TLS_ADDED = 3584 };

#define LOADER_CALLS __attribute__((visibility("default")))
