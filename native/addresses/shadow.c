#include "addresses/shadow.h"

#include "addresses/words.h"

enum {
    /* More scratch than this in each thread is no longer private on a GPU. */
    MOST_PRIVATE_BYTES = 512 << 10,
    MOST_INDEXED_BYTES = 4 << 10,
    CALLERS_FRAMES_BYTES = 8 << 20,
    RED_ZONE = 128,
    CACHED_BYTES = 2 << 20,
    PREFETCHED_EVENTS = 96,
};

/* Some of the words of one cell. */
struct place {
    uint64_t address; /* of the cell */
    uint64_t words;
    unsigned word_shift;
};

void shadow_begin_entry(struct shadow *shadow, unsigned finest_store, uint64_t stack_pointer) {
    shadow->first_iteration = ++shadow->iteration;
    cells_clear(&shadow->store, shadow->first_iteration);
    shadow->finest_store = finest_store >= 8 ? 8 : finest_store >= 4 ? 4 : 1;
    shadow->stack_pointer = stack_pointer;
    shadow->stack_low = stack_pointer - RED_ZONE;
    shadow->stack_high = stack_pointer + CALLERS_FRAMES_BYTES;
    shadow->private_bytes = shadow->logged = shadow->distance = 0;
    clear_words(shadow->first_rows, sizeof shadow->first_rows);
    shadow->uneven_low = UINT64_MAX;
    shadow->uneven_high = 0;
    shadow->reduces = false;
    shadow->finding = FOUND_NOTHING;
}

void shadow_end_entry(struct shadow *shadow) {
    cells_clear(&shadow->store, shadow->iteration + 1);
}

static bool covers(const struct run *run, uint64_t address, uint64_t word_bytes) {
    uint64_t step = step_of(run), lowest = lowest_of(run);
    uint64_t offset = address + word_bytes - 1 - lowest;
    uint64_t index = step ? offset / step : 0;
    index = index < run->count ? index : run->count - 1;
    return address + word_bytes > lowest && offset - index * step < run->bytes + word_bytes - 1;
}

__attribute__((cold)) static void report(struct shadow *shadow, enum finding finding,
                                         const struct run *run, uint64_t cell_address,
                                         unsigned word_shift, uint64_t words) {
    shadow->finding = finding;
    shadow->address = cell_address + ((uint64_t)__builtin_ctzll(words) << word_shift);
    shadow->earlier_site = UINT32_MAX;
    shadow->later_site = run->site;
    unsigned wanted = finding == FOUND_WRITE_AFTER_READ ? READS : WRITES;
    uint64_t latest = 0, held = shadow->logged;
    for (uint64_t i = 0; i < held && i < 2 * LOGGED_ACCESSES; i++) {
        const struct logged_run *entry = &shadow->log[i];
        if (entry->iteration > latest && entry->iteration < shadow->iteration &&
            entry->run.flags & wanted && covers(&entry->run, shadow->address, 1 << word_shift)) {
            latest = entry->iteration;
            shadow->earlier_site = entry->run.site;
            shadow->distance = shadow->iteration - latest;
        }
    }
}

static bool fits_in_thread(struct shadow *shadow, struct cell *cell, unsigned word_shift) {
    if (!(cell->marks & IS_REWRITTEN))
        shadow->private_bytes += 1ull << CELL_SHIFT << word_shift;
    cell->marks |= IS_REWRITTEN;
    return shadow->private_bytes <= MOST_PRIVATE_BYTES;
}

static bool is_scratch_at(const struct shadow *shadow, uint64_t address) {
    const struct page *page = cells_page(&shadow->store, address);
    return page && cell_in(page, address)->marks & IS_SCRATCH;
}

