/* Hands each event to the visits that are open. */
#include "addresses/recorder.h"

enum {
    MOST_GAPS = 1 << 11,
    LEAF_BUDGET = 1 << 19,
    /* A plain event holds the stack pointer, less the red zone and one saved register at most. */
    SAVED_BYTES = RED_ZONE_BYTES + 8,
};

__attribute__((noinline)) static void look_up(struct recorder *recorder, const struct site *site,
                                              uint64_t address, uint64_t key) {
    struct last_object *last = &recorder->last_objects[site->argument];
    struct object object;
    locate(&recorder->frames, site->function, address, &object);
    struct tally *tally = tally_for(&current_visit(recorder)->tallies, &object, key % MOST_GAPS,
                                    (uint32_t)site->argument);
    /* An access that goes from one row to another is taken to stay in that matrix. */
    bool stays = last->key == key && last->tally == tally && object.instance == POOLED;
    last->low = stays ? least(last->low, object.low) : object.low;
    last->high = stays ? most(last->high, object.high) : object.high;
    last->key = key;
    last->generation = objects_generation;
    last->tally = tally;
}

static inline void add_to_tally(struct recorder *recorder, const struct site *site,
                                const struct run *run) {
    struct visit *visit = current_visit(recorder);
    bool is_own = innermost(recorder)->visit && !(site->traits & IS_HOISTED);
    uint64_t key = visit->serial * MOST_GAPS + (is_own ? visit->gap : 0);
    struct last_object *last = &recorder->last_objects[site->argument];
    uint64_t low = lowest_of(run), extent = step_of(run) * (run->count - 1) + run->bytes;
    if (last->key != key || last->generation != objects_generation ||
        run->address - last->low >= last->high - last->low)
        look_up(recorder, site, run->address, key);
    struct tally *tally = last->tally;
    uint64_t bytes = least(extent, run->count * run->bytes);
    if (site->flags & READS)
        widen(&tally->read, low, low + extent, bytes);
    if (site->flags & WRITES)
        widen(&tally->written, low, low + extent, bytes);
    uint64_t *last_iteration = &visit->tallies.last_iterations[tally - visit->tallies.all];
    tally->times += *last_iteration != visit->record.iterations;
    *last_iteration = visit->record.iterations;
}

static void show_to_window(struct recorder *recorder, struct visit *visit, const struct run *run) {
    const struct running_loop *loop = innermost(recorder);
    struct access_place place = {&recorder->sites[run->site], &recorder->frames, loop->loop,
                                 loop->pass_width, loop->visit == visit};
    if (!(place.site->flags & IN_FRAME) && place.site->argument >= 0)
        windows_touch(&visit->windows, run, &place);
}

/* `except` is a visit that is shown the run pass by pass. */
static inline void touch(struct recorder *recorder, const struct run *run,
                         const struct visit *except) {
    const struct site *site = &recorder->sites[run->site];
    if (site->argument < 0 || !run->bytes)
        return;
    add_to_tally(recorder, site, run);
    for (size_t index = 1; index < recorder->visit_depth; index++)
        if (recorder->visits[index]->windows.is_open && recorder->visits[index] != except)
            show_to_window(recorder, recorder->visits[index], run);
}

static void add_iterations(struct recorder *recorder, uint32_t loop, uint64_t iterations) {
    for (size_t index = 1; index < recorder->visit_depth; index++) {
        struct visit *visit = recorder->visits[index];
        if (visit->record.loop == loop) {
            visit->record.iterations += iterations;
            visit->gap = 1;
        } else if (visit->windows.is_open) {
            windows_add_trips(&visit->windows, loop, iterations);
        }
    }
}

static void begin_pass(struct recorder *recorder, const struct site *site) {
    struct running_loop *loop = innermost(recorder);
    if (loop->loop != site->loop)
        return;
    loop->pass_width = (uint32_t)site->argument;
    if (loop->visit)
        loop->visit->record.passes++;
    if (loop->visit && loop->visit->has_windows)
        windows_pass(&loop->visit->windows, loop->visit->record.iterations, recorder->events);
    add_iterations(recorder, site->loop, loop->pass_width);
}

