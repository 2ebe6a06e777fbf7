/* Each pair's force goes to both of its particles, whose array is too large to be a row. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 100000, NEIGHBOURS = 12, STEPS = 6 };
#define KERNEL __attribute__((noinline))

KERNEL void forces(int n, const int *counts, const int *lists, const double *x, double *f) {
    for (int i = 0; i < n; i++) /* verdict=reduction */
        for (int k = 0; k < counts[i]; k++) {
            int j = lists[i * NEIGHBOURS + k];
            double pull = 1 / (1 + (x[i] - x[j]) * (x[i] - x[j]));
            f[i] += pull;
            f[j] -= pull;
        }
}

KERNEL void uses_them_early(int n, const int *counts, const int *lists, double *f) {
    for (int i = 0; i < n; i++) /* verdict=carried cause=memory */
        for (int k = 0; k < counts[i]; k++) {
            int j = lists[i * NEIGHBOURS + k];
            double pull = 1 / (1 + f[i] * f[i]);
            f[i] += pull;
            f[j] -= pull;
        }
}

int main(int argc, char **argv) {
    int n = N + argc, *counts = malloc(n * sizeof *counts);
    int *lists = malloc(n * NEIGHBOURS * sizeof *lists);
    double *x = malloc(n * sizeof *x), *f = calloc(n, sizeof *f);
    for (int i = 0; i < n; i++) {
        x[i] = i % 23, counts[i] = NEIGHBOURS - i % 3;
        for (int k = 0; k < NEIGHBOURS; k++)
            lists[i * NEIGHBOURS + k] = (i + 1 + k * k * 7) % n;
    }
    for (int step = 0; step < 4 * STEPS; step++) /* verdict=carried cause=memory */
        forces(n, counts, lists, x, f);
    for (int step = 0; step < STEPS; step++)
        uses_them_early(n, counts, lists, f);
    printf("%.6g\n", f[n / 2]);
}