/* Writing again what an earlier iteration wrote is harmless if it is only scratch. */
static bool is_private(struct shadow *shadow, struct cell *cell, const struct run *run,
                       uint64_t address, unsigned word_shift, uint64_t words) {
    uint64_t cell_bytes = 1ull << CELL_SHIFT << word_shift;
    bool on_stack = address + cell_bytes > shadow->stack_low && address < shadow->stack_high;
    if ((run->flags & OVERWRITES && !(words & ~cell->scalars)) ||
        (on_stack && run->flags & IN_FRAME)) {
        cell->marks |= HAS_SPILL;
        return true;
    }
    if (!fits_in_thread(shadow, cell, word_shift))
        return false;
    /* Stores through an index more often collide in a result than work in scratch. */
    if (run->flags & IRREGULAR && !on_stack)
        return cell->marks & IS_SCRATCH && shadow->private_bytes <= MOST_INDEXED_BYTES;
    /* The ends of a scratch array are often set and not used. */
    return cell->marks & IS_SCRATCH || is_scratch_at(shadow, address - 1) ||
           is_scratch_at(shadow, address + cell_bytes);
}

/* A step in time may also add to every element of an array. It is told from a sum of rows by its
 * size, or by a second iteration that reads nothing new and adds to the same elements. The size
 * says nothing where scattered updates land too, as the reactions to a particle's forces do. */
static bool sums_rows(struct shadow *shadow, struct cell *cell, unsigned word_shift) {
    uint64_t second = shadow->first_rows[1].iteration;
    bool repeats = second && shadow->iteration > second && shadow->last_new_read < second &&
                   shadow->first_rows[0].checksum == shadow->first_rows[1].checksum;
    cell->marks |= cell->marks & IS_SCATTERED_TO ? IS_REWRITTEN : 0;
    return !repeats && fits_in_thread(shadow, cell, word_shift);
}

/* Notes the operation, and says whether the words have met no other. */
ALWAYS_INLINE bool keeps_operation(struct cell *cell, uint64_t words, unsigned operation) {
    if (operation == SUM)
        return !(words & cell->not_sums);
    unsigned marked = cell->marks >> MARKED_OPERATION_SHIFT;
    uint64_t updated = words & (cell->earlier.updated | cell->now.updated);
    if (updated & ~cell->not_sums || (updated && marked != operation))
        return false;
    cell->not_sums |= words;
    cell->marks |= operation << MARKED_OPERATION_SHIFT;
    return true;
}

ALWAYS_INLINE void update_cell(struct shadow *shadow, const struct run *run, struct cell *cell,
                               struct place place) {
    const struct words *earlier = &cell->earlier;
    uint64_t clash = place.words & (earlier->read | earlier->written);
    uint64_t shared = place.words & earlier->updated;
    if (run->flags & UPDATES_ROW) {
        cell->marks |= IS_IN_ROW;
        if (shared && !sums_rows(shadow, cell, place.word_shift))
            report(shadow, FOUND_READ_AFTER_WRITE, run, place.address, place.word_shift, shared);
    } else if (!(run->flags & KNOWN_TO_PLANNER)) {
        cell->marks |= IS_SCATTERED_TO;
    }
    if (clash)
        report(shadow, clash & earlier->written ? FOUND_READ_AFTER_WRITE : FOUND_WRITE_AFTER_READ,
               run, place.address, place.word_shift, clash);
    shadow->reduces |= shared && !(run->flags & KNOWN_TO_PLANNER);
    cell->now.updated |= place.words;
}

