/* Checks whole entries of loops for dependences, several levels of a nest at once.
 * Rewritten code calls this with every register live, so it uses no library. */
#pragma once

#include "addresses/decode.h"

enum { MOST_LEVELS = 8 };

struct level {
    struct shadow *shadow;
    struct meaning *meanings; /* of the sites seen lately, outside critical sections */
    uint64_t *seen_in; /* two for each site: the latest entry that made it, and that reported it */
    struct verdict *verdict;
    uint64_t accesses_seen;     /* different ones, outside the frame */
    uint64_t accesses_reported; /* likewise, with those that were only possible */
    uint64_t callee_sites_seen; /* different calls, and stores by callees */
    uint64_t module_base, started_ns;
    uint32_t loop;
    uint32_t unseen_call; /* the site plus one. A dependence would still be a better answer. */
    bool is_rough;        /* it has been given accesses that were only possible */
    uint64_t
        awaited_until; /* past the allowance: the iteration at which to judge its start again */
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
    struct run runs[LONGEST_PASS]; /* kept off the program's stack, which may be small */
    uint32_t ending_loop;          /* the site plus one, while its entry's last events are read */
    uint32_t pending_call;         /* the site plus one */
    bool is_in_critical;
};

/* What the loop's entry has touched so far. Null unless it is still being checked. */
const struct shadow *checker_shadow(const struct checker *checker, uint32_t loop);

/* Whether so much time has gone that conditional accesses should be reported roughly. */
bool checker_is_hurried(const struct checker *checker);

void checker_exit(struct checker *checker, uint32_t loop);

void checker_read(struct checker *checker, const struct event *events, const struct event *end);

/* Checks this entry of the loop, unless its verdict is settled or time is short. */
void checker_enter(struct checker *checker, uint32_t loop, struct verdict *verdict,
                   uint64_t stack_pointer, uint64_t module_base);
