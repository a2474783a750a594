// GCC's depend clauses.
#pragma once

#include "core/task/depend.h"

// Follow it with dependence_list_free.
void gomp_decode_dependences(struct dependence_list *list, void **depend);

// As `taskwait depend`. `depend` is NULL for a construct without the clause.
void gomp_await_dependences(void **depend, bool nowait, const void *caller);

// In the flags of device constructs and of interop.
enum { GOMP_NOWAIT = 1 };
