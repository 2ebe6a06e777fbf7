// A band matrix, stored by rows, times a few vectors.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define VECTORS 6

static void multiply(int n, int half, const double *restrict band, const double *restrict x,
                     double *restrict y) {
#pragma omp parallel for collapse(2)
    for (int i = 0; i < n; i++) // kernel: multiply
        for (int v = 0; v < VECTORS; v++) {
            int first = i < half ? 0 : i - half, last = i + half < n ? i + half : n - 1;
            double total = 0;
            for (int j = first; j <= last; j++)
                total += band[i * (2 * half + 1) + j - i + half] * x[j * VECTORS + v];
            y[i * VECTORS + v] = total;
        }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 60000, half = 22, rounds = 12;
    double *band = malloc(sizeof *band * n * (2 * half + 1));
    double *x = malloc(sizeof *x * n * VECTORS);
    double *y = malloc(sizeof *y * n * VECTORS);
    for (int i = 0; i < n * (2 * half + 1); i++)
        band[i] = uniform() / half;
    for (int i = 0; i < n * VECTORS; i++)
        x[i] = uniform();

    for (int round = 0; round < rounds; round++) {
        multiply(n, half, band, x, y);
        multiply(n, half, band, y, x);
    }

    double checksum = 0;
    for (int i = 0; i < n * VECTORS; i++) {
        double element = x[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(band);
    free(x);
    free(y);
    return 0;
}
