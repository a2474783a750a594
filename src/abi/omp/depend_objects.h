// Arrays of omp_depend_t, as the _async routines take them. Each compiler has its own layout.
#pragma once

#include "core/task/depend.h"

// Follow it with dependence_list_free.
typedef void depend_objects_decoder(struct dependence_list *list, const void *objects,
                                    size_t count);

depend_objects_decoder gomp_decode_depend_objects, kmp_decode_depend_objects;
