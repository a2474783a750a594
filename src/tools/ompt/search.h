// The search for a tool.
#pragma once

#include <omp-tools.h>

// Asks the program and its libraries, and then each of OMP_TOOL_LIBRARIES, until one accepts.
// Returns NULL if none does.
ompt_start_tool_result_t *search_for_tool(void);
