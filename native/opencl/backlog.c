#include "opencl/backlog.h"

#include "opencl/host_writes.h"
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum { BATCH = 32, STRIDE = 16, WATCH_PERIOD_NS = 50000000, PATIENCE_NS = 500000000 };
/* No link to a device is this fast, so a map or migration that seems to be has copied nothing. */
enum { IMPOSSIBLE_BYTES_PER_NS = 1000 };

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define PUSH(list, item)                                                                           \
    for ((item)->next = LOAD(list); !__atomic_compare_exchange_n(                                  \
             &(list), &(item)->next, item, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED);)

static struct backlog *backlogs;
static __thread bool has_taken; /* the driver can call the program back while we read an event */
static struct watcher {
    bool was_started, is_running, is_closing;
    size_t events_read;
    sem_t wake;
} watcher;

/* Only a command that is complete has times. */
static bool read_times(const struct route *route, word event, struct command *command) {
    uint64_t end_ns = ask(route, clGetEventProfilingInfo_, event, CL_PROFILING_COMMAND_END, 8);
    if (!end_ns)
        return false;
    command->queued_ns =
        ask(route, clGetEventProfilingInfo_, event, CL_PROFILING_COMMAND_QUEUED, 8);
    command->submitted_ns =
        ask(route, clGetEventProfilingInfo_, event, CL_PROFILING_COMMAND_SUBMIT, 8);
    command->start_ns = ask(route, clGetEventProfilingInfo_, event, CL_PROFILING_COMMAND_START, 8);
    command->end_ns = end_ns;
    if (command->flags & COMMAND_MAPPED &&
        command->end_ns - command->start_ns <= command->bytes / IMPOSSIBLE_BYTES_PER_NS) {
        command->kind = KIND_MAP;
        command->flags &= ~COMMAND_MAPPED;
    }
    return true;
}

static int32_t status_of(const struct route *route, const struct pending *pending) {
    return ask(route, clGetEventInfo_, pending->event, CL_EVENT_COMMAND_EXECUTION_STATUS, 4);
}

/* While a queue has work, NVIDIA's driver takes 6 us to give a status. So one stands for many. */
static void mark_overtaken(struct backlog *backlog) {
    struct pending *unmarked = backlog->is_out_of_order ? NULL : backlog->first;
    while (unmarked && (unmarked->has_ended || unmarked->is_overtaken))
        unmarked = unmarked->next;
    size_t count = 0;
    for (struct pending *pending = unmarked; pending; pending = pending->next) {
        if (++count % STRIDE)
            continue;
        if (status_of(backlog->route, pending) != CL_COMPLETE)
            return;
        for (; unmarked != pending->next; unmarked = unmarked->next)
            unmarked->is_overtaken = true;
    }
}

static bool has_ended(const struct route *route, struct pending *pending) {
    if (pending->has_ended)
        return true;
    struct command *command = pending->command;
    if (!(command && pending->is_overtaken && read_times(route, pending->event, command))) {
        int32_t status = status_of(route, pending);
        if (status > CL_COMPLETE)
            return false;
        if (command && status == CL_COMPLETE)
            read_times(route, pending->event, command);
        else if (command)
            command->flags |= COMMAND_FAILED;
    }
    if (pending->host_write)
        host_write_end(pending->host_write);
    return pending->has_ended = true;
}

/* It is no lock to wait for without end, since its holder calls the driver. */
static bool take(struct backlog *backlog, bool waits) {
    if (has_taken || !LOAD(backlog->count))
        return false;
    has_taken = !__atomic_test_and_set(&backlog->is_taken, __ATOMIC_ACQUIRE);
    if (!has_taken && waits) {
        __atomic_add_fetch(&backlog->takers_waiting, 1, __ATOMIC_RELAXED);
        for (uint64_t since = trace_now(); !has_taken && trace_now() - since < PATIENCE_NS;
             sched_yield())
            has_taken = !__atomic_test_and_set(&backlog->is_taken, __ATOMIC_ACQUIRE);
        __atomic_sub_fetch(&backlog->takers_waiting, 1, __ATOMIC_RELAXED);
    }
    if (!has_taken)
        return false;
    struct pending *newest = __atomic_exchange_n(&backlog->arrived, NULL, __ATOMIC_ACQUIRE),
                   *oldest = NULL;
    for (struct pending *pending = newest, *older; pending; oldest = pending, pending = older) {
        older = pending->next;
        pending->next = oldest;
    }
    if (newest) {
        *(backlog->first ? &backlog->last->next : &backlog->first) = oldest;
        backlog->last = newest;
    }
    return true;
}

static void give_up(struct backlog *backlog) {
    __atomic_clear(&backlog->is_taken, __ATOMIC_RELEASE);
    has_taken = false;
}

