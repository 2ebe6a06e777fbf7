/* What is written down of a sampled entry of a loop, which is called a visit.
 * The Python side is offcast/result/raw_memory.py. */
#pragma once

#include "addresses/coverage.h"
#include "probe/objects.h"

enum {
    /* Windows of 8, 16, 32 and 64 iterations, then of 256 and its multiples by four. */
    WINDOW_SIZES = 10,
    LANE_SIZES = 4,
    SPREAD_SIZES = 5,
    GRANULES = 3, /* of 32, 64 and 128 bytes */
};

#define NO_LOOP UINT32_MAX

enum visit_flags {
    SAW_OWN_CODE = 1, /* all that is outside the loops in it */
    SAW_EVERYTHING = 2,
    IS_COVERED = 4,    /* its tallies have their coverage */
    CALLED_UNSEEN = 8, /* code of the program's own that is not traced */
};

/* A thread's file is its used size in 8 bytes, then visits. Each is followed by its parts. */
struct visit_record {
    uint32_t loop, node; /* NO_LOOP for the thread's code outside all loops */
    uint64_t entry, began_at, iterations, stack_pointer;
    uint32_t flags, tally_count, stream_count, footprint_count, spread_count, passes;
    uint64_t window_weights[WINDOW_SIZES];
};

struct span {
    uint64_t low, high, bytes; /* bytes count each time that they are touched */
};

/* The accesses to one object. On the stack, to one stretch of a frame. */
struct tally {
    struct object object;
    uint32_t gap;   /* 0 for all of the visit; else its own code, after `gap - 1` inner loops */
    uint32_t times; /* iterations in which it was touched */
    uint64_t first_at, blocks;
    struct span read, written;
    struct coverage coverage;
};

/* The sums below are over windows, each weighted by the iterations that it stands for. */

/* One instruction, from iteration to iteration of the visited loop. */
struct stream_record {
    struct object object;
    uint32_t site, loop; /* the innermost that was running */
    uint64_t address;    /* the first */
    uint64_t executions;
    int64_t stride, trip_stride;
    uint64_t pairs, even_pairs, rising_pairs, distance; /* of neighbouring iterations */
    uint64_t stores, hottest_stores; /* not weighted: all, and those in the fullest of 256 hashes */
    /* Of 64 neighbours at one trip of the inner loop. */
    uint64_t lane_weight, lane_granules[LANE_SIZES][GRANULES];
};

struct footprint_record {
    struct object object;
    uint64_t address;
    uint64_t granules[WINDOW_SIZES][2][GRANULES]; /* read, then written */
};

/* An inner loop's trips: as they are, and if each iteration waited for the slowest. */
struct spread_record {
    uint64_t loop;
    uint64_t trips[SPREAD_SIZES], waited_trips[SPREAD_SIZES];
};
