// Opens each library that is named, and calls its report() if it has one.
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW | (getenv("DEEPBIND") ? RTLD_DEEPBIND : 0));
        if (!library) errx(1, "%s", dlerror());
        void (*report)(void) = (void (*)(void))dlsym(library, "report");
        if (report) report();
    }
}
