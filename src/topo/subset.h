// KMP_HW_SUBSET: narrows the machine before any place is made.
#pragma once

#include "topo/request.h"

// Returns false, and leaves the machine whole, when it has fewer objects than an item asks for.
bool subset_apply(const struct subset_request *subset, struct machine *machine);
