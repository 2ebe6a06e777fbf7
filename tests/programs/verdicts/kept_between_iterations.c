/* Values that a compiler might keep by itself, and that here the source keeps. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 100000, STEPS = 300 };

__attribute__((noinline)) static void fluxes(const double *a, const double *b, double *out, int n) {
    double behind = 0;
    for (int i = 0; i < n; i++) { /* verdict=carried cause=register */
        double ahead = a[i] * b[i] + a[i + 1];
        out[i] = ahead - behind;
        behind = ahead;
    }
}

__attribute__((noinline)) static void staggered(const double *a, double *b, double *out, int n) {
    for (int i = 1; i < n; i++) { /* verdict=carried cause=memory */
        b[i] = 0.5 * a[i] + 1;
        out[i] = b[i - 1] * a[i];
    }
}

__attribute__((noinline)) static void until_seen(const double *a, double *out, int n, int step) {
    int factor = 3;
    if (step % 5)
        factor = step;
    for (int i = 0; i < n; i++) { /* verdict=carried cause=register */
        out[i] += factor * a[i];
        if (a[i] > 15) {
            out[i] = -a[i];
            factor = 3;
        }
    }
}

int main(int argc, char **argv) {
    int n = N + argc;
    double *a = malloc((n + 1) * sizeof *a), *b = calloc(n, sizeof *b), *out = calloc(n, sizeof *out);
    for (int i = 0; i <= n; i++)
        a[i] = i % 17;
    for (int step = 0; step < STEPS; step++) {
        staggered(a, b, out, n);
        fluxes(a, b, out, n);
        until_seen(a, out, n, step);
    }
    printf("%g\n", out[n / 2] + out[1]);
}
