// Whole pages, straight from the system.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

size_t os_page_size(void);

// Zeroed pages, which take no memory until they are touched; NULL when the system refuses.
void *os_pages_map(size_t size);

// Shares a part of the file at `path` with every process that maps it, provided that the file
// begins with `magic`. Otherwise it returns NULL, and errno says why: ENOSYS on Windows. No
// descriptor stays open.
void *os_pages_map_file(const char *path, uint64_t magic, uint64_t offset, size_t size);

// Gives back all that one of the two calls above has returned.
void os_pages_unmap(void *pages, size_t size);

// Keeps the pages in memory. Returns NULL, or the reason why that was refused.
const char *os_pages_pin(void *pages, size_t size);

// The bytes that the caller may use of a block from malloc; at least as many as were asked for.
size_t os_heap_block_size(void *block);
