/* A plan that was cut short or altered is refused, or stays within its own bytes. */
#include "probe/plan.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    struct plan_header header;
    struct file_id executable;
    uint32_t node_sizes[2];
    struct plan_module module;
    uint8_t code[32];
    uint32_t relative[2], absolute[2];
    struct plan_patch patch;
} sample = {
    .header = {PLAN_MAGIC, 1, 2, 1},
    .node_sizes = {32, 48},
    .module = {.code_size = 32, .relative_count = 2, .absolute_count = 1, .patch_count = 1},
    .relative = {0, 28},
    .absolute = {24},
    .patch = {.target = 31},
};

/* On the heap, so that the sanitizer sees any read or write past an end. */
static bool parse_and_use(const void *bytes, size_t size) {
    void *data = memcpy(malloc(size ? size : 1), bytes, size);
    plan.module_count = 0;
    bool accepted = plan_parse(&plan, data, size);
    for (size_t m = 0; m < plan.module_count; m++) {
        const struct module_plan *module = &plan.modules[m];
        char *code =
            memcpy(malloc(module->header->code_size), module->code, module->header->code_size);
        for (size_t i = 0; i < module->header->relative_count; i++)
            ((volatile char *)code)[module->relative[i] + 3] = 0;
        for (size_t i = 0; i < module->header->absolute_count; i++)
            ((volatile char *)code)[module->absolute[i] + 7] = 0;
        free(code);
    }
    free(data);
    return accepted;
}

int main(void) {
    assert(parse_and_use(&sample, sizeof sample));
    assert(plan.largest_node == 48 && plan.module_count == 1);
    for (size_t size = 0; size < sizeof sample; size++)
        assert(!parse_and_use(&sample, size));

    size_t refused = 0;
    for (size_t bit = 0; bit < 8 * sizeof sample; bit++) {
        uint8_t altered[sizeof sample];
        memcpy(altered, &sample, sizeof sample);
        altered[bit / 8] ^= 1 << bit % 8;
        refused += !parse_and_use(altered, sizeof altered);
    }
    assert(refused > 8 * sizeof sample.header);
    return 0;
}