/* Returns those of the words that the entry has changed. */
ALWAYS_INLINE uint64_t touch_cell(struct shadow *shadow, const struct run *run, struct cell *cell,
                                  struct place place) {
    cell_advance(cell, shadow->iteration);
    const struct words *earlier = &cell->earlier;
    uint64_t words = place.words, own = words & cell->now.written, fresh = words & ~own, clash;
    uint64_t changed =
        words & (earlier->written | earlier->updated | cell->now.written | cell->now.updated);
    uint32_t flags = run->flags;
    /* One pass of unrolled code holds several iterations, which may collide with each other. */
    bool strict = (flags & (IN_WIDE_PASS | IRREGULAR)) == (IN_WIDE_PASS | IRREGULAR);
    if (own && flags & (READS | UPDATES))
        cell->marks |= IS_SCRATCH;
    if (flags & UPDATES) {
        place.words = fresh;
        if (keeps_operation(cell, fresh, flags >> OPERATION_SHIFT)) {
            update_cell(shadow, run, cell, place);
            return words;
        }
        flags |= READS | WRITES;
        strict = false;
    }
    if (flags & READS) {
        if ((clash = (fresh & (earlier->written | earlier->updated)) |
                     (strict || flags & FORWARDED ? own : 0))) {
            report(shadow, FOUND_READ_AFTER_WRITE, run, place.address, place.word_shift, clash);
            return words;
        }
        cell->now.read |= fresh;
        if (fresh & ~earlier->read)
            shadow->last_new_read = shadow->iteration;
        if (flags & FORWARDED)
            cell->earlier.read |= fresh;
    }
    if (flags & WRITES) {
        /* It is a scalar only if no other store came first, as a sweep over its array would. */
        if (flags & OVERWRITES)
            cell->scalars |= words & ~earlier->written;
        if ((clash = fresh & (earlier->read | earlier->updated)))
            report(shadow, FOUND_WRITE_AFTER_READ, run, place.address, place.word_shift, clash);
        else if (((clash = fresh & earlier->written) &&
                  !is_private(shadow, cell, run, place.address, place.word_shift, clash)) ||
                 (strict && (clash = own)))
            report(shadow, FOUND_WRITE_AFTER_WRITE, run, place.address, place.word_shift, clash);
        cell->now.written |= words;
    }
    return changed;
}

/* The coarsest words that `boundaries`, which are addresses and sizes or-ed together, allow. */
ALWAYS_INLINE unsigned word_shift_for(const struct shadow *shadow, const struct run *run,
                                      uint64_t boundaries) {
    if (!(run->flags & (WRITES | UPDATES)) && boundaries & (shadow->finest_store - 1))
        boundaries = shadow->finest_store;
    return __builtin_ctzll(boundaries | 1 << COARSEST_SHIFT);
}

ALWAYS_INLINE struct page *own_page(struct shadow *shadow, uint64_t address, unsigned word_shift) {
    struct page *page = cells_page(&shadow->store, address);
    if (page && !page->is_shared && page->word_shift <= word_shift)
        return page;
    if (!(page = cells_own_page(&shadow->store, address, word_shift, shadow->iteration)))
        shadow->finding = FOUND_NO_TIME;
    return page;
}

static uint64_t touch_range(struct shadow *shadow, const struct run *run, uint64_t low,
                            uint64_t high) {
    uint64_t changed = 0;
    while (low < high && !shadow->finding) {
        uint64_t page_end = least(high, (low | (PAGE_BYTES - 1)) + 1);
        struct page *page = own_page(shadow, low, word_shift_for(shadow, run, low | page_end));
        if (!page)
            break;
        unsigned shift = page->word_shift;
        uint64_t cell_bytes = 1ull << CELL_SHIFT << shift;
        for (struct cell *cell = cell_in(page, low); low < page_end && !shadow->finding; cell++) {
            uint64_t start = low & -cell_bytes, end = least(page_end, start + cell_bytes);
            struct place place = {start, words_between(low, end, shift), shift};
            changed |= touch_cell(shadow, run, cell, place);
            low = end;
        }
    }
    return changed;
}

