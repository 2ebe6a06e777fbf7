#include "cuda/calls.h"

#include "cuda/actions.h"
#include "cuda/activity.h"
#include "cuda/bindings.h"
#include "cuda/buffers.h"
#include "cuda/library.h"
#include "cuda/profiling.h"
#include "cuda/queues.h"
#include <errno.h>
#include <string.h>

enum { MOST_FUNCTIONS = 2048 };

static struct function functions[DOMAIN_RUNTIME][MOST_FUNCTIONS];
static bool has_stopped;

static __thread struct {
    struct call *outermost;
    uint32_t depth;
    bool has_reached_driver;
    bool is_handling; /* then the calls are our own */
} this_thread;

static void begin(struct function *function, const struct api_event *event) {
    if (!this_thread.depth++) {
        if (!function->name)
            function->name = trace_text(function->text);
        uint32_t about = function->is_launch ? (uint32_t)(uintptr_t)event->kernel_name : 0;
        activity_note_call(event->correlation);
        this_thread.has_reached_driver = false;
        this_thread.outermost = trace_call_begin(API_CUDA, function->role, function->name, about);
        if (function->role == ROLE_SUBMIT)
            this_thread.outermost->correlation = event->correlation;
    }
    action_begin(function, event, this_thread.outermost);
}

static void end(const struct function *function, const struct api_event *event) {
    /* The call that started the driver began before we did. */
    if (!this_thread.depth)
        return;
    struct call *call = this_thread.outermost;
    bool has_failed = event->result && *event->result && *event->result != RESULT_NOT_READY;
    if (!has_failed && event->context)
        queues_find_devices();
    if (!has_failed)
        action_end(function, event, call);
    if (--this_thread.depth)
        return;
    call->flags |= has_failed ? CALL_FAILED : 0;
    /* The runtime answers a copy or fill of nothing by itself. */
    if (call->role == ROLE_SUBMIT && !has_failed && !this_thread.has_reached_driver &&
        strstr(function->text, "Mem"))
        call->role = ROLE_OTHER;
    trace_call_end(call);
}

static void handle(uint32_t domain, uint32_t id, const void *event) {
    if ((domain == DOMAIN_DRIVER || domain == DOMAIN_RUNTIME) && id < MOST_FUNCTIONS) {
        struct function *function = &functions[domain - 1][id];
        if (((const struct api_event *)event)->site == SITE_ENTER) {
            profiling_enter(function, event);
            begin(function, event);
            this_thread.has_reached_driver |= domain == DOMAIN_DRIVER;
        } else {
            end(function, event);
            profiling_exit(function, event);
        }
    } else if (domain == DOMAIN_RESOURCE) {
        profiling_note_resource(id, event);
        if (id == ON_MODULE_LOADED)
            bindings_note_module(((const struct module_event *)event)->module);
        else if (id == ON_CONTEXT_DESTROY)
            buffers_forget_all();
    } else if (domain == DOMAIN_STATE && id == ON_FATAL_ERROR) {
        const struct state_event *state = event;
        note_untraced("%s stopped tracing, with error %d: %s", cupti.path, state->result,
                      state->message ? state->message : "it gave no cause");
    }
}

void calls_on_event(void *unused, uint32_t domain, uint32_t id, const void *event) {
    (void)unused;
    if (this_thread.is_handling || __atomic_load_n(&has_stopped, __ATOMIC_RELAXED))
        return;
    int saved_errno = errno;
    this_thread.is_handling = true;
    handle(domain, id, event);
    this_thread.is_handling = false;
    errno = saved_errno;
}

int calls_start(void *subscriber) {
    /* An older CUPTI lacks some of these, and of the functions that it names. */
    cupti.EnableCallback(true, subscriber, DOMAIN_STATE, ON_FATAL_ERROR);
    for (uint32_t domain = DOMAIN_DRIVER; domain <= DOMAIN_RUNTIME; domain++)
        for (uint32_t id = 1; id < MOST_FUNCTIONS; id++) {
            const char *symbol = NULL;
            if (!cupti.GetCallbackName(domain, id, &symbol) && symbol &&
                describe_function(symbol, &functions[domain - 1][id]))
                cupti.EnableCallback(true, subscriber, domain, id);
        }
    cupti.EnableCallback(true, subscriber, DOMAIN_RESOURCE, ON_CONTEXT_CREATED);
    int result = cupti.EnableCallback(true, subscriber, DOMAIN_RESOURCE, ON_MODULE_LOADED);
    return result ? result
                  : cupti.EnableCallback(true, subscriber, DOMAIN_RESOURCE, ON_CONTEXT_DESTROY);
}

void calls_stop(void) {
    __atomic_store_n(&has_stopped, true, __ATOMIC_RELAXED);
}
