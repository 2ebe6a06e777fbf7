#include "addresses/windows.h"

#include "addresses/words.h"

enum { SHORTEST = 256, LINE_SHIFT = 7, SECTOR_SHIFT = 5, EVENTS_FOR_A_LINE = 12 };
enum { FEWEST_LINES = 1024 }; /* so that short windows cover all parts of an entry */
/* A window may take so many events once it has the widest lanes, and so many at all. */
enum { USUAL_EVENTS = 1 << 18, MOST_EVENTS = 1 << 21, PAUSE = 16 };

static uint64_t size_of(unsigned index) {
    return index < LANE_SIZES ? 8ull << index : (uint64_t)SHORTEST << 2 * (index - LANE_SIZES);
}

void windows_begin(struct windows *windows, uint64_t first_lines, uint64_t events) {
    windows->is_open = false;
    windows->start = windows->next_start = windows->position = windows->next_event = 0;
    windows->stream_count = windows->footprint_count = windows->spread_count = 0;
    windows->opened_at_event = events;
    windows->granted_lines = first_lines;
    clear_words(windows->weights, sizeof windows->weights);
    clear_words(windows->stream_slots, sizeof windows->stream_slots);
}

static void begin_comparisons(struct stream *stream) {
    stream->comparisons_left = 0;
    for (unsigned i = 0; i < (stream->is_own ? 1 : COMPARISONS); i++) {
        stream->comparisons[i].lane_count = 0;
        stream->comparisons_left += stream->comparisons[i].repeats_left = stream->is_own ? 2 : 1;
    }
}

static void open_window(struct windows *windows, uint64_t position, uint64_t events) {
    uint64_t lines =
        position ? (events - windows->opened_at_event) / EVENTS_FOR_A_LINE : windows->granted_lines;
    lines = most(lines, FEWEST_LINES);
    windows->line_budget = (int64_t)(windows->granted_lines = least(lines, LINE_SLOTS / 2));
    /* No more of the table than the budget can fill, so that it stays in the cache. */
    windows->line_mask = (uint32_t)least(LINE_SLOTS - 1, ~0ull >> __builtin_clzll(2 * lines + 1));
    windows->is_open = windows->counts_lines = true;
    windows->weight = position ? (position - windows->start) / SHORTEST : 1;
    windows->start = position;
    windows->opened_at_event = events;
    windows->passes = windows->next_size = 0;
    windows->stamp++;
    for (size_t i = 0; i < windows->footprint_count; i++)
        clear_words(windows->footprints[i].granules, sizeof windows->footprints[i].granules);
    for (size_t i = 0; i < windows->stream_count; i++) {
        windows->streams[i].position = UINT64_MAX;
        begin_comparisons(&windows->streams[i]);
    }
    for (size_t i = 0; i < windows->spread_count; i++) {
        struct spread *spread = &windows->spreads[i];
        spread->entry = spread->passed_trips = spread->most_entries = 0;
        clear_words(spread->sums, sizeof spread->sums);
    }
}

static void end_pass(struct windows *windows) {
    windows->passes++;
    for (size_t i = 0; i < windows->spread_count; i++) {
        struct spread *spread = &windows->spreads[i];
        for (unsigned size = 0; size < SPREAD_SIZES; size++) {
            uint64_t *largest = spread->largest[size];
            for (unsigned entry = 0; entry < spread->most_entries; entry++) {
                spread->sums[size] += spread->trips[entry];
                largest[entry] = most(largest[entry], spread->trips[entry]);
            }
            if (windows->passes & (size_of(size) - 1))
                continue;
            spread->record.trips[size] += windows->weight * spread->sums[size];
            for (unsigned entry = 0; entry < spread->most_entries; entry++)
                spread->record.waited_trips[size] +=
                    windows->weight * largest[entry] * size_of(size);
            clear_words(largest, spread->most_entries * sizeof *largest);
            spread->sums[size] = 0;
        }
        clear_words(spread->trips, spread->most_entries * sizeof *spread->trips);
        spread->entry = spread->passed_trips = 0;
    }
}

static void close_window(struct windows *windows, uint64_t end) {
    uint64_t next = most(end, windows->start + windows->start / 16);
    windows->next_start = (next + SHORTEST - 1) / SHORTEST * SHORTEST;
    windows->is_open = false;
}

