// The callbacks that the tool has registered.
#pragma once

#include <omp-tools.h>

#include "base/atomic.h"
#include "base/compiler.h"

enum { CALLBACK_LIMIT = ompt_callback_error + 1 };

// Any thread may register one at any time.
extern _Atomic ompt_callback_t callbacks[CALLBACK_LIMIT];

#define CALLBACK_AS(type, name)                                                                    \
    ((ompt_callback_##type##_t)load_acquire(&callbacks[ompt_callback_##name]))
#define CALLBACK(name) CALLBACK_AS(name, name)

// Calls one, if it is registered. The first form is for those that borrow another's type.
#define DISPATCH_AS(type, name, ...)                                                               \
    do {                                                                                           \
        ompt_callback_##type##_t callback = CALLBACK_AS(type, name);                               \
        if (callback) callback(__VA_ARGS__);                                                       \
    } while (0)
#define DISPATCH(name, ...) DISPATCH_AS(name, name, __VA_ARGS__)

// Before the tool is initialized.
void callbacks_open(void);

// Forgets them all, and refuses new ones.
void callbacks_close(void);

ompt_set_result_t callbacks_set(ompt_callbacks_t event, ompt_callback_t callback);
int callbacks_get(ompt_callbacks_t event, ompt_callback_t *callback);
