#include "compiler/link/options.h"

#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "compiler/ir.h"

static const char *after(const char *word, const char *prefix) {
    return starts_with(word, prefix) ? word + strlen(prefix) : NULL;
}

// What is not read here concerns NVIDIA's tools, or libraries that only the host has.
void options_read(struct options *options, char **arguments) {
    for (const char *word, *rest; (word = *arguments++);) {
        word += starts_with(word, "--");
        if (word[0] != '-') {
            VECTOR_PUSH(options->inputs, word);
        } else if ((rest = after(word, "-mllvm=") ?: after(word, "-plugin-opt="))) {
            if (rest[0] == '-' && !starts_with(rest, "-mattr="))
                VECTOR_PUSH(options->for_llvm, rest);
        } else if (strcmp(word, "-strip-debug") == 0) {
            options->strips_lines = true;
        } else if (!*arguments) {
            break;
        } else if (strcmp(word, "-o") == 0) {
            options->output = *arguments++;
        } else if (strcmp(word, "-arch") == 0) {
            options->architecture = *arguments++;
        } else if (strcmp(word, "-mllvm") == 0) {
            VECTOR_PUSH(options->for_llvm, *arguments++);
        } else if (!strcmp(word, "-plugin") || !strcmp(word, "-L") || !strcmp(word, "-l") ||
                   !strcmp(word, "-z")) {
            arguments++;
        }
    }
    if (!options->output || !options->architecture || options->inputs.count == 0)
        fatal("this linker is run by `heddle cc --gpu`, and needs -o, -arch and input files");
}

// A driver reads all versions up to its own, so each image has the oldest that can name its GPU.
const char *ptx_version_for(const char *architecture) {
    char *suffix = "";
    long number = starts_with(architecture, "sm_") ? strtol(architecture + 3, &suffix, 10) : 0;
    if (number < 70)
        fatal("cannot build for %s: Heddle needs sm_70 (Volta) or later", architecture);
    if (number == 88 || number == 110) return "+ptx90";
    if (number == 103 || number > 120 || *suffix == 'f') return "+ptx88";
    return number == 120 ? "+ptx87" : number >= 100 ? "+ptx86" : "+ptx80";
}