void windows_limit(struct windows *windows, uint64_t events) {
    uint64_t taken = events - windows->opened_at_event;
    if (taken > (windows->passes > WIDEST_LANES + 1 ? USUAL_EVENTS : MOST_EVENTS)) {
        close_window(windows, windows->position + 1);
        windows->next_event = events + PAUSE * taken;
    }
}

/* A wide pass may step over a size. Its footprint is then scaled down, or left out if small. */
static void pass_sizes(struct windows *windows, uint64_t length) {
    for (; windows->next_size < WINDOW_SIZES && size_of(windows->next_size) <= length;
         windows->next_size++) {
        unsigned index = windows->next_size;
        uint64_t size = size_of(index), spent = windows->granted_lines - windows->line_budget;
        if (windows->counts_lines && 4 * length <= 5 * size) {
            windows->weights[index] += windows->weight;
            for (size_t i = 0; i < windows->footprint_count; i++) {
                struct footprint *footprint = &windows->footprints[i];
                for (unsigned n = 0; n < 2 * GRANULES; n++)
                    footprint->record.granules[index][n % 2][n / 2] +=
                        windows->weight * footprint->granules[n % 2][n / 2] * size / length;
            }
        }
        bool can_grow = windows->start && spent && 4 * spent <= windows->granted_lines &&
                        index + 1 < WINDOW_SIZES;
        if (size >= SHORTEST && !can_grow) {
            close_window(windows, windows->start + size);
            return;
        }
    }
}

void windows_pass(struct windows *windows, uint64_t position, uint64_t events) {
    if (windows->is_open) {
        end_pass(windows);
        pass_sizes(windows, position - windows->start);
    }
    windows->position = position;
    if (!windows->is_open && position >= windows->next_start && events >= windows->next_event)
        open_window(windows, position, events);
}

void windows_end(struct windows *windows, uint64_t position) {
    windows->next_start = UINT64_MAX;
    if (windows->is_open) {
        end_pass(windows);
        pass_sizes(windows, position - windows->start);
    }
    windows->is_open = false;
}

static struct spread *find_spread(struct windows *windows, uint32_t loop) {
    for (size_t index = 0; index < windows->spread_count; index++)
        if (windows->spreads[index].record.loop == loop)
            return &windows->spreads[index];
    return NULL;
}

void windows_enter(struct windows *windows, uint32_t loop, uint32_t outer_loop) {
    struct spread *spread = find_spread(windows, loop), *outer = find_spread(windows, outer_loop);
    if (!spread && windows->spread_count == MOST_SPREADS)
        return;
    if (!spread) {
        spread = &windows->spreads[windows->spread_count++];
        clear_words(spread, offsetof(struct spread, trips));
        spread->record.loop = loop;
    }
    spread->passes = 0;
    spread->entry = most(spread->entry + 1, outer && outer != spread ? outer->passed_trips : 0);
    for (; spread->most_entries < least(SPREAD_ENTRIES, spread->entry); spread->most_entries++) {
        spread->trips[spread->most_entries] = 0;
        for (unsigned size = 0; size < SPREAD_SIZES; size++)
            spread->largest[size][spread->most_entries] = 0;
    }
}

void windows_add_trips(struct windows *windows, uint32_t loop, uint64_t trips) {
    struct spread *spread = find_spread(windows, loop);
    if (!spread || !spread->entry)
        return;
    spread->passes++;
    spread->passed_trips += trips;
    if (spread->entry <= SPREAD_ENTRIES)
        spread->trips[spread->entry - 1] += trips;
}

static struct footprint *footprint_for(struct windows *windows, const struct stream_record *of) {
    for (size_t i = 0; i < windows->footprint_count && of->object.kind != OBJECT_STACK; i++)
        if (is_same_object(&windows->footprints[i].record.object, &of->object))
            return &windows->footprints[i];
    if (windows->footprint_count == MOST_FOOTPRINTS)
        return NULL;
    struct footprint *footprint = &windows->footprints[windows->footprint_count++];
    clear_words(footprint, sizeof *footprint);
    copy_words(&footprint->record.object, &of->object, sizeof of->object);
    footprint->record.address = of->address;
    return footprint;
}

