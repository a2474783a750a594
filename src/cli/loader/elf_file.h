// A shared library's dynamic section, read from its file. A damaged file reads as one with less in
// it, and is left for the loader to refuse.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

struct elf_file {
    const char *bytes;
    size_t size;
    const ElfW(Dyn) * entries;
    size_t num_entries;
};

// False if there is no such file, or if it is not built for this process.
bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);

// The text of the next entry with this tag from `*position` on, or NULL. It moves the position.
const char *elf_file_next_text(const struct elf_file *file, ElfW(Sxword) tag, size_t *position);

bool elf_file_defines(const struct elf_file *file, const char *symbol);
