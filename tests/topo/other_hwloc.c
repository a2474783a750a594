// Stands in for hwloc 1, whose structures differ from those of hwloc 2: nothing may call into it.
#include <stdlib.h>

unsigned hwloc_get_api_version(void) { return 0x00010b00; }
void hwloc_topology_init(void) { abort(); }
void hwloc_bitmap_alloc(void) { abort(); }
