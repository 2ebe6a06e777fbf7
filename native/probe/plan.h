/* A checked view of the plan file. */
#pragma once

#include "probe/layout.h"
#include <stdbool.h>
#include <stddef.h>

enum { MAX_PLANNED_MODULES = 256 };

struct module_plan {
    const struct plan_module *header;
    const uint8_t *code;
    const uint32_t *relative, *absolute;
    const struct plan_patch *patches;
};

struct plan {
    const struct plan_header *header;
    const struct file_id *executables;
    const uint32_t *node_sizes;
    uint32_t largest_node;
    size_t module_count; /* zero until the whole plan has been checked */
    struct module_plan modules[MAX_PLANNED_MODULES];
};

extern struct plan plan;

/* False if any count or offset in `data` points outside it. */
bool plan_parse(struct plan *parsed, const void *data, size_t size);

const void *map_whole_file(const char *directory, const char *name, size_t *size);
bool plan_open(const char *directory);
bool is_same_file(const char *path, const struct file_id *id);
