#include "os/memory.h"

#include "os/affinity.h"
#include "os/windows/system.h"

enum { PAGE = 4096 };

size_t os_page_size(void) { return PAGE; }

void *os_pages_map(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void os_pages_unmap(void *pages, UNUSED size_t size) { VirtualFree(pages, 0, MEM_RELEASE); }

// Pinned pages must fit the least size of the process's working set, which is small at first.
const char *os_pages_pin(void *pages, size_t size) {
    if (VirtualLock(pages, size)) return NULL;
    SIZE_T least, most;
    HANDLE self = GetCurrentProcess();
    size_t more = align_up(size, PAGE);
    bool pinned = GetProcessWorkingSetSize(self, &least, &most) &&
                  SetProcessWorkingSetSize(self, least + more, max_u64(most, least + 2 * more)) &&
                  VirtualLock(pages, size);
    return pinned ? NULL : error_text(GetLastError());
}

struct cpu_mask *memory_nodes_allowed(void) {
    ULONG highest = 0;
    GetNumaHighestNodeNumber(&highest);
    struct cpu_mask *nodes = mask_create(highest + 1);
    for (unsigned node = 0; node <= highest; node++) mask_add(nodes, node);
    return nodes;
}

// Windows heeds a preferred node only for a new reservation, so these pages are placed by touching
// them from that node.
static void touch_from(unsigned node, char *start, size_t size, size_t run, size_t stride) {
    GROUP_AFFINITY there, before;
    if (!GetNumaNodeProcessorMaskEx(node, &there) ||
        !SetThreadGroupAffinity(GetCurrentThread(), &there, &before))
        return;
    for (size_t first = 0; first < size; first += stride)
        for (size_t at = first; at < min_u64(first + run, size); at += PAGE)
            ((volatile char *)start)[at] = 0;
    SetThreadGroupAffinity(GetCurrentThread(), &before, NULL);
}

void memory_prefer_node(void *start, size_t size, unsigned node) {
    touch_from(node, start, size, size, size);
}

void memory_interleave(void *start, size_t size, const struct cpu_mask *nodes) {
    size_t offset = 0, stride = mask_count(nodes) * (size_t)PAGE;
    FOR_EACH_CPU(node, nodes) {
        if (offset < size) touch_from(node, (char *)start + offset, size - offset, PAGE, stride);
        offset += PAGE;
    }
}
