// The thread affinity policies.
#pragma once

#include "topo/place_list.h"

// As placement_assign, on a list that is not empty and with a policy other than BIND_FALSE.
void assign_places(const struct place_list *list, const struct placement *primary,
                   enum bind_policy policy, unsigned size, struct placement team[]);
