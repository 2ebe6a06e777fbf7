#include "probe/tracing.h"

#include "addresses/checker.h"
#include "addresses/recorder.h"
#include "common/syscall.h"
#include "probe/loader.h"

enum {
    /* A function looks at the limit only where it may repeat, so there is room past it. */
    BUFFER_EVENTS = 1 << 12,
    SPARE_EVENTS = 1 << 20,
    /* Tracing stops only where events are read, so they are read often when it may. */
    SHORT_BUFFER_EVENTS = 24,
    VISITS_BYTES = 128 << 20,
    ALLOWANCE_NS_PER_EVENT = 50,
};

struct tracer {
    struct checker checker;
    struct recorder recorder;
    struct event events[BUFFER_EVENTS + SPARE_EVENTS];
};

static const struct sites_header *header;
static struct sites_header limits; /* the header, with the allowance as it has grown */
static const char *records_directory;
static uint64_t spent_ns;

static const struct site *all_sites(void) {
    return (const struct site *)(header + 1);
}

bool is_tracing(void) {
    return header;
}

void tracing_start(const char *directory, uint64_t process) {
    size_t size;
    records_directory = directory;
    header = map_whole_file(directory, "sites", &size);
    if (header)
        limits = *header;
    tracing_begin_thread(current_area(), process);
}

void tracing_add_statics(size_t module, uint64_t module_base) {
    if (!header)
        return;
    const struct static_object *object = (const void *)(all_sites() + header->site_count);
    for (uint64_t left = header->static_count; left--; object++)
        if (object->module == module)
            add_static(module_base + object->address, object->bytes,
                       (uint64_t)module << 32 | object->address);
}

static void open_visits_file(struct area *area, uint64_t process) {
    struct record_file *file = &area->tracer->recorder.file;
    if (record_file_create(file, records_directory, process, area->id >> 16, "visits", NULL,
                           VISITS_BYTES) &&
        record_file_reserve(file, sizeof(uint64_t)))
        *(uint64_t *)file->data = sizeof(uint64_t);
    else
        file->capacity = 0;
}

static bool make_tracer(struct area *area, uint64_t process) {
    struct last_object *last_objects = reserve_memory(header->site_count * sizeof *last_objects);
    struct tracer *tracer = area->tracer = last_objects ? reserve_memory(sizeof *tracer) : NULL;
    if (!tracer)
        return false;
    tracer->checker.header = tracer->recorder.header = &limits;
    tracer->checker.sites = tracer->recorder.sites = all_sites();
    tracer->checker.spent_ns = &spent_ns;
    tracer->recorder.last_objects = last_objects;
    tracer->recorder.spare_events = header->allowance_ns / ALLOWANCE_NS_PER_EVENT;
    open_visits_file(area, process);
    return true;
}

static void set_limit(struct area *area) {
    struct tracer *tracer = area->tracer;
    struct thread_words *words = words_of(area);
    words->next_event = tracer->events;
    words->event_limit = tracer->checker.depth             ? tracer->events + BUFFER_EVENTS
                         : is_recording(&tracer->recorder) ? tracer->events + SHORT_BUFFER_EVENTS
                                                           : NULL;
    if (tracer->checker.depth && checker_is_hurried(&tracer->checker)) /* the copy tests this bit */
        words->event_limit = (void *)((uintptr_t)words->event_limit | 1);
}

void tracing_begin_thread(struct area *area, uint64_t process) {
    if (!header || (!area->tracer && !make_tracer(area, process)))
        return;
    clear_words(&area->tracer->recorder.frames, sizeof(struct frames));
    recorder_enter(&area->tracer->recorder, NO_LOOP, 0, NULL, 0, false);
    set_limit(area);
}

void tracing_end_thread(struct area *area) {
    if (!area->tracer || area->is_tracing_held)
        return;
    tracing_report(area, NO_SITE, 0);
    recorder_exit(&area->tracer->recorder, NO_LOOP, NULL);
    set_limit(area);
}

__attribute__((destructor)) static void end_with_process(void) {
    if (header)
        tracing_end_thread(current_area());
}

void tracing_forked(struct area *area, uint64_t process) {
    objects_forked();
    if (area->tracer)
        open_visits_file(area, process);
}

static uint32_t node_of(struct area *area, const struct site *loop) {
    return (uint32_t)(slot_of(area, loop->function)->context >> 32);
}

static struct verdict *verdict_of(struct area *area, const struct site *loop) {
    return (struct verdict *)(area->heap + node_of(area, loop) + loop->argument);
}

/* With no survey, nobody knew how long the program would run. */
static void grow_allowance(void) {
    uint64_t cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t own_ns = cpu_ns > spent_ns ? cpu_ns - spent_ns : 0;
    limits.allowance_ns = header->allowance_ns + own_ns / 100 * header->growth_percent;
}

static void enter_loop(struct area *area, uint32_t site, uint64_t stack_pointer) {
    struct tracer *tracer = area->tracer;
    const struct site *loop = &all_sites()[site];
    struct verdict *verdict = verdict_of(area, loop);
    if (header->growth_percent && !tracer->checker.depth)
        grow_allowance();
    if (loop->flags & IS_CHECKED && !verdict->is_settled)
        verdict->frame_address = frame_address(&tracer->recorder.frames, loop->function);
    if (loop->flags & IS_CHECKED)
        checker_enter(&tracer->checker, site, verdict, stack_pointer,
                      loaded_copies[loop->reduces_for].module_base);
    recorder_enter(&tracer->recorder, site, node_of(area, loop), verdict, stack_pointer,
                   checker_shadow(&tracer->checker, site));
}

static void leave_loop(struct area *area, uint32_t site) {
    struct tracer *tracer = area->tracer;
    verdict_of(area, &all_sites()[site])->is_open = 0;
    recorder_exit(&tracer->recorder, site, checker_shadow(&tracer->checker, site));
    checker_exit(&tracer->checker, site);
}

void tracing_report(struct area *area, uint32_t site, uint64_t stack_pointer) {
    /* Not from a signal handler, nor from two threads that share an area. */
    if (!area->tracer || __atomic_exchange_n(&area->is_tracing_held, true, __ATOMIC_ACQUIRE))
        return;
    struct tracer *tracer = area->tracer;
    struct recorder *recorder = &tracer->recorder;
    const struct event *end = words_of(area)->next_event;
    if (stack_pointer)
        frames_note(&recorder->frames, stack_pointer);
    const struct site *loop = site == NO_SITE ? NULL : &all_sites()[site];
    tracer->checker.ending_loop = loop && loop->kind == SITE_EXIT ? loop->loop + 1 : 0;
    recorder_read(recorder, tracer->events, end, tracer->checker.depth);
    checker_read(&tracer->checker, tracer->events, end);
    if (stack_pointer)
        recorder_reach(recorder, stack_pointer);

    if (loop && loop->kind == SITE_EXIT)
        leave_loop(area, loop->loop);
    else if (loop && node_of(area, loop))
        enter_loop(area, site, stack_pointer);
    struct running_loop *idle = loop || tracer->checker.depth ? NULL : recorder_idle_loop(recorder);
    if (idle)
        recorder_suspend(recorder, idle,
                         idle->visit ? NULL : verdict_of(area, &all_sites()[idle->loop]),
                         stack_pointer);
    set_limit(area);
    __atomic_store_n(&area->is_tracing_held, false, __ATOMIC_RELEASE);
}

DEFINE_CALL_FROM_COPY(tracing_report);
