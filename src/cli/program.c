#include "cli/program.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/variables.h"

enum { MAX_INTERPRETERS = 4 }; // As many as the kernel follows.

// The first page of a file, and a NUL.
union head {
    ElfW(Ehdr) elf;
    char bytes[4096 + 1];
};

extern const ElfW(Ehdr) __ehdr_start; // This command's own header.

const char *program_find(const char *name) {
    const char *folders = getenv("PATH");
    if (strchr(name, '/')) return name;
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        char *path = format_text("%.*s/%s", length ? length : 1, length ? folder : ".", name);
        struct stat file;
        if (!stat(path, &file) && S_ISREG(file.st_mode) && !access(path, X_OK)) return path;
        free(path);
        folder += length;
        if (!*folder) return name;
    }
}

// The loader ignores what Heddle preloads in a process that has more rights than its parent.
static const char *gained_rights(const char *path, const struct stat *file) {
    if (file->st_mode & S_ISUID && file->st_uid != getuid()) return "is setuid";
    if (file->st_mode & S_ISGID && file->st_gid != getgid()) return "is setgid";
    if (getxattr(path, "security.capability", NULL, 0) > 0 && getuid() != 0)
        return "has file capabilities";
    return NULL;
}

static const char *missing_loader(const char *path, const union head *head) {
    if (head->elf.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        head->elf.e_machine != __ehdr_start.e_machine)
        return "is built for another architecture";
    for (size_t i = 0; i < head->elf.e_phnum; i++) {
        ElfW(Phdr) segment;
        size_t offset = head->elf.e_phoff + i * sizeof segment;
        if (offset >= sizeof head->bytes - sizeof segment) return NULL;
        memcpy(&segment, head->bytes + offset, sizeof segment);
        if (segment.p_type != PT_INTERP) continue;
        bool in_head = segment.p_offset < sizeof head->bytes;
        bool uses_musl = in_head && strstr(head->bytes + segment.p_offset, "ld-musl");
        return uses_musl && *glibc_version() ? "uses musl" : NULL;
    }
    const char *name = basename(path);
    bool is_loader = strncmp(name, "ld-", strlen("ld-")) == 0 || !strcmp(name, "ld.so");
    return is_loader ? NULL : "is statically linked";
}

// A file that may be run but not read leaves `head` empty.
static void read_head(const char *path, union head *head) {
    memset(head, 0, sizeof *head);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    if (read(file, head->bytes, sizeof head->bytes - 1) < 0) head->bytes[0] = '\0';
    close(file);
}

void program_warn_if_out_of_reach(const char *path) {
    char interpreter[sizeof(union head)];
    for (int depth = 0; depth <= MAX_INTERPRETERS; depth++) {
        struct stat file;
        if (stat(path, &file) || !S_ISREG(file.st_mode) || !(file.st_mode & 0111)) return;
        union head head;
        read_head(path, &head);
        if (strncmp(head.bytes, "#!", 2) == 0) {
            char *word = head.bytes + 2 + strspn(head.bytes + 2, " \t");
            word[strcspn(word, " \t\n")] = '\0';
            path = memcpy(interpreter, word, strlen(word) + 1);
            continue;
        }
        const char *reason = gained_rights(path, &file);
        if (!reason && memcmp(head.bytes, ELFMAG, SELFMAG) == 0)
            reason = missing_loader(path, &head);
        if (reason) warn_user("'%s' %s, so Heddle cannot replace its OpenMP runtime", path, reason);
        return;
    }
}
