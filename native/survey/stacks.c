#include "survey/stacks.h"

#include "common/record_file.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Whole stacks stop growing the tree early, which leaves room to record where samples land. */
enum { MAX_NODES = 1 << 18, MAX_NODES_FOR_CALLERS = 3 << 16, INDEX_SLOTS = 2 * MAX_NODES };

static struct record_file file;
static struct survey_header *header;
static struct stack_node *nodes;
static uint32_t node_index[INDEX_SLOTS], module_count;
static size_t path_bytes;
static bool failed;

static bool reserve_nodes(size_t count) {
    return record_file_reserve(&file, sizeof *header + count * sizeof *nodes);
}

struct survey_header *stacks_open(const char *directory) {
    if (header || failed)
        return header;
    failed = !record_file_create(&file, directory, new_process_key(), 0, "stacks", NULL,
                                 sizeof *header + MAX_NODES * sizeof *nodes) ||
             !reserve_nodes(ROOT_COUNT);
    if (failed)
        return NULL;
    header = (struct survey_header *)file.data;
    nodes = (struct stack_node *)(header + 1);
    ssize_t length = readlink("/proc/self/exe", header->paths, PATH_MAX);
    path_bytes = (length > 0 ? length : 0) + 1;
    header->node_count = ROOT_COUNT;
    header->magic = SURVEY_MAGIC;
    return header;
}

void stacks_close(void) {
    if (header) {
        munmap(file.data, file.capacity);
        memset(node_index, 0, sizeof node_index);
    }
    header = NULL;
    failed = false;
    module_count = 0;
    modules_forget_record_indexes();
}

static uint32_t module_index(struct module *module) {
    if (!module)
        return NO_MODULE;
    if (!module->record_index) {
        size_t size = strlen(module->path) + 1;
        if (path_bytes + size >= sizeof header->paths)
            return NO_MODULE;
        memcpy(header->paths + path_bytes, module->path, size);
        path_bytes += size;
        module->record_index = ++module_count;
    }
    return module->record_index - 1;
}

/* Zero when the node would be past `limit`. */
static uint32_t child_of(uint32_t parent, struct code_address frame, size_t limit) {
    uint32_t module = module_index(frame.module);
    uint64_t hash = (frame.address ^ (uint64_t)parent << 32 ^ module << 24) * 0x9e3779b97f4a7c15u;
    size_t slot = (hash >> 40) % INDEX_SLOTS;
    for (; node_index[slot]; slot = (slot + 1) % INDEX_SLOTS) {
        const struct stack_node *node = &nodes[node_index[slot]];
        if (node->parent == parent && node->module == module && node->address == frame.address)
            return node_index[slot];
    }
    size_t fresh = header->node_count;
    if (fresh >= limit || !reserve_nodes(fresh + 1))
        return 0;
    nodes[fresh] =
        (struct stack_node){.parent = parent, .module = module, .address = frame.address};
    header->node_count = fresh + 1;
    return node_index[slot] = fresh;
}

/* Outermost first. A call's third appearance folds into its second, which bounds recursion. */
static size_t fold_recursion(const struct call_stack *stack, struct code_address *path) {
    size_t length = 0;
    for (size_t i = stack->depth; i-- > 0;) {
        struct code_address frame = stack->frames[i];
        for (size_t k = 0, seen = 0; k < length; k++)
            if (path[k].address == frame.address && path[k].module == frame.module && ++seen == 2)
                length = k;
        path[length++] = frame;
    }
    return length;
}

struct stack_node *stacks_node(const struct call_stack *stack, bool openmp_worker) {
    static struct code_address path[MAX_FRAMES];
    size_t length = fold_recursion(stack, path);
    if (!length)
        return NULL;
    uint32_t node = !stack->complete ? ROOT_TRUNCATED
                    : openmp_worker  ? ROOT_OPENMP_WORKER
                                     : ROOT_THREAD;
    for (size_t i = 0; i < length; i++)
        if (!(node = child_of(node, path[i], MAX_NODES_FOR_CALLERS)))
            break;
    if (!node)
        node = child_of(ROOT_TRUNCATED, stack->frames[0], MAX_NODES);
    return node ? &nodes[node] : NULL;
}
