#include "addresses/checker.h"

#include "addresses/regular_start.h"
#include "addresses/runs.h"
#include "addresses/words.h"
#include "common/syscall.h"
#include "probe/objects.h"

/* When the allowance is spent, a loop with no verdict yet still gets this long. */
enum { LAST_RESORT_NS = 10000000 };
/* A loop that is known to be carried gets this long to show a reason that comes first. */
enum { SECOND_REASON_NS = 5000000 };
/* How many allowances may go by for a loop that can get its verdict in no other way. */
enum { PATIENCE = 3 };
/* And how many for one that began so late that it has not had an allowance of its own. */
enum { PATIENCE_WITH_LATE_LOOPS = 4 };
enum { PASSES_BETWEEN_CLOCKS = 1 << 16 };

/* A hazard proves nothing if either access was only possible. */
static bool is_proven(const struct checker *checker, const struct level *level) {
    const struct shadow *shadow = level->shadow;
    return !level->is_rough || (shadow->earlier_site != UINT32_MAX &&
                                !checker->sites[shadow->earlier_site].is_possible &&
                                !checker->sites[shadow->later_site].is_possible);
}

static void end_level(struct checker *checker, size_t index, enum finding finding) {
    struct level *level = &checker->levels[index];
    struct verdict *verdict = level->verdict;
    struct shadow *shadow = level->shadow;
    if (finding && finding < FOUND_STATE && !is_proven(checker, level))
        finding = FOUND_NO_TIME;
    if (level->unseen_call && (finding == FOUND_NOTHING || finding == FOUND_NO_TIME)) {
        finding = FOUND_UNSEEN_CALL;
        shadow->earlier_site = shadow->later_site = level->unseen_call - 1;
    }
    if (finding == FOUND_REGULAR_START) {
        verdict->finding = finding;
        verdict->distance = shadow->iteration - shadow->first_iteration;
        verdict->address = level->accesses_seen;
        verdict->accesses_reported = level->accesses_reported;
        verdict->callee_sites = level->callee_sites_seen;
        verdict->uneven_low = shadow->uneven_low;
        verdict->uneven_high = shadow->uneven_high;
        verdict->reduces |= shadow->reduces;
    } else if (finding == FOUND_NOTHING) {
        verdict->checked_entries += shadow->iteration - shadow->first_iteration >= 2;
        if (shadow->uneven_low < shadow->stack_low && !shadow->reduces)
            verdict->uneven_low = shadow->uneven_low;
        verdict->reduces |= shadow->reduces;
    } else if (finding != FOUND_NO_TIME || !verdict->checked_entries) {
        bool on_stack =
            shadow->address >= shadow->stack_low && shadow->address < shadow->stack_high;
        verdict->finding = finding;
        verdict->earlier_site = shadow->earlier_site;
        verdict->later_site = shadow->later_site;
        verdict->distance = shadow->distance;
        verdict->address = on_stack ? 0 : shadow->address - level->module_base;
        struct object object;
        find_object(shadow->address, &object);
        verdict->heap_site = object.kind == OBJECT_HEAP ? object.origin : 0;
        verdict->heap_instance = object.instance;
    }
    verdict->is_settled = finding != FOUND_NOTHING;
    shadow_end_entry(shadow);

    struct meaning *spare_meanings = level->meanings;
    uint64_t *spare_seen = level->seen_in;
    for (checker->depth--; index < checker->depth; index++)
        copy_words(&checker->levels[index], &checker->levels[index + 1], sizeof *level);
    checker->levels[index].shadow = shadow;
    checker->levels[index].meanings = spare_meanings;
    checker->levels[index].seen_in = spare_seen;
}

static void end_levels_with_findings(struct checker *checker) {
    for (size_t index = checker->depth; index-- > 0;)
        if (checker->levels[index].shadow->finding)
            end_level(checker, index, checker->levels[index].shadow->finding);
}

