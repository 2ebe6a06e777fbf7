/* Maps the rewritten code beside each planned module and patches the module's entries. */
#pragma once

#include "probe/plan.h"
#include <link.h>

struct loaded_copy {
    char *code; /* null until the module is loaded */
    ElfW(Addr) module_base;
    ElfW(Phdr) segments[2]; /* describe the copy to unwinders */
};

extern struct loaded_copy loaded_copies[MAX_PLANNED_MODULES];

void loader_start(const char *records_directory);

/* The C library's own, without the copies that ours adds. */
int real_dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data);
