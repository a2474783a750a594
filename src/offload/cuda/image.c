// Tells what an image is, and whether a GPU can run it.
#include "offload/cuda/image.h"

#include <ctype.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/launch.h"
#include "offload/cuda/driver.h"

enum { MACHINE_CUDA = 190, MACHINE_AMD_GPU = 224 }; // Older copies of elf.h lack these.

const char *image_find(struct image image, const char *from, const char *text) {
    return memmem(from, (size_t)(image.bytes + image.size - from), text, strlen(text));
}

int image_identifier_length(struct image image, const char *from) {
    const char *at = from, *end = image.bytes + image.size;
    while (at < end && (isalnum((unsigned char)*at) || *at == '_' || *at == '$')) at++;
    return (int)(at - from);
}

bool image_mentions(struct image image, const char *text) {
    return image_find(image, image.bytes, text) != NULL;
}

static bool starts_with(struct image image, const char *magic) {
    return image.size >= strlen(magic) && memcmp(image.bytes, magic, strlen(magic)) == 0;
}

bool image_is_elf(struct image image) {
    return image.size >= sizeof(Elf64_Ehdr) && starts_with(image, ELFMAG);
}

bool image_allocates(struct image image) { return image_mentions(image, "malloc"); }

struct needs image_needs(struct image image) {
    struct needs needs = {0};
    const char *found = image_find(image, image.bytes, NEEDS_PREFIX);
    if (!found) return needs;
    char name[128];
    snprintf(name, sizeof name, "%.*s", image_identifier_length(image, found), found);
    sscanf(name, NEEDS_PREFIX NEEDS_FORMAT, &needs.stack, &needs.recursive_frame,
           &needs.thread_heap, &needs.team_heap);
    return needs;
}

static int refuse_architecture(const struct gpu *gpu, int architecture, const char *suffix) {
    return cuda_refuse("its device code is for sm_%d%s, which %s (sm_%d) cannot run; build it with "
                       "--offload-arch=sm_%d",
                       architecture, suffix, gpu->model, gpu->architecture, gpu->architecture);
}

// Machine code runs on its own generation only. It ranks above all PTX, which must be compiled.
static int rank_elf(const struct gpu *gpu, struct image image) {
    enum { FIRST_WIDE_FLAGS_ABI = 8, MACHINE_CODE_BONUS = 10000 };
    Elf64_Ehdr header;
    memcpy(&header, image.bytes, sizeof header);
    if (header.e_machine != MACHINE_CUDA) {
        const char *machine = header.e_machine == MACHINE_AMD_GPU ? "an AMD GPU"
                              : header.e_machine == EM_X86_64     ? "x86-64"
                              : header.e_machine == EM_AARCH64    ? "AArch64"
                                                                  : "another processor";
        return cuda_refuse("its device code is for %s, not for an NVIDIA GPU", machine);
    }
    if (gpu->is_virtual)
        return cuda_refuse("its device code is a cubin, and the virtual GPU runs only PTX");
    unsigned shift = header.e_ident[EI_ABIVERSION] >= FIRST_WIDE_FLAGS_ABI ? 8 : 0;
    int architecture = (int)(header.e_flags >> shift & 0xff);
    if (architecture / 10 != gpu->architecture / 10 || architecture > gpu->architecture)
        return refuse_architecture(gpu, architecture, "");
    return MACHINE_CODE_BONUS + architecture;
}

// PTX runs on later GPUs too, unless its target is specific to one (sm_90a) or to a family
// (sm_100f).
static int rank_ptx(const struct gpu *gpu, struct image image) {
    static const char directive[] = ".target sm_";
    const char *target = image_find(image, image.bytes, directive);
    if (!target) return cuda_refuse("its device code is neither PTX nor a cubin");
    target += strlen(directive);
    char word[8], *suffix;
    snprintf(word, sizeof word, "%.*s", image_identifier_length(image, target), target);
    int architecture = (int)strtol(word, &suffix, 10);
    bool runs = architecture > 0 && architecture <= gpu->architecture;
    if (*suffix == 'a') runs &= architecture == gpu->architecture;
    if (*suffix == 'f') runs &= architecture / 10 == gpu->architecture / 10;
    return runs ? architecture : refuse_architecture(gpu, architecture, suffix);
}

int gpu_rank_image(const struct gpu *gpu, struct image image) {
    if (starts_with(image, "BC\xc0\xde"))
        return cuda_refuse("its device code is LLVM bitcode; build it without -fopenmp-target-jit");
    int rank = image_is_elf(image) ? rank_elf(gpu, image) : rank_ptx(gpu, image);
    if (rank > 0 && image_mentions(image, KERNEL_ENVIRONMENT_SUFFIX) &&
        !image_mentions(image, DEVICE_ENVIRONMENT_SYMBOL))
        return cuda_refuse("its device code does not hold Heddle's device runtime; build it with "
                           "`heddle cc --gpu`");
    return rank;
}
