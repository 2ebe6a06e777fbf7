/* The unwinder agrees with glibc's backtrace, and survives damaged tables and wild registers. */
#include "common/lifecycle.h"
#include "survey/stacks.h"
#include <assert.h>
#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct call_stack stack;
static const struct stack_bounds unknown_bounds;

bool is_openmp_runtime(const char *path) {
    (void)path;
    return false;
}

static uint64_t file_address(void *pc) {
    Dl_info info;
    struct link_map *map;
    assert(dladdr1(pc, &info, (void **)&map, RTLD_DL_LINKMAP));
    return (uintptr_t)pc - map->l_addr;
}

static void compare_with_backtrace(int number) {
    void *expected[256];
    size_t depth = backtrace(expected, 256);
    ucontext_t context;
    getcontext(&context);
    unwind(&context, unknown_bounds, &stack);
    assert(number == SIGUSR1 && stack.complete && stack.depth > 20 && stack.depth <= depth);
    /* From the outside in, as far as this function; an interrupted frame has no call before it. */
    for (size_t i = 1; i < stack.depth; i++)
        assert(file_address(expected[depth - i]) - stack.frames[stack.depth - i].address <= 1);
}

__attribute__((noinline)) static int descend(int levels) {
    _Alignas(64) volatile char realigned[levels + 1];
    realigned[0] = levels ? descend(levels - 1) : raise(SIGUSR1);
    return realigned[0];
}

static void check_recursion_is_folded(const char *directory) {
    struct survey_header *header = stacks_open(directory);
    struct stack_node *node = stacks_node(&stack, false);
    assert(node && node->address == stack.frames[0].address);
    assert(header->node_count <= ROOT_COUNT + stack.depth - 18);
    assert(stacks_node(&stack, false) == node && stacks_node(&stack, true) != node);
}

static void check_damaged_tables(void) {
    const struct elf_image *own = &stack.frames[0].module->image;
    uint64_t address = stack.frames[0].address;
    size_t tables = own->frame_index, size = tables + 8192 < own->size ? tables + 8192 : own->size;
    uint8_t *copy = malloc(size);
    size_t read = 0, trials = 3000;
    for (size_t trial = 0; trial < trials; trial++) {
        memcpy(copy, own->data, size);
        for (int change = 0; change < 200; change++)
            copy[tables + rand() % (size - tables)] = rand();
        struct elf_image image;
        struct frame_rules rules;
        elf_image_init(&image, copy, size);
        read += cfi_rules_at(&image, address, &rules);
    }
    assert(read > 0 && read < trials);
    free(copy);
}

static void check_wild_registers(void) {
    ucontext_t context;
    getcontext(&context);
    context.uc_mcontext.gregs[REG_RSP] = context.uc_mcontext.gregs[REG_RBP] = 64;
    unwind(&context, unknown_bounds, &stack);
    assert(stack.depth == 1 && !stack.complete);
}

int main(int count, char **arguments) {
    assert(count == 2);
    signal(SIGUSR1, compare_with_backtrace);
    descend(20);
    check_recursion_is_folded(arguments[1]);
    check_damaged_tables();
    check_wild_registers();
    return 0;
}
