#include "cuda/activity.h"

#include "cuda/library.h"
#include "cuda/queues.h"
#include <pthread.h>
#include <stdlib.h>

/* CUPTI keeps a buffer until all its work has ended, so one should hold about this long. */
enum { BUFFER_NS = 20000000, SMALLEST_BUFFER = 4 << 10, LARGEST_BUFFER = 1 << 20 };
enum { MOST_SWITCHES = 1 << 16, NAME_SLOTS = 1 << 16 };
enum { CLOCK_READINGS = 3, CLOCK_STEP_NS = 2000 };

static const uint32_t kinds[] = {RECORD_KERNEL, RECORD_COPY, RECORD_PEER_COPY, RECORD_FILL};
static uint64_t buffers_taken, kernels_expected, kernels_seen;

/* The correlation and name of recent launches. Once a module has been unloaded, CUPTI's record of
 * another kernel can have the name of one of its own. */
static uint64_t launched[NAME_SLOTS];

/* From CUPTI's clock to ours. Giving CUPTI our clock would spoil the times of a later client. */
static int64_t clock_shift_ns;

/* The first call of each pause, and the first after it, in turn. */
static uint32_t switches[MOST_SWITCHES], switch_count;
static pthread_mutex_t switching = PTHREAD_MUTEX_INITIALIZER;

void activity_note_call(uint32_t correlation) {
    uint32_t is_paused = !trace_is_recording();
    if (is_paused == __atomic_load_n(&switch_count, __ATOMIC_RELAXED) % 2)
        return;
    pthread_mutex_lock(&switching);
    if (is_paused != switch_count % 2 && switch_count < MOST_SWITCHES) {
        switches[switch_count] = correlation;
        __atomic_store_n(&switch_count, switch_count + 1, __ATOMIC_RELEASE);
        if (switch_count == MOST_SWITCHES)
            trace_note("cuda-pauses-lost", "After 32,768 pauses, CUDA's work was recorded in "
                                           "pauses too. Pause less often.");
    }
    pthread_mutex_unlock(&switching);
}

static bool was_paused(uint32_t correlation) {
    uint32_t count = __atomic_load_n(&switch_count, __ATOMIC_ACQUIRE);
    while (count && correlation < switches[count - 1])
        count--;
    return count % 2;
}

static void compare_clocks(void) {
    uint64_t least_ns = UINT64_MAX;
    int64_t shift_ns = 0;
    for (int i = 0; i < CLOCK_READINGS; i++) {
        uint64_t theirs = 0, before = trace_now();
        cupti.GetTimestamp(&theirs);
        uint64_t taken_ns = trace_now() - before;
        if (taken_ns < least_ns)
            least_ns = taken_ns, shift_ns = (int64_t)(before + taken_ns / 2 - theirs);
    }
    /* The error of a reading must not move one buffer's kernels into another's. */
    if (llabs(shift_ns - __atomic_load_n(&clock_shift_ns, __ATOMIC_RELAXED)) > CLOCK_STEP_NS)
        __atomic_store_n(&clock_shift_ns, shift_ns, __ATOMIC_RELAXED);
}

static uint64_t on_our_clock(uint64_t stamp) {
    return stamp ? stamp + (uint64_t)__atomic_load_n(&clock_shift_ns, __ATOMIC_RELAXED) : 0;
}

static uint32_t name_of(const struct kernel_record *kernel) {
    uint64_t known = __atomic_load_n(&launched[kernel->correlation % NAME_SLOTS], __ATOMIC_RELAXED);
    bool is_known = known >> 32 == kernel->correlation && (uint32_t)known;
    return is_known ? (uint32_t)known : trace_text(kernel->name);
}

static void add(struct command command, struct place place) {
    if (was_paused(command.correlation))
        return;
    command.api = API_CUDA;
    command.start_ns = on_our_clock(command.start_ns);
    command.end_ns = on_our_clock(command.end_ns);
    command.queue = queue_at(place);
    *(struct command *)trace_append(TABLE_COMMANDS, NULL) = command;
}

static void add_kernel(const struct kernel_record *kernel) {
    __atomic_fetch_add(&kernels_seen, 1, __ATOMIC_RELAXED);
    struct shape shape = {.local_bytes = kernel->static_shared + kernel->dynamic_shared,
                          .registers = kernel->registers};
    for (int axis = 0; axis < 3; axis++) {
        shape.items[axis] = (uint64_t)kernel->grid[axis] * kernel->block[axis];
        shape.group[axis] = kernel->block[axis];
    }
    add((struct command){.start_ns = kernel->start,
                         .end_ns = kernel->end,
                         .correlation = kernel->correlation,
                         .name = name_of(kernel),
                         .shape = trace_blob(&shape, sizeof shape),
                         .kind = KIND_KERNEL},
        kernel->place);
}