static struct stream *stream_for(struct windows *windows, uint64_t address,
                                 const struct access_place *place) {
    uint32_t site = (uint32_t)place->site->argument, slot = site;
    for (uint16_t index; (index = windows->stream_slots[slot % STREAM_SLOTS]); slot++)
        if (windows->streams[index - 1].record.site == site)
            return &windows->streams[index - 1];
    if (windows->stream_count == MOST_STREAMS)
        return NULL;
    struct stream *stream = &windows->streams[windows->stream_count++];
    windows->stream_slots[slot % STREAM_SLOTS] = (uint16_t)windows->stream_count;
    clear_words(stream, offsetof(struct stream, lanes));
    locate(place->frames, place->site->function, address, &stream->record.object);
    stream->record.site = site;
    stream->record.loop = place->loop;
    stream->record.address = address;
    stream->footprint = footprint_for(windows, &stream->record);
    stream->position = UINT64_MAX;
    stream->is_own = place->is_own;
    begin_comparisons(stream);
    stream->spread = place->is_own ? NULL : find_spread(windows, place->loop);
    return stream;
}

/* The stride that most neighbours have is found by a majority vote. */
static void note_stride(struct stream *stream, int64_t stride, uint64_t weight) {
    struct stream_record *record = &stream->record;
    record->even_pairs += weight * (stride == stream->last_stride || !record->pairs);
    record->pairs += weight;
    record->rising_pairs += weight * (stride >= 0);
    record->distance += weight * least(stride < 0 ? -stride : stride, 1 << 24);
    if (!stream->votes)
        record->stride = stride;
    stream->votes += stride == record->stride ? 1 : -1;
    stream->last_stride = stride;
}

static void compare_lanes(struct stream_record *record, const uint64_t *lanes, uint64_t weight) {
    for (unsigned lane = 0; lane < WIDEST_LANES; lane++) {
        uint64_t closest = UINT64_MAX; /* the bits that differ from the most alike lane before */
        unsigned earlier = lane;
        for (unsigned size = 0; size < LANE_SIZES; size++) {
            while (earlier > (lane & -size_of(size)))
                closest = least(closest, lanes[lane] ^ lanes[--earlier]);
            for (unsigned granule = 0; granule < GRANULES; granule++)
                record->lane_granules[size][granule] +=
                    weight * (closest >> (SECTOR_SHIFT + granule) != 0);
        }
    }
    record->lane_weight += weight;
}

static void count_store(struct stream *stream, uint64_t address) {
    if (!stream->record.stores++)
        clear_words(stream->stores_by_hash, sizeof stream->stores_by_hash);
    uint32_t *count = &stream->stores_by_hash[address * 0x9e3779b97f4a7c15u >> (64 - HASH_BITS)];
    stream->record.hottest_stores = most(stream->record.hottest_stores, ++*count);
}

static void note_lane(struct windows *windows, struct stream *stream, unsigned index,
                      uint64_t address) {
    struct comparison *comparison = &stream->comparisons[index];
    stream->lanes[index][comparison->lane_count++] = address;
    if (comparison->lane_count < WIDEST_LANES)
        return;
    /* In an inner loop, a first trip that is even says nothing of the others. */
    if (stream->record.even_pairs < stream->record.pairs || !stream->record.stride ||
        !stream->is_own)
        compare_lanes(&stream->record, stream->lanes[index], windows->weight);
    comparison->lane_count = 0;
    comparison->repeats_left--;
    stream->comparisons_left--;
}

/* As an iteration first runs it, comparisons that have no lane yet pick their runs. */
static void pick_runs(struct windows *windows, struct stream *stream) {
    uint64_t trips = stream->earlier_trips, random = windows->position * 0x9e3779b97f4a7c15u >> 40;
    for (unsigned i = 0; i < COMPARISONS; i++)
        stream->comparisons[i].run = trips ? (i * trips + (random >> i) % trips) / COMPARISONS
                                     : i   ? UINT64_MAX
                                           : 0;
}

