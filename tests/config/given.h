// Resolves settings from an environment that the test writes, and keeps the warnings.
#pragma once

#include "config/assignment.h"

struct resolved {
    struct settings values;
    char warnings[2048];
};

// The result lasts until the next call.
const struct resolved *resolve(int device, const char *const environment[]);

#define ON_DEVICE(device, ...) (&resolve(device, (const char *[]){__VA_ARGS__, NULL})->values)
#define GIVEN(...) ON_DEVICE(THE_HOST, __VA_ARGS__)
#define WARNINGS(...) (resolve(THE_HOST, (const char *[]){__VA_ARGS__, NULL})->warnings)
