// An audit module of the user's own, which prints the name of each runtime that is asked for.
#include <link.h>
#include <stdio.h>
#include <string.h>

unsigned la_version(unsigned version) { return version; }

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    (void)cookie;
    if (flag == LA_SER_ORIG && strstr(name, "gomp")) dprintf(2, "asked for %s\n", name);
    return (char *)name;
}
