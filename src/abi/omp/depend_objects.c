// Each turns the objects into the depend clause that its compiler would have made of them.
#include "abi/omp/depend_objects.h"

#include <stdlib.h>
#include <string.h>

#include "abi/gomp/depend.h"
#include "abi/kmp/depend.h"
#include "base/alloc.h"

// An object is two words.
void gomp_decode_depend_objects(struct dependence_list *list, const void *objects, size_t count) {
    enum { COUNT_WORD = 1, HEADER_WORDS = 5 };
    void **clause = allocate_zeroed(HEADER_WORDS + count, sizeof *clause, "dependences");
    clause[COUNT_WORD] = (void *)count;
    for (size_t i = 0; i < count; i++) clause[HEADER_WORDS + i] = (void **)objects + 2 * i;
    gomp_decode_dependences(list, clause);
    free(clause);
}

// An object points at an array, whose length stands in the address of the record before it.
void kmp_decode_depend_objects(struct dependence_list *list, const void *objects, size_t count) {
    const struct kmp_dependence *const *arrays = objects;
    struct kmp_dependence *clause = NULL;
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        size_t length = (uintptr_t)arrays[i][-1].address;
        clause = reallocate(clause, total + length + 1, sizeof *clause, "dependences");
        memcpy(clause + total, arrays[i], length * sizeof *clause);
        total += length;
    }
    kmp_decode_dependences(list, (int32_t)total, clause, 0, NULL);
    free(clause);
}
