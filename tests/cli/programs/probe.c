// Prints which of the named libraries count as loaded. MKL picks its threading layer this way.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (dlopen(argv[i], RTLD_LAZY | RTLD_NOLOAD)) puts(argv[i]);
}
