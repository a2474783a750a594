// Finds a variable's name in the symbol tables of the file that it was loaded from. The loader
// knows only exported names, and asking it would take its lock.
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "os/library.h"

struct image {
    const char *bytes;
    size_t size;
};

// NULL unless the whole part lies inside the file.
static const void *part_of(struct image image, uint64_t offset, uint64_t size) {
    return offset <= image.size && size <= image.size - offset ? image.bytes + offset : NULL;
}

static char *search_table(struct image image, const ElfW(Shdr) * table, const ElfW(Shdr) * strings,
                          uintptr_t value, const char *prefix) {
    const ElfW(Sym) *symbols = part_of(image, table->sh_offset, table->sh_size);
    const char *names = part_of(image, strings->sh_offset, strings->sh_size);
    size_t skipped = strlen(prefix);
    for (size_t i = 0; symbols && names && i < table->sh_size / sizeof *symbols; i++) {
        size_t at = symbols[i].st_name;
        if (symbols[i].st_value == value && at + skipped < strings->sh_size &&
            memcmp(names + at, prefix, skipped) == 0)
            return strndup(names + at + skipped, strings->sh_size - at - skipped);
    }
    return NULL;
}

static char *search_image(struct image image, uintptr_t value, const char *prefix) {
    const ElfW(Ehdr) *header = part_of(image, 0, sizeof *header);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return NULL;
    const ElfW(Shdr) *sections =
        part_of(image, header->e_shoff, header->e_shnum * sizeof *sections);
    char *name = NULL;
    for (unsigned i = 0; sections && !name && i < header->e_shnum; i++) {
        const ElfW(Shdr) *table = &sections[i];
        if ((table->sh_type == SHT_DYNSYM || table->sh_type == SHT_SYMTAB) &&
            table->sh_link < header->e_shnum)
            name = search_table(image, table, &sections[table->sh_link], value, prefix);
    }
    return name;
}

static char *search_file(const char *path, uintptr_t value, const char *prefix) {
    FILE *file = path ? fopen(path, "rce") : NULL;
    if (!file) return NULL;
    struct stat status;
    void *bytes = fstat(fileno(file), &status) != 0
                      ? MAP_FAILED
                      : mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    fclose(file);
    if (bytes == MAP_FAILED) return NULL;
    char *name = search_image((struct image){bytes, status.st_size}, value, prefix);
    munmap(bytes, status.st_size);
    return name;
}

char *os_variable_name(const void *address, const char *prefix) {
    struct os_module module;
    if (!os_module_at(address, &module)) return NULL;
    int saved = errno;
    // Zeroed data is not mapped from the file, but the program's headers are.
    char *path = os_module_path(module.name[0] ? address : (const void *)getauxval(AT_PHDR));
    char *name = search_file(path, (uintptr_t)address - module.bias, prefix);
    free(path);
    errno = saved;
    return name;
}
