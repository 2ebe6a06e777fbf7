/* The events of a queue's commands, which we hold until their times can be read.
 *
 * They are read in the program's later calls: callbacks cost no less, and may not have run at exit.
 * A thread of ours reads those that end meanwhile, for a program that is killed or never waits. */
#pragma once

#include "opencl/routes.h"

struct pending {
    struct pending *next;
    word event;
    struct command *command; /* null while the trace is paused */
    int host_write;          /* a ticket, or 0 */
    bool is_overtaken;       /* by a later command that has ended */
    bool has_ended;
};

/* Starts zeroed, and is never freed. Only the thread that has taken it may use `first` and `last`.
 */
struct backlog {
    struct backlog *next;
    const struct route *route;
    struct pending *arrived, *first, *last;
    size_t count, next_look;
    int takers_waiting;
    bool is_listed, is_taken, is_out_of_order;
};

/* Takes over a reference to the event. */
void backlog_add(struct backlog *backlog, struct pending pending);

/* Reads and releases the events that have ended: of one queue, or with null, of all. */
void backlog_settle(struct backlog *backlog);

bool backlog_holds(struct backlog *backlog, word event);

/* Reads what has ended, and stops our thread. A signal handler may call it. */
void backlogs_close(void);