static void release_ended(struct backlog *backlog, bool waits) {
    if (!take(backlog, waits))
        return;
    size_t count = LOAD(backlog->count), released = 0;
    /* Looking at all of them each time would take quadratic time. */
    bool is_due = count >= backlog->next_look;
    bool looks_at_all = backlog->is_out_of_order && (is_due || count <= BATCH);
    struct call *ours = NULL;
    struct pending *kept = NULL;
    mark_overtaken(backlog);
    for (struct pending **link = &backlog->first, *pending; (pending = *link);) {
        bool may_ask = waits || backlog->is_out_of_order;
        if ((may_ask || pending->is_overtaken || pending->has_ended) &&
            has_ended(backlog->route, pending)) {
            if (!released++ && count >= BATCH)
                ours = trace_call_begin(0, ROLE_OURS, trace_text("Offcast: reading events"), 0);
            *link = pending->next;
            backlog->last = pending->next ? backlog->last : kept;
            CALL(backlog->route, clReleaseEvent, pending->event);
            free(pending);
        } else if (looks_at_all) {
            kept = pending;
            link = &pending->next;
        } else {
            break;
        }
    }
    count = __atomic_sub_fetch(&backlog->count, released, __ATOMIC_RELAXED);
    size_t next_look = (backlog->is_out_of_order ? 2 * count : count) + BATCH;
    if (is_due || next_look < backlog->next_look)
        STORE(backlog->next_look, next_look);
    give_up(backlog);
    if (ours)
        trace_call_end(ours);
}

void backlog_settle(struct backlog *backlog) {
    if (backlog)
        release_ended(backlog, true);
    else
        for (backlog = LOAD(backlogs); backlog; backlog = backlog->next)
            release_ended(backlog, true);
}

bool backlog_holds(struct backlog *backlog, word event) {
    if (!take(backlog, true))
        return false;
    struct pending *pending = backlog->first;
    while (pending && pending->event != event)
        pending = pending->next;
    give_up(backlog);
    return pending;
}

/* It releases nothing: that could run the program's destructors on our thread. */
static void read_ended(struct backlog *backlog, bool is_last_time) {
    if (!take(backlog, is_last_time))
        return;
    mark_overtaken(backlog);
    for (struct pending *pending = backlog->first; pending; pending = pending->next) {
        if (!is_last_time && LOAD(backlog->takers_waiting))
            break;
        if (!has_ended(backlog->route, pending) && !backlog->is_out_of_order)
            break;
        STORE(watcher.events_read, watcher.events_read + 1);
    }
    give_up(backlog);
}

static void *watch(void *unused) {
    pthread_setname_np(pthread_self(), "offcast");
    for (bool is_last_time = false; !is_last_time;) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + WATCH_PERIOD_NS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + WATCH_PERIOD_NS) % 1000000000;
        sem_timedwait(&watcher.wake, &until);
        is_last_time = LOAD(watcher.is_closing);
        for (struct backlog *backlog = LOAD(backlogs); backlog; backlog = backlog->next)
            read_ended(backlog, is_last_time);
    }
    STORE(watcher.is_running, false);
    return unused;
}

/* The caller may have been interrupted inside the driver, so our thread does the work, and is left
 * behind if it gets stuck. */
void backlogs_close(void) {
    if (!LOAD(watcher.is_running))
        return;
    int saved_errno = errno;
    STORE(watcher.is_closing, true);
    sem_post(&watcher.wake);
    size_t events_read = 0;
    for (uint64_t since = trace_now();
         LOAD(watcher.is_running) && trace_now() - since < PATIENCE_NS;) {
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        if (events_read != LOAD(watcher.events_read)) {
            events_read = LOAD(watcher.events_read);
            since = trace_now();
        }
    }
    errno = saved_errno;
}

/* By now the driver has registered its own exit handlers, so ours runs before them. */
static void start_watcher(void) {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_t thread;
    sem_init(&watcher.wake, 0, 0);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    STORE(watcher.is_running, pthread_create(&thread, NULL, watch, NULL) == 0);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (watcher.is_running)
        pthread_detach(thread);
    atexit(backlogs_close);
    trace_before_quick_exit(backlogs_close);
}

void backlog_add(struct backlog *backlog, struct pending pending) {
    struct pending *kept = malloc(sizeof *kept);
    if (!kept) {
        CALL(backlog->route, clReleaseEvent, pending.event);
        return;
    }
    *kept = pending;
    size_t count = __atomic_add_fetch(&backlog->count, 1, __ATOMIC_RELAXED);
    PUSH(backlog->arrived, kept);
    if (!LOAD(backlog->is_listed) &&
        !__atomic_test_and_set(&backlog->is_listed, __ATOMIC_RELAXED)) {
        PUSH(backlogs, backlog);
        if (!__atomic_test_and_set(&watcher.was_started, __ATOMIC_RELAXED))
            start_watcher();
    }
    if (count >= LOAD(backlog->next_look))
        release_ended(backlog, false);
}

/* The events and their records are the parent's. */
static void enter_child(void) {
    while (backlogs) {
        struct backlog *backlog = backlogs;
        backlogs = backlog->next;
        *backlog =
            (struct backlog){.route = backlog->route, .is_out_of_order = backlog->is_out_of_order};
    }
    watcher = (struct watcher){0};
}

__attribute__((constructor)) static void follow_forks(void) {
    pthread_atfork(NULL, NULL, enter_child);
}
