// GCC's depend clauses.
#pragma once

#include "core/task/depend.h"

// Follow it with dependence_list_free.
void gomp_decode_dependences(struct dependence_list *list, void **depend);
