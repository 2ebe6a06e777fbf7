/* What traced code reports, and what the checker answers.
 * The Python side is offcast/rewrite/trace_layout.py. */
#pragma once

#include <stdint.h>

struct event {
    uint64_t value; /* an address, unless the site's kind says otherwise */
    uint64_t site;
};

enum site_kind {
    SITE_ACCESS,
    SITE_MASKED, /* the next event holds a bit for each active lane */
    SITE_GATHER, /* the next holds the mask, and the four after it the vector of indexes */
    SITE_RANGE,  /* the next holds the number of elements */
    SITE_ENTER,  /* for a sampled entry the copy also calls the library, as it does at the exit */
    SITE_ITERATE,
    SITE_EXIT,
    SITE_REPEAT, /* the last two passes went on evenly; the value is how far the counter moved */
    SITE_CALL,   /* of code that may not be traced */
    SITE_CALLED, /* it was */
    SITE_CRITICAL_BEGIN,
    SITE_CRITICAL_END,
};

enum site_flags {
    READS = 1,
    WRITES = 2,
    UPDATES = 4,    /* one half of a load, an associative operation and a store */
    IRREGULAR = 8,  /* the address depends on data */
    FORWARDED = 16, /* the next iteration uses the value too */
    IN_WIDE_PASS = 32,
    WIDE_INDEXES = 64,
    IN_FRAME = 128,  /* a spill or a local scalar */
    HAS_STATE = 128, /* of a call: it is known to keep state */
    MAY_BE_OWN = 1,  /* of a call: it is not of an imported function */
    IS_CHECKED = 1,  /* of a loop: its dependences are wanted */
    IS_CARRIED = 2,  /* of a loop: its registers have shown a dependence already */
    HAS_INNER_LOOPS = 4,
    DECLARES_ARRAYS = 8,
};

/* Updates by different operations make no reduction together. */
enum operation { SUM, PRODUCT, EXTREME, BITS_AND, BITS_OR, BITS_XOR };

enum site_traits {
    IS_HOISTED = 1,  /* out of an inner loop, so it is no touch by the code around that */
    KEEPS_ORDER = 2, /* its value is put to use, so no lock makes an update of it */
    IS_UNROLLED = 4, /* a later copy of a load of the source's, which the first copy speaks for */
};

struct site {
    uint8_t kind, flags;
    uint8_t lanes, scale; /* for SITE_REPEAT, `lanes` is 1 if a last pass may be partial */
    uint32_t
        bytes; /* of one lane; for SITE_ENTER the finest store; for SITE_REPEAT a pass's events */
    uint32_t function;
    uint32_t loop; /* for the loop's own sites, its SITE_ENTER */
    /* A bit for each depth in the function's nest. SITE_ENTER has its own depth in the first,
     * and its module's index in the second. For those loops an access is to a counter, to a
     * reduction's variable, to one of which only the last value matters, or of no meaning. */
    uint16_t counts_for, reduces_for, overwrites_for, ignored_for;
    /* For SITE_ENTER the offset of its verdict, for SITE_ITERATE the source's iterations in a
     * pass, and for SITE_REPEAT the step. For an access, the first site of the same instruction, or
     * -1 if it cannot touch an array. */
    int32_t argument;
    uint8_t operation;   /* of an update */
    uint8_t updates_row; /* it moves evenly, and is an update for all but an innermost loop */
    uint8_t is_possible; /* it is reported whether it happens or not */
    uint8_t traits;
    uint64_t uneven_for; /* the depths of the loops in which a store's address follows no formula */
};

/* The file `sites` is this header, the sites, and the static objects. */
struct sites_header {
    uint64_t allowance_ns, entry_spacing, site_count, static_count;
    uint64_t growth_percent; /* of the allowance, by the CPU time used outside checks so far */
};

struct static_object {
    uint32_t module, address;
    uint64_t bytes;
};

enum finding {
    FOUND_NOTHING,
    FOUND_READ_AFTER_WRITE,
    FOUND_WRITE_AFTER_READ,
    FOUND_WRITE_AFTER_WRITE,
    FOUND_STATE,
    FOUND_UNSEEN_CALL,
    FOUND_NO_TIME,
    /* Time ran out too. `distance` holds the passes so far, and `address` their different accesses.
     */
    FOUND_REGULAR_START,
};

/* Of one loop in one calling context, among the words of its node. */
struct verdict {
    int64_t entries_to_skip; /* the copy counts this down, and asks when it is negative */
    uint64_t is_open;        /* the copy then asks at the exit too */
    uint64_t next_skip, next_entry, visits;
    uint64_t is_settled;
    uint64_t checked_entries; /* whole, and of two passes or more */
    uint64_t finding, earlier_site, later_site;
    uint64_t distance; /* in passes; 0 if unknown */
    uint64_t address;  /* 0 on the stack, or else relative to the function's module */
    uint64_t reduces;
    uint64_t heap_site, heap_instance; /* of the block that holds the address, if there is one */
    uint64_t frame_address;            /* of the loop's function; 0 if unknown */
    uint64_t uneven_low, uneven_high;  /* between which a regular start's uneven stores fell */
    uint64_t accesses_reported; /* its different accesses, with those that were only possible */
    uint64_t callee_sites;      /* the different calls in that start, and stores by callees */
};
