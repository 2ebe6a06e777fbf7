#include <stdio.h>
#include <stdlib.h>
enum { N = 1 << 21, BINS = 20, BATCH = 2048 };

typedef struct {
    double mass, moment;
} Bin;

// Bin k gets one value in 2 ** (k + 1).
__attribute__((noipa)) static void by_zeros(const unsigned *keys, const double *x, Bin *bins) {
    for (int i = 0; i < N; i++) { // a hot bin
        Bin *bin = &bins[__builtin_ctz(keys[i] | 1u << (BINS - 1))];
        bin->mass += x[i];
    }
}

// Four neighbours meet, and no bin is hot.
__attribute__((noipa)) static void by_rows(const int *rows, const double *x, double *sums) {
    for (int i = 0; i < N; i++) // sorted rows
        sums[rows[i]] += x[i];
}

// Each call is a small sample of evenly spread keys.
__attribute__((noipa)) static void by_hash(const unsigned *keys, const double *x, double *sums) {
    for (int i = 0; i < BATCH; i++) // many batches
        sums[(keys[i] ^ keys[i] >> 11) % (N / 32)] += x[i];
}

__attribute__((noipa)) static double moments(const double *x) {
    double first = 0, second = 0, third = 0;
    for (int i = 0; i < N; i++) { // three sums
        first += x[i];
        second += x[i] * x[i];
        third += x[i] * x[i] * x[i];
    }
    return first * second / third;
}

int main(void) {
    unsigned *keys = malloc(N * sizeof *keys), state = 1;
    int *rows = malloc(N * sizeof *rows);
    double *x = malloc(N * sizeof *x), *sums = calloc(N / 4, sizeof *sums);
    Bin *bins = calloc(BINS, sizeof *bins);
    for (int i = 0; i < N; i++) {
        state = state * 1664525u + 1013904223u;
        keys[i] = state >> 10, rows[i] = i / 4, x[i] = i % 7;
    }
    by_zeros(keys, x, bins);
    by_rows(rows, x, sums);
    for (int i = 0; i < 8 * N; i += BATCH)
        by_hash(keys + i % N, x + i % N, sums);
    printf("%g %g %g\n", bins[0].mass, sums[9], moments(x));
}
