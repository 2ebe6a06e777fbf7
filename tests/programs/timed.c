/* Prints what its own clocks say of each phase, for the survey to agree with. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile double sink;

static inline __attribute__((always_inline)) double step(double x) {
    for (int i = 0; i < 1000; i++) // in the inlined function
        x = x * 0.999 + 1;
    return x;
}

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

__attribute__((noinline)) void serial_phase(int rounds) {
    double x = 1;
    for (int round = 0; round < rounds; round++) // serial
        x = step(x);
    sink = x;
}

int main(int count, char **arguments) {
    int rounds = atoi(arguments[1]);
    double cpu_start = now(CLOCK_PROCESS_CPUTIME_ID), start = now(CLOCK_MONOTONIC);
#pragma omp parallel for
    for (int round = 0; round < 2 * rounds; round++) // parallel
        sink = step(round + count);
    double parallel = now(CLOCK_MONOTONIC) - start, cpu = now(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
    start = now(CLOCK_THREAD_CPUTIME_ID);
    serial_phase(rounds);
    printf("%f %f %f\n", parallel, cpu, now(CLOCK_THREAD_CPUTIME_ID) - start);
    return 0;
}