static bool is_judged_by_start(const struct checker *checker, const struct level *level) {
    unsigned flags = checker->sites[level->loop].flags;
    bool stores_unevenly = level->shadow->uneven_low < level->shadow->uneven_high;
    return !(flags & IS_CARRIED) && (!stores_unevenly || flags & DECLARES_ARRAYS) &&
           !level->unseen_call && !level->verdict->checked_entries &&
           has_regular_start(level->shadow);
}

static bool is_late(const struct checker *checker, struct level *level) {
    uint64_t taken = checker->since_ns - level->started_ns,
             allowance = checker->header->allowance_ns;
    if (checker->sites[level->loop].flags & IS_CARRIED)
        return taken > SECOND_REASON_NS;
    if (level->unseen_call && (checker_is_hurried(checker) || 8 * taken > allowance))
        return taken > SECOND_REASON_NS;
    uint64_t spent = *checker->spent_ns;
    if (spent <= allowance || taken <= LAST_RESORT_NS)
        return false;
    /* A first verdict is worth more time, unless the loop's start can give it. */
    bool has_had_its_turn = taken > allowance || spent > PATIENCE_WITH_LATE_LOOPS * allowance;
    if (level->verdict->checked_entries || level->unseen_call ||
        (spent > PATIENCE * allowance && has_had_its_turn))
        return true;
    const struct shadow *shadow = level->shadow;
    if (shadow->iteration < level->awaited_until)
        return false;
    level->awaited_until =
        shadow->iteration + 1 + (shadow->iteration - shadow->first_iteration) / 4;
    return is_judged_by_start(checker, level);
}

/* In CPU time, so that a busy machine costs no verdict. A fork sets that clock back.
 * `spared_loop`, a site plus one, is not stopped. */
static void charge_time(struct checker *checker, uint32_t spared_loop) {
    uint64_t now = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t elapsed = checker->depth && now > checker->since_ns ? now - checker->since_ns : 0;
    __atomic_add_fetch(checker->spent_ns, elapsed, __ATOMIC_RELAXED);
    checker->since_ns = now;
    for (struct level *level = checker->levels; level < checker->levels + checker->depth; level++)
        if (!level->shadow->finding && level->loop + 1 != spared_loop && is_late(checker, level))
            level->shadow->finding =
                is_judged_by_start(checker, level) ? FOUND_REGULAR_START : FOUND_NO_TIME;
}

static void note_call(struct checker *checker, uint32_t site) {
    for (struct level *level = checker->levels; level < checker->levels + checker->depth; level++) {
        if (level->shadow->finding)
            continue;
        if (checker->sites[site].flags & HAS_STATE) {
            level->shadow->finding = FOUND_STATE;
            level->shadow->earlier_site = level->shadow->later_site = site;
        } else if (!level->unseen_call) {
            level->unseen_call = site + 1;
        }
    }
}

/* A call that no traced function has answered by now went to code that we cannot see. */
static void settle_call(struct checker *checker) {
    if (checker->pending_call)
        note_call(checker, checker->pending_call - 1);
    checker->pending_call = 0;
}

bool checker_is_hurried(const struct checker *checker) {
    return 3 * *checker->spent_ns >= checker->header->allowance_ns;
}

/* Stores that follow no formula may collide only in a later entry, as a search's frontier grows. */
static bool is_checked_enough(const struct checker *checker, const struct verdict *verdict) {
    return verdict->checked_entries &&
           (verdict->uneven_low ? *checker->spent_ns >= checker->header->allowance_ns
                                : checker_is_hurried(checker));
}

