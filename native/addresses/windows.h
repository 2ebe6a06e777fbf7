/* Watches runs of neighbouring iterations of one visit, which a GPU would run side by side:
 * how each access moves between them, what they touch together, and how their trips differ. */
#pragma once

#include "addresses/frames.h"
#include "addresses/visit_records.h"

enum {
    MOST_STREAMS = 512,
    MOST_FOOTPRINTS = 64,
    MOST_SPREADS = 16,
    SPREAD_ENTRIES = 256,
    WIDEST_LANES = 64,
    COMPARISONS = 4, /* at once, each in its own part of an iteration */
    STREAM_SLOTS = 4 * MOST_STREAMS,
    HASH_BITS = 8,
    LINE_SLOTS = 1 << 18,
};

struct footprint {
    struct footprint_record record;
    uint64_t granules[2][GRANULES]; /* in this window so far */
};

/* Neighbours' addresses at one trip of the inner loops. The first lane picks its `run`th access,
 * and the others follow it to that entry of the inner loop and that run within it. */
struct comparison {
    uint64_t run, entry, run_in_entry;
    uint32_t lane_count, repeats_left;
};

struct stream {
    struct stream_record record;
    struct footprint *footprint;
    const struct spread *spread;   /* of the inner loop, if there is one */
    uint64_t position, address;    /* of the latest iteration that ran it, and its first access */
    uint64_t trips, earlier_trips; /* in that iteration, and in the one before */
    uint64_t entry, entry_trips;   /* of the inner loop, at its latest access */
    int64_t last_stride;
    uint32_t votes, comparisons_left;
    bool is_own;
    struct comparison comparisons[COMPARISONS];
    uint64_t lanes[COMPARISONS][WIDEST_LANES];
    uint32_t stores_by_hash[1 << HASH_BITS];
};

/* Lanes wait for one another at the end of each entry. Entries are told apart by the trip of the
 * loop around them, or else by their order. Only a pass's first ones are kept. */
struct spread {
    struct spread_record record;
    uint64_t entry, passed_trips; /* in this pass: its latest entry from 1, and all its trips */
    uint64_t passes;              /* of the latest entry; repeated ones count as one */
    uint32_t most_entries;        /* in any pass */
    uint64_t sums[SPREAD_SIZES], trips[SPREAD_ENTRIES], largest[SPREAD_SIZES][SPREAD_ENTRIES];
};

struct windows {
    bool is_open, counts_lines;
    uint64_t position; /* iterations before the one that is running */
    uint64_t start, next_start, weight, passes, opened_at_event, next_event;
    int64_t line_budget;
    uint64_t granted_lines;
    unsigned next_size;
    uint64_t weights[WINDOW_SIZES];
    size_t stream_count, footprint_count, spread_count;
    uint16_t stream_slots[STREAM_SLOTS]; /* an index plus one */
    struct stream streams[MOST_STREAMS];
    struct footprint footprints[MOST_FOOTPRINTS];
    struct spread spreads[MOST_SPREADS];
    uint32_t stamp, line_mask;
    struct {
        uint64_t line;
        uint32_t stamp;
        uint8_t sectors[2];
    } lines[LINE_SLOTS];
};

/* Where an access was made. */
struct access_place {
    const struct site *site;
    struct frames *frames;
    uint32_t loop, pass_width; /* of the innermost loop that is running */
    bool is_own;               /* that is the visited one */
};

/* The first window may touch `first_lines` lines. Later ones cost a share of the events. */
void windows_begin(struct windows *windows, uint64_t first_lines, uint64_t events);

/* A pass begins, after `position` iterations. */
void windows_pass(struct windows *windows, uint64_t position, uint64_t events);

/* These are for an open window only. One that has cost too much is closed. */
void windows_limit(struct windows *windows, uint64_t events);
void windows_enter(struct windows *windows, uint32_t loop, uint32_t outer_loop);
void windows_touch(struct windows *windows, const struct run *run,
                   const struct access_place *place);
void windows_add_trips(struct windows *windows, uint32_t loop, uint64_t trips);

void windows_end(struct windows *windows, uint64_t position);
