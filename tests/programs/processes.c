/* The same work in short threads, in a forked child and after an exec. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static long steps;
static volatile double sink;

__attribute__((noinline)) void *relax(void *unused) {
    double x = 1;
    for (long i = 0; i < steps; i++) // everywhere
        x = x * 0.999 + 1;
    sink = x;
    return unused;
}

int main(int count, char **arguments) {
    steps = atol(arguments[1]);
    if (count > 2)
        return relax(NULL) != NULL;
    for (int round = 0; round < 20; round++) {
        pthread_t threads[2];
        pthread_create(&threads[0], NULL, relax, NULL);
        pthread_create(&threads[1], NULL, relax, NULL);
        pthread_join(threads[0], NULL);
        pthread_join(threads[1], NULL);
    }
    for (int round = 0; round < 2 + !steps * getpid(); round++) { // around the fork
        if (fork() == 0) {
            relax(NULL);
            execl(arguments[0], arguments[0], arguments[1], "again", NULL);
            _exit(1);
        }
        wait(NULL);
    }
    printf("%g %d\n", sink, dup(0));
    return 0;
}