/* Takes all the accesses that fall in one cell together. */
static uint64_t touch_strided(struct shadow *shadow, const struct run *run) {
    uint64_t changed = 0, step = step_of(run), low = lowest_of(run), left = run->count;
    unsigned wanted_shift = word_shift_for(shadow, run, low | step | run->bytes);
    while (left && !shadow->finding) {
        struct page *page = own_page(shadow, low, wanted_shift);
        if (!page)
            break;
        unsigned shift = page->word_shift;
        uint64_t cell_bytes = 1ull << CELL_SHIFT << shift;
        struct place place = {low & -cell_bytes, 0, shift};
        for (; left && low + run->bytes <= place.address + cell_bytes; left--, low += step)
            place.words |= words_between(low, low + run->bytes, shift);
        if (place.words) {
            changed |= touch_cell(shadow, run, cell_in(page, place.address), place);
        } else {
            changed |= touch_range(shadow, run, low, low + run->bytes);
            left--, low += step;
        }
    }
    return changed;
}

/* Once two iterations have read a run that nothing wrote, any write to it will be caught, and
 * reading it again shows nothing new. That makes a matrix's columns cheap. */
static struct known_run *known_run_for(struct shadow *shadow, const struct run *run) {
    uint64_t hash = (run->address + run->site) * 0x9e3779b97f4a7c15u >> 40;
    struct known_run *known = &shadow->known_runs[hash % KNOWN_RUNS];
    if (known->address != run->address || known->count != run->count || known->site != run->site ||
        known->stride != run->stride || known->iteration < shadow->first_iteration) {
        known->address = run->address;
        known->count = run->count;
        known->site = run->site;
        known->stride = run->stride;
        known->iteration = known->readers = 0;
    }
    return known;
}

ALWAYS_INLINE void note_row(struct shadow *shadow, const struct run *run) {
    for (size_t i = 0; i < 2; i++)
        if (!shadow->first_rows[i].iteration ||
            shadow->first_rows[i].iteration == shadow->iteration) {
            shadow->first_rows[i].iteration = shadow->iteration;
            shadow->first_rows[i].checksum += run->address + run->count;
            return;
        }
}

ALWAYS_INLINE void log_run(struct shadow *shadow, const struct run *run) {
    if (run->flags & UPDATES_ROW)
        note_row(shadow, run);
    uint64_t position = shadow->logged++;
    position = position < LOGGED_ACCESSES ? position : LOGGED_ACCESSES + position % LOGGED_ACCESSES;
    struct run *copy = &shadow->log[position].run;
    copy->address = run->address;
    copy->stride = run->stride;
    copy->count = run->count;
    copy->bytes = run->bytes;
    copy->site = run->site;
    copy->flags = run->flags;
    shadow->log[position].iteration = shadow->iteration;
}

__attribute__((noinline)) static void touch_many(struct shadow *shadow, const struct run *run) {
    struct known_run *known = run->flags & (WRITES | UPDATES) ? NULL : known_run_for(shadow, run);
    if (known && (known->readers >= 2 || (known->readers && known->iteration == shadow->iteration)))
        return;
    log_run(shadow, run);
    uint64_t step = step_of(run), low = lowest_of(run);
    uint64_t changed = step <= run->bytes ? touch_range(shadow, run, low,
                                                        low + step * (run->count - 1) + run->bytes)
                                          : touch_strided(shadow, run);
    if (known) {
        known->readers = changed ? 0 : known->readers + 1;
        known->iteration = shadow->iteration;
    }
}

void shadow_touch(struct shadow *shadow, const struct run *run) {
    if (shadow->finding || !run->bytes || !run->count)
        return;
    if (run->count > 1) {
        touch_many(shadow, run);
    } else {
        log_run(shadow, run);
        touch_range(shadow, run, run->address, run->address + run->bytes);
    }
}

/* Settles the accesses that can show nothing, and returns whether this is one. */
ALWAYS_INLINE bool touch_quietly(struct shadow *shadow, struct cell *cell, uint64_t words,
                                 uint32_t flags) {
    cell_advance(cell, shadow->iteration);
    const struct words *earlier = &cell->earlier, *now = &cell->now;
    if (words & (earlier->written | now->written))
        return false;
    if (flags & UPDATES) { /* a histogram's bin, once it is known to be one */
        if (flags >= KNOWN_TO_PLANNER || !shadow->reduces ||
            words & (earlier->read | cell->not_sums))
            return false;
        cell->now.updated |= words;
        cell->marks |= IS_SCATTERED_TO;
    } else if (words & earlier->updated || flags & FORWARDED) {
        return false;
    } else if (flags & WRITES) {
        if (words & earlier->read || flags & (READS | OVERWRITES))
            return false;
        cell->now.written |= words;
    } else {
        cell->now.read |= words;
        if (words & ~earlier->read)
            shadow->last_new_read = shadow->iteration;
    }
    return true;
}

