/* Keeps a signal handler's calls out of the context that it interrupted. Only the counts depend
 * on this: rewritten code keeps the program's own state on the stack. */
#include "common/lifecycle.h"
#include "probe/area.h"
#include <signal.h>

typedef void full_handler(int, siginfo_t *, void *);

static void *program_handlers[NSIG];

static void take_back_slot_changes(struct area *area, uint64_t undo_count) {
    if (area->undo_count - undo_count > UNDO_ENTRIES)
        return;
    while (area->undo_count != undo_count) {
        struct undo_entry undo = area->undo[(area->undo_count - 1) % UNDO_ENTRIES];
        struct slot *slot = slot_of(area, undo.function);
        slot->context = undo.context;
        slot->caller = undo.caller;
        slot->restore = undo.restore;
        area->undo_count--;
    }
}

/* On x86-64 the kernel passes all three arguments, with SA_SIGINFO or without. */
static void on_signal(int number, siginfo_t *info, void *context) {
    struct area *area = current_area();
    uint64_t caller = words_of(area)->caller, undo_count = area->undo_count;
    struct event *event_limit = words_of(area)->event_limit;
    bool was_held = __atomic_exchange_n(&area->is_tracing_held, true, __ATOMIC_ACQUIRE);
    words_of(area)->event_limit = NULL;
    words_of(area)->caller = CALLER_SIGNAL;
    ((full_handler *)program_handlers[number])(number, info, context);
    take_back_slot_changes(area, undo_count);
    words_of(area)->caller = caller;
    words_of(area)->event_limit = event_limit;
    area->is_tracing_held = was_held;
}

static bool is_wrapped(int number) {
    return number > 0 && number < NSIG && collector_running();
}

static sighandler_t wrap(int number, sighandler_t handler) {
    if (handler == SIG_DFL || handler == SIG_IGN || handler == SIG_ERR ||
        (void *)handler == (void *)on_signal)
        return handler;
    program_handlers[number] = (void *)handler;
    return (sighandler_t)(void *)on_signal;
}

static sighandler_t unwrap(sighandler_t installed, void *program_handler) {
    return (void *)installed == (void *)on_signal ? (sighandler_t)program_handler : installed;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
    FIND_NEXT(sigaction);
    if (!is_wrapped(number))
        return next(number, action, previous);
    void *replaced = program_handlers[number];
    struct sigaction wrapped;
    if (action) {
        wrapped = *action;
        wrapped.sa_handler = wrap(number, action->sa_handler);
    }
    int status = next(number, action ? &wrapped : NULL, previous);
    if (status == 0 && previous)
        previous->sa_handler = unwrap(previous->sa_handler, replaced);
    return status;
}

static sighandler_t set_handler(__typeof__(signal) *next, int number, sighandler_t handler) {
    if (!is_wrapped(number))
        return next(number, handler);
    void *replaced = program_handlers[number];
    return unwrap(next(number, wrap(number, handler)), replaced);
}

EXPORT sighandler_t signal(int number, sighandler_t handler) {
    FIND_NEXT(signal);
    return set_handler(next, number, handler);
}

/* What `signal` means in strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
    FIND_NEXT(__sysv_signal);
    return set_handler(next, number, handler);
}
