// Each site gives to its neighbours: the next site and some after it, or any at all.
#include <stdio.h>
#include <stdlib.h>
enum { N = 1 << 17, LISTED = 16, STEPS = 12 };

__attribute__((noipa)) static void spread(const int *listed, int count, const double *x,
                                          double *sum) {
    for (int i = 0; i < N; i++) // to those near
        for (int k = i * count; k < (i + 1) * count; k++)
            sum[listed[k]] += x[i];
}

__attribute__((noipa)) static void weigh(const int *listed, int count, const double *x,
                                         double *sum) {
    for (int i = 0; i < N; i++) // to any
        for (int k = i * count; k < (i + 1) * count; k++)
            sum[listed[k]] += x[i] * x[listed[k]];
}

int main(void) {
    int *near = malloc(N * LISTED * sizeof *near), *any = malloc(N * LISTED * sizeof *any);
    double *x = malloc(N * sizeof *x), *sum = calloc(N, sizeof *sum);
    for (int i = 0; i < N; i++) {
        x[i] = i % 7;
        for (int k = 0; k < LISTED; k++) {
            int row = k ? 64 * (2 * k + rand() % 2) : 0;
            near[i * LISTED + k] = (i + 1 + row + (k ? rand() % 3 : 0)) % N;
            any[i * LISTED + k] = rand() % N;
        }
    }
    for (int step = 0; step < STEPS; step++) {
        spread(near, LISTED, x, sum);
        weigh(any, LISTED, x, sum);
    }
    printf("%g\n", sum[9]);
}
