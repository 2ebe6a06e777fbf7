#include "probe/tracing.h"

#include "addresses/checker.h"
#include "probe/loader.h"

/* A function looks at the limit only where it may repeat, so there is room past it. */
enum { BUFFER_EVENTS = 1 << 12, SPARE_EVENTS = 1 << 20 };

struct tracer {
    struct checker checker;
    struct event events[BUFFER_EVENTS + SPARE_EVENTS];
};

static const struct sites_header *sites;
static uint64_t spent_ns;

void tracing_start(const char *directory) {
    size_t size;
    sites = map_whole_file(directory, "sites", &size);
}

static struct tracer *tracer_of(struct area *area) {
    if (!area->tracer && sites && (area->tracer = reserve_memory(sizeof *area->tracer))) {
        area->tracer->checker.header = sites;
        area->tracer->checker.sites = (const struct site *)(sites + 1);
        area->tracer->checker.spent_ns = &spent_ns;
        words_of(area)->next_event = area->tracer->events;
    }
    return area->tracer;
}

void tracing_report(struct area *area, uint32_t site, uint64_t stack_pointer) {
    /* Not from a signal handler, nor from two threads that share an area. */
    if (__atomic_exchange_n(&area->is_tracing_held, true, __ATOMIC_ACQUIRE))
        return;
    struct thread_words *words = words_of(area);
    struct tracer *tracer = tracer_of(area);
    if (tracer) {
        struct checker *checker = &tracer->checker;
        checker_read(checker, tracer->events, words->next_event);
        words->next_event = tracer->events;
        const struct site *loop = site == NO_SITE ? NULL : &checker->sites[site];
        uint64_t node = loop ? slot_of(area, loop->function)->context >> 32 : 0;
        if (node && loop->kind == SITE_EXIT)
            checker_exit(checker, loop->loop);
        else if (node)
            checker_enter(checker, site, (struct verdict *)(area->heap + node + loop->argument),
                          stack_pointer, loaded_copies[loop->reduces_for].module_base);
        words->event_limit = checker->depth ? tracer->events + BUFFER_EVENTS : NULL;
    }
    __atomic_store_n(&area->is_tracing_held, false, __ATOMIC_RELEASE);
}

DEFINE_CALL_FROM_COPY(tracing_report);
