#include "topo/hwloc_imports.h"

#include <stdio.h>

// An archive that was built for programs cannot reach the variables of another library.
FILE *private_hwloc_stderr, *private_hwloc_stdout;
const char *private_hwloc_program = "heddle";

void hwloc_imports_prepare(void) {
    private_hwloc_stderr = stderr;
    private_hwloc_stdout = stdout;
}

// Plugins and udev only describe devices. hwloc goes on without them when it gets nothing.
static void *nothing(void) { return NULL; }
#define GIVES_NOTHING(name) void *private_hwloc_##name(void) __attribute__((alias("nothing")))
GIVES_NOTHING(dlopen);
GIVES_NOTHING(udev_new);
GIVES_NOTHING(udev_unref);
GIVES_NOTHING(udev_device_new);
GIVES_NOTHING(udev_property);
GIVES_NOTHING(udev_device_unref);
