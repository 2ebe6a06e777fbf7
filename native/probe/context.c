/* The calling-context tree. Rewritten code calls this with every register live, so it is built
 * without vector registers and calls no library. */
#include "probe/area.h"
#include "probe/plan.h"

static struct node *node_at(const struct area *area, uint64_t offset) {
    return (struct node *)(area->heap + offset);
}

static uint32_t new_node(struct area *area, uint32_t function, uint64_t caller, bool forked) {
    struct counts_header *header = (struct counts_header *)area->heap;
    uint32_t size = plan.node_sizes[function];
    uint64_t offset = __atomic_load_n(&header->used_bytes, __ATOMIC_RELAXED);
    /* A signal handler may allocate between any two instructions here. */
    do {
        if (!record_file_reserve(&area->file, offset + size))
            return 0;
    } while (!__atomic_compare_exchange_n(&header->used_bytes, &offset, offset + size, false,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    struct node *node = node_at(area, offset);
    node->caller = caller;
    node->function = function;
    node->size = size;
    node->forked_by_caller = forked;
    return (uint32_t)offset;
}

static uint64_t parent_of(const struct node *node) {
    return node->forked_by_caller ? 0 : node->caller >> 32;
}

/* Recursion reuses the function's node further up, so the tree stays finite. */
static uint32_t fold_recursion(const struct area *area, uint32_t function, uint64_t from) {
    uint64_t ancestor = from;
    while (ancestor && node_at(area, ancestor)->function != function)
        ancestor = parent_of(node_at(area, ancestor));
    if (!ancestor)
        return 0;
    for (; from != ancestor; from = parent_of(node_at(area, from)))
        node_at(area, from)->recursive = 1;
    node_at(area, ancestor)->recursive = 1;
    return (uint32_t)ancestor;
}

static uint32_t overflow_node(struct area *area, uint32_t function) {
    struct slot *slot = slot_of(area, function);
    if (!slot->overflow_node) {
        ((struct counts_header *)area->heap)->overflowed = 1;
        slot->overflow_node = new_node(area, function, CALLER_OVERFLOW, false);
    }
    return (uint32_t)slot->overflow_node;
}

static uint32_t find_node(struct area *area, uint32_t function, uint64_t caller, bool forked) {
    uint64_t index = (caller + function * 0x10001ull) * 0x9e3779b97f4a7c15u >> 40;
    struct table_entry *entry;
    for (; (entry = &area->table[index % TABLE_ENTRIES])->caller; index++)
        if (entry->caller == caller && entry->function == function && entry->node)
            return entry->node;

    /* Half the heap is kept for overflow nodes, so that totals stay right. */
    if (area->context_count >= MAX_CONTEXTS ||
        ((struct counts_header *)area->heap)->used_bytes > HEAP_BYTES / 2)
        return overflow_node(area, function);
    uint32_t node = forked ? 0 : fold_recursion(area, function, caller >> 32);
    if (!node && !(node = new_node(area, function, caller, forked)))
        return overflow_node(area, function);
    uint64_t empty = 0;
    if (__atomic_compare_exchange_n(&entry->caller, &empty, caller, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
        entry->function = function;
        __atomic_store_n(&entry->node, node, __ATOMIC_RELEASE);
        __atomic_fetch_add(&area->context_count, 1, __ATOMIC_RELAXED);
    }
    return node;
}

void context_enter(struct area *area, uint32_t function) {
    const struct thread_words *words = words_of(area);
    struct slot *slot = slot_of(area, function);
    struct undo_entry *undo = &area->undo[area->undo_count++ % UNDO_ENTRIES];
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    undo->function = function;
    undo->context = slot->context;
    undo->caller = slot->caller;
    undo->restore = slot->restore;

    /* An OpenMP worker's caller is the site that began the region, which can change between
     * calls that look alike from here. Its slot therefore never matches. */
    uint64_t caller = words->caller;
    bool forked = caller == CALLER_OPENMP_WORKER;
    uint64_t site = forked ? __atomic_load_n(words->last_fork, __ATOMIC_RELAXED) : caller;
    slot->context = (uint64_t)find_node(area, function, site, forked) << 32 | area->id;
    slot->caller = forked ? 0 : caller;
    slot->restore = caller;
}

DEFINE_CALL_FROM_COPY(context_enter);
