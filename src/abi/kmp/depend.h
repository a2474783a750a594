// LLVM's depend clauses.
#pragma once

#include "core/task/depend.h"

struct kmp_dependence {
    const void *address;
    size_t length;
    uint8_t flags;
};

// The entry points take two arrays. Follow it with dependence_list_free.
void kmp_decode_dependences(struct dependence_list *list, int32_t count,
                            const struct kmp_dependence *items, int32_t more_count,
                            const struct kmp_dependence *more_items);

// Makes later siblings wait for the event of an undeferred task that is about to begin.
void kmp_register_undeferred(struct thread *self, struct task *task);