__attribute__((noinline)) static void touch_in_cell(struct shadow *shadow, const struct run *run,
                                                    struct cell *cell, uint64_t words,
                                                    unsigned shift) {
    if (shadow->finding)
        return;
    log_run(shadow, run);
    touch_cell(shadow, run, cell,
               (struct place){run->address & ~0ull << CELL_SHIFT << shift, words, shift});
}

ALWAYS_INLINE void touch_one(struct shadow *shadow, uint64_t address, uint64_t bytes, uint32_t site,
                             uint32_t flags) {
    const struct page *page = cells_page(&shadow->store, address);
    unsigned shift = page ? page->word_shift : 0;
    uint64_t first = (address >> shift) % 64, count = bytes >> shift;
    if (page && !((address | bytes) & ((1u << shift) - 1)) && count - 1 < 64 - first) {
        struct cell *cell = cell_in(page, address);
        const struct words *earlier = &cell->earlier;
        uint64_t words = ((2ull << (count - 1)) - 1) << first;
        if (!(flags & (WRITES | UPDATES)) &&
            !(words & (~earlier->read | earlier->written | earlier->updated)))
            return; /* any write to it is a finding already */
        if (!page->is_shared) {
            if (touch_quietly(shadow, cell, words, flags))
                log_run(shadow, &(struct run){address, 0, 1, bytes, site, flags});
            else
                touch_in_cell(shadow, &(struct run){address, 0, 1, bytes, site, flags}, cell, words,
                              shift);
            return;
        }
    }
    shadow_touch(shadow, &(struct run){address, 0, 1, bytes, site, flags});
}

/* Scattered accesses miss the cache twice: for the page, and then for its cell. */
static void prefetch_cells(const struct shadow *shadow, const struct event *event,
                           const struct event *end) {
    for (; event < end; event++) {
        const struct page *page = cells_page(&shadow->store, event->value);
        if (page)
            __builtin_prefetch(cell_in(page, event->value));
    }
}

const struct event *shadow_take_known(struct shadow *shadow, const struct meaning *meanings,
                                      const struct event *event, const struct event *end) {
    const uint64_t stack_low = shadow->stack_pointer - CALLEES_FRAMES_BYTES,
                   stack_bytes = shadow->stack_high - stack_low;
    for (const struct event *fetched = event; event < end; event++) {
        const struct meaning *meaning = &meanings[event->site % MEANINGS];
        uint32_t flags = meaning->flags;
        if (meaning->site != event->site)
            break;
        if (flags & (BEGINS_ITERATION | MEANS_NOTHING)) {
            shadow->iteration += flags / BEGINS_ITERATION;
            continue;
        }
        if (flags & (IN_CALLEE | IRREGULAR)) {
            if (flags & IN_CALLEE && event->value - stack_low < stack_bytes) {
                if (event->value < shadow->stack_pointer)
                    continue;
                break;
            }
            flags &= ~IN_CALLEE;
            if (event >= fetched && shadow->store.live_bytes > CACHED_BYTES) {
                fetched = event + least(end - event, PREFETCHED_EVENTS);
                prefetch_cells(shadow, event, fetched);
            }
        }
        if (flags & STORES_UNEVENLY) {
            shadow_note_uneven(shadow, event->value, event->value + meaning->bytes);
            flags &= ~STORES_UNEVENLY;
        }
        touch_one(shadow, event->value, meaning->bytes, meaning->site, flags);
    }
    return event;
}
