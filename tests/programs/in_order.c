#include <stdio.h>
#include <stdlib.h>
enum { N = 1 << 21 };

// Each spring joins two neighbours, so its ends move evenly, and still meet the next one's.
__attribute__((noipa)) static void pull(const int *ends, const double *x, double *force) {
    for (int i = 0; i < N - 1; i++) { // springs
        force[ends[2 * i]] += x[i];
        force[ends[2 * i + 1]] -= x[i];
    }
}

__attribute__((noipa)) static void relay(const double *a, const float *b, const int *c, double *x,
                                         float *y, int *z) {
    for (int i = 0; i < N; i++) { // may alias
        x[i] = a[i] * 3;
        y[i] = b[i] * 3;
        z[i] = c[i] * 3;
    }
}

__attribute__((noipa)) static void apart(const double *restrict a, const float *restrict b,
                                         const int *restrict c, double *restrict x,
                                         float *restrict y, int *restrict z) {
    for (int i = 0; i < N; i++) { // cannot alias
        x[i] = a[i] * 3;
        y[i] = b[i] * 3;
        z[i] = c[i] * 3;
    }
}

int main(void) {
    int *ends = malloc(2 * N * sizeof *ends), *z = malloc(N * sizeof *z);
    double *a = malloc(N * sizeof *a), *x = calloc(N, sizeof *x);
    float *b = malloc(N * sizeof *b), *y = malloc(N * sizeof *y);
    for (int i = 0; i < N; i++)
        ends[2 * i] = i, ends[2 * i + 1] = i + 1, a[i] = i % 7, b[i] = i % 5;
    for (int step = 0; step < 8; step++) {
        pull(ends, a, x);
        relay(a, b, ends, x, y, z);
        apart(a, b, ends, x, y, z);
    }
    printf("%g %g %d\n", x[9], y[9], z[9]);
}
