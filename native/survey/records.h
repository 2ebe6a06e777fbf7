/* One process's survey on disk: a header, then a tree of call stacks.
 * The reader is offcast/result/raw.py. */
#pragma once

#include <stdint.h>

#define SURVEY_MAGIC 0x315653464fu /* "OFSV1" */

enum { PATH_TABLE_BYTES = 60 << 10, NO_MODULE = 0xffff };

/* The first nodes are roots. A stack that could not be followed to its start has its own. */
enum { ROOT_THREAD, ROOT_OPENMP_WORKER, ROOT_TRUNCATED, ROOT_COUNT };

struct survey_header {
    uint64_t magic;
    uint64_t node_count;
    uint64_t working_threads;
    uint64_t resident_bytes; /* the most seen */
    uint64_t waiting_cpu_ns; /* spent spinning or in the OpenMP runtime */
    uint64_t perf_samples;   /* the rest came from the coarser CPU timer */
    uint64_t lost_samples;
    char paths[PATH_TABLE_BYTES]; /* null-terminated; the executable, then module 0, 1, ... */
};

struct stack_node {
    uint32_t parent;
    uint32_t module;
    uint64_t address; /* as in the ELF file; for a caller, the last byte of its call */
    uint64_t samples;
    uint64_t cpu_ns;
    uint64_t elapsed_ns; /* wall time, shared among the threads that worked at once */
};
