/* Remembers which words one entry of a loop has read and written, a bit for each, and finds
 * the accesses by which its iterations depend on one another. */
#pragma once

#include "addresses/cells.h"
#include "addresses/events.h"

enum {
    LOGGED_ACCESSES = 1 << 11,
    KNOWN_RUNS = 1 << 14,
    MOST_COUNTERS = 32,
    CALLEES_FRAMES_BYTES = 1 << 20,
};

enum cell_marks {
    IS_SCRATCH = 1, /* some iteration read back what it wrote */
    IS_REWRITTEN = 2,
    IS_IN_ROW = 4,
    HAS_SPILL = 8,
    IS_SCATTERED_TO = 16, /* by updates through an index */
    MARKED_OPERATION_SHIFT = 5,
};

/* Beside a site's flags, a run has these. */
enum run_flags {
    KNOWN_TO_PLANNER = 1 << 8, /* whether this update makes a reduction is settled already */
    OVERWRITES = 1 << 9,       /* a scalar of which only the last value matters */
    UPDATES_ROW = 1 << 10,
    OPERATION_SHIFT = 11,
};

/* `count` accesses of `bytes`, `stride` apart. */
struct run {
    uint64_t address;
    int64_t stride;
    uint64_t count, bytes;
    uint32_t site, flags;
};

static inline uint64_t step_of(const struct run *run) {
    return run->stride < 0 ? -run->stride : run->stride;
}

static inline uint64_t lowest_of(const struct run *run) {
    return run->address - (run->stride < 0 ? step_of(run) * (run->count - 1) : 0);
}

struct logged_run {
    struct run run;
    uint64_t iteration;
};

struct known_run {
    uint64_t address, count, iteration, readers;
    int64_t stride;
    uint32_t site;
};

struct shadow {
    uint64_t first_iteration, iteration; /* never reset, so old cells need no clearing */
    unsigned finest_store;               /* a read may be taken for whole words of this size */
    uint64_t stack_pointer, stack_low, stack_high; /* of the loop's own frame and its callers' */
    uint64_t private_bytes, logged;
    uint64_t uneven_low, uneven_high; /* of the stores that follow no formula, or are a callee's */
    bool reduces;
    /* To tell a sum over new data from a loop that only repeats its work. */
    uint64_t last_new_read;
    struct {
        uint64_t iteration, checksum;
    } first_rows[2];
    /* Once it is not FOUND_NOTHING, the rest says where. */
    enum finding finding;
    uint64_t address, distance;
    uint32_t earlier_site, later_site;

    struct cell_store store;
    /* The entry's first accesses, then its latest: bits say that, and these say who and when. */
    struct logged_run log[2 * LOGGED_ACCESSES];
    struct known_run known_runs[KNOWN_RUNS];
};

void shadow_begin_entry(struct shadow *shadow, unsigned finest_store, uint64_t stack_pointer);
void shadow_touch(struct shadow *shadow, const struct run *run);

/* What a site's access means for one loop. */
struct meaning {
    uint32_t site, flags, bytes;
};

enum {
    MEANINGS = 512,
    BEGINS_ITERATION = 1u << 30,
    MEANS_NOTHING = 1u << 29,
    IN_CALLEE = 1u << 28,
    STORES_UNEVENLY = 1u << 27,
};

static inline void shadow_note_uneven(struct shadow *shadow, uint64_t low, uint64_t high) {
    shadow->uneven_low = low < shadow->uneven_low ? low : shadow->uneven_low;
    shadow->uneven_high = high > shadow->uneven_high ? high : shadow->uneven_high;
}

/* Takes events for as long as `meanings[site % MEANINGS]` is their site's, and they are not a
 * callee's accesses to the stack. Returns the first that is left. */
const struct event *shadow_take_known(struct shadow *shadow, const struct meaning *meanings,
                                      const struct event *event, const struct event *end);

/* Gives the entry's memory back. */
void shadow_end_entry(struct shadow *shadow);
