#include "os/memory.h"
#include "base/cancellation.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

size_t os_page_size(void) { return (size_t)getpagesize(); }

void *os_pages_map(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static void *map_file(const char *path, uint64_t magic, uint64_t offset, size_t size) {
    HOLD_CANCELLATION();
    int file = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (file < 0) return NULL;
    uint64_t found = 0;
    void *pages = MAP_FAILED;
    errno = EINVAL;
    if (pread(file, &found, sizeof found, 0) > 0 && found == magic)
        pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
    close(file);
    if (pages == MAP_FAILED) return NULL;
    madvise(pages, size, MADV_DONTDUMP); // A core dump would fill every page.
    return pages;
}

// The calls on the file are cancellation points, which no OpenMP construct may become.
void *os_pages_map_file(const char *path, uint64_t magic, uint64_t offset, size_t size) {
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    void *pages = map_file(path, magic, offset, size);
    pthread_setcancelstate(cancel_state, NULL);
    return pages;
}

void os_pages_unmap(void *pages, size_t size) { munmap(pages, size); }

const char *os_pages_pin(void *pages, size_t size) {
    if (mlock(pages, size) == 0) return NULL;
    return errno == ENOMEM || errno == EPERM ? "`ulimit -l` sets the limit" : strerror(errno);
}

size_t os_heap_block_size(void *block) { return malloc_usable_size(block); }