void checker_enter(struct checker *checker, uint32_t loop, struct verdict *verdict,
                   uint64_t stack_pointer, uint64_t module_base) {
    if (verdict->is_settled || is_checked_enough(checker, verdict) || checker->depth == MOST_LEVELS)
        return;
    for (size_t index = 0; index < checker->depth; index++)
        if (checker->levels[index].loop == loop) { /* recursion: whose iteration is whose? */
            checker->levels[index].shadow->later_site = loop;
            end_level(checker, index, FOUND_UNSEEN_CALL);
            return;
        }
    struct level *level = &checker->levels[checker->depth];
    if (!level->shadow && !(level->shadow = reserve_memory(sizeof *level->shadow)))
        return;
    if (!level->meanings && !(level->meanings = reserve_memory(MEANINGS * sizeof *level->meanings)))
        return;
    size_t seen_bytes = 2 * (checker->header->site_count + 1) * sizeof *level->seen_in;
    if (!level->seen_in && !(level->seen_in = reserve_memory(seen_bytes)))
        return;
    for (size_t i = 0; i < MEANINGS; i++)
        level->meanings[i].site = UINT32_MAX;
    settle_call(checker);
    charge_time(checker, 0);
    level->verdict = verdict;
    level->module_base = module_base;
    level->started_ns = checker->since_ns;
    level->loop = loop;
    level->counter_count = level->accesses_seen = level->unseen_call = 0;
    level->accesses_reported = level->callee_sites_seen = level->awaited_until = 0;
    level->is_rough = false;
    shadow_begin_entry(level->shadow, checker->sites[loop].bytes, stack_pointer);
    if (!checker->depth++)
        checker->is_in_critical = false;
}

static bool is_counter(struct level *level, uint64_t address, bool counts) {
    for (size_t i = 0; i < level->counter_count; i++)
        if (level->counters[i] == address)
            return true;
    if (counts && level->counter_count < MOST_COUNTERS)
        level->counters[level->counter_count++] = address;
    return counts;
}

static uint32_t flags_for(const struct checker *checker, const struct level *level,
                          const struct site *site) {
    const struct site *loop = &checker->sites[level->loop];
    uint32_t flags = site->flags | site->operation << OPERATION_SHIFT;
    if (site->loop != level->loop)
        flags &= ~(FORWARDED | IN_WIDE_PASS);
    if (site->updates_row && (site->loop != level->loop || loop->flags & HAS_INNER_LOOPS))
        flags |= UPDATES | UPDATES_ROW;
    if (checker->is_in_critical && !(site->traits & KEEPS_ORDER))
        flags = site->flags | UPDATES;
    unsigned depth = loop->counts_for;
    if (site->function != loop->function)
        return flags | IN_CALLEE;
    if ((site->counts_for | site->ignored_for) & depth)
        return MEANS_NOTHING;
    if (site->reduces_for & depth)
        return site->flags | UPDATES | KNOWN_TO_PLANNER;
    if (site->overwrites_for & depth)
        return flags & WRITES ? WRITES | OVERWRITES : MEANS_NOTHING;
    return flags;
}

enum sighting { MADE, REPORTED };

static bool is_first_in_entry(struct level *level, uint64_t site, enum sighting sighting) {
    uint64_t *entry = &level->seen_in[2 * site + sighting];
    bool is_first = *entry != level->shadow->first_iteration;
    *entry = level->shadow->first_iteration;
    return is_first;
}

