#include "cli/installed.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "cli/command.h"

// The folder above bin/. Where /proc is not mounted, the kernel still gives the path of the exec.
static const char *find_prefix(void) {
    static char path[PATH_MAX];
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0 &&
        !realpath((const char *)getauxval(AT_EXECFN), path))
        fatal("cannot tell where Heddle is installed: %s", strerror(errno));
    const char *prefix = dirname(dirname(path));
    // The loader splits its lists of paths at these, and has no way to quote them.
    if (strpbrk(prefix, ":;"))
        fatal("Heddle cannot work from '%s': move it to a path without a colon or semicolon",
              prefix);
    // After `pip install --target`, only the Python package has the libraries.
    const char *package = format_text("%s/heddle/tree", prefix);
    if (access(format_text("%s/lib/heddle", prefix), F_OK) && !access(package, F_OK))
        return package;
    return strcmp(prefix, "/") == 0 ? "" : prefix;
}

char *installed_path(const char *relative) {
    static const char *prefix;
    if (!prefix) prefix = find_prefix();
    return format_text("%s/%s", prefix, relative);
}

char *installed_require(const char *relative, const char *advice) {
    char *path = installed_path(relative);
    if (access(path, R_OK)) fatal("%s: %s; %s", path, strerror(errno), advice);
    return path;
}
