// The program that clang runs to link device code. LLVM is loaded only here, so that Heddle's
// packages need it only for building GPU programs.
#include <dlfcn.h>

#include "base/compiler.h"
#include "base/message.h"

int main(UNUSED int argc, char **argv) {
    if (!dlopen("libLLVM.so.22.1", RTLD_LAZY | RTLD_GLOBAL))
        fatal("linking for a GPU needs the package libllvm22: %s", dlerror());
    void *linker = dlopen("$ORIGIN/passes.so", RTLD_LAZY);
    int (*link)(char **) = linker ? dlsym(linker, "heddle_link_main") : NULL;
    if (!link) fatal("Heddle is not fully installed: %s", dlerror());
    return link(argv);
}
