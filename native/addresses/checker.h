/* Checks whole entries of loops for dependences, several levels of a nest at once.
 * Rewritten code calls this with every register live, so it uses no library. */
#pragma once

#include "addresses/shadow.h"

enum { MOST_LEVELS = 8, LONGEST_PASS = 256 };

struct level {
    struct shadow *shadow;
    struct verdict *verdict;
    uint64_t module_base, started_ns;
    uint32_t loop;
    /* The loop's counters in memory, which change in every iteration and carry nothing. */
    uint64_t counters[MOST_COUNTERS];
    size_t counter_count;
};

struct checker {
    const struct sites_header *header;
    const struct site *sites;
    uint64_t *spent_ns; /* by all threads */
    uint64_t since_ns, call_stack_pointer;
    struct level levels[MOST_LEVELS]; /* outermost first; those past `depth` keep their shadows */
    size_t depth;
    struct run runs[LONGEST_PASS];         /* kept off the program's stack, which may be small */
    uint32_t pending_call, critical_depth; /* the site plus one */
};

void checker_exit(struct checker *checker, uint32_t loop);

void checker_read(struct checker *checker, const struct event *events, const struct event *end);

/* Decides whether to check this entry of the loop, and when to ask again. */
void checker_enter(struct checker *checker, uint32_t loop, struct verdict *verdict,
                   uint64_t stack_pointer, uint64_t module_base);