static void touch_level(struct checker *checker, struct level *level, struct run *run) {
    const struct site *site = &checker->sites[run->site];
    struct shadow *shadow = level->shadow;
    uint32_t flags = flags_for(checker, level, site);
    bool is_own = site->function == checker->sites[level->loop].function;
    bool is_callees_store = !is_own && (site->flags & (WRITES | IN_FRAME)) == WRITES;
    if (is_own && !(site->flags & IN_FRAME) && !(site->traits & IS_UNROLLED)) {
        level->accesses_reported += is_first_in_entry(level, site->argument, REPORTED);
        level->accesses_seen +=
            !site->is_possible && is_first_in_entry(level, site->argument, MADE);
    } else if (is_callees_store && !site->is_possible) {
        level->callee_sites_seen += is_first_in_entry(level, site->argument, MADE);
    }
    /* A callee's frame begins and ends within one iteration. */
    uint64_t above_callees = run->address - shadow->stack_pointer + CALLEES_FRAMES_BYTES;
    bool is_in_callees_frame = !is_own && above_callees < CALLEES_FRAMES_BYTES;
    /* No formula is known for where a callee stores. */
    bool is_uneven = is_own && site->uneven_for & checker->sites[level->loop].counts_for;
    uint32_t uneven = is_callees_store || is_uneven ? STORES_UNEVENLY : 0;
    if (uneven && !is_in_callees_frame)
        shadow_note_uneven(shadow, lowest_of(run),
                           lowest_of(run) + step_of(run) * (run->count - 1) + run->bytes);
    if (site->kind == SITE_ACCESS && !checker->is_in_critical)
        level->meanings[run->site % MEANINGS] =
            (struct meaning){run->site, flags | uneven, site->bytes};
    if (flags == MEANS_NOTHING) {
        is_counter(level, run->address, site->counts_for & checker->sites[level->loop].counts_for);
        return;
    }
    /* A callee may be given a counter. */
    if (flags & IN_CALLEE && (is_in_callees_frame || (run->address < shadow->stack_high &&
                                                      is_counter(level, run->address, false))))
        return;
    level->is_rough |= site->is_possible;
    run->flags = flags & ~IN_CALLEE;
    shadow_touch(shadow, run);
}

static void touch_all(struct checker *checker, struct run *run) {
    for (size_t index = 0; index < checker->depth; index++)
        touch_level(checker, &checker->levels[index], run);
}

static void touch_lanes(struct checker *checker, const struct event *event) {
    const struct site *site = &checker->sites[event->site];
    struct run run = run_of(checker->sites, event);
    for (unsigned lane = 0; lane < site->lanes; lane++) {
        run.address = lane_address(site, event, lane);
        if (is_lane_active(event, lane))
            touch_all(checker, &run);
    }
}

static void touch_pass_by_pass(struct checker *checker, struct level *level, const struct run *runs,
                               size_t count, bool is_own) {
    for (uint64_t pass = 0; pass < runs[0].count && !level->shadow->finding; pass++) {
        level->shadow->iteration += is_own;
        for (size_t i = 0; i < count; i++) {
            uint64_t address = runs[i].address + pass * runs[i].stride;
            touch_level(checker, level,
                        &(struct run){address, 0, 1, runs[i].bytes, runs[i].site, runs[i].flags});
        }
        if (pass % PASSES_BETWEEN_CLOCKS == PASSES_BETWEEN_CLOCKS - 1)
            charge_time(checker, 0);
    }
}

static void repeat_passes(struct checker *checker, const struct event *event) {
    const struct site *site = &checker->sites[event->site];
    uint64_t passes = repeated_passes(checker->sites, event);
    struct run *runs = checker->runs;
    size_t count = repeated_runs(checker->sites, event, runs);
    if (!passes)
        return;
    bool is_independent = passes_are_independent(runs, count);
    for (size_t i = 0; i < count; i++) { /* only sites that mean the same may be joined */
        const struct site *own = &checker->sites[runs[i].site];
        runs[i].flags |= (own->operation << 2 | own->updates_row << 1 | own->is_possible) << 8 |
                         (own->uneven_for != 0) << 16;
    }
    if (is_independent)
        count = join_neighbours(runs, count);
    for (size_t index = 0; index < checker->depth; index++) {
        struct level *level = &checker->levels[index];
        bool is_own = level->loop == site->loop;
        if (!is_independent) {
            touch_pass_by_pass(checker, level, runs, count, is_own);
            continue;
        }
        level->shadow->iteration += is_own;
        for (size_t i = 0; i < count; i++)
            touch_level(checker, level, &runs[i]);
        level->shadow->iteration += is_own * (passes - 1);
    }
}