static void add_copy(const struct copy_record *copy) {
    enum kind kind = KIND_D2D;
    const char *name = copy->direction == COPY_PEER ? "copy between devices" : "copy on the device";
    bool is_pageable = false;
    if (copy->kind == RECORD_FILL) {
        kind = KIND_FILL, name = "fill";
    } else if (copy->direction == COPY_H2D || copy->direction == COPY_H2A) {
        kind = KIND_H2D, name = "copy to the device";
        is_pageable = copy->source_kind == SIDE_PAGEABLE;
    } else if (copy->direction == COPY_D2H || copy->direction == COPY_A2H) {
        kind = KIND_D2H, name = "copy to the host";
        is_pageable = copy->target_kind == SIDE_PAGEABLE;
    } else if (copy->direction == COPY_H2H) {
        return;
    }
    bool is_peer = copy->kind == RECORD_PEER_COPY;
    add((struct command){.start_ns = copy->start,
                         .end_ns = copy->end,
                         .bytes = copy->bytes,
                         .correlation = is_peer ? copy->peer_correlation : copy->correlation,
                         .from_device = is_peer ? device_at(copy->source_device) : 0,
                         .to_device = is_peer ? device_at(copy->target_device) : 0,
                         .name = trace_text(name),
                         .kind = kind,
                         .flags = is_pageable ? COMMAND_PAGEABLE : 0},
        copy->place);
}

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    static __thread uint64_t before_ns;
    static __thread size_t bytes = SMALLEST_BUFFER;
    uint64_t now = trace_now();
    if (now - before_ns < BUFFER_NS / 2 && bytes < LARGEST_BUFFER)
        bytes *= 2;
    else if (now - before_ns > BUFFER_NS * 2 && bytes > SMALLEST_BUFFER)
        bytes /= 2;
    before_ns = now;
    *buffer = malloc(bytes);
    *size = *buffer ? bytes : 0;
    *most_records = 0;
}

static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
    (void)size;
    compare_clocks();
    for (void *record = NULL; used && !cupti.ActivityGetNextRecord(buffer, used, &record);) {
        uint32_t kind = *(uint32_t *)record;
        if (kind == RECORD_KERNEL)
            add_kernel(record);
        else if (kind == RECORD_COPY || kind == RECORD_PEER_COPY || kind == RECORD_FILL)
            add_copy(record);
    }
    free(buffer);
    static bool has_noted;
    size_t dropped = 0;
    if (!cupti.ActivityGetNumDroppedRecords(context, stream, &dropped) && dropped)
        trace_note_once(&has_noted, "cuda-records-lost",
                        "CUPTI dropped records for lack of memory, so some kernels or copies are "
                        "missing. Leave more memory free, on the host and on the GPU.");
    __atomic_fetch_add(&buffers_taken, 1, __ATOMIC_RELAXED);
}

uint64_t activity_buffers_taken(void) {
    return __atomic_load_n(&buffers_taken, __ATOMIC_RELAXED);
}

int activity_start(void) {
    int result = cupti.ActivityRegisterCallbacks(give_buffer, take_buffer);
    for (size_t i = 0; !result && i < sizeof kinds / sizeof *kinds; i++)
        result = cupti.ActivityEnable(kinds[i]);
    return result;
}

void activity_expect_kernel(uint32_t correlation, const char *name) {
    __atomic_store_n(&launched[correlation % NAME_SLOTS],
                     (uint64_t)correlation << 32 | trace_text(name), __ATOMIC_RELAXED);
    __atomic_fetch_add(&kernels_expected, 1, __ATOMIC_RELAXED);
}

void activity_check_count(void) {
    if (kernels_expected && !kernels_seen)
        note_untraced("%s gave no record of the program's kernels. Set OFFCAST_CUPTI to the "
                      "libcupti.so of the CUDA version that nvidia-smi shows.",
                      cupti.path);
    else if (kernels_seen < kernels_expected)
        trace_note("cuda-records-lost", "CUPTI gave no record of some launches, so their kernels "
                                        "are missing. Check whether a kernel failed.");
}

void activity_stop(void) {
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        cupti.ActivityDisable(kinds[i]);
    /* A buffer of ours must not reach the next client, who would free it in its own way. */
    cupti.ActivityFlushAll(FLUSH_FORCED);
}
