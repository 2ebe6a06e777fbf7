#include "addresses/regular_start.h"

#include "addresses/words.h"
#include "probe/objects.h"

enum { FEWEST_ITERATIONS = 3, KNOWN_OBJECTS = 32 };

static uint64_t changed_words(const struct cell *cell) {
    return cell->earlier.written | cell->now.written | cell->earlier.updated | cell->now.updated;
}

static bool is_filled_in_order(const struct shadow *shadow, const struct object *object) {
    uint64_t first = 0, end = 0, widest_gap = 0, step;
    for (uint64_t address = object->low; address < object->high; address += step) {
        const struct page *page = cells_page(&shadow->store, address);
        uint64_t span = page ? 1ull << CELL_SHIFT << page->word_shift : PAGE_BYTES;
        step = least(object->high - address, span - address % span);
        if (!page)
            continue;
        const struct cell *cell = cell_in(page, address);
        uint64_t words = words_between(address, address + step, page->word_shift);
        uint64_t changed = words & changed_words(cell);
        /* The iteration that is under way may not yet have written what it has read. */
        if ((page->is_shared ? page->iteration : cell->iteration) == shadow->iteration)
            changed |= words & cell->now.read & ~cell->earlier.read;
        if (words & (cell->earlier.read | cell->now.read) & ~changed)
            return false;
        for (; changed; changed &= changed - 1) {
            uint64_t word =
                (address & -span) + ((uint64_t)__builtin_ctzll(changed) << page->word_shift);
            first = first ? first : word;
            widest_gap = end ? most(widest_gap, word - end) : 0;
            end = word + (1u << page->word_shift);
        }
    }
    /* A wider gap than one iteration fills may be between two stores that will meet. */
    return widest_gap * (shadow->iteration - shadow->first_iteration) <= end - first;
}

struct judged {
    struct object objects[KNOWN_OBJECTS];
    size_t count;
};

static bool is_regular_at(const struct shadow *shadow, uint64_t address, struct judged *judged) {
    for (size_t i = 0; i < judged->count; i++)
        if (address >= judged->objects[i].low && address < judged->objects[i].high)
            return true;
    if (judged->count == KNOWN_OBJECTS)
        return false;
    struct object *object = &judged->objects[judged->count++];
    find_object(address, object);
    return object->kind != OBJECT_OTHER && is_filled_in_order(shadow, object);
}

static bool is_regular_page(const struct shadow *shadow, const struct page *page, uint64_t start,
                            struct judged *judged) {
    uint64_t span = 1ull << CELL_SHIFT << page->word_shift;
    for (uint64_t address = start; address < start + PAGE_BYTES; address += span) {
        const struct cell *cell = cell_in(page, address);
        uint64_t changed = changed_words(cell);
        if (address + span > shadow->stack_low && address < shadow->stack_high) {
            /* The stack's arrays have no known bounds, so it may hold only scratch and sums. */
            bool is_stored = cell->earlier.written | cell->now.written || cell->marks & IS_IN_ROW;
            if (is_stored && !(cell->marks & (IS_REWRITTEN | HAS_SPILL)))
                return false;
            continue;
        }
        for (; changed; changed &= changed - 1)
            if (!is_regular_at(shadow,
                               address + ((uint64_t)__builtin_ctzll(changed) << page->word_shift),
                               judged))
                return false;
    }
    return true;
}

bool has_regular_start(const struct shadow *shadow) {
    const struct cell_store *store = &shadow->store;
    bool has_uneven_stores = shadow->uneven_low < shadow->uneven_high;
    if (shadow->iteration - shadow->first_iteration < FEWEST_ITERATIONS ||
        (has_uneven_stores &&
         (shadow->uneven_low < shadow->stack_low || shadow->uneven_high > shadow->stack_high)))
        return false;
    struct judged judged;
    judged.count = 0;
    for (size_t i = 0; i < store->chunk_count; i++) {
        uint64_t start = (store->chunks[store->filled_slots[i]].key - 1) << CHUNK_SHIFT;
        for (uint64_t address = start; address < start + (1 << CHUNK_SHIFT);
             address += PAGE_BYTES) {
            const struct page *page = cells_page(store, address);
            if (page && !is_regular_page(shadow, page, address, &judged))
                return false;
        }
    }
    return true;
}
