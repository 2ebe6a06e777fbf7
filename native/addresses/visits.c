/* Which entries are visited, how long they are traced, and what is kept of them. */
#include "addresses/recorder.h"

enum {
    COARSE_SPACING = 24,
    DETAILED_VISITS = 2,
    KEPT_VISITS = 24,
    MOST_VISITS = 400,
    FIRST_LINES = 1 << 16,
    NOTABLE_BYTES = 16 << 10,
    /* In events: for seeing the inner loops too, and for a loop's own code early and late. */
    EVERYTHING_BUDGET = 1 << 12,
    EARLY_BUDGET = 1 << 23,
    LATE_BUDGET = 1 << 15,
    /* Code that is no loop of many passes moves the stack pointer by less. */
    STACK_SLACK = 256,
};

/* The first two entries, then ever fewer. Until one has had work to check, most of them. */
static void schedule_next_visit(const struct recorder *recorder, struct verdict *verdict,
                                bool needs_verdict) {
    bool is_waiting = needs_verdict && !verdict->checked_entries;
    uint64_t spacing = needs_verdict ? recorder->header->entry_spacing : COARSE_SPACING;
    /* An odd gap sees both of two buffers that take turns. */
    verdict->entries_to_skip = (int64_t)(verdict->next_skip / (is_waiting ? 16 : 1) & ~1ull);
    verdict->next_entry += verdict->entries_to_skip + 1;
    if (verdict->visits)
        verdict->next_skip += is_waiting ? 1 : verdict->next_skip * spacing / 8;
    verdict->next_skip++;
}

void recorder_enter(struct recorder *recorder, uint32_t loop, uint32_t node,
                    struct verdict *verdict, uint64_t stack_pointer, bool is_checked) {
    uint64_t entry = verdict ? verdict->next_entry : 0, earlier = verdict ? verdict->visits : 0;
    if (verdict) {
        schedule_next_visit(recorder, verdict,
                            recorder->sites[loop].flags & IS_CHECKED && !verdict->is_settled);
        verdict->is_open = 1;
        verdict->visits++;
        if (!recorder->depth)
            return;
        if (innermost(recorder)->loop == loop && !innermost(recorder)->verdict)
            recorder->depth--; /* its own event came first */
    }
    struct visit **visit = &recorder->visits[recorder->visit_depth];
    if (recorder->depth == DEEPEST_LOOP || recorder->visit_depth == DEEPEST_VISIT ||
        (!*visit && !(*visit = reserve_memory(sizeof **visit))))
        return;
    recorder->visit_depth++;
    recorder->loops[recorder->depth++] =
        (struct running_loop){loop, 1, *visit, verdict, stack_pointer, false};
    recorder->everything_until = recorder->events + EVERYTHING_BUDGET;

    struct visit_record *record = &(*visit)->record;
    clear_words(record, sizeof *record);
    record->loop = loop;
    record->node = node;
    record->entry = entry;
    record->began_at = __atomic_add_fetch(&touch_clock, 1, __ATOMIC_RELAXED);
    record->stack_pointer = stack_pointer;
    record->flags = SAW_OWN_CODE | SAW_EVERYTHING;
    (*visit)->verdict = verdict;
    (*visit)->serial = ++recorder->serial;
    (*visit)->gap = 1;
    (*visit)->has_inner_loops = !verdict;
    (*visit)->tallies.count = (*visit)->tallies.has_overflowed = 0;
    uint64_t budget = earlier < DETAILED_VISITS ? EARLY_BUDGET : LATE_BUDGET;
    (*visit)->event_budget =
        verdict ? least(budget, recorder->spare_events / 4) + EVERYTHING_BUDGET : budget;
    (*visit)->has_windows = is_checked && earlier < KEPT_VISITS;
    windows_begin(&(*visit)->windows, earlier < DETAILED_VISITS ? FIRST_LINES : FIRST_LINES / 16,
                  recorder->events);
}

/* Whether the visit touched a large object that no earlier one of its loop did. */
static bool is_novel(struct recorder *recorder, const struct visit *visit) {
    bool found = false;
    for (size_t index = 0; index < visit->tallies.count; index++) {
        const struct object *object = &visit->tallies.all[index].object;
        if (object->kind == OBJECT_OTHER || object->kind == OBJECT_STACK ||
            object->high - object->low < NOTABLE_BYTES)
            continue;
        uint64_t hash = (object->origin * 64 + object->instance) * 0x9e3779b97f4a7c15u;
        hash = (hash + (uint64_t)visit->verdict) * 0x9e3779b97f4a7c15u;
        uint64_t *seen = &recorder->objects_seen[(hash >> 40) % NOVELTY_SLOTS];
        found |= *seen != hash;
        *seen = hash;
    }
    return found;
}

static bool has_uneven_trips(const struct windows *windows) {
    for (size_t index = 0; index < windows->spread_count; index++)
        if (windows->spreads[index].record.waited_trips[0] >
            windows->spreads[index].record.trips[0])
            return true;
    return false;
}

