/* Walks the interrupted thread's stack without frame pointers, locks or unchecked reads. */
#pragma once

#include "survey/modules.h"
#include <ucontext.h>

enum { MAX_FRAMES = 1024 };

struct stack_bounds {
    uintptr_t low, high;
};

struct call_stack {
    struct code_address frames[MAX_FRAMES]; /* innermost first */
    size_t depth;
    bool complete;
};

void unwind(const ucontext_t *context, struct stack_bounds bounds, struct call_stack *stack);
