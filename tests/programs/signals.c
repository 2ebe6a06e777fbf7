/* Handlers run rewritten code while rewritten code is interrupted, and jump out of it. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

static sigjmp_buf from_handler;
static jmp_buf from_callee;
static volatile sig_atomic_t ticks, urgent;
static volatile unsigned long sink;

__attribute__((noinline)) unsigned long churn(unsigned long x, int steps) {
    for (int i = 0; i < steps; i++) // in the program and in its handler
        x = x * 6364136223846793005u + (x >> 33) + i;
    return x;
}

static void on_tick(int number) {
    sink = churn(number, 7);
    ticks = 1;
}

static void on_urgent(int number) {
    urgent += number == SIGURG;
}

static void leave_handler(int number) {
    siglongjmp(from_handler, number);
}

__attribute__((noinline)) void leave_callee(int round) {
    if (round % 3 == 0)
        longjmp(from_callee, 1);
}

int main(int count, char **arguments) {
    int rounds = atoi(arguments[1]), steps = atoi(arguments[2]);
    static unsigned long x = 1, jumps, cut_short;
    signal(SIGPROF, on_tick);
    signal(SIGURG, on_urgent);
    signal(SIGUSR1, leave_handler);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (volatile int round = 0; round < rounds; round++) { // around the jumps
        x = churn(x, steps);
        if (round % 4 == 0 && !sigsetjmp(from_handler, 1))
            raise(SIGUSR1);
        if (!setjmp(from_callee))
            leave_callee(round);
        else
            jumps++;
    }
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    raise(SIGURG);
    for (int nap = 0; nap < 20; nap++)
        cut_short += nanosleep(&(struct timespec){0, 500000}, NULL) != 0;
    int is_ours = signal(SIGPROF, SIG_DFL) == on_tick;
    printf("%lu %lu ticked=%d urgent=%d cut_short=%lu ours=%d\n", x, jumps, ticks, urgent, cut_short, is_ours);
    return count;
}
