#include "cli/loader/elf_file.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static const void *at_offset(const struct elf_file *file, size_t offset, size_t size) {
    return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

static const ElfW(Phdr) * segment(const struct elf_file *file, size_t index) {
    const ElfW(Ehdr) *header = (const void *)file->bytes;
    if (index >= header->e_phnum) return NULL;
    return at_offset(file, header->e_phoff + index * sizeof(ElfW(Phdr)), sizeof(ElfW(Phdr)));
}

static const void *at_address(const struct elf_file *file, ElfW(Addr) address, size_t size) {
    const ElfW(Phdr) * each;
    for (size_t i = 0; (each = segment(file, i)); i++)
        if (each->p_type == PT_LOAD && address - each->p_vaddr < each->p_filesz)
            return at_offset(file, address - each->p_vaddr + each->p_offset, size);
    return NULL;
}

static ElfW(Xword) value_of(const struct elf_file *file, ElfW(Sxword) tag) {
    for (size_t i = 0; i < file->num_entries; i++)
        if (file->entries[i].d_tag == tag) return file->entries[i].d_un.d_val;
    return 0;
}

static const char *text_at(const struct elf_file *file, size_t offset) {
    const char *text = at_address(file, value_of(file, DT_STRTAB) + offset, 1);
    return text && memchr(text, '\0', file->bytes + file->size - text) ? text : NULL;
}

static bool find_entries(struct elf_file *file) {
    const ElfW(Ehdr) *header = at_offset(file, 0, sizeof *header);
    if (!header || memcmp(header->e_ident, own_header.e_ident, EI_VERSION) != 0 ||
        header->e_machine != own_header.e_machine)
        return false;
    const ElfW(Phdr) * each;
    for (size_t i = 0; (each = segment(file, i)); i++) {
        if (each->p_type != PT_DYNAMIC) continue;
        file->entries = at_address(file, each->p_vaddr, each->p_filesz);
        size_t most = file->entries ? each->p_filesz / sizeof *file->entries : 0;
        while (file->num_entries < most && file->entries[file->num_entries].d_tag != DT_NULL)
            file->num_entries++;
    }
    return true;
}

bool elf_file_open(struct elf_file *file, const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED) return false;
    *file = (struct elf_file){.bytes = bytes, .size = size};
    if (find_entries(file)) return true;
    elf_file_close(file);
    return false;
}

void elf_file_close(struct elf_file *file) { munmap((void *)file->bytes, file->size); }

const char *elf_file_next_text(const struct elf_file *file, ElfW(Sxword) tag, size_t *position) {
    while (*position < file->num_entries) {
        const ElfW(Dyn) *entry = &file->entries[(*position)++];
        if (entry->d_tag == tag) return text_at(file, entry->d_un.d_val);
    }
    return NULL;
}

// The GNU hash table has a header, a Bloom filter, the first symbol of each bucket, and then each
// symbol's hash, whose lowest bit marks the end of its bucket.
bool elf_file_defines(const struct elf_file *file, const char *symbol) {
    ElfW(Addr) table = value_of(file, DT_GNU_HASH);
    const struct {
        uint32_t num_buckets, first_symbol, filter_words, shift;
    } *header = table ? at_address(file, table, sizeof *header) : NULL;
    if (!header || !header->num_buckets) return false;
    uint32_t hash = 5381;
    for (const char *each = symbol; *each; each++) hash = hash * 33 + (unsigned char)*each;
    ElfW(Addr) buckets = table + sizeof *header + header->filter_words * sizeof(ElfW(Addr));
    ElfW(Addr) hashes = buckets + header->num_buckets * sizeof hash;
    const uint32_t *word = at_address(file, buckets + hash % header->num_buckets * sizeof hash, 4);
    for (size_t index = word ? *word : 0; index; index = *word & 1 ? 0 : index + 1) {
        word = at_address(file, hashes + (index - header->first_symbol) * sizeof hash, sizeof hash);
        const ElfW(Sym) *entry =
            at_address(file, value_of(file, DT_SYMTAB) + index * sizeof *entry, sizeof *entry);
        if (!word || !entry) return false;
        const char *name = (*word | 1) == (hash | 1) ? text_at(file, entry->st_name) : NULL;
        if (name && entry->st_shndx != SHN_UNDEF && strcmp(name, symbol) == 0) return true;
    }
    return false;
}
