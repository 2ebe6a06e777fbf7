/* The calling-context tree: one node for each path, recursion folded, and a bounded size. */
#include "probe/area.h"
#include "probe/plan.h"
#include <assert.h>
#include <sys/mman.h>

enum { MAIN, SOLVE, HELPER, FUNCTIONS, PAGE = 4096 };

static struct area area;
static uint64_t last_fork;

static uint64_t enter(uint32_t function, uint64_t caller) {
    words_of(&area)->caller = caller;
    context_enter(&area, function);
    return slot_of(&area, function)->context;
}

static const struct node *node_of(uint64_t context) {
    return (const struct node *)(area.heap + (context >> 32));
}

int main(int count, char **arguments) {
    static const uint32_t sizes[FUNCTIONS] = {32, 64, 40};
    plan.node_sizes = sizes;
    char *memory =
        mmap(NULL, PAGE + HEAP_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    area.heap = memory + PAGE;
    assert(count == 2);
    assert(record_file_create(&area.file, arguments[1], new_process_key(), 1, "counts", area.heap,
                              HEAP_BYTES));
    assert(record_file_reserve(&area.file, 64) && !record_file_reserve(&area.file, HEAP_BYTES + 1));
    struct counts_header *header = (struct counts_header *)area.heap;
    header->used_bytes = 64;
    words_of(&area)->last_fork = &last_fork;

    uint64_t root = enter(MAIN, CALLER_THREAD);
    uint64_t first = enter(SOLVE, root + 1), second = enter(SOLVE, root + 2);
    assert(first != second && enter(SOLVE, root + 1) == first);
    assert(header->used_bytes == 64 + 32 + 2 * 64);

    uint64_t helper = enter(HELPER, first + 7);
    assert(!node_of(first)->recursive);
    assert(enter(SOLVE, helper + 3) == first);
    assert(node_of(first)->recursive && node_of(helper)->recursive && !node_of(root)->recursive);

    last_fork = root + 5;
    uint64_t forked = enter(HELPER, CALLER_OPENMP_WORKER);
    assert(node_of(forked)->forked_by_caller && node_of(forked)->caller == root + 5);
    last_fork = root + 6;
    assert(enter(HELPER, CALLER_OPENMP_WORKER) != forked);

    for (uint64_t site = 0; site < MAX_CONTEXTS; site++)
        enter(HELPER, (site < 60000 ? root : second) + site % 60000);
    assert(header->overflowed && area.context_count == MAX_CONTEXTS);
    assert(node_of(enter(HELPER, first + 9))->caller == CALLER_OVERFLOW);
    assert(enter(SOLVE, root + 2) == second);
    return 0;
}