static void repeat_passes(struct recorder *recorder, const struct event *event) {
    const struct running_loop *loop = innermost(recorder);
    bool is_innermost = loop->loop == recorder->sites[event->site].loop;
    struct visit *visit = is_innermost ? loop->visit : NULL;
    uint64_t passes = repeated_passes(recorder->sites, event);
    size_t count = passes ? repeated_runs(recorder->sites, event, recorder->runs) : 0;
    for (size_t i = 0; i < count; i++)
        touch(recorder, &recorder->runs[i], visit);
    /* Every window of these passes is like the one that is open, so no other is begun. */
    for (uint64_t pass = 0; visit && visit->windows.is_open && pass < passes; pass++) {
        uint64_t position = visit->record.iterations + pass * loop->pass_width;
        uint64_t start = visit->windows.start;
        windows_pass(&visit->windows, position, recorder->events);
        visit->windows.is_open &= visit->windows.start == start;
        for (size_t i = 0; i < count && visit->windows.is_open; i++) {
            const struct run *run = &recorder->runs[i];
            show_to_window(recorder, visit,
                           &(struct run){run->address + pass * run->stride, 0, 1, run->bytes,
                                         run->site, run->flags});
        }
        visit->has_windows = visit->windows.is_open;
    }
    if (visit)
        visit->record.passes += passes;
    if (is_innermost)
        add_iterations(recorder, loop->loop, passes * loop->pass_width);
}

static void pass_through(struct recorder *recorder, uint32_t loop, uint64_t stack_pointer) {
    struct visit *visit = innermost(recorder)->visit;
    if (visit) {
        visit->gap += visit->gap + 1 < MOST_GAPS;
        visit->has_inner_loops = true;
    }
    for (size_t index = 1; index < recorder->visit_depth; index++)
        if (recorder->visits[index]->windows.is_open)
            windows_enter(&recorder->visits[index]->windows, loop, innermost(recorder)->loop);
    if (recorder->depth < DEEPEST_LOOP)
        recorder->loops[recorder->depth++] =
            (struct running_loop){loop, 1, NULL, NULL, stack_pointer, false};
}

static void leave(struct recorder *recorder, uint32_t loop) {
    for (size_t index = recorder->depth; !recorder->loops[--index].visit;)
        if (recorder->loops[index].loop == loop) {
            recorder->depth = index;
            return;
        }
}

static void charge_events(struct recorder *recorder, uint64_t count) {
    struct visit *visit = current_visit(recorder);
    if (!visit->has_inner_loops)
        visit->event_budget = least(visit->event_budget, LEAF_BUDGET);
    visit->event_budget -= least(visit->event_budget, count);
    recorder->spare_events -= least(recorder->spare_events, count);
}

void recorder_read(struct recorder *recorder, const struct event *event, const struct event *end,
                   bool is_checking) {
    if (!is_recording(recorder))
        return;
    if (!is_checking)
        charge_events(recorder, (uint64_t)(end - event));
    for (size_t index = 1; index < recorder->visit_depth; index++)
        if (recorder->visits[index]->windows.is_open)
            windows_limit(&recorder->visits[index]->windows, recorder->events);
    for (const struct event *oldest = event; event < end; event++, recorder->events++) {
        const struct site *site = &recorder->sites[event->site];
        if (recorder->pending_call && site->kind != SITE_CALLED)
            current_visit(recorder)->record.flags |= CALLED_UNSEEN;
        recorder->pending_call = 0;
        struct run run = run_of(recorder->sites, event);
        switch (site->kind) {
        case SITE_RANGE:
            run.bytes *= (++event)->value;
            __attribute__((fallthrough));
        case SITE_ACCESS:
            touch(recorder, &run, NULL);
            break;
        case SITE_MASKED:
        case SITE_GATHER:
            for (unsigned lane = 0; lane < site->lanes; lane++) {
                run.address = lane_address(site, event, lane);
                if (is_lane_active(event, lane))
                    touch(recorder, &run, NULL);
            }
            event += lane_events(site);
            break;
        case SITE_ENTER:
            pass_through(recorder, (uint32_t)event->site, event->value + SAVED_BYTES);
            break;
        case SITE_ITERATE:
            begin_pass(recorder, site);
            break;
        case SITE_EXIT:
            leave(recorder, site->loop);
            break;
        case SITE_REPEAT:
            if (has_two_passes(recorder->sites, oldest, event))
                repeat_passes(recorder, event);
            break;
        case SITE_CALL:
            recorder->pending_call = site->flags & MAY_BE_OWN;
            break;
        case SITE_CALLED:
            frames_push(&recorder->frames, event->value + SAVED_BYTES + 8, site->function);
            break;
        }
    }
}
