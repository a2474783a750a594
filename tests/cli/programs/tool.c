// A tool that says when it is asked to start.
#include <stdio.h>

void *ompt_start_tool(unsigned version, const char *runtime) {
    (void)version, (void)runtime;
    puts("tool");
    return NULL;
}
