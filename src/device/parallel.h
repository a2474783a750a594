// How a parallel region's code is called.
#pragma once

#include "team.h"

// The outlined body. It takes two pointers to thread numbers, then one argument for each captured
// variable.
typedef void (*region_body)(void);

// clang's adapter for generic mode: it fetches the arguments and calls the body.
typedef void (*region_wrapper)(uint16_t level, uint32_t thread);

// Written by the main thread while the workers wait. OpenMPOpt may make it a mere token, which its
// own loop recognises and nobody can call.
extern IN_SHARED region_wrapper published_work;

enum { MAX_DIRECT_ARGUMENTS = 127 };

// invoke.c
void invoke(region_body body, int32_t thread, void **arguments, size_t count);