static void write_visit(struct recorder *recorder, struct visit *visit) {
    struct visit_record *record = &visit->record;
    const struct windows *windows = &visit->windows;
    size_t size = sizeof *record + visit->tallies.count * sizeof(struct tally) +
                  windows->stream_count * sizeof(struct stream_record) +
                  windows->footprint_count * sizeof(struct footprint_record) +
                  windows->spread_count * sizeof(struct spread_record);
    uint64_t *used = (uint64_t *)recorder->file.data;
    if (!recorder->file.capacity || !record_file_reserve(&recorder->file, *used + size))
        return;
    char *start = recorder->file.data + *used, *out = start + sizeof *record;
    for (size_t i = 0; i < visit->tallies.count; i++) {
        const struct tally *tally = &visit->tallies.all[i];
        if (high_of(tally) && (tally->gap ? visit->has_inner_loops : visit->verdict != NULL)) {
            out = copy_words(out, tally, sizeof *tally);
            record->tally_count++;
        }
    }
    /* Even strides are the same in every entry, so a few tell all. But a short entry may
     * show none, and inner loops may grow. */
    bool is_detailed = visit->verdict && (visit->verdict->checked_entries < DETAILED_VISITS ||
                                          record->passes < WIDEST_LANES || windows->spread_count);
    for (size_t i = 0; i < windows->stream_count; i++)
        is_detailed |= windows->streams[i].record.even_pairs < windows->streams[i].record.pairs;
    for (; is_detailed && record->stream_count < windows->stream_count; record->stream_count++)
        out =
            copy_words(out, &windows->streams[record->stream_count], sizeof(struct stream_record));
    for (; is_detailed && record->footprint_count < windows->footprint_count;
         record->footprint_count++)
        out = copy_words(out, &windows->footprints[record->footprint_count],
                         sizeof(struct footprint_record));
    for (; record->spread_count < windows->spread_count; record->spread_count++)
        out =
            copy_words(out, &windows->spreads[record->spread_count], sizeof(struct spread_record));
    copy_words(record->window_weights, windows->weights, sizeof windows->weights);
    copy_words(start, record, sizeof *record);
    *used = (uint64_t)(out - recorder->file.data);
}

static void end_visit(struct recorder *recorder, const struct shadow *shadow) {
    struct visit *visit = recorder->visits[--recorder->visit_depth];
    struct tallies *tallies = &visit->tallies;
    struct verdict *verdict = visit->verdict;
    windows_end(&visit->windows, visit->record.iterations);
    if (verdict)
        add_to_totals(tallies, tallies, 0);
    join_stack_tallies(tallies);
    if (tallies->has_overflowed)
        visit->record.flags &= ~(SAW_OWN_CODE | SAW_EVERYTHING);
    /* A loop that is given one array after another is followed until it has shown them all. */
    bool is_new = verdict && verdict->visits < MOST_VISITS && is_novel(recorder, visit);
    if (is_new) {
        verdict->next_entry -= verdict->entries_to_skip;
        verdict->next_skip = most(1, verdict->entries_to_skip / 4);
        verdict->entries_to_skip = 0;
    }
    /* Where iterations differ, entries are likely to, so more of them are sampled. */
    if (verdict && !is_new && verdict->visits < KEPT_VISITS && has_uneven_trips(&visit->windows)) {
        int64_t fewer = verdict->entries_to_skip / 4 * 2;
        verdict->next_entry -= fewer;
        verdict->entries_to_skip -= fewer;
        verdict->next_skip /= 2;
    }
    if (!verdict || is_new || verdict->visits <= KEPT_VISITS ||
        (shadow && !verdict->checked_entries)) {
        if (shadow && visit->record.flags & SAW_EVERYTHING) {
            cover_totals(tallies, shadow);
            visit->record.flags |= IS_COVERED;
        }
        write_visit(recorder, visit);
    }
    if (recorder->visit_depth > 1) {
        struct visit *outer = current_visit(recorder);
        add_to_totals(&outer->tallies, tallies, outer->record.stack_pointer);
    }
}

static void end_innermost(struct recorder *recorder, const struct shadow *shadow) {
    struct running_loop *loop = &recorder->loops[--recorder->depth];
    if (loop->verdict)
        loop->verdict->is_open = 0;
    if (loop->visit)
        end_visit(recorder, shadow);
}

void recorder_exit(struct recorder *recorder, uint32_t loop, const struct shadow *shadow) {
    size_t index = recorder->depth;
    while (index && (recorder->loops[index - 1].loop != loop ||
                     !(recorder->loops[index - 1].verdict || loop == NO_LOOP)))
        index--;
    while (index && recorder->depth >= index)
        end_innermost(recorder, recorder->depth == index ? shadow : NULL);
}

void recorder_reach(struct recorder *recorder, uint64_t stack_pointer) {
    while (recorder->depth > 1 &&
           innermost(recorder)->stack_pointer + STACK_SLACK < stack_pointer) {
        bool was_blind = innermost(recorder)->is_suspended;
        end_innermost(recorder, NULL);
        if (was_blind)
            current_visit(recorder)->record.flags &= ~SAW_OWN_CODE;
    }
    frames_reach(&recorder->frames, stack_pointer);
}

struct running_loop *recorder_idle_loop(struct recorder *recorder) {
    if (!is_recording(recorder) || recorder->events < recorder->everything_until)
        return NULL;
    struct running_loop *loop = innermost(recorder);
    while (!loop->visit)
        loop--;
    if (!loop->visit->event_budget)
        return loop;
    return loop == innermost(recorder) ? NULL : loop + 1;
}

void recorder_suspend(struct recorder *recorder, struct running_loop *loop, struct verdict *verdict,
                      uint64_t stack_pointer) {
    recorder->depth = (size_t)(loop - recorder->loops) + 1;
    recorder->pending_call = 0;
    loop->is_suspended = true;
    if (loop->visit) {
        loop->visit->record.flags &= ~SAW_OWN_CODE;
    } else {
        loop->verdict = verdict;
        loop->stack_pointer = most(loop->stack_pointer, stack_pointer);
        verdict->is_open = 1;
    }
    for (size_t index = 0; index < recorder->visit_depth; index++) {
        recorder->visits[index]->record.flags &= ~SAW_EVERYTHING;
        recorder->visits[index]->has_windows = recorder->visits[index]->windows.is_open = false;
    }
}
