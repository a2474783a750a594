// Checks instructions one at a time against results worked out from the PTX manual.
#pragma once

#include "kernels.h"

// The text reads the inputs from h1 to h3 (16 bits), r1 to r3 (32), x1 to x3 (64) or p1 to p3, and
// leaves its result in one of h, r, x and p. The predicate q counts as bit 1 of the result.
struct example {
    const char *text;
    uint64_t inputs[3];
    uint64_t expected;
};

void check_examples(const struct example examples[], size_t count);
#define CHECK_EXAMPLES(examples) check_examples(examples, COUNT_OF(examples))
