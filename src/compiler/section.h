// How Heddle's clang plugin describes a strided array section to the offload library.
#pragma once

#include <stdint.h>

// The section becomes a list item for its first element. Two more items follow for each dimension,
// outermost first. Each has one of these sizes, which no storage can have, and a number in the
// place of its address.
#define SECTION_COUNT INT64_C(0x0ddd000000000001)  // How many indices the dimension takes.
#define SECTION_STRIDE INT64_C(0x0ddd000000000002) // The bytes from one of them to the next.