static void watch_lanes(struct windows *windows, struct stream *stream, const struct run *run) {
    if (stream->is_own) {
        note_lane(windows, stream, 0, run->address);
        return;
    }
    uint64_t entry = stream->spread ? stream->spread->entry : 0;
    if (entry != stream->entry)
        stream->entry_trips = 0;
    stream->entry = entry;
    if (entry && stream->spread->passes) /* a branch may have skipped it in some of them */
        stream->entry_trips = most(stream->entry_trips, stream->spread->passes - 1);
    for (unsigned i = 0; i < COMPARISONS; i++) {
        struct comparison *one = &stream->comparisons[i];
        if (!one->lane_count) {
            if (!one->repeats_left || one->run < stream->trips ||
                one->run - stream->trips >= run->count)
                continue;
            one->entry = entry;
            one->run_in_entry = stream->entry_trips + one->run - stream->trips;
        }
        uint64_t trip = one->run_in_entry - stream->entry_trips;
        if (entry == one->entry && trip < run->count)
            note_lane(windows, stream, i, run->address + trip * run->stride);
    }
    stream->entry_trips += run->count;
}

static void touch_lines(struct windows *windows, struct footprint *footprint, uint64_t low,
                        uint64_t high, unsigned flags) {
    for (uint64_t line = low >> LINE_SHIFT; line <= (high - 1) >> LINE_SHIFT; line++) {
        if (--windows->line_budget < 0) {
            windows->counts_lines = false;
            return;
        }
        unsigned sectors = 15;
        if (line == low >> LINE_SHIFT)
            sectors &= 15 << (low >> SECTOR_SHIFT) % 4;
        if (line == (high - 1) >> LINE_SHIFT)
            sectors &= 15 >> (3 - ((high - 1) >> SECTOR_SHIFT) % 4);
        uint32_t slot = (uint32_t)(line * 0x9e3779b97f4a7c15u >> 40) & windows->line_mask;
        while (windows->lines[slot].stamp == windows->stamp && windows->lines[slot].line != line)
            slot = (slot + 1) & windows->line_mask;
        uint8_t *seen = windows->lines[slot].sectors;
        if (windows->lines[slot].stamp != windows->stamp)
            seen[0] = seen[1] = 0;
        windows->lines[slot].stamp = windows->stamp;
        windows->lines[slot].line = line;
        for (unsigned way = 0; way < 2; way++) {
            unsigned before = seen[way],
                     fresh = flags & (way ? WRITES : READS) ? sectors & ~before : 0;
            if (!fresh)
                continue;
            uint64_t *granules = footprint->granules[way];
            granules[0] += (fresh & 1) + (fresh >> 1 & 1) + (fresh >> 2 & 1) + (fresh >> 3);
            granules[1] += (fresh & 3 && !(before & 3)) + (fresh & 12 && !(before & 12));
            granules[2] += !before;
            seen[way] |= fresh;
        }
    }
}

void windows_touch(struct windows *windows, const struct run *run,
                   const struct access_place *place) {
    struct stream *stream = stream_for(windows, run->address, place);
    if (!stream)
        return;
    if (stream->position != windows->position) {
        if (stream->position != UINT64_MAX) {
            int64_t moved = (int64_t)(run->address - stream->address);
            int64_t apart = (int64_t)(windows->position - stream->position);
            int64_t stride = apart == 1 ? moved : moved / apart;
            /* An access that moves at all must not pass for one that stays. */
            note_stride(stream, stride ? stride : (moved > 0) - (moved < 0),
                        windows->weight * apart);
        }
        stream->position = windows->position;
        stream->address = run->address;
        stream->earlier_trips = stream->trips;
        stream->trips = stream->entry_trips = 0;
        if (stream->comparisons_left)
            pick_runs(windows, stream);
    } else if (stream->trips == 1 && !stream->is_own) {
        stream->record.trip_stride =
            (int64_t)(run->address - stream->address) / (int64_t)most(1, place->pass_width);
    }
    if (stream->comparisons_left)
        watch_lanes(windows, stream, run);
    if (run->flags & WRITES && run->count == 1)
        count_store(stream, run->address);
    stream->trips += run->count;
    stream->record.executions += windows->weight * run->count;

    if (!stream->footprint)
        return;
    bool is_dense = step_of(run) <= most(run->bytes, 1 << SECTOR_SHIFT);
    uint64_t bytes = run->bytes + is_dense * step_of(run) * (run->count - 1);
    for (uint64_t i = 0; i < (is_dense ? 1 : run->count) && windows->counts_lines; i++) {
        uint64_t low = lowest_of(run) + i * step_of(run);
        touch_lines(windows, stream->footprint, low, low + bytes, run->flags);
    }
}
