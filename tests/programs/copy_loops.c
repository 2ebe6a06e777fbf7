// Compilers turn these loops into memcpy, and work out its length before the steps begin.
#include <stdio.h>
#include <stdlib.h>

static void keep_floats(long n, const float *restrict from, float *restrict to) {
    for (long i = 0; i < n; i++) // the floats
        to[i] = from[i];
}

static void keep_doubles(long n, const double *restrict from, double *restrict to) {
    for (long i = 0; i < n; i++) // the doubles
        to[i] = from[i];
}

int main(int count, char **words) {
    long n = atol(words[count - 2]), steps = atol(words[count - 1]);
    float *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b);
    double *c = calloc(2 * n, sizeof *c), *d = calloc(2 * n, sizeof *d);
    for (long step = 0; step < steps; step++) {
        keep_floats(n, a, b);
        keep_doubles(n + 7, c, d);
        a[step] = b[step / 2] + 1;
        c[step] = d[step / 2] + 1;
    }
    printf("%g %g\n", b[steps / 2], d[steps / 2]);
}