static void begin_iteration(struct checker *checker, uint32_t loop) {
    for (struct level *level = checker->levels; level < checker->levels + checker->depth; level++)
        level->shadow->iteration += level->loop == loop;
}

static bool is_plain(const struct site *site) {
    return site->kind == SITE_ACCESS || (site->kind >= SITE_ENTER && site->kind <= SITE_EXIT);
}

/* Most events need nothing but one level's shadow, so each level takes a stretch of them alone.
 * Returns its end. */
static const struct event *take_plain(struct checker *checker, struct level *level,
                                      const struct event *event, const struct event *end) {
    for (; (event = shadow_take_known(level->shadow, level->meanings, event, end)) < end; event++) {
        const struct site *site = &checker->sites[event->site];
        if (!is_plain(site))
            break;
        if (site->kind == SITE_ACCESS) {
            struct run run = run_of(checker->sites, event);
            touch_level(checker, level, &run);
            continue;
        }
        bool begins = site->kind == SITE_ITERATE && site->loop == level->loop;
        level->shadow->iteration += begins;
        level->meanings[event->site % MEANINGS] =
            (struct meaning){(uint32_t)event->site, begins ? BEGINS_ITERATION : MEANS_NOTHING, 0};
    }
    return event;
}

const struct shadow *checker_shadow(const struct checker *checker, uint32_t loop) {
    for (size_t index = checker->depth; index-- > 0;)
        if (checker->levels[index].loop == loop && !checker->levels[index].shadow->finding &&
            !checker->levels[index].unseen_call)
            return checker->levels[index].shadow;
    return NULL;
}

void checker_exit(struct checker *checker, uint32_t loop) {
    settle_call(checker);
    for (size_t index = checker->depth; index-- > 0;)
        if (checker->levels[index].loop == loop)
            end_level(checker, index, checker->levels[index].shadow->finding);
}

void checker_read(struct checker *checker, const struct event *event, const struct event *end) {
    for (const struct event *oldest = event; event < end && checker->depth; event++) {
        const struct site *site = &checker->sites[event->site];
        /* A traced function further down the stack was called back by one that is not. */
        if (checker->pending_call &&
            (site->kind != SITE_CALLED || checker->call_stack_pointer - event->value > 8))
            note_call(checker, checker->pending_call - 1);
        checker->pending_call = 0;
        if (is_plain(site) && !checker->is_in_critical) {
            const struct event *stop = end;
            for (size_t index = 0; index < checker->depth; index++)
                stop = take_plain(checker, &checker->levels[index], event, stop);
            event = stop - 1;
            continue;
        }
        struct run run = run_of(checker->sites, event);
        switch (site->kind) {
        case SITE_RANGE:
            run.bytes *= (++event)->value;
            __attribute__((fallthrough));
        case SITE_ACCESS:
            touch_all(checker, &run);
            break;
        case SITE_MASKED:
        case SITE_GATHER:
            touch_lanes(checker, event);
            event += lane_events(site);
            break;
        case SITE_ITERATE:
            begin_iteration(checker, site->loop);
            break;
        case SITE_REPEAT:
            if (has_two_passes(checker->sites, oldest, event))
                repeat_passes(checker, event);
            else
                note_call(checker, (uint32_t)event->site);
            break;
        case SITE_CALL:
            for (size_t index = 0; index < checker->depth; index++)
                checker->levels[index].callee_sites_seen +=
                    is_first_in_entry(&checker->levels[index], event->site, MADE);
            checker->pending_call = (uint32_t)event->site + 1;
            checker->call_stack_pointer = event->value;
            break;
        case SITE_CRITICAL_BEGIN:
        case SITE_CRITICAL_END:
            checker->is_in_critical = site->kind == SITE_CRITICAL_BEGIN;
            break;
        }
    }
    if (checker->depth)
        charge_time(checker, checker->ending_loop);
    end_levels_with_findings(checker);
}
