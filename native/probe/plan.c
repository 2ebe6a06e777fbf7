#include "probe/plan.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct plan plan;

struct cursor {
    const char *at;
    size_t left;
    bool failed;
};

static const void *take(struct cursor *cursor, uint64_t count, size_t item_size) {
    size_t size = (count * item_size + 7) & -(size_t)8;
    if (cursor->failed || count > cursor->left / item_size || size > cursor->left) {
        cursor->failed = true;
        return NULL;
    }
    cursor->at += size;
    cursor->left -= size;
    return cursor->at - size;
}

static bool all_within(const uint32_t *offsets, uint64_t count, uint64_t width, uint64_t size) {
    for (uint64_t i = 0; i < count; i++)
        if (offsets[i] + width > size)
            return false;
    return true;
}

static bool parse_module(struct cursor *cursor, struct module_plan *module) {
    const struct plan_module *header = module->header = take(cursor, 1, sizeof *header);
    if (!header)
        return false;
    module->code = take(cursor, header->code_size, 1);
    module->relative = take(cursor, header->relative_count, sizeof *module->relative);
    module->absolute = take(cursor, header->absolute_count, sizeof *module->absolute);
    module->patches = take(cursor, header->patch_count, sizeof *module->patches);
    if (cursor->failed || !header->patch_count || header->unwind_index >= header->code_size)
        return false;
    for (uint64_t i = 0; i < header->patch_count; i++)
        if (module->patches[i].target >= header->code_size)
            return false;
    return all_within(module->relative, header->relative_count, 4, header->code_size) &&
           all_within(module->absolute, header->absolute_count, 8, header->code_size);
}

bool plan_parse(struct plan *parsed, const void *data, size_t size) {
    struct cursor cursor = {data, size, false};
    const struct plan_header *header = parsed->header = take(&cursor, 1, sizeof *header);
    if (!header || header->magic != PLAN_MAGIC || header->module_count > MAX_PLANNED_MODULES)
        return false;
    parsed->executables = take(&cursor, header->executable_count, sizeof *parsed->executables);
    parsed->node_sizes = take(&cursor, header->function_count, sizeof *parsed->node_sizes);
    if (cursor.failed)
        return false;
    parsed->largest_node = sizeof(struct node);
    for (uint64_t i = 0; i < header->function_count; i++) {
        if (parsed->node_sizes[i] < sizeof(struct node) || parsed->node_sizes[i] % 8)
            return false;
        if (parsed->node_sizes[i] > parsed->largest_node)
            parsed->largest_node = parsed->node_sizes[i];
    }
    for (uint64_t i = 0; i < header->module_count; i++)
        if (!parse_module(&cursor, &parsed->modules[i]))
            return false;
    parsed->module_count = cursor.left ? 0 : header->module_count;
    return cursor.left == 0;
}

bool is_same_file(const char *path, const struct file_id *id) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_ino == id->inode &&
           (uint64_t)status.st_size == id->size &&
           (uint64_t)status.st_mtim.tv_sec * 1000000000u + status.st_mtim.tv_nsec ==
               id->modified_ns;
}

const void *map_whole_file(const char *directory, const char *name, size_t *size) {
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    *size = lseek(fd, 0, SEEK_END);
    void *data = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    return data == MAP_FAILED ? NULL : data;
}

bool plan_open(const char *directory) {
    size_t size;
    const void *data = map_whole_file(directory, "plan", &size);
    if (!data || !plan_parse(&plan, data, size))
        return false;
    for (uint64_t i = 0; i < plan.header->executable_count; i++)
        if (is_same_file("/proc/self/exe", &plan.executables[i]))
            return true;
    return false;
}
